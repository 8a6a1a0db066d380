"""Read-only word vectors, apart from whatever trained them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firth.errors import FirthError, InputError, NoVector, check_positive, some, warn
from firth.files import PathLike
from firth.vectors.spellings import Spellings
from firth.vectors.writing import write_vectors

_SCORES_AT_ONCE = 1 << 24


class Vectors:
    """One float32 row for each word.

    A row of zeros means that the word has no vector: it is nobody's neighbour, and has none.
    `training` records how the vectors were made: the settings, the seed, the loss per epoch.
    With `copy=False`, a float32 matrix is taken over and made read-only instead of being copied.
    """

    def __init__(
        self, words: Sequence[str], matrix: ArrayLike, training: Mapping[str, Any] | None = None, *, copy: bool = True
    ) -> None:
        self.words = tuple(words)
        self.matrix: NDArray[np.float32] = np.array(matrix, np.float32, order="C", copy=copy or None)
        self.matrix.flags.writeable = False
        self.training = dict(training or {})
        self._rows = {word: row for row, word in enumerate(self.words)}
        if self.matrix.ndim != 2 or not len(self.matrix) == len(self.words) == len(self._rows):
            raise InputError(
                f"{len(self.words)} words, {len(self._rows)} of them distinct, do not fit a matrix of shape "
                f"{self.matrix.shape}. Give one row for each word, and each word once."
            )
        sums = np.einsum("ij->i", self.matrix, dtype=np.float64)  # Spares a mask as large as the matrix.
        if len(broken := np.flatnonzero(~np.isfinite(sums))):
            raise InputError(f"The vector of {self.words[broken[0]]!r} holds NaN or infinity. Remove that row.")

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._rows or bool(self.rows(word))

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        return np.asarray(self.matrix[self._row(word)])

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.matrix.shape[1]} dimensions>"

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        """Which words have a vector."""
        return np.asarray(self.matrix.any(axis=1))

    @cached_property
    def unit(self) -> NDArray[np.float32]:
        """The rows scaled to length 1."""
        lengths = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix, dtype=np.float64))
        unit = np.empty_like(self.matrix)
        np.divide(self.matrix, np.where(self.present, lengths, 1)[:, None], out=unit, casting="same_kind")
        unit.flags.writeable = False
        return unit

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.words)

    def rows(self, word: str, exact: bool = False) -> list[int]:
        """The rows that spell this word in any letter case, or else in any typography, in file order; or exactly."""
        if exact:
            return [self._rows[word]] if word in self._rows else []
        return self._spellings.rows(word)

    def _present_words(self) -> list[str]:
        return [self.words[row] for row in np.flatnonzero(self.present)]

    def _over(self, words: Sequence[str]) -> "Vectors":
        """The rows of these words, with zeros for those that are not here."""
        rows = np.array([self._rows.get(word, -1) for word in words], np.int64)
        matrix = np.zeros((len(rows), self.matrix.shape[1]), np.float32)
        matrix[rows >= 0] = self.matrix[rows[rows >= 0]]
        return Vectors(words, matrix, self.training, copy=False)

    def _move(self, rows: NDArray[np.integer], values: NDArray[np.floating]) -> None:
        """Change these rows in place, in a copy that nobody else holds. None may be zero, before or after."""
        units = values / np.linalg.norm(values, axis=-1, keepdims=True)
        for matrix, new in ((self.unit, units), (self.matrix, values)):
            matrix.flags.writeable = True
            matrix[rows] = new
            matrix.flags.writeable = False

    def _row(self, word: str) -> int:
        rows = self.rows(word, exact=True) or self.rows(word)
        if not rows:
            raise InputError(
                f"{word!r} is not among the {len(self):,} words. Check its spelling and any --limit, or "
                "train with a lower --min-count."
            )
        if not self.present[rows[0]]:
            raise NoVector(word)
        return rows[0]

    def cosine(self, first: str, second: str) -> float:
        """How alike two words' vectors are."""
        cosine = float(self.unit[self._row(first)] @ self.unit[self._row(second)])
        return max(-1.0, min(cosine, 1.0))  # Rounding can carry it just past either.

    def neighbors(self, word: str, top: int = 10) -> list[tuple[str, float]]:
        """The nearest words by cosine, without the word itself. Ties go to the earlier row.

        The word is looked up as spelled, and failing that as the first row that differs only in letter case.
        """
        check_positive(top=top)
        rows, cosines = self.nearest([self._row(word)], min(top, len(self)))
        return [(self.words[row], float(cosine)) for row, cosine in zip(rows[0], cosines[0], strict=True) if row >= 0]

    def nearest(
        self, rows: Sequence[int] | NDArray[np.integer], top: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """For each row, its `top` nearest rows and their cosines; -1 and NaN where there are too few."""
        queries = np.asarray(rows, np.int64)
        nearest = np.full((len(queries), top), -1)
        cosines = np.full((len(queries), top), np.nan, np.float32)
        size = max(1, _SCORES_AT_ONCE // len(self))
        last = len(self) - min(top, len(self))
        for first in range(0, len(queries), size):
            block = self.unit[queries[first : first + size]] @ self.unit.T
            block[:, ~self.present] = -np.inf
            for index, scores in enumerate(block, first):
                if self.present[queries[index]]:
                    scores[queries[index]] = -np.inf
                    best = np.flatnonzero(scores >= max(np.partition(scores, last)[last], -2))
                    best = best[np.argsort(-scores[best], kind="stable")[:top]]
                    nearest[index, : len(best)] = best
                    cosines[index, : len(best)] = np.clip(scores[best], -1, 1)
        return nearest, cosines

    def save(self, path: PathLike) -> None:
        """Write word2vec's binary format to .bin, or its text to .txt or .vec; .gz or the like may follow."""
        write_vectors(path, self.words, self.matrix)

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors, without the words that have no vector: gensim gives those NaN."""
        try:
            from gensim.models import KeyedVectors
        except ImportError as error:
            raise FirthError(f"to_gensim needs gensim ({error}). Run: pip install gensim") from None
        if absent := [repr(self.words[row]) for row in np.flatnonzero(~self.present)]:
            warn(f"Words that have no vector are left out of the KeyedVectors: {some(absent)}.")
        keyed = KeyedVectors(self.matrix.shape[1])
        if len(rows := np.flatnonzero(self.present)):
            keyed.add_vectors([self.words[row] for row in rows], self.matrix[rows])
        return keyed

    @classmethod
    def from_gensim(cls, keyed_vectors: Any) -> Self:
        """A copy of gensim's KeyedVectors, in their order. Keys that are integers become their digits."""
        if not hasattr(keyed_vectors, "index_to_key"):
            raise InputError(f"from_gensim takes KeyedVectors, not a {type(keyed_vectors).__name__}. Give model.wv.")
        # gensim marks a row that it allocated and never filled with the key None.
        keys = {row: str(key) for row, key in enumerate(keyed_vectors.index_to_key) if key is not None}
        return cls(list(keys.values()), keyed_vectors.vectors[list(keys)], copy=False)
