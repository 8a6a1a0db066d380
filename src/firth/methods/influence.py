"""How a word's vector would move without some of its uses, if all other vectors stayed where they are."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from firth.methods.simd import Matrix
from firth.views.uses import Ints, Uses

Floats = NDArray[np.float64]
Response = Callable[[Uses, Ints, int], Floats]
"""One word's. From some of its uses, a group for each and the number of groups: the move without each group."""
Influence = Callable[[int, Uses], Response]
"""One model's. From a word's row and all its uses."""
_ROWS_AT_ONCE = 1 << 13


class Damped:
    """Newton's step, for a descent that stops before it converges.

    With H the Hessian summed over the learning rates, a descent covers the share 1 - exp(-λ) of the way along an
    eigenvector. So (1 - exp(-λ)) / λ takes the place of 1 / λ.
    """

    def __init__(self, hessian: Floats) -> None:
        self._values, axes = np.linalg.eigh(hessian)
        self._axes = axes.astype(np.float32)

    def __call__(self, pulls: NDArray[np.floating], lost: Floats) -> Floats:
        """For each row of `pulls`, which comes with the loss of this share of the Hessian."""
        values = np.maximum(np.outer(1 - lost, self._values), 1e-9).astype(np.float32)
        steps = (pulls.astype(np.float32) @ self._axes) * (-np.expm1(-values) / values)
        return np.asarray(steps @ self._axes.T, np.float64)


def gram(vectors: Matrix, rows: NDArray[np.integer], weights: Floats) -> Floats:
    """The sum of weight * v v^T over these rows."""
    summed = np.zeros((vectors.shape[1],) * 2)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        scaled = vectors[rows[part]] * np.sqrt(weights[part], dtype=np.float32)[:, None]
        summed += scaled.T @ scaled
    return summed
