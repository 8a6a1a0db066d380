"""What a training will take in memory, disk and time, before it starts."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from firth.draws import chosen, key_of
from firth.errors import SettingsError
from firth.jit import kernel
from firth.progress import Progress
from firth.trainers import glove, lanczos
from firth.trainers.cooccurrence import weighted_counts
from firth.trainers.methods import CountModel, Glove, Method, Projected, Run, SvdPpmi
from firth.trainers.ppmi import ppmi_matrix
from firth.trainers.products import BLOCK, Multiplier, dense_product
from firth.trainers.vocabulary import Vocabulary
from firth.views.view import View

PROCESS_BYTES = 600 << 20
"""The interpreter, the libraries, and buffers of a fixed size."""
CELL_BYTES = 56
"""The peak for each non-zero cell, when counts, their weights and the trainer's own form all exist."""
SAMPLED_ROWS = 200
TRIAL_TOKENS, TRIAL_SECONDS = 2_000_000, 3.0
_LANCZOS_SWEEPS = 2.0
"""How many times over the solver usually fills its basis."""


@dataclass(frozen=True)
class Size:
    """In bytes."""

    memory: int
    model: int
    counts: int


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def size_of(method: Method, view: View, vocabulary: Vocabulary) -> Size:
    cells = count_cells(view, vocabulary, method.window) if isinstance(method, CountModel) else 0
    floats = {Glove: 7 * method.dim, SvdPpmi: lanczos.basis_size(method.dim) + 5 * method.dim}
    per_word = next((size for kind, size in floats.items() if isinstance(method, kind)), 4 * method.dim)
    store = 8 * view.corpus.sentence_count + 80 * len(vocabulary.rows)
    memory = PROCESS_BYTES + store + 4 * (per_word + 200) * len(vocabulary) + CELL_BYTES * cells
    return Size(memory, 4 * method.dim * len(vocabulary), 12 * cells)


def check_fits(method: Method, view: View, vocabulary: Vocabulary, limit: float) -> Size:
    """The size of a model of this view, or an error that names a vocabulary that would fit in `limit` bytes."""
    whole = smaller = size_of(method, view, vocabulary)
    if whole.memory <= limit:
        return whole
    problem = (
        f"{method.name} on {len(vocabulary):,} words needs about {gigabytes(whole.memory)} of memory, "
        f"and the limit is {gigabytes(limit)}."
    )
    words = len(vocabulary)
    while smaller.memory > limit:
        words = int(words * np.clip((limit - PROCESS_BYTES) / (smaller.memory - PROCESS_BYTES), 0.25, 0.8))
        if words <= method.dim:
            raise SettingsError(f"{problem} No useful vocabulary fits. Allow more memory, or lower --dim.")
        smaller = size_of(method, view, Vocabulary.of(view, method.min_count, words))
    min_count = view.reference.word_counts[vocabulary.ids[words]] + 1
    raise SettingsError(f"{problem} It fits with --min-count {min_count} or --max-words {words}.")


def count_cells(view: View, vocabulary: Vocabulary, window: int) -> int:
    """About how many non-zero counts the view has: rows from all frequencies are counted, and the rest interpolated."""
    size, corpus = len(vocabulary), view.corpus
    sampled = np.unique(np.geomspace(1, size, SAMPLED_ROWS).round().astype(int)) - 1
    slots = np.full(size, -1, np.int32)
    slots[sampled] = np.arange(len(sampled))
    seen = np.zeros((len(sampled), size), np.bool_)
    words = np.empty(corpus.description["longest_sentence_length"], np.int32)
    _mark_contexts(corpus.tokens, corpus.offsets, view.repeats, vocabulary.rows, slots, window, words, seen)
    return int(np.interp(np.arange(size), sampled, np.count_nonzero(seen, axis=1)).sum())


@kernel
def _mark_contexts(
    tokens: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    repeats: NDArray[np.uint8],
    rows: NDArray[np.int32],
    slots: NDArray[np.int32],
    window: int,
    words: NDArray[np.int32],
    seen: NDArray[np.bool_],
) -> None:
    for sentence in range(len(repeats)):
        size = 0
        if repeats[sentence]:
            for position in range(offsets[sentence], offsets[sentence + 1]):
                word = rows[tokens[position]]
                if word >= 0:
                    words[size] = word
                    size += 1
        for i in range(size):
            slot = slots[words[i]]
            if slot >= 0:
                for j in range(max(0, i - window), min(size, i + window + 1)):
                    if j != i:
                        seen[slot, words[j]] = True


def seconds_for(method: Method, view: View) -> float:
    """The time on one core of this machine, scaled up from a trial of a few seconds."""
    run = Run(view, method._vocabulary(view), 1)
    if not isinstance(method, CountModel):
        return _extrapolated(lambda progress: method._fit(replace(run, progress=progress)))
    share = min(1, TRIAL_TOKENS / int(view.word_counts.sum()))
    trial = replace(run, view=view.changed(~chosen(key_of("trial"), len(view.repeats), share)))
    counts = weighted_counts(method, trial)
    growth = count_cells(view, run.vocabulary, method.window) / int(counts.nnz)
    counting = _timed(lambda: weighted_counts(method, trial)) * (1 / share + growth) / 2
    if isinstance(method, SvdPpmi):
        return counting + _decomposition_seconds(method, trial, growth)
    assert isinstance(method, Glove)
    return counting + growth * _extrapolated(
        lambda progress: glove.fit_counts(method, replace(trial, progress=progress), counts)
    )


def _decomposition_seconds(method: SvdPpmi, trial: Run, growth: float) -> float:
    multiply, words = Multiplier(ppmi_matrix(method, trial)), len(trial.vocabulary)
    block = multiply(np.ones((words, BLOCK), np.float32))
    sparse_step = growth * _timed(lambda: multiply(block))
    if isinstance(method, Projected):
        return sparse_step * method.dim / BLOCK
    blocks = lanczos.basis_size(method.dim) // BLOCK
    part = np.ones((4 * BLOCK, words), np.float32)
    dense_step = _timed(lambda: dense_product(part.T, dense_product(part, block))) * blocks / 4
    return _LANCZOS_SWEEPS * blocks * (2 * sparse_step + dense_step)


def _timed(work: Callable[[], object]) -> float:
    """The second of two runs, since the first may compile."""
    work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class _Enough(Exception):
    pass


def _extrapolated(work: Callable[[Progress], object]) -> float:
    """Start the work, and stop it once its pace is known. The first half of the trial warms up."""
    marks: list[tuple[float, float]] = []

    def watch(task: str, done: float, total: float) -> None:
        marks.append((time.perf_counter(), done / total))
        if len(marks) > 2 and marks[-1][0] - marks[0][0] > TRIAL_SECONDS:
            raise _Enough

    with suppress(_Enough):
        work(watch)
    (start, before), (stop, after) = marks[(len(marks) - 1) // 2], marks[-1]
    return (stop - start) / (after - before) if after > before else 0.0
