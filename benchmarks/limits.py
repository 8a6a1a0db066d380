"""How far the trainers' kernels are from one core's limits, in multiply-adds and in bytes.

An example takes 18 multiply-adds for each padded dimension: a product, and two updates, for its target and each of five
negatives. The bytes are those of the rows that an example does not share with the one before, read and written once.
A cell of GloVe takes five for each dimension, and moves its context's two rows. The SVD's products take one for each
cell and column. The sparse one reads a row for each cell, mostly from the cache, and the dense one its basis.
Set NUMBA_CPU_NAME and NUMBA_CPU_FEATURES to try narrower registers.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import first_tokens, load, on_cores, parser, show, show_machine, timed
from numba import njit
from word2vec import METHODS

import firth
from firth.methods import glove, lanczos, simd
from firth.methods.training import Training
from firth.methods.word2vec import schedule
from firth.views.view import View

TURNS = 10**8


@njit
def multiply_and_add(rows: simd.Matrix, turns: int) -> float:
    """Twelve sums that do not wait for each other."""
    x = simd.narrow_load(simd.row(rows, 0), 0)
    a = x + x
    b = a + x
    c = b + x
    d, e, f, g, h, i, j, k, m = c + x, c + a, c + b, c + c, a * a, a * b, a * c, b * b, b * c
    for _ in range(turns):
        a, b, c, d = simd.fma(x, a, x), simd.fma(x, b, x), simd.fma(x, c, x), simd.fma(x, d, x)
        e, f, g, h = simd.fma(x, e, x), simd.fma(x, f, x), simd.fma(x, g, x), simd.fma(x, h, x)
        i, j, k, m = simd.fma(x, i, x), simd.fma(x, j, x), simd.fma(x, k, x), simd.fma(x, m, x)
    return simd.total(a + b + c + d + e + f + g + h + i + j + k + m)


Costs = Iterator[tuple[str, float, float, float, float]]
"""For each kernel, its units of work, and the seconds, multiply-adds and bytes that they took."""


def of_word2vec(view: View) -> Costs:
    """The units are tokens."""
    for method in METHODS.values():
        network, text = method._prepare(Training(view, method.vocabulary(view), 1))
        batch = schedule.empty_batch(view.corpus.description["longest_sentence_length"])
        train, totals = method._kernel(network), np.zeros(4)
        train(network, batch, 0)
        for size, _ in schedule.batches(text, method._epoch(1, 0, len(text.repeats)), batch):
            (_, examples), seconds = timed(train, network, batch, size)
            totals += seconds, examples, size, np.count_nonzero(np.diff(batch.noise_keys[:size]))
        (seconds, examples, kept, panels), width = totals, network.word_vectors.shape[1]
        moved = 8 * width * (2 * kept + method.negatives * panels)
        yield method.name, len(text.tokens), seconds, 18 * width * examples, moved


def of_counts(view: View) -> Costs:
    """The units are the cells of a matrix."""
    method = firth.SvdPpmi(min_count=10)
    words = method.vocabulary(view)
    counts = method._counts(Training(view, words, 1))
    tiles = glove.cut_into_tiles(counts, 100, 0.75, words, 1)
    sides = [glove.start_side(words, method.dim, 1, side) for side in ("words", "contexts")]
    for count in (1, tiles.groups**2):  # The first compiles.
        seconds = timed(glove.train_tiles, tiles.cells, tiles.starts, *sides, 0.05, np.zeros(count))[1]
    floats = counts.nnz * sides[0].vectors.shape[1]
    yield "glove", counts.nnz, seconds, 5 * floats, 16 * floats

    product, block = lanczos.Multiplier(method._ppmi(counts)), np.ones((len(words), lanczos.BLOCK), np.float32)
    cells, seconds = product.matrix.nnz, min(timed(product, block)[1] for _ in range(9))
    yield "svd, sparse", cells, seconds, lanczos.BLOCK * cells, (4 * lanczos.BLOCK + 8) * cells
    basis = lanczos.empty_blocks(lanczos.basis_size(method.dim) // lanczos.BLOCK, len(words))
    basis[:] = 1
    seconds = min(timed(lanczos.projected, basis, block)[1] for _ in range(9))
    yield "svd, dense", basis.size, seconds, lanczos.BLOCK * basis.size, basis.nbytes


def main() -> None:
    given, rows, large = parser(__doc__).parse_args(), simd.aligned_rows(1, 1), np.ones(1 << 26, np.float32)
    show_machine()
    with tempfile.TemporaryDirectory() as folder, on_cores(1):
        multiply_and_add(rows, 1)
        peak = 12 * simd.NARROW * TURNS / timed(multiply_and_add, rows, TURNS)[1]
        memory = 2 * large.nbytes / min(timed(np.add, large, 1, out=large)[1] for _ in range(5))
        show(lanes=simd.NARROW, giga_multiply_adds=peak / 1e9, gigabytes=memory / 1e9)
        view = View.whole(first_tokens(load(given.corpus, Path(folder)), 8_000_000, Path(folder))[0])
        for work, units, seconds, products, moved in [*of_word2vec(view), *of_counts(view)]:
            show(
                work=work,
                nanoseconds=1e9 * seconds / units,
                multiply_adds=products / units,
                share_of_peak=products / seconds / peak,
                bytes=moved / units,
                share_of_memory=moved / seconds / memory,
            )


if __name__ == "__main__":
    main()
