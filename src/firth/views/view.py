"""A view says how often each sentence of a store counts. It is never a copy."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firth.base.errors import SettingsError
from firth.base.files import PathLike
from firth.base.jit import kernel
from firth.base.wording import column_key
from firth.corpus.store import Corpus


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
        if not np.array_equal(before, self.repeats):  # Else even loading the kernel would be a waste.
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


def in_documents(corpus: Corpus, documents: ArrayLike) -> NDArray[np.bool_]:
    """The sentences of some documents, given by their numbers or as one truth value for each."""
    return np.repeat(marked(documents, corpus.document_count, "documents"), np.diff(corpus.document_offsets))


def marked(chosen: ArrayLike, count: int, noun: str) -> NDArray[np.bool_]:
    given = np.asarray(chosen)
    if given.dtype == bool and given.shape == (count,):
        return given
    if given.dtype.kind in "iu" and ((given >= 0) & (given < count)).all():
        return np.isin(np.arange(count), given)
    blanks = given.dtype.kind == "f" and np.isnan(given).any()
    hint = " Some are blank. If attribute's unit is a column, its table members has the documents." if blanks else ""
    raise SettingsError(f"{noun} must be numbers from 0 to {count - 1:,}, or {count:,} truth values.{hint}")


def documents_in(view: View) -> NDArray[np.bool_]:
    """The documents of which the view has a sentence."""
    return np.asarray(np.maximum.reduceat(view.repeats, view.corpus.document_offsets[:-1]) > 0)


def only_documents(text: View, documents: NDArray[np.bool_]) -> View:
    """As a text of its own."""
    return View(text.corpus, text.repeats * np.repeat(documents, np.diff(text.corpus.document_offsets)))


def groups_of(corpus: Corpus, column: str | None) -> NDArray[np.int64]:
    """A number for each document, shared by those that have one value in the column. A blank is a group of its own."""
    documents = np.arange(corpus.document_count)
    if column is None:
        return documents
    named = values_in(corpus, column)
    return np.where(named < 0, documents, corpus.document_count + named)


def values_in(corpus: Corpus, column: str) -> NDArray[np.int64]:
    """For each document, the index of its value's first spelling in `Corpus.column`, or -1 for a blank.

    Spellings that differ only in capitals, spaces or the encoding of accents name one source. Catalogues often have
    spaces for an unknown author.
    """
    values, codes = corpus.column(column)
    firsts = {"": -1}
    folded = (" ".join(unicodedata.normalize("NFKC", value).casefold().split()) for value in values)
    return np.array([*(firsts.setdefault(value, code) for code, value in enumerate(folded)), -1])[codes]


def column_named(corpus: Corpus, name: str) -> str:
    """As the corpus spells it."""
    columns = corpus.description["columns"]
    if values_in(corpus, name).max() < 0:
        raise SettingsError(f"The metadata column {name!r} is blank for every document. Choose another.")
    return name if name in columns else next(each for each in columns if column_key(each) == column_key(name))


def satisfying(corpus: Corpus, rule: Callable[[list[str]], bool], among: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Those of the marked sentences whose words satisfy the rule."""
    words = np.array(corpus.words(), object)
    selected = np.zeros_like(among)
    for index in np.flatnonzero(among):
        selected[index] = rule(words[corpus.tokens[corpus.offsets[index] : corpus.offsets[index + 1]]].tolist())
    return selected
