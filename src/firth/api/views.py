"""Finding sentences, and making views of one's own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from firth.base.errors import SettingsError, check_positive, some, warn
from firth.base.files import PathLike
from firth.base.output import scratch_folder
from firth.base.settings import as_list
from firth.corpus.derived import with_phrases
from firth.corpus.store import Corpus
from firth.studies.quotes import source_of
from firth.views.lexicon import Lexicon
from firth.views.uses import holding_any
from firth.views.view import View, in_documents, marked, satisfying
from firth.views.where import Selection


@contextmanager
def phrased_store(corpus: Corpus, entries: Sequence[str]) -> Iterator[Corpus]:
    with scratch_folder() as folder:
        yield with_phrases(corpus, entries, folder)


def as_view(corpus: Corpus | View | PathLike) -> View:
    view = corpus if isinstance(corpus, View) else View.whole(Corpus(corpus))
    view.corpus.check()
    return view


def _holding(view: View, words: str | Sequence[str]) -> tuple[NDArray[np.bool_], Lexicon]:
    entries, lexicon = as_list(words), Lexicon.of(view)
    if len(words) and not entries:
        raise SettingsError(f"{words!r} names no word, since commas separate words. For a comma itself, give [','].")
    found, choices = view.repeats > 0, [lexicon.spelled([entry]) for entry in entries]
    with phrased_store(view.corpus, entries) as phrased:
        if absent := [first for first, *_ in choices if phrased.ids([first])[0] < 0]:
            warn(f"Not in the corpus, so no sentence matches: {some(absent)}.")
        for choice in choices:
            found &= holding_any(phrased, choice)
    return found, lexicon


def select(
    corpus: Corpus | PathLike,
    where: str | Sequence[str] = (),
    *,
    half: str | None = None,
    date_order: str | None = None,
    dates_from: int | None = None,
) -> View:
    """The documents that meet all the conditions, as a view to train on, search or remove sentences from.

    A condition is like "party=Blue,Green", "genre!=poetry" or "year>=1900". The other options are a study's.
    """
    options: dict[str, Any] = {"where": where, "half": half, "date_order": date_order, "dates_from": dates_from}
    corpus = Corpus(corpus)
    return Selection(**options).select(corpus).view(corpus)


def sentences(corpus: Corpus | View | PathLike, words: str | Sequence[str], *, limit: int | None = 20) -> pd.DataFrame:
    """The first sentences that hold all these words, as written. A wildcard such as `tax*` stands for any it matches.

    `attrs["total"]` says how many sentences there are, and `attrs["matched"]` gives each wildcard's words.
    """
    check_positive(limit=limit)
    view = as_view(corpus)
    holding, lexicon = _holding(view, words)
    found = np.flatnonzero(holding)
    quotes = [quote | {"source": source_of(quote["metadata"])} for quote in view.corpus.quote(found[:limit].tolist())]
    table = pd.DataFrame(quotes, columns=["sentence", "text", "document", "source", "metadata"])
    table.attrs |= {"total": len(found), "matched": lexicon.matched}
    return table


def remove_sentences(
    corpus: Corpus | View | PathLike,
    *,
    holding: str | Sequence[str] = (),
    documents: ArrayLike | None = None,
    sentences: ArrayLike | None = None,
    where: Callable[[list[str]], bool] | None = None,
) -> View:
    """A view without the sentences that meet every condition given. Apply it again to remove more.

    A sentence must be `holding` all these words, lie in one of these `documents` (their numbers, or a truth value
    for each row of `corpus.metadata()`), be among these `sentences` (given likewise), and have words for which
    `where` is true.
    """
    if not len(holding) and documents is None and sentences is None and where is None:
        raise SettingsError("Say which sentences to remove: give holding, documents, sentences or where.")
    view = as_view(corpus)
    removed, lexicon = _holding(view, holding)
    for note in lexicon.notes():
        warn(note)
    if documents is not None:
        removed &= in_documents(view.corpus, documents)
    if sentences is not None:
        removed &= marked(sentences, len(removed), "sentences")
    return view.changed(removed if where is None else satisfying(view.corpus, where, removed))
