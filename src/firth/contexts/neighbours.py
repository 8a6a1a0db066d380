"""The words whose vectors lie nearest to a context vector."""

import numpy as np

from firth.contexts.space import Floats, WordSpace
from firth.views.uses import Ints

MOST_CANDIDATES, _AT_ONCE = 30_000, 256


class Neighbourhood:
    """Among the most frequent words of one part of the text, whether or not another part has them."""

    def __init__(self, space: WordSpace, counts: Ints, min_count: int) -> None:
        ids = np.flatnonzero((counts >= min_count) & (space.rows >= 0))
        self._ids = ids[np.argsort(-counts[ids], kind="stable")[:MOST_CANDIDATES]]
        self._vectors = space.vectors.matrix[space.rows[self._ids]]
        self._vectors /= np.linalg.norm(self._vectors, axis=1, keepdims=True)

    def nearest(self, means: Floats, own: Ints, top: int) -> Ints:
        """For each word's mean context, the ids of the nearest other words."""
        top = max(min(top, len(self._ids) - 1), 0)
        found = np.empty((len(means), top), np.int64)
        for first in range(0, len(means) if top else 0, _AT_ONCE):
            batch = slice(first, first + _AT_ONCE)
            distances = -means[batch].astype(np.float32) @ self._vectors.T
            distances[own[batch, None] == self._ids] = np.inf
            best = np.argpartition(distances, top - 1)[:, :top]
            found[batch] = self._ids[np.take_along_axis(best, np.take_along_axis(distances, best, 1).argsort(), 1)]
        return found
