"""Inner products of context vectors that are not biased by how much text there is, and their jackknife.

With S(g) the sum of a word's contexts in a group g of documents and N(g) their weight, the crossed product is

    <A, B> = Σ S_A(g)·S_B(h) / Σ N_A(g) N_B(h),  over all g and h with g ≠ h.

The terms with g = h hold each group's noise times itself, which makes rare words and small slices look far from
everything. Without them, the product is that of two totals minus one sum over the groups, so leaving out any one
group has a closed form.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
FOR_A_VALUE, FOR_AN_INTERVAL, FEW_GROUPS = 2, 3, 8
"""How many groups must use a word. Under the last number, an interval is rough."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Sums:
    """One word's contexts in some text, with a row for each group that has any."""

    groups: Ints
    """Ascending."""
    vectors: Floats
    weights: Floats

    @cached_property
    def total(self) -> Floats:
        return np.asarray(self.vectors.sum(axis=0))

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(self.total / self.weights.sum())

    @cached_property
    def _square(self) -> Floats:
        return crossed(self, self, self.groups)

    def square(self, groups: Ints) -> Floats:
        """<A, A>, laid out as `crossed` does."""
        spread = np.full(1 + len(groups), self._square[0])
        spread[1 + np.searchsorted(groups, self.groups)] = self._square[1:]
        return spread

    @property
    def squared_length(self) -> float:
        return float(self._square[0])

    @property
    def keeps_length(self) -> bool:
        """Whichever group is left out."""
        return bool((self._square > 0).all())


def crossed(first: Sums, second: Sums, groups: Ints) -> Floats:
    """<A, B>, and then the same without each of `groups`, which are ascending and include those of both.

    NaN where no two different groups are left.
    """
    here, there = (1 + np.searchsorted(groups, each.groups) for each in (first, second))
    _, left, right = np.intersect1d(here, there, assume_unique=True, return_indices=True)

    def pairs(whole: float, own: Floats, with_second: Floats, with_first: Floats) -> Floats:
        sums = np.full(1 + len(groups), whole - own.sum())
        sums[here] -= with_second
        sums[there] -= with_first
        sums[here[left]] += 2 * own
        return sums

    a, b = first.vectors, second.vectors
    own = np.einsum("ij,ij->i", a, a) if first is second else np.einsum("ij,ij->i", a[left], b[right])
    products = pairs(float(first.total @ second.total), own, a @ second.total, b @ first.total)
    m, n = first.weights, second.weights
    weights = pairs(m.sum() * n.sum(), m[left] * n[right], m * n.sum(), n * m.sum())
    return np.asarray(products / np.where(weights > _ROUNDING * m.sum() * n.sum(), weights, np.nan))


def groups_of(*sums: Sums) -> Ints:
    return np.unique(np.concatenate([each.groups for each in sums]))


def cosine(first: Sums, second: Sums, groups: Ints) -> Floats:
    """<A, B> / sqrt(<A, A> <B, B>). It is an estimate, and may stray past ±1."""
    return np.asarray(
        crossed(first, second, groups) / np.sqrt(_positive(first.square(groups)) * _positive(second.square(groups)))
    )


def distance(first: Sums, second: Sums, groups: Ints) -> Floats:
    """1 - 2 <A, B> / (<A, A> + <B, B>): 0 for the same contexts, and about 1 for unrelated ones."""
    return np.asarray(1 - 2 * crossed(first, second, groups) / _positive(first.square(groups) + second.square(groups)))


def _positive(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan)
