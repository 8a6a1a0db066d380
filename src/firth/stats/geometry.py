"""Projecting a set of vectors."""

import numpy as np
from numpy.typing import NDArray


def principal_plane(rows: NDArray[np.floating]) -> NDArray[np.float64]:
    """Each row's first two principal components."""
    plane = np.zeros((len(rows), 2))
    if len(rows) > 1:
        left, values, _ = np.linalg.svd(rows - rows.mean(axis=0, dtype=float), full_matrices=False)
        plane[:, : len(values[:2])] = left[:, :2] * values[:2]
    return plane
