"""The leading singular triplets of a sparse matrix M, by block Lanczos on A = M M^T.

The basis is fully reorthogonalised, and restarted from its best Ritz vectors when it reaches a fixed size.
A pair (t, u) has converged when |A u - t u| <= TOLERANCE * t, or is down to single precision's rounding.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import scipy.linalg as linalg
import scipy.sparse as sparse
from numpy.typing import NDArray

from firth.methods.simd import Matrix, aligned_rows
from firth.methods.svd_ppmi.products import BLOCK, Multiplier, add_combined, empty_blocks, projected

TOLERANCE = 2e-5
MOST_RESTARTS = 30
RANK_TOLERANCE = 1e-3
"""Singular values under this share of the largest are rounding error in A, and are dropped."""
_ROUNDING = 1e-7
_WELL_CONDITIONED = 0.01
"""A block whose squared lengths lie within this ratio is normalised in single precision."""
_BLOCKS_PER_TEST = 6


@dataclass(frozen=True)
class Decomposition:
    """M is near left @ diag(values) @ right.T. Values fall, and each left vector's largest entry is positive."""

    left: Matrix
    values: NDArray[np.float64]
    right: Matrix
    converged: bool


def basis_size(rank: int) -> int:
    return BLOCK * max(-(-4 * rank // BLOCK), rank // BLOCK + 16)


def truncated_svd(
    matrix: sparse.csr_array,
    rank: int,
    rng: np.random.Generator,
    pool: Executor | None = None,
    report: Callable[[float], None] = lambda share: None,
) -> Decomposition:
    """At most `rank` triplets, from a start drawn with `rng`. `report` hears the share that has converged."""
    size = matrix.shape[0]
    forward, backward = Multiplier(matrix, pool), Multiplier(matrix.T.tocsr(), pool)
    if size <= basis_size(rank) + 4 * BLOCK:  # The basis would span everything, so take a random one that does.
        basis = linalg.qr(rng.standard_normal((size, size)))[0]
        left, converged = (basis @ linalg.svd(basis.T @ matrix.toarray(), full_matrices=False)[0][:, :rank], True)
    else:
        left, converged = _leading_eigenvectors(lambda block: forward(backward(block)), size, rank, rng, report)
    left = left.astype(np.float32) * np.sign(left[abs(left).argmax(axis=0), np.arange(left.shape[1])]).astype(
        np.float32
    )
    scaled = backward(left)
    values = np.sqrt(np.einsum("ij,ij->j", scaled, scaled, dtype=float))
    order = np.argsort(-values, kind="stable")[: np.count_nonzero(values > RANK_TOLERANCE * values.max())]
    return Decomposition(left[:, order], values[order], scaled[:, order] / values[order].astype(np.float32), converged)


def _leading_eigenvectors(
    apply: Callable[[Matrix], Matrix], size: int, rank: int, rng: np.random.Generator, report: Callable[[float], None]
) -> tuple[Matrix, bool]:
    """The basis is held as blocks, and `start`, `end`, `most`, `kept` and `coupled` count its vectors."""
    most = basis_size(rank)
    basis = empty_blocks(most // BLOCK + 1, size)
    small = np.zeros((most, most))  # The upper triangle of basis^T A basis.
    basis[0] = _normalised(rng.standard_normal((size, BLOCK), np.float32), 0, rng)[0]
    end = coupled = restarts = 0
    share = 0.0
    while True:
        start, end = end, end + BLOCK
        filled = basis[: end // BLOCK]
        basis[len(filled)], small[:end, start:end], remainder = _extend(filled, apply(filled[-1]), coupled, rng)
        coupled = start
        report(share)
        if end < most and ((most - end) % (_BLOCKS_PER_TEST * BLOCK) or end < rank + 4 * BLOCK or not restarts):
            continue
        values, vectors = linalg.eigh(small[:end, :end], lower=False, driver="evd")
        values, vectors = values[::-1], vectors[:, ::-1]
        residuals = np.linalg.norm(remainder @ vectors[start:end, :rank], axis=0)
        share = float(np.mean(residuals <= TOLERANCE * values[:rank] + _ROUNDING * values[0]))
        if share == 1 or (end == most and restarts == MOST_RESTARTS):
            return np.hstack(list(_combined(filled, vectors, rank)))[:, :rank], share == 1
        if end == most:
            kept = BLOCK * ((3 * rank + most) // (4 * BLOCK) + 1)
            basis[: kept // BLOCK] = _combined(filled, vectors, kept)
            basis[kept // BLOCK] = basis[-1]
            small[:] = 0
            small[:kept, :kept] = np.diag(values[:kept])
            end, coupled, restarts = kept, 0, restarts + 1


def _combined(blocks: Matrix, factors: NDArray[np.floating], columns: int) -> Matrix:
    """The blocks of the basis times the first so many columns."""
    result = empty_blocks(-(-columns // BLOCK), blocks.shape[1])
    for index, block in enumerate(result):
        add_combined(blocks, factors[:, index * BLOCK : (index + 1) * BLOCK], block)
    return result


def _extend(
    basis: Matrix, product: Matrix, coupled: int, rng: np.random.Generator
) -> tuple[Matrix, NDArray[np.float64], NDArray[np.float64]]:
    """Split `product` into basis @ along + block @ remainder, with `block` orthonormal and new.

    In exact arithmetic only the vectors from `coupled` on have a part in it. Those go first, and the
    passes over the whole basis then remove rounding error.
    """
    along, near, rest = np.zeros((BLOCK * len(basis), BLOCK)), basis[coupled // BLOCK :], aligned_rows(*product.shape)
    along[coupled:] = first = projected(near, product)
    rest[:] = product
    add_combined(near, -first, rest)
    block, remainder = _normalised(rest, _ROUNDING * abs(first).max(), rng)
    while True:
        again = projected(basis, block)
        along += again @ remainder
        add_combined(basis, -again, block)
        block, lengths = _normalised(block, 1e-4, rng)
        remainder = lengths @ remainder
        if np.linalg.norm(lengths, axis=1).min() > 0.7:
            return block, along, remainder


def _normalised(block: Matrix, negligible: float, rng: np.random.Generator) -> tuple[Matrix, NDArray[np.float64]]:
    """Q and S with block = Q S. A direction that has vanished is replaced by a random one, with no part in S."""
    squares, directions = linalg.eigh(projected(block[None], block).astype(float))
    if squares[0] < _WELL_CONDITIONED * squares[-1]:
        precise = block.astype(float)
        squares, directions = linalg.eigh(precise.T @ precise)
    lengths = np.sqrt(np.maximum(squares, 0))
    lost = lengths <= max(negligible, _ROUNDING * lengths.max())
    lengths[lost] = 0
    (result,) = _combined(block[None], directions / np.where(lost, 1, lengths), BLOCK)
    result[:, lost] = rng.standard_normal((len(block), lost.sum())) / np.sqrt(len(block))
    return result, lengths[:, None] * directions.T
