"""What the methods that start from co-occurrence counts share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray
from pydantic import Field

from firth.base.draws import chosen, key_of
from firth.base.errors import SettingsError
from firth.base.jit import kernel
from firth.methods.cooccurrence import STRETCH, count_cells, view_counts, window_weights
from firth.methods.method import Method, Sample
from firth.methods.training import Floats, Response, Training, Vocabulary, peak_bytes
from firth.views.uses import Ints, Uses
from firth.views.view import View

_CELLS_AT_ONCE = 1 << 21


class Row:
    """`weights` are the window's integers, and `kept` is what subsampling leaves of each word."""

    def __init__(self, training: Training, weights: Ints, kept: NDArray[np.float64], word: int, uses: Uses) -> None:
        self._training = training
        self._weights = weights[: training.view.corpus.description["longest_sentence_length"]]
        whole = self._count(uses, np.zeros(len(uses), np.int64), 1)
        self._whole, self.contexts = whole.data, whole.indices
        self.counts: NDArray[np.float64] = whole.data / weights[0] * kept[word] * kept[self.contexts]

    def response(self, parts: Sequence[Callable[[sparse.csr_array], Floats]]) -> Response:
        """Of a vector that is a sum of parts, each of which turns `shares` into its moves."""

        def moves(uses: Uses, groups: Ints, count: int) -> Floats:
            shares = self.shares(uses, groups, count)
            return np.asarray(sum(part(shares) for part in parts))

        return moves

    def shares(self, uses: Uses, groups: Ints, count: int) -> sparse.csr_array:
        """A row for each group, and a column for each of `contexts`. A cell that one group supplies is exactly 1."""
        taken = self._count(uses, groups, count)
        cells = np.searchsorted(self.contexts, taken.indices)
        return sparse.csr_array((taken.data / self._whole[cells], cells, taken.indptr), (count, len(self.contexts)))

    def _count(self, uses: Uses, groups: Ints, count: int) -> sparse.csr_array:
        summed = sparse.csr_array((count, len(self._training.vocabulary)), dtype=np.int64)
        size = max(1, _CELLS_AT_ONCE // (2 * len(self._weights)))
        for first in range(0, len(uses), size):
            around = windows(self._training, uses[first : first + size], len(self._weights))
            use, side, distance = np.nonzero(around >= 0)
            cells = groups[first + use], around[use, side, distance]
            summed = summed + sparse.csr_array((self._weights[distance], cells), summed.shape)
        summed.sort_indices()
        return summed


def windows(training: Training, uses: Uses, width: int) -> NDArray[np.int32]:
    """Shape (uses, 2, width): the vocabulary's nearest words before and after each use in its sentence, and then -1."""
    corpus, around = training.view.corpus, np.full((len(uses), 2, width), -1, np.int32)
    _fill_windows(corpus.tokens, corpus.offsets, training.vocabulary.rows, np.ascontiguousarray(uses.rows), around)
    return around


@kernel
def _fill_windows(
    tokens: NDArray[np.uint32], offsets: Ints, rows: NDArray[np.int32], uses: Ints, around: NDArray[np.int32]
) -> None:
    for use in range(len(uses)):
        start, stop = offsets[uses[use, 1]], offsets[uses[use, 1] + 1]
        for side in range(2):
            position, found = uses[use, 0] + 2 * side - 1, 0
            while start <= position < stop and found < around.shape[2]:
                around[use, side, found] = rows[tokens[position]]
                found += around[use, side, found] >= 0
                position += 2 * side - 1


Weighting = Annotated[Literal["flat", "linear", "harmonic"], Field(description="how counts fall off in the window")]
AddContext = Annotated[bool, Field(description="add each word's context vector to its word vector")]
TRIAL_TOKENS = 2_000_000
CELL_BYTES = 28
"""The peak for each non-zero cell while it is counted and weighted."""


class CountModel(Method):
    """A method that starts from co-occurrence counts. Subsampling weights the counts, and draws nothing."""

    sample: Sample = 0.0
    weighting: Weighting
    add_context: AddContext

    def _counts(self, training: Training) -> sparse.csr_array:
        """The view's counts, each times s(w) s(c), with s(x) = min(1, sqrt(t N / count(x)))."""
        weights = window_weights(self.window, self.weighting)
        counts = view_counts(training, weights)
        if not counts.nnz:
            raise SettingsError("No sentence holds two words of the vocabulary. Use more text or a lower --min-count.")
        if weights[0] == 1 and not self.sample:
            return counts
        values = counts.data / weights[0]
        if self.sample:
            kept = self._kept(training)
            values *= np.repeat(kept, np.diff(counts.indptr))
            values *= kept[counts.indices]
        return sparse.csr_array((values, counts.indices, counts.indptr), counts.shape)

    def _kept(self, training: Training) -> NDArray[np.float64]:
        words = training.view.word_counts[training.vocabulary.ids]
        if not self.sample:
            return np.ones(len(words))
        return np.asarray(np.minimum(1, np.sqrt(self.sample * words.sum() / np.maximum(words, 1))))

    def _row(self, training: Training, word: int, uses: Uses) -> Row:
        return Row(training, window_weights(self.window, self.weighting), self._kept(training), word, uses)

    def memory(self, view: View, vocabulary: Vocabulary) -> int:
        cells = count_cells(view, vocabulary, self.window)
        indexing = 10 * min(STRETCH, len(view.corpus.tokens)) + 12 * cells
        return peak_bytes(view, indexing, CELL_BYTES * cells, self._fitting_bytes(len(vocabulary), cells))

    def seconds(self, training: Training) -> float:
        """The whole cannot be stopped while it is counted. So a sample is tried, and time taken to follow the cells."""
        view, words = training.view, len(training.vocabulary)
        share = min(1, TRIAL_TOKENS / int(view.word_counts.sum()))
        sample = view.changed(~chosen(key_of("trial"), len(view.repeats), share))
        fewer = Vocabulary.of(view, self.min_count, min(words, max(round(words * share**0.5), 2 * self.dim)))
        growth = count_cells(view, training.vocabulary, self.window) / max(count_cells(sample, fewer, self.window), 1)
        return growth * self._trial_seconds(Training(sample, fewer, 1))

    def _trial_seconds(self, trial: Training) -> float:
        return super().seconds(trial)

    @abstractmethod
    def _fitting_bytes(self, words: int, cells: int) -> int:
        """The peak after counting."""
