"""How far each word's vector moves between two parts of a corpus, and whether chance would move it as far.

The test treats the observed grouping of the documents and each random regrouping alike:

1. Take the log odds of the change of every word that meets the minimum count on both sides.
2. Subtract a quadratic fit on its log counts on the two sides, since rare words move further.
3. Standardise each word by its own mean and spread over all groupings. That is its score.

A p-value is a score's rank among all words' scores in the regroupings: one word's own are too few for q-values.

Odds, since a change cannot go far past 1: in plain logs, the fit asks more than that of a word that also became rarer.
"""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes

Floats = NDArray[np.float64]
FEWEST_WORDS = 20
"""The fit has six terms."""
FEWEST_GROUPINGS = 3
_NO_CHANGE, _TIE = 1e-6, 1e-4
_LEAST_SPREAD = 1e-3
"""Under this, the groupings are in effect one, and a score would only magnify rounding."""
_UNRELATED = 0.05
"""Cosines under this all say that two vectors are unrelated, so the odds divide by no less."""


def cosine_change(before: Floats, after: Floats, align: bool) -> Floats:
    """1 - cosine for each row of two sets of unit vectors."""
    if align:
        before = before @ orthogonal_procrustes(before, after)[0]
    return np.asarray(np.clip(1 - np.einsum("ij,ij->i", before, after), 0, 2))


@dataclass(frozen=True)
class ChangeTest:
    """For each word; NaN where it was not tested."""

    change: Floats
    null_mean: Floats
    null_sd: Floats
    null_low: Floats
    null_high: Floats
    """The middle 95% of the word's changes in the regroupings, moved to its observed counts."""
    score: Floats
    p_value: Floats
    regroupings: NDArray[np.int64]
    """In how many the word met the minimum count."""
    score_high: Floats
    """The score that gives p = 0.05."""
    chance_median: Floats
    chance_high: Floats
    """The changes at which this word's p-value would be 0.5 and 0.05."""


def against_chance(changes: Floats, counts: Floats) -> ChangeTest:
    """`changes` has the shape (groupings, words) with the observed one first; `counts`, (groupings, 2, words)."""
    logs = np.log(np.maximum(changes, _NO_CHANGE) / np.maximum(1 - changes, _UNRELATED))
    fitted = np.array([_fit(*grouping) for grouping in zip(logs, counts, strict=True)])
    residuals = np.ma.masked_invalid(logs - fitted)
    spread = residuals.std(axis=0, ddof=1)
    usable = (residuals.count(axis=0) >= FEWEST_GROUPINGS) & (spread.filled(0) > _LEAST_SPREAD)
    scores = np.where(usable, ((residuals - residuals.mean(axis=0)) / spread).filled(np.nan), np.nan)
    null = np.sort(scores[1:][np.isfinite(scores[1:])])
    as_high = len(null) - np.searchsorted(null, scores[0] - _TIE)
    band = np.full((2, len(usable)), np.nan)
    if usable.any():
        band[:, usable] = np.nanpercentile(residuals.filled(np.nan)[1:, usable], [2.5, 97.5], axis=0)
    regrouped = np.ma.masked_invalid(changes[1:])
    levels = np.quantile(null, [0.5, 0.95]) if len(null) else np.full(2, np.nan)
    median, high = (
        _change_at(fitted[0] + (residuals.mean(axis=0) + level * spread).filled(np.nan)) for level in levels
    )
    return ChangeTest(
        change=changes[0],
        null_mean=regrouped.mean(axis=0).filled(np.nan),
        null_sd=regrouped.std(axis=0, ddof=1).filled(np.nan),
        null_low=_change_at(fitted[0] + band[0]),
        null_high=_change_at(fitted[0] + band[1]),
        score=scores[0],
        p_value=np.where(np.isnan(scores[0]), np.nan, (1 + as_high) / (1 + len(null))),
        regroupings=regrouped.count(axis=0),
        score_high=np.where(usable, levels[1], np.nan),
        chance_median=np.where(usable, median, np.nan),
        chance_high=np.where(usable, high, np.nan),
    )


def _change_at(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds)
    return np.asarray(np.clip(odds * _UNRELATED, odds / (1 + odds), 2))


def _fit(logs: Floats, counts: Floats) -> Floats:
    fitted, tested = np.full(len(logs), np.nan), np.isfinite(logs)
    if tested.sum() >= FEWEST_WORDS:
        x, y = (side - side.mean() for side in np.log(counts[:, tested]))
        terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=1)
        fitted[tested] = terms @ np.linalg.lstsq(terms, logs[tested])[0]
    return fitted


def median_drift(changes: Floats) -> tuple[float, float, float]:
    """The median word's change as observed, its mean over the regroupings, and the share of groupings as high."""
    medians = np.nanmedian(changes[np.isfinite(changes).any(axis=1)], axis=1)
    if len(medians) < 2:
        return float(np.nanmedian(changes[0])), np.nan, np.nan
    return float(medians[0]), float(medians[1:].mean()), float(np.mean(medians >= medians[0] - _NO_CHANGE))


def benjamini_hochberg(p_values: Floats) -> Floats:
    """A NaN is no test, and stays NaN."""
    q_values, tested = np.full(len(p_values), np.nan), np.isfinite(p_values)
    if tested.any():
        q_values[tested] = scipy.stats.false_discovery_control(p_values[tested])
    return q_values
