"""Whether retraining bears a ranking out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from firth.stats.intervals import Estimate
from firth.studies.attribution.measures import Removed
from firth.studies.attribution.sets import BOTTOM, RANDOM, TOP

FACTOR, LEAST_EXPLAINED, MINOR = 2, 0.8, 0.2
BORNE_OUT, CONTRADICTED, NOISE, SMALL = "borne out", "contradicted", "within seed noise", "too small to judge"
CHANCE = "no better than random"


@dataclass(frozen=True)
class Check:
    removed: Removed
    predicted: float
    summed: float
    measured: Estimate

    @property
    def size(self) -> int:
        return len(self.removed.units)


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
    ends = {kind: own for kind in (TOP, BOTTOM) if (own := [each for each in checks if each.removed.kind == kind])}
    reach = {kind: np.abs([(each.predicted, each.measured.value) for each in own]).max() for kind, own in ends.items()}

    def verdict(kind: str) -> str:
        if reach[kind] < MINOR * max(reach.values()):
            return SMALL
        if not Fit.of(ends[kind]).agrees:
            return CONTRADICTED
        if all(each.measured.low <= 0 <= each.measured.high for each in ends[kind]):
            return NOISE
        return BORNE_OUT if any(_beats_random(each, checks) for each in ends[kind]) else CHANCE

    return {kind: verdict(kind) for kind in ends}


def _beats_random(check: Check, checks: Sequence[Check]) -> bool:
    """Among few units, a random set may be the chosen one itself."""
    rivals = [each for each in checks if each.removed.kind == RANDOM and each.size == check.size]
    leads = [check.measured.value - each.measured.value for each in rivals if each.removed.tag != check.removed.tag]
    return all(lead * check.predicted > 0 for lead in leads)
