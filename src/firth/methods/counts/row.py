"""One word's row of the counts, and the share of each cell that some of its uses supply."""

from collections.abc import Callable, Sequence

import numpy as np
import scipy.sparse as sparse
from numpy.typing import NDArray

from firth.jit import kernel
from firth.methods.influence import Floats, Response
from firth.methods.training import Training
from firth.views.uses import Ints, Uses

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
