"""What work costs, and the stand-in for a model from which a measure can tell that before there is one."""

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from firth.methods.costs import timed
from firth.vectors.vectors import _SCORES_AT_ONCE, Vectors

_TRIAL_FLOATS, _TRIAL_ROWS, _TRIAL_STEPS, _TRIAL_SIDE = 1 << 22, 128, 200_000, 512


@dataclass(frozen=True)
class Cost:
    """Costs add up as work that is done in turn, so a sum has the larger of the two memories."""

    seconds: float = 0
    """On one core of this machine."""
    memory: float = 0
    """In bytes, at the peak. For a measure, beyond the job's own models."""
    disk: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.memory, other.memory), self.disk + other.disk)

    def __mul__(self, times: float) -> "Cost":
        return Cost(self.seconds * times, self.memory, self.disk * times)


@dataclass(frozen=True)
class Sketch:
    """The sizes of a plan's models, and this machine's pace at the usual work on them."""

    words: Sequence[str]
    dim: int
    tokens: int
    timing: bool = True
    """False where only memory matters. No trial is then run, and all seconds are 0."""
    _seconds: dict[Hashable, float] = field(default_factory=dict)

    @property
    def model_bytes(self) -> int:
        return 4 * self.dim * len(self.words)

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def _random(self) -> Vectors:
        words = self.words[: _TRIAL_FLOATS // self.dim]
        return Vectors(words, np.random.default_rng(0).standard_normal((len(words), self.dim), np.float32))

    def timed(self, name: Hashable, work: Callable[[], object]) -> float:
        if self.timing and name not in self._seconds:
            self._seconds[name] = timed(work, time.process_time)  # On the wall, one pause would swamp so short a trial.
        return self._seconds.get(name, 0)

    def trial(self, name: Hashable, work: Callable[[Vectors], object]) -> float:
        """The seconds of work that grows with the vocabulary. It is run on a few random vectors, once for each name."""
        if not self.timing:
            return 0
        return self.timed(name, lambda: work(self._random)) * len(self.words) / len(self._random)

    def steps(self, count: float) -> float:
        """The seconds of so many small steps of Python, such as formatting a number. One takes about 0.1 µs."""
        return count * self.timed("steps", lambda: [f"{step}" for step in range(_TRIAL_STEPS)]) / _TRIAL_STEPS

    def products(self, count: float) -> float:
        """The seconds of so many multiplications within products of matrices."""
        square = np.ones((_TRIAL_SIDE, _TRIAL_SIDE), np.float32)
        return count * self.timed("products", lambda: square @ square) / _TRIAL_SIDE**3

    def reading(self) -> Cost:
        """Of a kept model, or of any other copy of one, and its unit vectors."""
        seconds = self.trial("unit", lambda vectors: Vectors(vectors.words, vectors.matrix).unit)
        return Cost(2 * seconds, 2 * self.model_bytes)

    def nearest(self, rows: int) -> Cost:
        """Of `Vectors.nearest` for so many words."""
        seconds = self.trial("nearest", lambda vectors: vectors.nearest(np.arange(_TRIAL_ROWS) % len(vectors), 10))
        return Cost(seconds * rows / _TRIAL_ROWS, self.model_bytes + 8 * min(_SCORES_AT_ONCE, rows * len(self.words)))
