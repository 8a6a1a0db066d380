"""What the predictions cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from firth.engine.sketch import Cost, Sketch
from firth.methods.method import Method
from firth.probes.association import OfCosines
from firth.probes.margin import Margin
from firth.probes.own import Own
from firth.studies.attribution.prediction import FLOATS_AT_ONCE

_LISTED = 20
"""The units of a probe that the report takes apart."""
_CALL = 7000
"""The steps of asking for a word's moves, however few."""


@dataclass(frozen=True)
class Load:
    """Time is in the steps of `Sketch.steps`."""

    words: int
    uses: int
    rows: int
    """Of results.csv."""
    effects: float
    details: float

    @classmethod
    def of(
        cls,
        method: Method,
        probes: Sequence[OfCosines],
        holders: Sequence[int],
        uses: Mapping[str, int],
        tokens: int,
        rows: int,
    ) -> "Load":
        """`holders` has the number of units that hold each probe's words, and `uses` each word's count."""
        steps = {word: method._influence_steps(count, tokens) for word, count in uses.items()}
        effects = details = sum(_CALL + steps[word][0] for word in uses)
        for probe, units in zip(probes, holders, strict=True):
            words, listed = len(probe.words), min(units, _LISTED)
            moving, scoring = sum(steps[word][1] for word in probe.words), _scoring(probe, method.dim)
            effects += words * _CALL + moving + units * scoring
            details += 3 * words * _CALL + 3 * moving * listed / units + listed * (words + 10) * scoring
        return cls(len(uses), sum(uses.values()), rows, effects, details)

    def cost(self, sketch: Sketch, steps: float) -> Cost:
        memory = 2 * sketch.model_bytes + 100 * self.uses + 8 * self.words * sketch.dim**2 + 40 * FLOATS_AT_ONCE
        return sketch.reading() + Cost(sketch.steps(sketch.tokens / 20 + steps), memory)


def _scoring(probe: OfCosines, dim: int) -> float:
    """For one version of its words' vectors."""
    steps = len(probe.words) * dim / 8
    if isinstance(probe, Margin):
        return steps + 250 + probe.comparisons / 16
    return steps + (200 if isinstance(probe, Own) else 0)
