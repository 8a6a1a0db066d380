"""The token rule.

A token is a run of letters and digits with their combining marks. Everything else, hyphens and
apostrophes included, separates tokens and is dropped, so "Portugal's" holds `portugal` and cannot
escape a removal. Scripts written without spaces give one token per character, but for runs of Katakana.
"""

import unicodedata

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Line_Break=Complex_Context}]"
_KANA = r"[\p{Katakana}ーｰﾞﾟ]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KANA}]"
_JOINERS = "\u200c\u200d"  # These are spelling in Persian and the Indic scripts, but only inside a word.
_PATTERN = (
    # The first branch is the common case of the second, and several times as fast.
    r"[a-zA-Z0-9]++(?![^\x00-\x7f])"
    rf"|{_SPACED}(?:[{_SPACED}\p{{M}}]+|[{_JOINERS}]+(?={_SPACED}))*+"
    rf"|[{_KANA}&&\p{{L}}][[{_KANA}&&\p{{L}}]\p{{M}}]*"
    r"|[\p{L}\p{N}]\p{M}*"
)
ASCII_GAPS = "".join(character for character in map(chr, range(128)) if not character.isalnum())
TOKEN = regex.compile(_PATTERN, regex.V1)
TOKEN_OR_NEWLINE = regex.compile(rf"\n|{_PATTERN}", regex.V1)
UNSPACED = regex.compile(_UNSPACED, regex.V1)
_BLANKED = str.maketrans(dict.fromkeys(ASCII_GAPS, " "))
_INVISIBLE = regex.compile("[\u00ad\u2060\ufeff]")  # Soft hyphen, word joiner, stray byte-order mark.


def fold(text: str, keep_case: bool = False) -> str:
    """Lower-case and compose (NFC). Full case folding would merge "Maße" with "Masse"."""
    return unicodedata.normalize("NFC", text if keep_case else text.lower())


def fold_raw(text: str, keep_case: bool = False) -> str:
    """`fold` for running text, where invisible characters must not split a word."""
    return fold(_INVISIBLE.sub("", text), keep_case)


def tokenize(text: str, keep_case: bool = False) -> list[str]:
    """The gaps are blanked first, as at ingest, since a full stop or an apostrophe sways how a sigma is lowered."""
    return TOKEN.findall(fold_raw(text.translate(_BLANKED), keep_case))
