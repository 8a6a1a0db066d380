"""SVD_PPMI (Levy, Goldberg and Dagan 2015), the method that Hellrich and Hahn (2017) recommend.

With context smoothing a, PPMI(w, c) = max(0, ln(#(w, c) * sum_c' #(c')^a / (#(w) * #(c)^a)) - ln(shift))

With the PPMI matrix near U S V^T, the word vectors are U S^p and the context vectors V S^p.
"""

import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray
from pydantic import Field

from firth.base.draws import key_of
from firth.base.errors import SettingsError
from firth.base.output import scratch_folder
from firth.base.progress import tell
from firth.base.workers import one_thread
from firth.methods.counts import AddContext, CountModel, Row, Weighting
from firth.methods.lanczos import Decomposition, Multiplier, basis_size, truncated_svd
from firth.methods.simd import Matrix
from firth.methods.training import Arrays, Floats, Influence, Model, Response, Training, Vocabulary, timed
from firth.views.uses import Uses
from firth.views.view import View

_ROUNDING, _CELLS_AT_ONCE = 1e-12, 1 << 18


def ppmi(counts: sparse.csr_array, context_smoothing: float, shift: float) -> sparse.csr_array:
    """In float32. `counts` is symmetric, and a cell is stored if it or its mirror image is positive."""
    totals = counts.sum(axis=1).astype(float)
    contexts = np.where(totals > 0, totals**context_smoothing, 0)
    pointers, ends = counts.indptr, np.zeros_like(counts.indptr)
    values, columns = np.empty(counts.nnz, np.float32), np.empty_like(counts.indices)  # Unfilled room takes no memory.
    bounds = np.unique([*np.searchsorted(pointers, np.arange(0, counts.nnz, _CELLS_AT_ONCE)), len(totals)])
    for first, last in itertools.pairwise(bounds):
        cells = slice(pointers[first], pointers[last])
        words = np.repeat(np.arange(first, last), np.diff(pointers[first : last + 1]))
        ratios, others = counts.data[cells] * (contexts.sum() / shift), counts.indices[cells]
        logs = np.log(ratios / totals[words] / contexts[others])
        logs[logs < _ROUNDING] = 0
        kept = np.flatnonzero((logs > 0) | (np.log(ratios / totals[others] / contexts[words]) >= _ROUNDING))
        ends[first : last + 1] = ends[first] + np.searchsorted(kept, pointers[first : last + 1] - pointers[first])
        values[ends[first] : ends[last]], columns[ends[first] : ends[last]] = logs[kept], others[kept]
    return sparse.csr_array((values[: ends[-1]], columns[: ends[-1]], ends), counts.shape)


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


_NOTHING_CAPTURED = 1e-4


