"""What the readers share: choosing a layer, dropping punctuation, finding sentence ends, and refusing."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from firth.corpus.items import Reading, Tokens
from firth.errors import InputError, SettingsError

_PUNCTUATION_TAG = regex.compile(r"PUNCT|SENT|\$[.,(\[]|-[LR][RCS]B-")
"""Universal Dependencies, TreeTagger, STTS and Penn's brackets, whatever the form looks like."""
_SYMBOL_TAG = regex.compile(r"\P{L}*|(?i:p[uo]n.*|interp|hyph|nfp|[zyf].*)")
"""No tag, or a punctuation tag of Penn, CLAWS, MULTEXT or EAGLES. It counts on a form with no letter."""
_FINAL_TAGS = {"$.", ".", "SENT"}
_NO_LEMMA = {"", "_", "-", "--", "<unknown>", "@card@", "@ord@"}
_WORD = regex.compile(r"[\p{L}\p{N}]")
_FINAL = regex.compile(r"[\p{Sentence_Terminal}…]+")
_LOOSE_PUNCTUATION = re.compile(r" (?=[,.;:!?)](?: |$))")
_ENTITY = re.compile(r"&#?\w+;")
LONGEST_PIECE = 10_000


class Token(NamedTuple):
    form: str
    word: str
    """The chosen layer, with "_" for white space; "" for punctuation."""
    tag: str
    final: bool
    """It ends a sentence, in text that has no sentence marks."""
    unannotated: bool
    """The tagger gave it no lemma, so its form stands in."""


def token(form: str, value: str | None = None, tag: str = "") -> Token:
    """`value` is the token's entry in the chosen layer; None if that is the form."""
    tag = "_".join(tag.split())
    if _PUNCTUATION_TAG.fullmatch(tag) or (not _WORD.search(form) and _SYMBOL_TAG.fullmatch(tag)):
        return Token(form, "", tag, tag in _FINAL_TAGS or bool(_FINAL.fullmatch(form)), False)
    unannotated = value is not None and value.strip() in _NO_LEMMA
    return Token(form, "_".join((form if value is None or unannotated else value).split()), tag, False, unannotated)


def missing_layer(reading: Reading, layers: Iterable[str]) -> InputError:
    return InputError(
        f"{reading.file} has no {reading.options.layer} layer, only {' and '.join(layers)}. "
        "Choose another with --layer."
    )


def already_annotated(reading: Reading) -> InputError:
    return InputError(
        f"{reading.file} is annotated, and --lemmatize is for untagged text. "
        "Leave it out, and give --layer lemma if the file has lemmas."
    )


def missing_extra(reading: Reading, library: str) -> SettingsError:
    return SettingsError(
        f'Reading {reading.file} needs {library}. In a clone of Firth, run: pip install ".[documents]"'
    )


def bad_line(reading: Reading, number: int, line: str, expected: str) -> InputError:
    return InputError(
        f"{reading.file}, line {number}: expected {expected}, but found {line.strip()[:80]!r}. "
        "Mend the line, or give another --format."
    )


def unescape(text: str) -> str:
    """Only entities with a semicolon: `html.unescape` alone would read the "&not" of "this&nothing"."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


class SentenceBuilder:
    """Collects a sentence's tokens. A very long one leaves in pieces, and stays one sentence."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.tokens: list[Token] = []
        self._continued = False
        self._words = self._unannotated = 0

    def add(self, token: Token, ends_sentences: bool = False) -> Sequence[Tokens]:
        """With `ends_sentences`, a word after sentence-final punctuation starts a new sentence."""
        pieces: Sequence[Tokens] = ()
        if ends_sentences and token.word and self._after_final():
            pieces = list(self.end())
        elif len(self.tokens) >= LONGEST_PIECE:
            pieces = list(self._piece(None))
            self._continued = self._continued or bool(pieces)
        self.tokens.append(token)
        return pieces

    def _after_final(self) -> bool:
        for previous in reversed(self.tokens):
            if previous.word or previous.final:
                return previous.final
        return False

    def end(self, text: str | None = None) -> Iterator[Tokens]:
        """`text` is the sentence as written, if the format gives it."""
        yield from self._piece(text)
        self._continued = False

    def check_layer(self) -> None:
        """At the end of a file: a layer of nothing but placeholders is a missing one."""
        if self._words and self._unannotated == self._words:
            raise missing_layer(self.reading, ["form"])

    def _piece(self, text: str | None) -> Iterator[Tokens]:
        tokens, self.tokens = self.tokens, []
        words = [each for each in tokens if each.word]
        notes = self.reading.notes
        notes["punctuation tokens, dropped"] += len(tokens) - len(words)
        if not words:
            notes["sentences with no word, skipped"] += bool(tokens)
            return
        _, spellings, tags, _, unannotated = zip(*words, strict=True)
        self._words += len(words)
        self._unannotated += sum(unannotated)
        notes[f"tokens with no {self.reading.options.layer}, read as their form"] += sum(unannotated)
        text = text or _LOOSE_PUNCTUATION.sub("", " ".join([each.form for each in tokens]))
        tagged = " ".join([tag or "_" for tag in tags]) if any(tags) else ""
        yield Tokens(" ".join(spellings), text, tagged, self._continued)
