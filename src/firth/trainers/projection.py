"""SVD_PPMI for a part of a corpus, in the space of the whole.

With the whole corpus's PPMI matrix near U S V^T, a part's matrix M gives the word vectors M V S^(p - 1) and the
context vectors M^T U S^(p - 1). For the whole these are its own U S^p and V S^p. All parts share one space, so
they need no alignment, and one SVD serves them all.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from firth.trainers.methods import Projected, Run
from firth.trainers.ppmi import decompose, ppmi_matrix, record_of
from firth.trainers.products import Multiplier
from firth.trainers.shared import Arrays, shared_arrays
from firth.trainers.simd import Matrix


def fit(settings: Projected, run: Run) -> tuple[Matrix, dict[str, Any]]:
    def decompose_whole() -> Arrays:
        whole = replace(run, view=run.view.reference)
        found = decompose(ppmi_matrix(settings, whole), settings.dim, whole)
        sides = {"right": found.right} | ({"left": found.left} if settings.add_context else {})
        return sides | {"values": found.values, "converged": np.array(found.converged)}

    basis = shared_arrays(run, "basis", (settings, settings.version, run.seed), decompose_whole)
    matrix = ppmi_matrix(settings, run)
    vectors = Multiplier(matrix)(basis["right"])
    if settings.add_context:
        vectors += Multiplier(matrix.T.tocsr())(basis["left"])
    vectors *= (basis["values"] ** (settings.eigenvalue_exponent - 1)).astype(np.float32)
    return vectors, record_of(basis["values"], bool(basis["converged"]), settings.dim)