class SvdPpmi(CountModel):
    """The truncated SVD of positive pointwise mutual information (Levy, Goldberg and Dagan 2015)."""

    name, filed_as = "svd-ppmi", "SvdPpmi"
    title = "SVD_PPMI vectors (Levy, Goldberg and Dagan 2015)"
    version = 2
    has_seed_noise = False

    weighting: Weighting = "flat"
    add_context: AddContext = False
    context_smoothing: float = Field(default=0.75, gt=0, le=1, description="context counts are raised to this power")
    shift: float = Field(default=1.0, ge=1, description="ln(shift) is subtracted from the PMI; 1 for no shift")
    eigenvalue_exponent: float = Field(
        default=0.0, ge=-1, le=2, description="dimensions weigh their singular value to this power"
    )

    def vocabulary(self, view: View) -> Vocabulary:
        vocabulary = super().vocabulary(view)
        if len(vocabulary) <= self.dim:
            raise SettingsError(
                f"dim={self.dim} needs more than {self.dim} words, but min_count={self.min_count} keeps "
                f"{len(vocabulary)}. Lower either."
            )
        return vocabulary

    def fit(self, training: Training) -> Model:
        tell("Counting co-occurrences")
        counts = self._counts(training)
        totals = counts.sum(axis=1).astype(float)  # Before the matrix is there, since this copies the counts.
        matrix = self._ppmi(counts)
        del counts
        found = self._decompose(matrix, training)
        left, right = _without_noise(found.left, found, matrix), _without_noise(found.right, found, matrix.T)
        if self.add_context:
            left += right
        scale = (found.values**self.eigenvalue_exponent).astype(np.float32)
        record = self._record(found.values, found.converged)
        state = {"totals": totals, "values": found.values}
        return Model(training.vocabulary.words, left * scale, right * scale, record, state)

    def influence(self, training: Training, model: Model) -> Influence:
        """A row M gives the word vector M V S^(p - 1), and a column the context vector M^T U S^(p - 1).

        In a row the word's total counts fully and its contexts' are smoothed, and in a column it is the other way.
        """
        assert model.context_vectors is not None
        totals, values, smoothing = model.state["totals"], model.state["values"].astype("f4"), self.context_smoothing
        sides = [(np.divide(model.context_vectors, values, order="C"), 1.0, smoothing)]  # Else each product copies it.
        if self.add_context:
            sides.append((np.divide(model.word_vectors - model.context_vectors, values, order="C"), smoothing, 1.0))
        scale = (totals**smoothing).sum() / self.shift

        def response(word: int, uses: Uses) -> Response:
            row, parts = self._row(training, word, uses), []
            for basis, power, other in sides:
                pmi = np.log(row.counts * scale / totals[word] ** power / totals[row.contexts] ** other)
                parts.append(Projection(pmi, power, row, basis))
            return row.response([part.moves for part in parts])

        return response

    def _ppmi(self, counts: sparse.csr_array) -> sparse.csr_array:
        matrix = ppmi(counts, self.context_smoothing, self.shift)
        if not matrix.nnz:
            raise SettingsError(
                f"No pair of words has a positive PMI with shift={self.shift}. Lower it, or use more text."
            )
        return matrix

    def _decompose(self, matrix: sparse.csr_array, training: Training) -> Decomposition:
        def report(share: float) -> None:
            tell("Decomposing the PPMI matrix", share, 1)

        with one_thread(), ThreadPoolExecutor(training.threads) as pool:
            rng = np.random.default_rng(key_of(training.seed, "start block"))
            return truncated_svd(matrix, self.dim, rng, pool if training.threads > 1 else None, report)

    def _record(self, values: NDArray[np.float64], converged: bool) -> dict[str, Any]:
        warnings = []
        if not converged:
            warnings.append("The SVD did not converge, so its last dimensions are approximate. Try another --dim.")
        if (rank := len(values)) < self.dim:
            warnings.append(f"The PPMI matrix has rank {rank}, so the vectors have {rank} dimensions, not {self.dim}.")
        return {"singular_values": values.tolist(), "converged": converged, "warnings": warnings, "repeatable": True}

    def _fitting_bytes(self, words: int, cells: int) -> int:
        return 12 * cells + 4 * (basis_size(self.dim) + 3 * self.dim) * words


class Projected(SvdPpmi):
    """SVD_PPMI for a part of a corpus, in the space of the whole, which is its view's baseline.

    A part's matrix M gives the word vectors M V S^(p - 1) and the context vectors M^T U S^(p - 1). For the whole
    these are its own U S^p and V S^p. All parts share one space, so they need no alignment, and one SVD serves them
    all. The context vectors double a part's work, so they are made only for `add_context`.
    """

    filed_as = "Projected"

    def fit(self, training: Training) -> Model:
        def decompose_whole() -> Arrays:
            whole = replace(training, view=training.view.reference)
            found = self._decompose(self._ppmi(self._counts(whole)), whole)
            sides = {"right": found.right} | ({"left": found.left} if self.add_context else {})
            return sides | {"values": found.values, "converged": np.array(found.converged)}

        basis = training.shared_arrays("basis", (self, self.version, training.seed), decompose_whole)
        matrix = self._ppmi(self._counts(training))
        scale = (basis["values"] ** (self.eigenvalue_exponent - 1)).astype(np.float32)
        words, contexts = Multiplier(matrix)(basis["right"]), None
        if self.add_context:
            contexts = Multiplier(matrix.T.tocsr())(basis["left"])
            words += contexts
            contexts *= scale
        record = self._record(basis["values"], bool(basis["converged"]))
        return Model(training.vocabulary.words, words * scale, contexts, record)

    def _trial_seconds(self, trial: Training) -> float:
        """Without the one SVD that all parts share. That keeps the counts too, which each part has to make."""
        with scratch_folder() as shared:
            return timed(lambda: (self._counts(trial), self.fit(replace(trial, shared=shared))))


def _without_noise(vectors: Matrix, found: Decomposition, matrix: sparse.sparray) -> Matrix:
    """A row that the kept directions miss altogether is rounding error, and would get arbitrary neighbours."""
    lengths = np.sqrt(type(matrix)((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape).sum(axis=1))
    captured = np.linalg.norm(vectors * found.values.astype(np.float32), axis=1)
    return np.where(((captured > _NOTHING_CAPTURED * lengths) & (lengths > 0))[:, None], vectors, np.float32(0))
