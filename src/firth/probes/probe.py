"""A probe names the words that it reads, and turns vectors into named numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from firth.errors import InputError
from firth.vectors.vectors import Vectors

Function = Callable[[Vectors], float | Mapping[str, float]]


class Probe(Protocol):
    """A study files a probe's numbers under its fields, so there it is a frozen dataclass."""

    @property
    def words(self) -> Sequence[str]: ...

    def __call__(self, vectors: Vectors) -> float | Mapping[str, float]: ...


@dataclass(frozen=True)
class Reading:
    numbers: dict[str, float]
    lacking: list[str]
    """The words that the probe read and that have no vector."""


def read(probe: Probe | Function, vectors: Vectors) -> Reading:
    """A probe's numbers. A bare function is a probe that names no words, and a lone number is named "measure".

    A view may leave a word with no vector. A number is then NaN unless it is the same whatever stands in for that
    word's vector and cosines, since NaN alone would pass unseen through a comparison or a maximum.
    """
    lacking = [word for word in getattr(probe, "words", ()) if _lacks(vectors, word)]
    if vectors.present.all():
        return Reading(_named(probe(vectors)), lacking)
    stand_in, found = _StandIn(vectors), []
    try:
        for stand_in.value in (1.0, -1.0, np.nan):
            found.append(_named(probe(stand_in)))
            if not stand_in.asked:
                break
    except _NoNeighbours:
        found = [{}]
    numbers = {name: x if all(each.get(name) == x for each in found) else np.nan for name, x in found[0].items()}
    return Reading(numbers, list(dict.fromkeys([*lacking, *stand_in.asked])))


def _named(found: float | Mapping[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in (found if isinstance(found, Mapping) else {"measure": found}).items()}


def _lacks(vectors: Vectors, word: str) -> bool:
    """Whether the word has a row of zeros. An unknown word is another matter, and stays an error."""
    rows = vectors.rows(word, exact=True) or vectors.rows(word)
    return bool(rows) and not vectors.present[rows[0]]


class _NoNeighbours(InputError):
    pass


class _StandIn(Vectors):
    """The same vectors, which answer with `value` for a word that has none."""

    def __init__(self, vectors: Vectors) -> None:
        self.__dict__.update(vars(vectors))
        self.value = np.nan
        self.asked: list[str] = []

    def _stands_in(self, *words: str) -> bool:
        self.asked += (lacking := [word for word in words if _lacks(self, word)])
        return bool(lacking)

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        return np.full_like(self.matrix[0], self.value) if self._stands_in(word) else super().__getitem__(word)

    def cosine(self, first: str, second: str) -> float:
        return self.value if self._stands_in(first, second) else super().cosine(first, second)

    def neighbors(self, word: str, top: int = 10) -> list[tuple[str, float]]:
        if self._stands_in(word):
            raise _NoNeighbours(f"{word!r} has no vector.")
        return super().neighbors(word, top)
