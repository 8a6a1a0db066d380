"""Sentence splitting, for paragraphs of any length."""

from collections import Counter
from collections.abc import Iterable, Iterator

import regex
import sentencex

from firth.corpus.items import Passage, Sentence

LONGEST_PASSAGE = 10_000
"""The splitter pairs quotation marks, so in longer text one stray mark would swallow many sentences."""
WINDOW = 1_500
LONGEST_SENTENCE = 100_000
_LAST_GAP = regex.compile(r"(?r)[^\p{L}\p{N}\p{M}]")


def split_sentences(text: str, language: str) -> list[str]:
    return [sentence for part in sentencex.segment(language, text) if (sentence := part.strip())]


def paragraph(parts: Iterable[str], language: str, notes: Counter[str]) -> Iterator[Passage | Sentence]:
    """One paragraph, given in consecutive parts, as pieces of bounded size."""
    pending, long = "", False
    for part in parts:
        pending += part
        long = long or len(pending) > LONGEST_PASSAGE
        if len(pending) > 2 * LONGEST_SENTENCE:
            start = 0
            while len(pending) - start > LONGEST_SENTENCE:
                sentences, start = _leading_sentences(pending, start, language, notes)
                yield from map(Sentence, sentences)
            pending = pending[start:]
    start = 0
    while long and start < len(pending):
        sentences, start = _leading_sentences(pending, start, language, notes)
        yield from map(Sentence, sentences)
    if not long:
        yield Passage(pending)


def _leading_sentences(text: str, start: int, language: str, notes: Counter[str]) -> tuple[list[str], int]:
    """The whole sentences in a window of `text`, widened until it holds one, and where they end."""
    for width in (WINDOW, LONGEST_PASSAGE, LONGEST_SENTENCE):
        window = text[start : start + width]
        sentences = split_sentences(window, language)
        if start + width >= len(text):
            return sentences, len(text)
        if len(sentences) > 1:
            return sentences[:-1], start + window.rindex(sentences[-1])
    notes[f"stretches of {LONGEST_SENTENCE:,} characters with no sentence end, cut between two words"] += 1
    gap = _LAST_GAP.search(window)
    end = gap.end() if gap else len(window)
    return [window[:end].strip()], start + end
