"""Positive pointwise mutual information, with context smoothing a.

PPMI(w, c) = max(0, ln(#(w, c) * sum_c' #(c')^a / (#(w) * #(c)^a)) - ln(shift))
"""

import numpy as np
import scipy.sparse as sparse

_ROUNDING = 1e-12


def ppmi(counts: sparse.csr_array, context_smoothing: float, shift: float) -> sparse.csr_array:
    """In float32, with only the positive cells stored. `counts` is symmetric."""
    totals = counts.sum(axis=1)
    contexts = np.where(totals > 0, totals**context_smoothing, 0)
    values = counts.data * (contexts.sum() / shift)
    values /= np.repeat(totals, np.diff(counts.indptr))
    values /= contexts[counts.indices]
    np.log(values, out=values)
    values[values < _ROUNDING] = 0
    matrix = sparse.csr_array((values.astype(np.float32), counts.indices.copy(), counts.indptr.copy()), counts.shape)
    matrix.eliminate_zeros()
    return matrix
