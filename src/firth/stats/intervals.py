"""Intervals and tests for a mean over analogy questions, which are not independent: each belongs to two pairs.

Pairs are resampled with replacement, and a question weighs the product of its two pairs' counts. That gives the
standard error over pairs. The means of the seeds give the standard error over seeds. Each is multiplied by its
own Student's t, and the two add in quadrature. The corpus is taken as fixed.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import stdtrit

ALPHA = 0.05
RESAMPLES = 2000
FEWEST_PAIRS = 3
_SMALLEST_P = 1e-12


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    """Against a value of 0: the level at which the interval would just reach it."""


def over_pairs_and_seeds(values: NDArray[np.float64], questions: NDArray[np.int64]) -> Estimate:
    """`values` has the shape (seeds, questions). `questions` holds each one's two pairs; -1 if it has only one."""
    pairs, local = np.unique(np.append(questions, -1), return_inverse=True)
    size, cells = len(pairs) - 1, tuple(local[:-1].reshape(-1, 2).T)
    if size < FEWEST_PAIRS:
        return Estimate(float(values.mean()))
    counts = _resampled_counts(size)
    sums = np.zeros((2, size + 1, size + 1))
    np.add.at(sums[0], cells, values.mean(axis=0))
    np.add.at(sums[1], cells, 1)
    totals, weights = ((counts @ sums) * counts).sum(axis=2)
    error = float(np.std(totals[weights > 0] / weights[weights > 0])) * math.sqrt(size / (size - 1))
    return _combined(float(values.mean()), [(error, size - 1), *_seed_error(values.mean(axis=1))])


@lru_cache(maxsize=8)
def _resampled_counts(size: int) -> NDArray[np.float64]:
    """How often each resample holds each pair, after a column of ones for a question's missing pair."""
    counts = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return np.pad(counts.astype(float), ((0, 0), (1, 0)), constant_values=1)


def over_seeds(values: NDArray[np.float64]) -> Estimate:
    """Student's interval for one value from each seed."""
    return _combined(float(values.mean()), _seed_error(values))


def _seed_error(means: NDArray[np.float64]) -> list[tuple[float, int]]:
    return [(float(means.std(ddof=1)) / math.sqrt(len(means)), len(means) - 1)] if len(means) > 1 else []


def _combined(value: float, errors: list[tuple[float, int]]) -> Estimate:
    """`errors` are standard errors with their degrees of freedom."""
    if not errors or math.isnan(value):
        return Estimate(value)

    def margin(alpha: float) -> float:
        return math.hypot(*(error * stdtrit(freedom, alpha / 2) for error, freedom in errors))

    if abs(value) < 1e-12:
        p_value = 1.0
    elif margin(_SMALLEST_P) <= abs(value):
        p_value = _SMALLEST_P
    else:
        p_value = math.exp(brentq(lambda log: margin(math.exp(log)) - abs(value), math.log(_SMALLEST_P), 0))
    return Estimate(value, value - margin(ALPHA), value + margin(ALPHA), p_value)


def holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Holm's adjustment, which bounds the chance of any false finding. A NaN is no test, and stays NaN."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return adjusted
