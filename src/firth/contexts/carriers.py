"""What carries a difference between two sets of uses. A context vector is a sum, so each term has its share of it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.contexts.space import WINDOW, Floats, Space
from firth.views.uses import Ints, Uses

_USES_AT_ONCE = 100_000


@dataclass(frozen=True)
class Carrier:
    """A context word, and how often it stands near the word on each side."""

    word: str
    counts: tuple[int, int]
    effect: float


class Along:
    """Contexts, measured along one direction of the space."""

    def __init__(self, space: Space, direction: Floats) -> None:
        self.space = space
        self._pulls = np.append(space.table[:, : space.dim] @ direction.astype(np.float32), 0)

    def carriers(self, first: Uses, second: Uses, most: int) -> tuple[list[Carrier], list[Carrier]]:
        """The words that move the mean context furthest along: those that it loses, and those that it gains."""
        counts, weighted = np.stack([self._counts(uses) for uses in (first, second)], axis=1)
        weights = weighted @ self.space.table[:, self.space.dim].astype(float)
        shifts = np.diff(weighted / np.where(weights, weights, 1)[:, None], axis=0)[0]
        effects = shifts * self._pulls[:-1]

        def leading(marked: NDArray[np.bool_]) -> list[Carrier]:
            rows = np.flatnonzero(marked & (effects > 0))
            return [
                Carrier(self.space.vectors.words[row], (int(counts[0, row]), int(counts[1, row])), float(effects[row]))
                for row in rows[np.argsort(-effects[rows], kind="stable")[:most]]
            ]

        return leading(shifts < 0), leading(shifts > 0)

    def places(self, uses: Uses) -> Floats:
        """How far along each use's context lies."""
        return np.concatenate(
            [self._pulls[self.space.around(batch)].sum(axis=1, dtype=float) for batch in _batches(uses)]
        )

    def _counts(self, uses: Uses) -> Floats:
        """Of each context word: plain, and with the uses' weights."""
        counts = np.zeros((2, len(self._pulls)))
        for batch in _batches(uses):
            rows = self.space.around(batch).ravel() + 1
            counts += [np.bincount(rows, own, len(self._pulls)) for own in (None, batch.weights.repeat(2 * WINDOW))]
        return counts[:, 1:]


def furthest(uses: Uses, places: Floats, groups: Ints, most: int) -> list[int]:
    """The sentences of the uses with the highest places, from different groups as far as there are any."""
    ranked = uses[np.argsort(-places, kind="stable")]
    leaders = np.sort(np.unique(groups[ranked.documents], return_index=True)[1])[:most]
    return list(dict.fromkeys([*ranked.sentences[leaders].tolist(), *ranked.sentences[: 2 * most].tolist()]))[:most]


def _batches(uses: Uses) -> list[Uses]:
    return [uses[first : first + _USES_AT_ONCE] for first in range(0, max(len(uses), 1), _USES_AT_ONCE)]
