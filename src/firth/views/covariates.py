"""What else differs between documents, as the terms of a regression: a category's indicators, and a number's curve."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.base.errors import SettingsError
from firth.views.cuts import Column, Levels

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
BINS, MOST_TERMS = 30, 250
"""A number counts as the mean of its bin, so that many documents can be summed together."""
KNOTS, MORE_KNOTS, MANY_WITNESSES = 4, 6, 100
_MOSTLY = 0.9


@dataclass(frozen=True)
class Covariate:
    name: str
    of_document: Ints
    """Each document's level, or -1."""
    numbers: Floats | None
    """Of each level, unless the levels are categories."""

    @classmethod
    def of(cls, column: Column) -> "Covariate":
        numerals = sum(value.lstrip("+-").replace(".", "", 1).isdecimal() for value in column.values)
        mostly = len(column.values) > BINS and numerals >= _MOSTLY * len(column.values)
        if not (scale := column.scale() if mostly else column.scale_if_any()):  # The first names a stray value.
            return cls.of_levels(column.as_they_are())
        numbers, known = scale.numbers[column.codes], column.codes >= 0
        edges = np.unique(numbers[known])
        if len(edges) > BINS:  # Half by rank and half by value, so that neither a crowd nor a tail is lumped.
            shares = np.linspace(0, 1, BINS // 2, endpoint=False)
            edges = np.union1d(np.quantile(numbers[known], shares), edges[0] + shares * np.ptp(edges))
        bins = np.full(len(known), -1)
        bins[known] = np.unique(np.searchsorted(edges, numbers[known], "right"), return_inverse=True)[1]
        return cls(column.name, bins, np.bincount(bins[known], numbers[known]) / np.bincount(bins[known]))

    @classmethod
    def of_levels(cls, levels: Levels) -> "Covariate":
        return cls(levels.column, levels.of_document, None)

    def parts_all(self, slices: Ints) -> bool:
        """Whether it is a number on which the slices lie one after another, and never side by side."""
        levels = [self.of_document[slices == index] for index in np.unique(slices[slices >= 0])]
        spans = sorted((each.min(), each.max()) for each in levels)
        in_a_row = all(high <= low for (_, high), (low, _) in itertools.pairwise(spans))
        return self.numbers is not None and len(np.unique(np.concatenate(levels))) > KNOTS and in_a_row

    def terms(self, documents: Ints, inside: Ints, knots: int) -> Floats:
        """A row for each of the `documents`. The knots lie among those `inside` the study."""
        levels, met = self.of_document[documents], np.unique(self.of_document[inside])
        if self.numbers is not None and len(met) > knots:
            return curve(self.numbers[levels], self.numbers[self.of_document[inside]], knots)
        if len(met) > MOST_TERMS:
            raise SettingsError(
                f"{self.name!r} has {len(met):,} different values that are no numbers or dates, and at most "
                f"{MOST_TERMS} can be adjusted for. If they are the documents' sources, give it as --group."
            )
        return np.asarray(levels[:, None] == met[1:], float)


def curve(values: Floats, among: Floats, knots: int) -> Floats:
    """A natural cubic spline's terms, with knots at even shares from 5% to 95% of all values. Two knots give a line."""
    at, values = ((each - among.mean()) / (among.std() or 1) for each in (among, values))
    at = np.unique(np.quantile(at, np.linspace(0.05, 0.95, knots), method="nearest"))
    cubes = np.maximum(values[:, None] - at, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (at[-1] - at[:-1])
    return np.column_stack([values, slopes[:, :-1] - slopes[:, -1:]])


@dataclass(frozen=True)
class Covariates:
    """Documents of one kind agree in all covariates, and in the number that the study runs along."""

    adjusted: list[Covariate]
    kinds: Ints
    """Of each document, or -1 outside the study."""
    blocks: list[Floats]
    """For each covariate, its terms for each kind."""
    along: Floats | None
    """That number for each kind."""

    @classmethod
    def of(cls, adjusted: list[Covariate], along: Covariate | None, inside: Ints, groups: Ints) -> "Covariates":
        codes, firsts = np.zeros(len(inside), np.int64), inside[:1]
        for each in filter(None, [*adjusted, along]):
            levels = codes * (each.of_document.max() + 1) + each.of_document[inside]
            _, firsts, codes = np.unique(levels, return_index=True, return_inverse=True)
        kinds, knots = np.full(len(groups), -1), MORE_KNOTS if len({*groups[inside]}) >= MANY_WITNESSES else KNOTS
        kinds[inside], firsts = codes, inside[firsts]
        numbers = None if along is None or along.numbers is None else along.numbers[along.of_document[firsts]]
        return cls(adjusted, kinds, [each.terms(firsts, inside, knots) for each in adjusted], numbers)

    @property
    def terms(self) -> Floats:
        return np.hstack([np.empty((self.kinds.max() + 1, 0)), *self.blocks])

    def overlaps(self, slices: Ints) -> Iterator[float]:
        """For each covariate and then for all, the share of the variation between slices that it does not foretell.

        That is for the contrast of slices that it foretells best, or for the number that the study runs along.
        """
        inside = self.kinds >= 0
        (kinds, homes), counts = np.unique([self.kinds[inside], slices[inside]], axis=1, return_counts=True)
        labels = homes[:, None] == np.unique(homes) if self.along is None else self.along[kinds, None]
        for span in (_span(block[kinds], counts) for block in (*self.blocks, self.terms)):
            yield 1 - float(np.linalg.norm(span.T @ _span(labels, counts), 2)) ** 2 if span.size else 1.0


def _span(terms: NDArray[np.generic], weights: Ints) -> Floats:
    """An orthonormal basis of the terms about their means, where each row counts so many times."""
    values = terms.astype(float)
    left, lengths, _ = np.linalg.svd((values - weights @ values / weights.sum()) * np.sqrt(weights)[:, None], False)
    return np.asarray(left[:, lengths > 1e-7 * lengths.max(initial=0)])
