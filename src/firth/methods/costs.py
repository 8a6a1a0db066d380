"""What a training will take in memory, disk and time, before it starts."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from firth.methods.vocabulary import Vocabulary
from firth.progress import Progress
from firth.views.view import View

PROCESS_BYTES = 600 << 20
"""The interpreter, the libraries, and buffers of a fixed size."""
CELL_BYTES = 56
"""The peak for each non-zero cell, when counts, their weights and the trainer's own form all exist."""
TRIAL_SECONDS = 3.0


@dataclass(frozen=True)
class Size:
    """In bytes."""

    memory: int
    model: int
    counts: int

    @classmethod
    def of(cls, view: View, vocabulary: Vocabulary, dim: int, floats_a_word: int, cells: int = 0) -> "Size":
        store = 8 * view.corpus.sentence_count + 80 * len(vocabulary.rows)
        memory = PROCESS_BYTES + store + 4 * (floats_a_word + 200) * len(vocabulary) + CELL_BYTES * cells
        return cls(memory, 4 * dim * len(vocabulary), 12 * cells)


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def timed(work: Callable[[], object]) -> float:
    """The second of two runs, since the first may compile."""
    work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class _Enough(Exception):
    pass


def extrapolated(work: Callable[[Progress], object]) -> float:
    """Start the work, and stop it once its pace is known. The first half of the trial warms up."""
    marks: list[tuple[float, float]] = []
    began = time.perf_counter()

    def watch(task: str, done: float, total: float) -> None:
        marks.append((time.perf_counter(), done / total))
        if len(marks) > 2 and marks[-1][0] - marks[0][0] > TRIAL_SECONDS:
            raise _Enough

    with suppress(_Enough):
        work(watch)
    if not marks:  # Work that reports no progress has run to its end.
        return time.perf_counter() - began
    (start, before), (stop, after) = marks[(len(marks) - 1) // 2], marks[-1]
    return (stop - start) / (after - before) if after > before else 0.0
