"""The words that a model is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.draws import draw, fraction, word_keys
from firth.errors import SettingsError
from firth.jit import kernel
from firth.methods.simd import Matrix, aligned_rows
from firth.views.view import View


@dataclass(frozen=True)
class Vocabulary:
    """The baseline's words that meet the minimum count, most frequent first.

    Every view of one baseline gets the same words, so its model answers the same questions among the
    same candidates.
    """

    words: list[str]
    ids: NDArray[np.int64]
    """Each word's id in the store."""
    rows: NDArray[np.int32]
    """For each word of the store, its row here or -1."""

    @classmethod
    def of(cls, view: View, min_count: int, max_words: int | None = None, needed: Sequence[str] = ()) -> "Vocabulary":
        """`max_words` does not cut the `needed` words."""
        counts = view.reference.word_counts
        ids = np.flatnonzero(counts >= min_count)
        if len(ids) < 2:
            raise SettingsError(
                f"min_count={min_count} leaves a vocabulary of {len(ids)} word(s); the most frequent word occurs "
                f"{counts.max():,} time(s). Lower --min-count, or use more text."
            )
        ids = ids[np.argsort(-counts[ids], kind="stable")]
        kept = np.arange(len(ids)) < (max_words or len(ids))
        ids = ids[kept | np.isin(ids, view.corpus.ids(needed)) if needed else kept]
        rows = np.full(len(counts), -1, np.int32)
        rows[ids] = np.arange(len(ids))
        return cls(view.corpus.words(ids), ids, rows)

    def __len__(self) -> int:
        return len(self.words)

    def start_vectors(self, dim: int, radius: float, *purpose: int | str) -> Matrix:
        """Uniform in (-radius, radius). A word's row depends only on `purpose` and its spelling."""
        matrix = aligned_rows(len(self), dim)
        _fill_uniform(word_keys(self.words, *purpose), dim, radius, matrix)
        return matrix


@kernel
def _fill_uniform(keys: NDArray[np.uint64], dim: int, radius: float, matrix: Matrix) -> None:
    for word in range(len(keys)):
        for column in range(dim):
            matrix[word, column] = (2 * fraction(draw(keys[word], column)) - 1) * radius
