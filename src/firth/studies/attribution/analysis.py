"""An attribution study's numbers, and whether retraining bears them out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from firth.engine.jobs import Probed
from firth.engine.planning import Results
from firth.probes.association import Floats
from firth.stats.intervals import Estimate, over_seeds
from firth.studies.attribution.design import BOTTOM, RANDOM, SENTENCES, TOP, Asked, Design
from firth.studies.attribution.jobs import Catalogue, Detail, Details, Effects, Predicted, Quoted, Removed
from firth.studies.quotes import Quote, source_of
from firth.views.uses import Ints

FACTOR, LEAST_EXPLAINED, MINOR = 2, 0.8, 0.2
BORNE_OUT, CONTRADICTED, NOISE, SMALL = "borne out", "contradicted", "within seed noise", "too small to judge"
CHANCE, UNMEASURED = "no better than random", "unmeasured"


@dataclass(frozen=True)
class Check:
    removed: Removed
    predicted: float
    summed: float
    measured: Estimate

    @property
    def size(self) -> int:
        return len(self.removed.units)

    @property
    def has_value(self) -> bool:
        """A twin may leave a word without a vector, and a probe may give no number."""
        return math.isfinite(self.measured.value + self.predicted)


@dataclass(frozen=True)
class Fit:
    """A line through the origin, since removing nothing changes nothing."""

    slope: float
    explained: float

    @classmethod
    def of(cls, checks: Sequence[Check]) -> "Fit":
        predicted, measured = np.array([(each.predicted, each.measured.value) for each in checks]).T
        with np.errstate(all="ignore"):
            slope = predicted @ measured / (predicted @ predicted)
            return cls(float(slope), float(slope * (predicted @ measured) / (measured @ measured)))

    @property
    def agrees(self) -> bool:
        return 1 / FACTOR <= self.slope <= FACTOR and self.explained >= LEAST_EXPLAINED


def verdicts(checks: Sequence[Check]) -> dict[str, str]:
    """For each end of the ranking that has sets."""
    tried, checks = {each.removed.kind for each in checks}, [each for each in checks if each.has_value]
    ends = {kind: sets for kind in (TOP, BOTTOM) if (sets := [each for each in checks if each.removed.kind == kind])}

    def verdict(kind: str) -> str:
        if any(_is_minor(ends[kind], other) for other in ends.values()):
            return SMALL
        if not Fit.of(ends[kind]).agrees:
            return CONTRADICTED
        if all(each.measured.low <= 0 <= each.measured.high for each in ends[kind]):
            return NOISE
        contested = [leads for each in ends[kind] if (leads := _leads(each, checks))]
        return BORNE_OUT if not contested or any(min(leads) > 0 for leads in contested) else CHANCE

    return {kind: verdict(kind) if kind in ends else UNMEASURED for kind in (TOP, BOTTOM) if kind in tried}


def _is_minor(end: Sequence[Check], other: Sequence[Check]) -> bool:
    """At like sizes, since only one end has the large sets that are to halve and cancel the result."""
    most = max(*(each.size for each in end), min(each.size for each in other))
    return _reach(end) < MINOR * _reach([each for each in other if each.size <= most])


def _reach(checks: Sequence[Check]) -> float:
    return max(max(abs(each.predicted), abs(each.measured.value)) for each in checks)


def _leads(check: Check, checks: Sequence[Check]) -> list[float]:
    """Positive for each random set of its size that it outdoes. Among few units, one may be the chosen set itself."""
    rivals = [each for each in checks if each.removed.kind == RANDOM and each.size == check.size]
    leads = [check.measured.value - each.measured.value for each in rivals if each.removed.tag != check.removed.tag]
    return [lead * check.predicted for lead in leads]


LISTED, QUOTED = 10, 3
FIRST, SMALLER = "details", "smaller sets"
"""The two rounds of the check."""


@dataclass(frozen=True, eq=False)
class Explained:
    """One of a probe's numbers. Arrays over units follow `units`."""

    results: Results[Design]
    asked: Asked
    name: str
    predictions: list[Predicted]

    @property
    def design(self) -> Design:
        return self.results.design

    @property
    def units(self) -> Ints:
        return self.predictions[0].units

    @cached_property
    def values(self) -> Floats:
        return np.array([each.values.get(self.name, math.nan) for each in self.predictions])

    @property
    def value(self) -> float:
        return float(self.values.mean())

    @cached_property
    def by_seed(self) -> Floats:
        return np.array([each.effects[self.name] for each in self.predictions], np.float64)

    @cached_property
    def effects(self) -> Floats:
        return np.asarray(self.by_seed.mean(axis=0))

    @cached_property
    def agreeing(self) -> Ints:
        """How many seeds give each effect its sign."""
        return np.asarray((np.sign(self.by_seed) == np.sign(self.effects)).sum(axis=0))

    @cached_property
    def raising(self) -> Ints:
        """The places of the units that raise the number most."""
        return _lowest(self.effects, LISTED)

    @cached_property
    def lowering(self) -> Ints:
        return _lowest(-self.effects, LISTED)

    @property
    def listed(self) -> Ints:
        return np.concatenate([self.raising, self.lowering])

    def seed_agreement(self) -> tuple[float, float]:
        """Between two seeds, on average: the effects' correlation, and the share of the listed units in common."""
        usable, pairs = np.isfinite(self.effects), np.triu_indices(len(self.by_seed), 1)
        lists = [{*_lowest(effects, LISTED), *_lowest(-effects, LISTED)} for effects in self.by_seed]
        shared = [len(lists[a] & lists[b]) / max(1, len(lists[a]), len(lists[b])) for a, b in zip(*pairs, strict=True)]
        return float(pd.DataFrame(self.by_seed.T[usable]).corr().to_numpy()[pairs].mean()), float(np.mean(shared))

    def _details(self, step: str) -> list[Detail]:
        """From every seed, or else none."""
        found = [self.results.get(Details, step=step, seed=seed + 1) for seed in range(self.design.seeds)]
        return [details[self.name] for details in found if details and self.name in details] if all(found) else []

    @cached_property
    def details(self) -> list[Detail]:
        return self._details(FIRST)

    @cached_property
    def by_word(self) -> dict[int, dict[str, float]]:
        """For each listed unit."""
        if not self.details:
            return {}
        table = np.mean([each.by_word for each in self.details], axis=0).reshape(-1, len(self.asked.words))
        rows = zip(self.units[self.listed].tolist(), table.tolist(), strict=True)
        return {unit: dict(zip(self.asked.words, row, strict=True)) for unit, row in rows}

    @cached_property
    def weightiest(self) -> dict[int, list[tuple[int, float]]]:
        """For each listed unit, the sentences that do most of what it does, with their own effects."""
        if not self.details:
            return {}
        detail, effects, found = self.details[0], np.mean([each.effects for each in self.details], axis=0), {}
        for place in self.listed:
            rows = np.flatnonzero(detail.units == self.units[place])
            rows = rows[np.argsort(-np.sign(self.effects[place]) * effects[rows], kind="stable")[:QUOTED]]
            rows = rows[(effects[rows] * self.effects[place] > 0) | (np.arange(len(rows)) == 0)]
            found[int(self.units[place])] = list(
                zip(detail.sentences[rows].tolist(), effects[rows].tolist(), strict=True)
            )
        return found

    @cached_property
    def first_checks(self) -> list[Check]:
        return self._checks(self.details)

    @cached_property
    def checks(self) -> list[Check]:
        return self.first_checks + self._checks(self._details(SMALLER))

    def _checks(self, details: list[Detail]) -> list[Check]:
        """The sets whose twins have all been trained."""
        checks = []
        for index, removed in enumerate(details[0].sets if details else ()):
            seeds = range(1, self.design.seeds + 1)
            twins = [self.results.get(Probed, self.asked.name, without=removed.tag, seed=seed) for seed in seeds]
            if None not in twins:
                after = np.array([(twin or {}).get(self.name, math.nan) for twin in twins])
                predicted = float(np.mean([each.predicted[index] for each in details]))
                summed = float(self.effects[np.searchsorted(self.units, removed.units)].sum())
                checks.append(Check(removed, predicted, summed, over_seeds(after - self.values)))
        return checks

    @property
    def measured(self) -> list[Check]:
        return [each for each in self.checks if each.has_value]

    @property
    def chosen(self) -> list[Check]:
        chosen = [each for each in self.measured if each.removed.kind != RANDOM]
        return sorted(chosen, key=lambda each: (each.removed.kind != TOP, each.size))

    @property
    def retrained(self) -> bool:
        return bool(self.details) and len(self.first_checks) == len(self.details[0].sets)

    @cached_property
    def verdicts(self) -> dict[str, str]:
        """Empty until the check is done."""
        return verdicts(self.checks) if self.retrained else {}

    @cached_property
    def band(self) -> dict[int, tuple[float, float]]:
        """For each size, the lowest and the highest change without a random set."""
        found: dict[int, list[float]] = {}
        for each in self.measured:
            if each.removed.kind == RANDOM:
                found.setdefault(each.size, []).append(each.measured.value)
        return {size: (min(changes), max(changes)) for size, changes in sorted(found.items())}

    def undone(self, check: Check) -> float:
        """The share of the value that the loss of this set takes away."""
        return -check.measured.value / self.value if self.value else 0.0

    def fewest(self, share: float) -> Check | None:
        enough = [each for each in self.measured if self.undone(each) >= share]
        return min(enough, key=lambda each: (each.size, -self.undone(each)), default=None)

    @property
    def over_seeds(self) -> Estimate:
        return over_seeds(self.values)


