"""How far several runs agree on a word's nearest neighbours (Hellrich and Hahn 2017)."""

import numpy as np
from numpy.typing import NDArray


def agreement(neighbours: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    """Three scores for each word, from its top n neighbours in each run: shape (runs, words, n), -1 for none.

    reliability       |N1 ∩ ... ∩ Nr| / n, which shrinks as runs are added
    jaccard           |N1 ∩ ... ∩ Nr| / |N1 ∪ ... ∪ Nr|
    pairwise_overlap  the mean of |Ni ∩ Nj| / n over all pairs of runs, which does not
    """
    runs, words, top = neighbours.shape
    word, _, times = tally(neighbours)
    everywhere = np.bincount(word, times == runs, words)
    return {
        "reliability": everywhere / top,
        "jaccard": everywhere / np.maximum(np.bincount(word, minlength=words), 1),
        "pairwise_overlap": np.bincount(word, times * (times - 1), words) / (runs * (runs - 1) * top),
    }


def tally(neighbours: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Each distinct (word, neighbour), and the number of runs that list it."""
    size = neighbours.max(initial=0) + 1
    codes = np.arange(neighbours.shape[1])[:, None] * size + neighbours
    distinct, times = np.unique(codes[neighbours >= 0], return_counts=True)
    return distinct // size, distinct % size, times
