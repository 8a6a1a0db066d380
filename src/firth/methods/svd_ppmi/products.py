"""Products of a large matrix, sparse or dense, and a block of `BLOCK` columns.

BLAS copies a dense matrix into panels before it multiplies, which so few columns do not repay.
"""

from concurrent.futures import Executor

import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray

from firth.jit import kernel, step
from firth.methods.simd import WIDTH, Matrix, aligned_rows, fma, load, prefetch_row, row, splat, store, zeros

BLOCK = 32
_CHUNKS = 16
_AHEAD = 32
_ROWS = 6
_TERMS_ALONG_ROWS, _TERMS_ACROSS_ROWS = 512, 12
"""Terms summed at a time. In a transposed matrix each is a stream of its own, and a CPU follows only a few."""


class Multiplier:
    """A sparse float32 matrix that multiplies dense blocks. Rows are independent, so threads change no bit."""

    def __init__(self, matrix: sparse.csr_array, pool: Executor | None = None) -> None:
        self.matrix, self.map = matrix, pool.map if pool else map
        self.bounds = np.searchsorted(matrix.indptr, np.linspace(0, matrix.nnz, _CHUNKS, endpoint=False)).tolist()
        self.bounds.append(matrix.shape[0])
        self.source, self.result = (aligned_rows(size, BLOCK) for size in matrix.shape[::-1])

    def __call__(self, dense: NDArray[np.floating]) -> Matrix:
        def multiply(first: int, last: int) -> None:
            matrix = self.matrix
            _sparse_product(
                matrix.indptr[first : last + 1], matrix.indices, matrix.data, self.source, self.result[first:last]
            )

        product = np.empty((self.matrix.shape[0], dense.shape[1]), np.float32)
        for first in range(0, dense.shape[1], BLOCK):
            part = dense[:, first : first + BLOCK]
            self.source[:, : part.shape[1]] = part
            list(self.map(multiply, self.bounds[:-1], self.bounds[1:]))
            product[:, first : first + BLOCK] = self.result[:, : part.shape[1]]
        return product


def dense_product(matrix: Matrix, block: Matrix) -> Matrix:
    """`matrix @ block`, where the matrix may be a transposed view and the block has `BLOCK` columns."""
    if block.shape != (matrix.shape[1], BLOCK):
        raise ValueError(f"The block's shape is {block.shape}, and must be {matrix.shape[1], BLOCK}.")
    source, result = aligned_rows(len(block), BLOCK), aligned_rows(len(matrix), BLOCK)
    source[:] = block
    _add_dense_product(matrix, source, result, _TERMS_ALONG_ROWS if matrix.flags.c_contiguous else _TERMS_ACROSS_ROWS)
    return result


@kernel
def _sparse_product(
    pointers: NDArray[np.integer],
    columns: NDArray[np.integer],
    values: NDArray[np.float32],
    source: Matrix,
    result: Matrix,
) -> None:
    """A row is one or two sets of lanes. Where it is one, `left` and `right` are the same and are compiled as one."""
    for i in range(len(result)):
        own_columns, own_values = columns[pointers[i] :], values[pointers[i] : pointers[i + 1]]
        left = right = zeros()
        for k in range(len(own_values)):
            prefetch_row(source, own_columns[min(k + _AHEAD, len(own_columns) - 1)])
            value, other = splat(own_values[k]), row(source, own_columns[k])
            left, right = fma(value, load(other, 0), left), fma(value, load(other, BLOCK - WIDTH), right)
        store(row(result, i), 0, left)
        store(row(result, i), BLOCK - WIDTH, right)


@kernel
def _add_dense_product(matrix: Matrix, source: Matrix, result: Matrix, terms: int) -> None:
    for first in range(0, len(source), terms):
        for i in range(0, len(result), _ROWS):
            _add_rows(matrix, source, result, i, first, min(first + terms, len(source)))


@step
def _add_rows(matrix: Matrix, source: Matrix, result: Matrix, i0: int, first: int, stop: int) -> None:
    """Six rows from `i0` on. The last row stands in for those past the end, and is stored more than once."""
    last = len(result) - 1
    i1, i2, i3, i4, i5 = min(i0 + 1, last), min(i0 + 2, last), min(i0 + 3, last), min(i0 + 4, last), min(i0 + 5, last)
    m0, m1, m2 = matrix[i0, first:stop], matrix[i1, first:stop], matrix[i2, first:stop]
    m3, m4, m5 = matrix[i3, first:stop], matrix[i4, first:stop], matrix[i5, first:stop]
    r0, r1, r2 = row(result, i0), row(result, i1), row(result, i2)
    r3, r4, r5 = row(result, i3), row(result, i4), row(result, i5)
    for d in range(0, BLOCK, WIDTH):
        s0 = s1 = s2 = s3 = s4 = s5 = zeros()
        for k in range(len(m0)):
            x = load(row(source, first + k), d)
            s0, s1, s2 = fma(splat(m0[k]), x, s0), fma(splat(m1[k]), x, s1), fma(splat(m2[k]), x, s2)
            s3, s4, s5 = fma(splat(m3[k]), x, s3), fma(splat(m4[k]), x, s4), fma(splat(m5[k]), x, s5)
        s0, s1, s2 = s0 + load(r0, d), s1 + load(r1, d), s2 + load(r2, d)
        s3, s4, s5 = s3 + load(r3, d), s4 + load(r4, d), s5 + load(r5, d)
        store(r0, d, s0)
        store(r1, d, s1)
        store(r2, d, s2)
        store(r3, d, s3)
        store(r4, d, s4)
        store(r5, d, s5)
