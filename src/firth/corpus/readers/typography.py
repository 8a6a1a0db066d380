"""Printed text as running text: words broken at line ends are joined, and old letter forms made modern."""

from collections import Counter

import regex

# XML forbids these characters, so no text holds them.
LINE_END = "\v"
BLOCK_END = "\f"
INSIDE_WORD = "\x01"
"""A line end that is marked as ending no word."""
HYPHENS = "-‐¬⸗=\u00ad"

_MARKED = regex.compile(rf"[{HYPHENS}]?\s*+\x01[\s\x01]*")
_BROKEN = regex.compile(rf"(?<=(\p{{L}})\p{{M}}*)(?:[{HYPHENS}][^\S\v\f]*+([\v\f])|[¬\u00ad]\s)\s*(?=(\p{{L}}+\.?))")
_CONJUNCTIONS = {"und", "vnd", "oder", "u.", "sowie", "and"}
_OLD_LETTERS = {"ſ": "s", "ꝛ": "r"} | {old + "\u0364": new for old, new in zip("aouAOU", "äöüÄÖÜ", strict=True)}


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


def modernize(text: str, notes: Counter[str]) -> str:
    for old, new in _OLD_LETTERS.items():
        if count := text.count(old):
            notes["old letter forms (long s, round r, superscript e), read as modern"] += count
            text = text.replace(old, new)
    return text
