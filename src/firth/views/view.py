"""A view says how many times each sentence of a store counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from firth.corpus.store import Corpus
from firth.errors import SettingsError
from firth.files import PathLike
from firth.jit import kernel


@dataclass(frozen=True, eq=False)
class View:
    """A selection of a store's sentences, to train on or to search. It copies no text."""

    corpus: Corpus
    repeats: NDArray[np.uint8]
    """For each sentence: 0 if removed or held out, 1 if present, more for a bootstrap's repeats."""
    baseline: "View | None" = None
    """The view that this one is compared with. It supplies the vocabulary, and makes the two runs twins."""

    def __post_init__(self) -> None:
        if self.repeats.shape != (self.corpus.sentence_count,) or self.repeats.dtype != np.uint8:
            raise SettingsError(
                f"A view needs one uint8 for each of the {self.corpus.sentence_count:,} sentences, "
                f"not {self.repeats.dtype} of shape {self.repeats.shape}."
            )
        if self.baseline is not None and self.baseline.corpus.digest != self.corpus.digest:
            raise SettingsError(
                f"The baseline is a view of {self.baseline.corpus.path}, and this one of {self.corpus.path}. "
                "Make both from one corpus."
            )

    @classmethod
    def whole(cls, corpus: Corpus) -> "View":
        """Every sentence of the store, once."""
        return cls(corpus, np.ones(corpus.sentence_count, np.uint8))

    @property
    def reference(self) -> "View":
        """The baseline, which is this view itself if it has none."""
        return self.baseline or self

    def changed(self, removed: NDArray[np.bool_], added: NDArray[np.int64] | None = None) -> "View":
        """This view without the marked sentences and with the listed ones, as its twin."""
        if removed.shape != self.repeats.shape or removed.dtype != np.bool_:
            raise SettingsError(
                f"Mark the sentences to remove with one truth value for each of the {len(self.repeats):,}, "
                f"not {removed.dtype} of shape {removed.shape}."
            )
        repeats = self.repeats * ~removed
        if added is not None:
            repeats[added] += 1
        return View(self.corpus, repeats, self.reference)

    @cached_property
    def word_counts(self) -> NDArray[np.int64]:
        """How often each word of the store occurs here."""
        corpus = self.corpus
        counts = np.array(self.baseline.word_counts if self.baseline else corpus.counts)
        before = self.baseline.repeats if self.baseline else np.ones_like(self.repeats)
        _adjust_counts(corpus.tokens, corpus.offsets, before, self.repeats, counts)
        return counts

    def export(self, path: PathLike, as_written: bool = False) -> None:
        """`Corpus.export` for these sentences."""
        self.corpus.write_sentences(path, self.repeats, as_written)

    def difference(self) -> dict[str, int]:
        """The sizes of the baseline, and what this view removed from it and added to it."""
        sizes = np.zeros((3, 2), np.int64)
        _measure_difference(self.corpus.offsets, self.reference.repeats, self.repeats, sizes)
        names = ("baseline_{}", "{}_removed", "{}_added")
        return {
            name.format(unit): int(size)
            for name, row in zip(names, sizes, strict=True)
            for unit, size in zip(("tokens", "sentences"), row, strict=True)
        }


@kernel
def _adjust_counts(
    tokens: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    before: NDArray[np.uint8],
    after: NDArray[np.uint8],
    counts: NDArray[np.int64],
) -> None:
    for sentence in range(len(after)):
        change = np.int64(after[sentence]) - np.int64(before[sentence])
        if change:
            for position in range(offsets[sentence], offsets[sentence + 1]):
                counts[tokens[position]] += change


@kernel
def _measure_difference(
    offsets: NDArray[np.int64], before: NDArray[np.uint8], after: NDArray[np.uint8], sizes: NDArray[np.int64]
) -> None:
    for sentence in range(len(after)):
        old, new = int(np.int64(before[sentence])), int(np.int64(after[sentence]))
        for row, times in enumerate((old, max(old - new, 0), max(new - old, 0))):
            sizes[row, 0] += times * (offsets[sentence + 1] - offsets[sentence])
            sizes[row, 1] += times
