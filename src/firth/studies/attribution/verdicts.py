"""Whether retraining bears a ranking out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firth.stats.intervals import Estimate
from firth.studies.attribution.measures import Removed
from firth.studies.attribution.sets import BOTTOM, RANDOM, TOP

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
    ends = {kind: own for kind in (TOP, BOTTOM) if (own := [each for each in checks if each.removed.kind == kind])}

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
