"""Annotated text: what its readers share, and words joined to their tags."""

import html
import re
import statistics
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from firth.base.errors import InputError
from firth.corpus.options import Document, Item, Reading, Tokens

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
            raise self.reading.missing_layer(["form"])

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


_STRING = re.compile(r"\S+", re.ASCII)  # The tagger keeps "1 1/2" whole by a no-break space.
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPE = re.compile(r"\\([/*])|-[LR][RSC]B-")

_WORD_TAGS = {
    "_": re.compile(r".+_([A-Z][A-Z\d$.|-]*|-[LR][RCS]B-|[^\w\s]+)"),
    "/": re.compile(r"(?!.*//).+/([A-Za-z*][\w$*+|.-]*|[^\w\s/]+(?:-\w+)*|-[LR][RCS]B-)"),
    "|": re.compile(r".+\|([A-Z][A-Z\d$.-]*|[^\w\s]+)"),
}
_LONGEST_USUAL_TAG = 4
_IN_HEADING = re.compile(r"(?:-hl|-tl|-nc)+$")
"""Brown adds these to any tag."""


def tag_mark(text: str) -> str | None:
    """What joins nine in ten of the first words to a tag, as in dog_NN or dog/nn."""
    strings = [string for string in text.split()[:1000] if string not in "[]"]
    for mark, pattern in _WORD_TAGS.items():
        tagged = [found for string in strings if (found := pattern.fullmatch(string))]
        if len(tagged) >= max(3, 0.9 * len(strings)) and not "".join(found[0] for found in tagged).isupper():
            tags = [found[1] for found in tagged]
            if mark == "_" or statistics.median(map(len, tags)) <= _LONGEST_USUAL_TAG or _has_lemmas(strings, mark):
                return mark
    return None


def _has_lemmas(strings: Sequence[str], mark: str) -> bool:
    triple = re.compile(rf"(\w)[^{mark}]*[{mark}](?:[\w$]+[{mark}](?i:\1)[^{mark}]*|(?i:\1)[^{mark}]*[{mark}][\w$]+)")
    return 2 * sum(bool(triple.fullmatch(string)) for string in strings) > len(strings)


def read_umbc(reading: Reading) -> Iterator[Item]:
    """A sentence ends at a sentence-final tag, and with its line."""
    sentence = SentenceBuilder(reading)
    with reading.text() as stream:
        head = stream.read(1 << 16)
    if _has_lemmas(head.split()[:1000], mark := tag_mark(head) or "_"):
        raise InputError(
            f"{reading.file} joins a tag and a lemma to each word with {mark}. Save it as a vertical file, with a "
            "word on each line and tabs between the three."
        )
    with reading.text() as stream:
        yield Document({})
        for number, line in enumerate(stream, 1):
            tokens = [_parse(string, mark) for string in _STRING.findall(line)]
            if untagged := sum(bool(each.word) and not each.tag for each in tokens):
                if 2 * untagged > len(tokens):
                    raise reading.bad_line(number, line, "words with tags, as in dog_NN")
                reading.notes["tokens with no tag"] += untagged
            for each in tokens:
                yield from sentence.add(each, ends_sentences=True)
            yield from sentence.end()


@lru_cache(maxsize=1 << 16)
def _parse(string: str, mark: str) -> Token:
    form, _, tag = string.rpartition(mark)
    if not (form and tag):
        form, tag = string, ""
    return token(_ESCAPE.sub(lambda escape: escape[1] or _BRACKETS[escape[0]], form), None, _IN_HEADING.sub("", tag))
