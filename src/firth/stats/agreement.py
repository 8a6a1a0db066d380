"""How far several runs agree on a word's nearest neighbours (Hellrich and Hahn 2017)."""

import math

import numpy as np
from numpy.typing import NDArray

from firth.stats.intervals import Estimate, Floats, with_errors

Ints = NDArray[np.int64]


def agreement(neighbours: Ints) -> dict[str, Floats]:
    """Three scores for each word, from its top n neighbours in each run: shape (runs, words, n), -1 for none.

    reliability       |N1 ∩ ... ∩ Nr| / n, which shrinks as runs are added
    jaccard           |N1 ∩ ... ∩ Nr| / |N1 ∪ ... ∪ Nr|
    pairwise_overlap  the mean of |Ni ∩ Nj| / n over all pairs of runs, which does not
    """
    runs, words, top = neighbours.shape
    word, _, times = tally(neighbours)
    return _scores(_counts(word, times, runs, words), runs, top)


def _counts(word: Ints, times: Ints, runs: int, words: int) -> Floats:
    """For each word: the neighbours in all runs, those in any, and the ordered pairs of runs that share one."""
    return np.array([np.bincount(word, own, words) for own in (times == runs, times > 0, times * (times - 1))], float)


def _scores(counts: Floats, runs: int, top: int) -> dict[str, Floats]:
    everywhere, anywhere, shared = counts
    return {
        "reliability": everywhere / top,
        "jaccard": everywhere / np.maximum(anywhere, 1),
        "pairwise_overlap": shared / (runs * (runs - 1) * top),
    }


def mean_agreement(neighbours: Ints) -> dict[str, Estimate]:
    """The three scores' means over the words, with intervals for other runs and other words like these.

    The error over runs is the jackknife's, and so needs three. It and the error over words add in quadrature.
    """
    runs, words, top = neighbours.shape
    word, neighbour, times = tally(neighbours)
    counts, size, without = _counts(word, times, runs, words), neighbours.max(initial=0) + 1, []
    codes, nearly = word * size + neighbour, _counts(word, times, runs - 1, words)[0]
    for run in neighbours if runs > 2 else ():
        own = np.searchsorted(codes, (np.arange(words)[:, None] * size + run)[run >= 0])
        changes = [-1.0 * (times[own] == runs - 1), -1.0 * (times[own] == 1), 2.0 - 2 * times[own]]
        left = counts + [np.bincount(word[own], change, words) for change in changes]
        left[0] += nearly
        without.append({name: values.mean() for name, values in _scores(left, runs - 1, top).items()})

    def estimate(name: str, values: Floats) -> Estimate:
        errors = [(float(values.std(ddof=1)) / math.sqrt(words), words - 1.0)] if words > 1 else []
        errors += [(math.sqrt((runs - 1) * np.var([own[name] for own in without])), runs - 1.0)] if without else []
        found = with_errors(float(values.mean()), errors)
        return Estimate(found.value, *np.clip([found.low, found.high], 0, 1).tolist())

    return {name: estimate(name, values) for name, values in _scores(counts, runs, top).items()}


def tally(neighbours: Ints) -> tuple[Ints, Ints, Ints]:
    """Each distinct (word, neighbour), and the number of runs that list it."""
    size = neighbours.max(initial=0) + 1
    codes = np.arange(neighbours.shape[1])[:, None] * size + neighbours
    distinct, times = np.unique(codes[neighbours >= 0], return_counts=True)
    return distinct // size, distinct % size, times
