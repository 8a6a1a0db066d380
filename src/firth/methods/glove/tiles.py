"""GloVe: weighted least squares on log counts, by AdaGrad.

A cell with count X costs f(X) e^2 / 2, where e = w.c + b_w + b_c - ln X and f(X) = min(1, X / x_max)^alpha.
Steps are those of Stanford's C program, without its gradient clipping: a vector moves by g / sqrt(G) with
g = rate * f e * (the other vector), a bias likewise with g = f e, and each G starts at 1 and then adds g^2.

Words are hashed into groups, which cuts the matrix into tiles whose vectors fit in the last-level cache. The
tiles of a round share no row and no column, so any number of threads gives the same result. Rounds, a tile's words
and a word's cells are ordered by hashes, so a cell that a view loses moves no other.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray

from firth.draws import Key, draw, draws, key_of, word_keys
from firth.jit import kernel, step
from firth.methods.simd import (
    WIDTH,
    Matrix,
    aligned_rows,
    fma,
    load,
    over_root,
    prefetch,
    row,
    splat,
    store,
    total,
    zeros,
)
from firth.methods.vocabulary import Vocabulary

GROUP_WORDS = 2048
FEWEST_GROUPS = 16
CELL = np.dtype([("word", "i4"), ("context", "i4"), ("log", "f4"), ("weight", "f4")])
_AHEAD = 4
_BIAS, _SQUARES = 0, 1


class Side(NamedTuple):
    """The parameters of the words, or of the contexts."""

    vectors: Matrix
    squares: Matrix
    biases: Matrix
    """For each word, its bias and that bias's sum of squared gradients."""


class Tiles(NamedTuple):
    cells: NDArray[np.void]
    starts: NDArray[np.int64]
    """Tile t of round r is cells[starts[r * groups + t] : starts[r * groups + t + 1]]."""
    groups: int


def start_side(vocabulary: Vocabulary, dim: int, seed: int, purpose: str) -> Side:
    start = vocabulary.start_vectors(dim + 1, 0.5 / dim, seed, purpose)
    vectors, squares = (aligned_rows(len(vocabulary), dim) for _ in range(2))
    vectors[:, :dim], squares[:] = start[:, :dim], 1
    return Side(vectors, squares, np.stack([start[:, dim], squares[:, 0]], axis=1))


def last_rates(side: Side, dim: int, rate: float) -> Matrix:
    """For each word, the rate to which AdaGrad has brought its vector, and its bias."""
    return np.stack([rate / np.sqrt(side.squares[:, :dim].mean(axis=1)), 1 / np.sqrt(side.biases[:, _SQUARES])], axis=1)


