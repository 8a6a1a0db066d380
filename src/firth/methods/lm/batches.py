"""What a language model reads at each step. Twins take the same steps.

The batches are the baseline's. A sentence that a view removes keeps its place with a weight of 0, so the others keep
their shapes and their dropout. One that the view adds joins some step in a batch of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.draws import Key, draws, key_of
from firth.views.uses import Ints
from firth.views.view import View


@dataclass(frozen=True)
class Batch:
    """Each array has a row for each sentence, filled up on the right, where the weights are 0."""

    inputs: Ints
    targets: Ints
    weights: NDArray[np.float32]
    key: Key
    """For its dropout."""


class Steps:
    """A sentence stands between two marks, and all but the first are predicted. A long one is cut into several rows."""

    def __init__(self, view: View, ids: NDArray[np.int32], offsets: Ints, mark: int, context: int, size: int) -> None:
        """`ids` and `offsets` are the store's sentences in the model's own units. A step has about `size` of them."""
        self._stream = np.insert(ids, offsets, mark)
        sentences = np.flatnonzero(view.repeats | view.reference.repeats)
        lengths = np.diff(offsets)[sentences] + 1
        rows = -(-lengths // context)
        before = context * (np.arange(rows.sum()) - np.repeat(np.cumsum(rows) - rows, rows))
        self._sentences = np.repeat(sentences, rows)
        self._parts = before // context
        self._starts = offsets[self._sentences] + self._sentences + before
        self._lengths = np.minimum(np.repeat(lengths, rows) - before, context)
        self._weights = view.repeats[self._sentences].astype(np.float32)
        self._shared = view.reference.repeats[self._sentences] > 0
        self.count = -(-int(self._lengths[self._shared].sum()) // max(size, context))

    def of_epoch(self, seed: int, epoch: int) -> Iterator[list[Batch]]:
        """Rows of about one length go together, so that little is filled up, and the steps come in random order."""
        chance = draws(key_of(seed, "rows", epoch), self._sentences + (self._parts << 40))
        shared, added = np.flatnonzero(self._shared), np.flatnonzero(~self._shared)
        shared = shared[np.lexsort([chance[shared], self._lengths[shared]])]
        ends, steps = np.cumsum(self._lengths[shared]), np.arange(self.count)
        joined = (chance[added] % np.uint64(self.count)).astype(np.int64)
        order = np.argsort(joined, kind="stable")
        groups = (
            np.split(shared, np.searchsorted((ends - 1) * self.count // ends[-1], steps[1:])),
            np.split(added[order], np.searchsorted(joined[order], steps[1:])),
        )
        for step in np.argsort(draws(key_of(seed, "steps", epoch), steps)).tolist():
            keys = (key_of(seed, "dropout", epoch, step, side) for side in (0, 1))
            yield [self._batch(own[step], key) for own, key in zip(groups, keys, strict=True) if len(own[step])]

    def _batch(self, rows: Ints, key: Key) -> Batch:
        columns = np.arange(self._lengths[rows].max())
        inside = columns < self._lengths[rows, None]
        places = self._starts[rows, None] + columns * inside
        inputs, targets = (self._stream[places + shift].astype(np.int64) for shift in (0, 1))
        return Batch(inputs, targets, self._weights[rows, None] * inside, key)