def _lowest(values: Floats, most: int) -> Ints:
    """The places of the most negative values."""
    order = np.argsort(values, kind="stable")[:most]
    return order[values[order] < 0]


class AttributionResults:
    def __init__(self, results: Results[Design]) -> None:
        self.design, self.method, self._results = results.design, results.method, results
        found = [results.get(Effects, seed=seed + 1) for seed in range(self.design.seeds)]
        self.numbers: list[Explained] = []
        self.blank: list[str] = []
        """The probes and numbers that have no value on some model."""
        for asked in self.design.probes if None not in found else ():
            predictions = [effects[asked.name] for effects in found if effects and asked.name in effects]
            names = list(predictions[0].effects) if len(predictions) == len(found) else []
            if names and predictions[0].lists:
                kept = list(dict.fromkeys(word for listed in predictions[0].lists for word in listed.words))
                asked = replace(asked, words=kept, left_out=asked.left_out + [w for w in asked.words if w not in kept])
            each = [Explained(results, asked, name, predictions) for name in names]
            self.numbers += [number for number in each if math.isfinite(number.value)]
            self.blank += [number.name for number in each if not math.isfinite(number.value)] if each else [asked.name]
        self.sources = results.get(Catalogue, step="catalogue")

    @cached_property
    def quotes(self) -> dict[int, Quote]:
        return {each.sentence: each for each in self._results.get(Quoted, step="quotes") or ()}

    @cached_property
    def metadata(self) -> pd.DataFrame:
        """A row for each document of the study, under its number."""
        assert self.sources is not None
        return pd.DataFrame(self.sources.metadata, index=self.sources.documents)

    @cached_property
    def unit_metadata(self) -> pd.DataFrame:
        """The same for each unit of documents. A value that its documents do not share is blank."""
        assert self.sources is not None
        if not self.design.grouped:
            return self.metadata
        groups = self.metadata.groupby(self.sources.units)
        return groups.first().where(groups.nunique() == 1, "")

    def first_documents(self, units: Ints) -> Ints:
        assert self.sources is not None
        if self.design.unit != SENTENCES:
            return units
        return self.sources.documents[np.searchsorted(self.sources.units, units, "right") - 1]

    def described(self, unit: int) -> dict[str, str]:
        return dict(self.unit_metadata.loc[self.first_documents(np.array([unit]))[0]])

    def name(self, unit: int) -> int | str:
        """As all the CSV files have it."""
        if not self.design.grouped:
            return unit
        return str(self.unit_metadata.at[unit, self.design.unit]) or f"document {unit}"

    def label(self, unit: int) -> str:
        metadata = self.described(unit)
        if self.design.grouped and (value := metadata[self.design.unit]):
            return value
        source = source_of({name: value for name, value in metadata.items() if name in self.varying})
        return f"{'sentence' if self.design.unit == SENTENCES else 'document'} {unit}" + (source and f" ({source})")

    @cached_property
    def varying(self) -> list[str]:
        """The columns that tell documents apart."""
        return [name for name in self.metadata if self.metadata[name].nunique() > 1]
