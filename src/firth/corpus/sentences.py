"""Sentence splitting, for paragraphs of any length."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
import sentencex
from numpy.typing import NDArray

from firth.corpus.items import Passage, Sentence
from firth.corpus.quotations import doubtful, goes_on, inner_sentences

LONGEST_PASSAGE = 10_000
"""Longer paragraphs are cut at sentence ends, since the splitter's time grows faster than its text."""
WINDOW, MARGIN = 1_500, 100
"""The characters in which such an end is looked for, and those at either side that are only its context."""
LONGEST_SENTENCE = 100_000
_LAST_GAP = regex.compile(r"(?r)[^\p{L}\p{N}\p{M}]")
_INSIDE_MARKUP = regex.compile(r"(?<=<[a-zA-Z!][^<>]{0,500}|[!-~])")
"""In a tag, or in a string such as an address. Both must reach their repair whole."""


def split_all(pieces: Sequence[str | Sentence], language: str) -> tuple[pa.Array, NDArray[np.int64]]:
    """The sentences of these passages and sentences, and where each piece starts among them, and the last ends."""
    rough: list[str] = []
    firsts = [0]
    for piece in pieces:
        rough += sentencex.segment(language, piece) if isinstance(piece, str) else [piece.text]
        firsts.append(len(rough))
    texts = pc.utf8_trim_whitespace(pa.array(rough, pa.large_string()))
    places = doubtful(texts)

    mended: dict[int, list[str]] = {}
    for place, owner in zip(places.tolist(), (np.searchsorted(firsts, places, "right") - 1).tolist(), strict=True):
        if isinstance(pieces[owner], str):
            mended[place] = parts = inner_sentences(rough[place].strip(), language)
            if place > firsts[owner]:
                before = mended.get(place - 1) or [rough[place - 1].strip()]
                if goes_on(before[-1], parts[0]):
                    parts[0] = f"{before.pop()} {parts[0]}"
                    mended[place - 1] = before
    return _replaced(texts, dict(sorted(mended.items())), firsts)


def _replaced(texts: pa.Array, mended: dict[int, list[str]], firsts: list[int]) -> tuple[pa.Array, NDArray[np.int64]]:
    """The texts that are not empty, with each mended one's sentences in its place; and where `firsts` then lie."""
    counts = np.minimum(pc.binary_length(texts).to_numpy(), 1)
    counts[list(mended)] = list(map(len, mended.values()))
    order = np.repeat(np.arange(len(texts)), counts)
    added = pa.array(itertools.chain.from_iterable(mended.values()), texts.type)
    order[np.isin(order, list(mended))] = len(texts) + np.arange(len(added))
    return pa.concat_arrays([texts, added]).take(order), np.concatenate([[0], np.cumsum(counts)])[firsts]


def paragraph(parts: Iterable[str], language: str, notes: Counter[str]) -> Iterator[Passage]:
    """One paragraph, given in consecutive parts, as passages of bounded size."""
    pending, start = "", 0
    for part in parts:
        pending += part
        while len(pending) - start > LONGEST_SENTENCE:
            end = _passage_end(pending, start, language, notes)
            yield Passage(pending[start:end])
            start = end
        pending, start = pending[start:], 0
    while len(pending) - start > LONGEST_PASSAGE:
        end = _passage_end(pending, start, language, notes)
        yield Passage(pending[start:end])
        start = end
    if start < len(pending):
        yield Passage(pending[start:])


def _passage_end(text: str, start: int, language: str, notes: Counter[str]) -> int:
    """A sentence end shortly before `LONGEST_PASSAGE` characters from `start`, or else the first one after."""
    limit = min(start + LONGEST_SENTENCE, len(text))
    for first in range(start + LONGEST_PASSAGE - WINDOW, limit, WINDOW - 2 * MARGIN):
        window = text[first : first + WINDOW]
        rough = list(filter(None, map(str.strip, sentencex.segment(language, window))))
        sentences = [sentence for each in rough for sentence in inner_sentences(each, language)]
        place = 0
        for before, sentence in itertools.pairwise(sentences):
            place = window.index(sentence, place + len(before))
            seen_enough = MARGIN <= place <= WINDOW - MARGIN
            if seen_enough and not goes_on(before, sentence) and not _INSIDE_MARKUP.match(text, first + place):
                return first + place
    if limit == len(text):
        return limit
    notes[f"stretches of {LONGEST_SENTENCE:,} characters with no sentence end, cut between two words"] += 1
    gap = _LAST_GAP.search(text, start, limit)
    return gap.end() if gap else limit
