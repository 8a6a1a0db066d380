"""Whether a word's contexts differ between slices by more than regrouping its sources does.

Every statistic here is a quadratic form in the labels of the units that use the word. So the units' products are
taken once, and thousands of regroupings cost one matrix product.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtr, bdtrc

from firth.stats.crossed import FOR_A_VALUE, Floats, Ints
from firth.stats.intervals import ALPHA

Labels = NDArray[np.uint8]
"""Of some units in some groupings, in the shape (units, groupings)."""
FIRST_REGROUPINGS, PLAINLY_CHANCE = 199, 50
"""Every test takes the first number of regroupings, and stops once the second number reach what was observed."""
DOUBT = 0.01
"""The chance, at one look, that a test stops on the other side of its level than endless regroupings would."""
_LARGEST_ROUND, _KEPT, _TIE = 3000, 10_000, 1e-4


def without_style(contexts: NDArray[np.float32], style: NDArray[np.float32]) -> NDArray[np.float32]:
    """Less as much of the style as they follow, by least squares between none and all. Both are overwritten."""
    style *= np.clip(np.vdot(contexts, style) / (np.vdot(style, style) or 1), 0, 1)
    contexts -= style
    return contexts


@dataclass(frozen=True)
class Form:
    """Units with a weight u and a weighted mean context u m each, for products that are crossed between groups."""

    vectors: NDArray[np.floating[Any]]
    weights: Floats
    groups: Ints
    """Ascending."""

    @classmethod
    def of_tests(cls, sums: Floats, styles: Floats, weights: Floats, groups: Ints) -> "Form":
        """A group weighs the root of its contexts' weight, so that no one source decides.

        `styles` are the sums that the contexts would have if they were like all of their unit's text. They are taken
        out as far as the contexts follow them, since otherwise a word would be flagged for staying as it was while
        the topics around it changed. The word's mean is taken out too. None of this looks at the labels.
        """
        of_unit = np.unique(groups, return_inverse=True)[1]
        scales = 1 / np.sqrt(np.bincount(of_unit, weights))[of_unit]
        roots = weights * scales
        shares = (roots / (roots.sum() or 1)).astype(np.float32)
        contexts, style = (each.astype(np.float32) for each in (sums, styles))
        for each in (contexts, style):  # In place, since this is done for every word.
            each *= scales.astype(np.float32)[:, None]
            each -= np.einsum("i,j->ij", shares, each.sum(axis=0))
        return cls(without_style(contexts, style), roots, groups)

    @cached_property
    def _squares(self) -> NDArray[np.floating[Any]]:
        return np.asarray(np.einsum("ij,ij->i", self.vectors, self.vectors))

    @cached_property
    def _gram(self) -> NDArray[np.floating[Any]]:
        return np.asarray((self.vectors @ self.vectors.T) * (self.groups[:, None] != self.groups))

    @cached_property
    def _is_tall(self) -> bool:
        """Whether the vectors themselves are quicker to multiply than their products. No group may have two units."""
        return 3 * len(self.vectors) > 2 * self.vectors.shape[1] and bool(np.diff(self.groups).all())

    @cached_property
    def _linear(self) -> NDArray[np.floating[Any]]:
        """What is summed over a side's units. A group of several gets a row for its weight, and one for its count."""
        _, of_unit, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
        single, member = sizes[of_unit] == 1, of_unit == np.flatnonzero(sizes > 1)[:, None]
        crossed = self.vectors @ self.vectors.sum(axis=0) - self._squares if self._is_tall else self._gram.sum(axis=1)
        rows = [crossed, self._squares, self.weights, single * self.weights**2, single]
        return np.vstack([*rows, member * self.weights, member]).astype(self.vectors.dtype)

    def _quadratic(self, columns: NDArray[np.floating[Any]]) -> Floats:
        if self._is_tall:
            sums = self.vectors.T @ columns
            return np.asarray(np.einsum("ij,ij->j", sums, sums) - self._squares @ columns**2, float)
        return np.asarray(np.einsum("ij,ij->j", columns, self._gram @ columns), float)

    def _products(self, marked: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
        """<A, A> + <B, B> and <A, B>, where A is the marked units; and the squared noise in the two means."""
        if 2 * marked[:, 0].sum() > len(marked):  # The other side comes by subtraction, which suits the larger.
            marked = ~marked
        columns = marked.astype(self.vectors.dtype)
        first = (self._linear @ columns).astype(float)
        second = self._linear.sum(axis=1, dtype=float)[:, None] - first
        aa = self._quadratic(columns)
        ab = first[0] - aa
        spanning = slice(5, 5 + (len(first) - 5) // 2)

        def pairs(side: Floats) -> Floats:
            groups = side[4] + (side[spanning.stop :] > 0).sum(axis=0)
            return np.where(groups >= FOR_A_VALUE, side[2] ** 2 - side[3] - (side[spanning] ** 2).sum(axis=0), np.nan)

        with np.errstate(divide="ignore", invalid="ignore"):
            within = aa / pairs(first) + (second[0] - ab) / pairs(second)
            between = ab / (first[2] * second[2] - (first[spanning] * second[spanning]).sum(axis=0))
            return within, between, first[1] / first[2] ** 2 + second[1] / second[2] ** 2

    def size(self, marked: NDArray[np.bool_]) -> Floats:
        """1 - 2 <A, B> / (<A, A> + <B, B>); NaN where a side has too few groups."""
        within, between, _ = self._products(marked)
        return 1 - 2 * between / np.where(within > 0, within, np.nan)

    def difference(self, marked: NDArray[np.bool_]) -> Floats:
        """<A, A> + <B, B> - 2 <A, B>, over the noise of the two means.

        Without that divisor, a word that only became rarer would have more noise as observed than when regrouped.
        """
        within, between, noise = self._products(marked)
        return (within - 2 * between) / np.where(noise > 0, noise, np.nan)

    def at_cuts(self, labels: Labels, slices: int) -> Floats:
        """The `difference` across the cut after each slice but the last, in the shape (cuts, groupings)."""
        return np.array([self.difference(labels > cut) for cut in range(slices - 1)])

    def drift(self, labels: Labels, places: Floats) -> Floats:
        """The crossed square of the contexts' slope on the slices' places, over its noise."""
        columns = ((places - places.mean()) / places.std()).astype(np.float32)[labels]
        columns -= (self.weights / self.weights.sum()).astype(np.float32) @ columns
        noise = (self._squares @ columns**2).astype(float)
        return self._quadratic(columns) / np.where(noise > 1e-8 * self._squares.sum(), noise, np.nan)


@dataclass
class Test:
    """One statistic against its regroupings, with the early stop of Besag and Clifford.

    A regrouping in which the statistic is not defined does not count.
    """

    units: Ints
    statistic: Callable[[Labels], Floats]
    observed: float = np.nan
    done: int = 0
    as_high: int = 0
    _nulls: list[Floats] = field(default_factory=list)

    @property
    def is_settled(self) -> bool:
        return self.as_high >= PLAINLY_CHANCE or np.isnan(self.observed)

    def take(self, labels: Labels) -> None:
        """The first groupings that it is given begin with the observed one."""
        values = self.statistic(labels[self.units])
        if not self._nulls:
            self.observed, values = float(values[0]), values[1:]
        values = values[np.isfinite(values)]
        if self.done < _KEPT:
            self._nulls.append(values)
        reached = np.flatnonzero(values >= self.observed - _TIE * (1 + abs(self.observed)))
        reached = reached[: PLAINLY_CHANCE - self.as_high]
        self.as_high += len(reached)
        self.done += int(reached[-1]) + 1 if self.as_high == PLAINLY_CHANCE else len(values)

    @cached_property
    def nulls(self) -> Floats:
        return np.concatenate(self._nulls)[: max(self.done, FIRST_REGROUPINGS)]

    @property
    def p_value(self) -> float:
        if np.isnan(self.observed) or not self.done:
            return np.nan
        return self.as_high / self.done if self.is_settled else (self.as_high + 1) / (self.done + 1)

    def scores(self) -> tuple[float, float]:
        """In standard deviations over the regroupings' mean: the observed value, and the one that 5% of them pass."""
        if np.isnan(self.p_value) or (spread := self.nulls.std()) <= _TIE:
            return np.nan, np.nan
        high = np.quantile(self.nulls, 1 - ALPHA, method="higher")
        return float((self.observed - self.nulls.mean()) / spread), float((high - self.nulls.mean()) / spread)


def is_decided(as_high: ArrayLike, done: ArrayLike, level: float) -> NDArray[np.bool_]:
    """Whether so many regroupings show on which side of a level the p-value of all possible ones lies."""
    reached, tried = np.asarray(as_high, np.int64), np.asarray(done, np.int64)
    return np.asarray(np.minimum(bdtr(reached, tried, level), bdtrc(reached - 1, tried, level)) < DOUBT)


def run_tests(tests: Sequence[Test], shuffled: Callable[[int, int], Labels], limit: int, level: float = 0) -> None:
    """Up to `limit` regroupings, or with a `level` until a test `is_decided` there.

    `shuffled` gives so many from a number on, where number 0 is the observed grouping.
    """
    first, count = 0, 1 + FIRST_REGROUPINGS
    while tests and first <= limit:
        labels = shuffled(first, min(count, limit + 1 - first))
        for test in tests:
            test.take(labels)
        tests = [test for test in tests if not test.is_settled]
        tests = [test for test in tests if not (level and is_decided(test.as_high, test.done, level))]
        first, count = first + count, min(first + count, _LARGEST_ROUND)