def cut_into_tiles(counts: sparse.csr_array, x_max: float, exponent: float, vocabulary: Vocabulary, seed: int) -> Tiles:
    groups = max(FEWEST_GROUPS, len(vocabulary) // GROUP_WORDS)
    keys = [word_keys(vocabulary.words, seed, "tiles", side) for side in ("word", "context")]
    word_groups, context_groups = ((each % groups).astype(np.int64) for each in keys)
    cells, starts = np.empty(counts.nnz, CELL), np.zeros(groups**2 + 2, np.int64)
    logs = np.log(counts.data).astype(np.float32)
    weights = np.minimum(1, counts.data / x_max).astype(np.float32) ** np.float32(exponent)
    _deal(counts.indptr, counts.indices, logs, weights, word_groups, context_groups, groups, starts, cells)
    for tile in np.split(cells, starts[1:-2]):
        order = np.empty(len(tile), np.uint64)
        _hash_cells(tile, keys[0], keys[1], order)
        order.sort()
        tile[:] = tile.take(order.astype(np.uint32))
    return Tiles(cells, starts[:-1], groups)


@kernel
def _deal(
    pointers: NDArray[np.integer],
    columns: NDArray[np.integer],
    logs: NDArray[np.float32],
    weights: NDArray[np.float32],
    word_groups: NDArray[np.int64],
    context_groups: NDArray[np.int64],
    groups: int,
    starts: NDArray[np.int64],
    cells: NDArray[Any],
) -> None:
    """A counting sort of the cells by tile."""
    for word in range(len(word_groups)):
        for context in columns[pointers[word] : pointers[word + 1]]:
            starts[_tile_of(word_groups[word], context_groups[context], groups) + 2] += 1
    for tile in range(2, len(starts)):
        starts[tile] += starts[tile - 1]
    for word in range(len(word_groups)):
        for k in range(pointers[word], pointers[word + 1]):
            tile = _tile_of(word_groups[word], context_groups[columns[k]], groups)
            cell = cells[starts[tile + 1]]
            cell.word, cell.context, cell.log, cell.weight = word, columns[k], logs[k], weights[k]
            starts[tile + 1] += 1


@step
def _tile_of(word_group: int, context_group: int, groups: int) -> int:
    turn = context_group - word_group
    return (turn + groups * (turn < 0)) * groups + word_group


@kernel
def _hash_cells(
    cells: NDArray[Any], word_keys: NDArray[np.uint64], context_keys: NDArray[np.uint64], out: NDArray[np.uint64]
) -> None:
    """From the top: 16 bits of the word's hash, which keep its cells together, 16 of the cell's, and its index."""
    for k in range(len(cells)):
        word, context = word_keys[cells[k].word], context_keys[cells[k].context]
        out[k] = word >> Key(48) << Key(48) | draw(word, context) >> Key(48) << Key(32) | Key(k)


@kernel
def train_tiles(
    cells: NDArray[Any],
    starts: NDArray[np.int64],
    words: Side,
    contexts: Side,
    rate: float,
    losses: NDArray[np.float64],
) -> None:
    for tile in range(len(losses)):
        loss = 0.0
        for k in range(starts[tile], starts[tile + 1]):
            loss += _train_cell(cells[k], cells[min(k + _AHEAD, len(cells) - 1)], words, contexts, np.float32(rate))
        losses[tile] = loss


@step
def _train_cell(cell: Any, upcoming: Any, words: Side, contexts: Side, rate: np.float32) -> float:
    w, c = row(words.vectors, cell.word), row(contexts.vectors, cell.context)
    w_squares, c_squares = row(words.squares, cell.word), row(contexts.squares, cell.context)
    w_bias, c_bias = row(words.biases, cell.word), row(contexts.biases, cell.context)
    product = zeros()
    for d in range(0, words.vectors.shape[1], WIDTH):
        product = fma(load(w, d), load(c, d), product)
    error = total(product) + w_bias[_BIAS] + c_bias[_BIAS] - cell.log
    slope = cell.weight * error
    factor = splat(rate * slope)
    ahead = row(words.vectors, upcoming.word), row(words.squares, upcoming.word)
    also_ahead = row(contexts.vectors, upcoming.context), row(contexts.squares, upcoming.context)
    for d in range(0, words.vectors.shape[1], WIDTH):
        for pointer in ahead + also_ahead:
            prefetch(pointer, d)
        w_gradient, c_gradient = factor * load(c, d), factor * load(w, d)
        _adagrad(w, w_squares, d, w_gradient)
        _adagrad(c, c_squares, d, c_gradient)
    for bias in (w_bias, c_bias):
        bias[_BIAS] -= slope / np.sqrt(bias[_SQUARES])
        bias[_SQUARES] += slope * slope
    return float(0.5 * slope * error)


@step
def _adagrad(vector: Any, squares: Any, d: int, gradient: Any) -> None:
    summed = load(squares, d)
    store(vector, d, load(vector, d) - over_root(gradient, summed))
    store(squares, d, fma(gradient, gradient, summed))


def round_order(seed: int, epoch: int, groups: int) -> NDArray[np.int64]:
    return np.argsort(draws(key_of(seed, "rounds", epoch), np.arange(groups)))
