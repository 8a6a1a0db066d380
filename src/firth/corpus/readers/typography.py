"""Printed text as running text: words broken at line ends are joined, and old letter forms made modern."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import regex

from firth.corpus.tokens import OLD_LETTERS

# XML forbids these characters, so no text holds them.
LINE_END = "\v"
BLOCK_END = "\f"
INSIDE_WORD = "\x01"
"""A line end that is marked as ending no word."""
HYPHENS = "-‐¬⸗=\u00ad"

_LAST_BUT_ONE = HYPHENS + " \t\r"
_MARKED = regex.compile(rf"[{HYPHENS}]?\s*+\x01[\s\x01]*")
_BROKEN = regex.compile(rf"(?<=(\p{{L}})\p{{M}}*)(?:[{HYPHENS}][^\S\v\f]*+([\v\f])|[¬\u00ad]\s)\s*(?=(\p{{L}}+\.?))")
_COMPOUND = regex.compile(r"(?<!\p{L})\p{L}++-\p{L}+")
_CONJUNCTIONS = {"und", "vnd", "oder", "u.", "sowie", "and"}


def join_broken_words(text: str, notes: Counter[str]) -> str:
    """The hyphen stays before a conjunction ("Haus- und Hof") and before a new capital ("Elton-See")."""

    def mend(match: regex.Match[str]) -> str:
        last, following = match[1], match[3]
        if following in _CONJUNCTIONS or (following[0].isupper() and not (last + following).isupper()):
            return match[0] if following in _CONJUNCTIONS or BLOCK_END in match[0] else "-"
        notes["words broken at a line end, joined"] += 1
        return ""

    if INSIDE_WORD in text:
        text, marked = _MARKED.subn("", text)
        notes["words broken at a line end, joined"] += marked
    return _BROKEN.sub(mend, text)


def join_broken_lines(
    lines: Iterator[str], head: list[str], notes: Counter[str], longest: int, past_blanks: bool
) -> Iterator[str]:
    """Lines of plain text, with two made one where a word is broken between them. None grows to `longest`.

    A compound is left in its parts if the `head` of the file has it with a hyphen inside a line.
    """
    compounds = cache(lambda: set(_COMPOUND.findall("".join(head).lower(), overlapped=True)))
    held: list[str] = []  # A line that ends in a hyphen, and the blank ones after it.
    for line in lines:
        if held:
            if past_blanks and line.isspace() and len(held) < 4:
                held.append(line)
                continue
            first, joins = held[0].rstrip(), Counter[str]()
            seam = join_broken_words(first[-10:] + LINE_END + line.lstrip(), joins) if line.strip() else ""
            parts = _COMPOUND.findall(f"{first[-40:].rsplit(None, 1)[-1]}{line.lstrip()[:40].split(' ')[0]}".lower())
            if joins and len(first) + len(line) < longest and compounds().isdisjoint(parts):
                notes["words broken at a line end, joined (--verbatim overrules)"] += joins.total()
                line = first[:-10] + seam
            else:
                yield from held
            held = []
        if line[-2:-1] in _LAST_BUT_ONE and line.rstrip().endswith(tuple(HYPHENS)) and line.endswith("\n"):
            held = [line]
        else:
            yield line
    yield from held


def modernize(text: str, notes: Counter[str]) -> str:
    for old, new in OLD_LETTERS.items():
        if count := text.count(old):
            notes["old letter forms (long s, round r, superscript e), read as modern"] += count
            text = text.replace(old, new)
    return text
