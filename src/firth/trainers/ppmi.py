"""SVD_PPMI (Levy, Goldberg and Dagan 2015), the method that Hellrich and Hahn (2017) recommend.

    PPMI(w, c) = max(0, ln(#(w, c) * sum_c' #(c')^a / (#(w) * #(c)^a)) - ln(shift))

with context smoothing a. With PPMI near U S V^T, the word vectors are U S^p and the context vectors V S^p.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray

from firth.draws import key_of
from firth.errors import SettingsError
from firth.trainers.cooccurrence import weighted_counts
from firth.trainers.lanczos import Decomposition, truncated_svd
from firth.trainers.methods import Run, SvdPpmi
from firth.trainers.simd import Matrix
from firth.workers import one_thread

_NOTHING_CAPTURED = 1e-4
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


def ppmi_matrix(settings: SvdPpmi, run: Run) -> sparse.csr_array:
    matrix = ppmi(weighted_counts(settings, run), settings.context_smoothing, settings.shift)
    if not matrix.nnz:
        raise SettingsError(
            f"No pair of words has a positive PMI with shift={settings.shift}. Lower it, or use more text."
        )
    return matrix


def decompose(matrix: sparse.csr_array, dim: int, run: Run) -> Decomposition:
    def report(share: float) -> None:
        run.progress("Decomposing the PPMI matrix", share, 1)

    with one_thread(), ThreadPoolExecutor(run.threads) as pool:
        rng = np.random.default_rng(key_of(run.seed, "start block"))
        return truncated_svd(matrix, dim, rng, pool if run.threads > 1 else None, report)


def fit(settings: SvdPpmi, run: Run) -> tuple[Matrix, dict[str, Any]]:
    run.progress("Counting co-occurrences", 0, 1)
    matrix = ppmi_matrix(settings, run)
    found = decompose(matrix, settings.dim, run)
    vectors = _without_noise(found.left, found, matrix)
    if settings.add_context:
        vectors = vectors + _without_noise(found.right, found, matrix.T)
    vectors = vectors * (found.values**settings.eigenvalue_exponent).astype(np.float32)
    return vectors, record_of(found.values, found.converged, settings.dim)


def record_of(values: NDArray[np.float64], converged: bool, dim: int) -> dict[str, Any]:
    warnings = []
    if not converged:
        warnings.append("The SVD did not converge, so its last dimensions are approximate. Try another --dim.")
    if (rank := len(values)) < dim:
        warnings.append(f"The PPMI matrix has rank {rank}, so the vectors have {rank} dimensions, not {dim}.")
    return {"singular_values": values.tolist(), "converged": converged, "warnings": warnings, "repeatable": True}


def _without_noise(vectors: Matrix, found: Decomposition, matrix: sparse.sparray) -> Matrix:
    """A row that the kept directions miss altogether is rounding error, and would get arbitrary neighbours."""
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    captured = np.linalg.norm(vectors * found.values.astype(np.float32), axis=1)
    return np.where(((captured > _NOTHING_CAPTURED * lengths) & (lengths > 0))[:, None], vectors, np.float32(0))
