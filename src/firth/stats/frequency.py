"""Word frequency against the drop in rank (Chiang et al. 2020, section 5.1)."""

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

RANK_CAP = 51


def h_ind(word_counts: ArrayLike) -> NDArray[np.float64]:
    """Formula 1: the harmonic mean of the counts of a question's four words."""
    return np.asarray(scipy.stats.hmean(word_counts, axis=-1))


def h_pair(word_counts: ArrayLike, pair_counts: ArrayLike) -> NDArray[np.float64]:
    """Formula 2: H_co / H_ind, where H_co is the harmonic mean of the two pairs' numbers of shared sentences.

    The paper's prose has the ratio the other way up; its formula and its worked example have it this way.
    """
    return np.asarray(scipy.stats.hmean(pair_counts, axis=-1) / h_ind(word_counts))


def capped(ranks: NDArray[np.int64]) -> NDArray[np.int64]:
    """Ranks beyond 50, and answers that have no rank, count as 51."""
    return np.where(ranks > 0, np.minimum(ranks, RANK_CAP), RANK_CAP)


def pearson(x: NDArray[np.floating], y: NDArray[np.floating]) -> float | None:
    """None where it is undefined: under three points, or one side constant."""
    if len(x) < 3 or np.allclose(x, x[0], rtol=1e-12, atol=0) or np.allclose(y, y[0], rtol=1e-12, atol=0):
        return None
    return float(np.corrcoef(x, y)[0, 1])
