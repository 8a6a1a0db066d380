"""A word's SVD_PPMI vector without some of its uses: its row's PPMI is taken anew, and projected on the old basis."""

import numpy as np
import scipy.sparse as sparse

from firth.methods.counts.row import Row
from firth.methods.influence import Floats
from firth.methods.simd import Matrix


class Projection:
    """Of one row or column of the matrix, given as the PMI of its cells, on the rows of `basis`.

    The word's total enters the PMI to some `power`, so a smaller one lifts all cells alike. A change thus has three
    parts: that lift in all positive cells, the cells that it lifts past 0, and the cells whose own counts fall.
    """

    def __init__(self, pmi: Floats, power: float, row: Row, basis: Matrix) -> None:
        self._pmi, self._power, self._row, self._basis = pmi, power, row, basis
        self._lifted = self._project(sparse.csr_array((pmi > 0)[None].astype(float)))
        self._below = np.argsort(-pmi, kind="stable")[np.count_nonzero(pmi > 0) :]

    def moves(self, shares: sparse.csr_array) -> Floats:
        lifts = -self._power * np.log(np.maximum(1 - shares @ self._row.counts / self._row.counts.sum(), 1e-12))
        ends = np.cumsum(np.append(0, np.searchsorted(-self._pmi[self._below], lifts)))
        rising = self._below[np.arange(ends[-1]) - np.repeat(ends[:-1], np.diff(ends))]
        risen = sparse.csr_array((self._pmi[rising] + np.repeat(lifts, np.diff(ends)), rising, ends), shares.shape)

        pmi = self._pmi[shares.indices] + np.repeat(lifts, np.diff(shares.indptr))
        with np.errstate(divide="ignore"):
            falls = np.maximum(pmi + np.log1p(-shares.data), 0) - np.maximum(pmi, 0)
        fallen = sparse.csr_array((falls, shares.indices, shares.indptr), shares.shape)
        return np.asarray(lifts[:, None] * self._lifted + self._project(risen + fallen))

    def _project(self, cells: sparse.csr_array) -> Floats:
        parts = cells.data.astype(np.float32), self._row.contexts[cells.indices], cells.indptr
        return np.asarray(sparse.csr_array(parts, (cells.shape[0], len(self._basis))) @ self._basis, np.float64)
