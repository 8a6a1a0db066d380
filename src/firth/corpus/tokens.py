"""The token rule.

A token is a run of letters and digits with their combining marks. Everything else, hyphens and
apostrophes included, separates tokens and is dropped, so "Portugal's" holds `portugal` and cannot
escape a removal. Scripts written without spaces give one token per character, but for runs of Katakana.

That is all of rule 1. Rule 2 keeps the apostrophe inside Cyrillic words and the geresh and gershayim inside
Hebrew ones, reads ligatures and old letter forms as plain letters, drops the tatweel, and lowers Turkish as Turkish.
"""

import unicodedata
from dataclasses import dataclass

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Line_Break=Complex_Context}]"
_KANA = r"[\p{Katakana}ーｰﾞﾟ]"
_SPACED = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KANA}]"
_JOINERS = "\u200c\u200d"  # These are spelling in Persian and the Indic scripts, but only inside a word.
_CYRILLIC, _HEBREW = r"[\p{Cyrillic}&&\p{L}]", r"[\p{Hebrew}&&\p{L}]"


def _between(marks: str, letter: str) -> str:
    return rf"[{marks}](?<={letter}\p{{M}}*.)(?={letter})"


_PATTERN = (
    # The first branch is the common case of the second, and several times as fast.
    r"[a-zA-Z0-9]++(?![^\x00-\x7f])"
    rf"|{_SPACED}(?:[{_SPACED}\p{{M}}]+|[{_JOINERS}]+(?={_SPACED})"
    rf"""|{_between("'", _CYRILLIC)}|{_between("׳״", _HEBREW)})*+"""
    rf"|[{_KANA}&&\p{{L}}][[{_KANA}&&\p{{L}}]\p{{M}}]*"
    r"|[\p{L}\p{N}]\p{M}*"
)
ASCII_GAPS = "".join(character for character in map(chr, range(128)) if not character.isalnum())
INNER_MARKS = "'`\""
"""The ASCII gaps that can be part of a word, though only between two characters beyond ASCII."""
TOKEN = regex.compile(_PATTERN, regex.V1)
TOKEN_OR_NEWLINE = regex.compile(rf"\n|{_PATTERN}", regex.V1)
UNSPACED = regex.compile(_UNSPACED, regex.V1)

OLD_LETTERS = {"ſ": "s", "ꝛ": "r"} | {old + "\u0364": new for old, new in zip("aouAOU", "äöüÄÖÜ", strict=True)}
_LIGATURES = "[Ĳĳ\ufb00-\ufdff\ufe70-\ufefc]"  # With the shapes of Arabic letters, which PDF files give.
_TATWEEL = "\u0640"
_LIGATURE = regex.compile(_LIGATURES)
_INVISIBLE = regex.compile("[\u00ad\u2060\ufeff]")  # Soft hyphen, word joiner, stray byte-order mark.
_GAP = regex.compile(rf"[{regex.escape(ASCII_GAPS)}](?<![^\x00-\x7f][{INNER_MARKS}](?=[^\x00-\x7f]))")
_FIRST_GAPS = str.maketrans(dict.fromkeys(ASCII_GAPS + "׳״", " "))
_SPELLINGS = {
    "'": regex.compile(_between("`’‘ʼ´′", _CYRILLIC), regex.V1),
    "׳": regex.compile(_between("'`’", _HEBREW), regex.V1),
    # A quotation opens inside a word too, after a prefix such as "the" or "in".
    "״": regex.compile(_between('"”“', _HEBREW) + rf"(?!(?<=(?<!\p{{L}})[ובכלמשה]{{1,2}}.){_HEBREW}{{3}})", regex.V1),
}
WILDCARD = regex.compile(r"\w-?\*|\*-?\w|\?\w")
"""A question mark at the end of a word is only that."""
_DOTLESS = ("tr", "az")
"""The languages in which, by Unicode's SpecialCasing.txt, the lower case of I is ı."""


def fold(text: str, keep_case: bool = False) -> str:
    """Lower-case and compose (NFC). Full case folding would merge "Maße" with "Masse"."""
    return unicodedata.normalize("NFC", text if keep_case else text.lower().replace("i\u0307", "i"))


@dataclass(frozen=True, kw_only=True)
class TokenRule:
    """How one store spells its words."""

    filed_as = "TokenRule"

    version: int = 2
    dotless: bool = False
    old_letters: bool = False
    """They are kept."""

    @classmethod
    def of(cls, language: str, verbatim: bool) -> "TokenRule":
        return cls(dotless=language in _DOTLESS, old_letters=verbatim)

    def fold(self, text: str, keep_case: bool = False) -> str:
        if self.version == 1:
            return unicodedata.normalize("NFC", text if keep_case else text.lower())
        if self.dotless and not keep_case:
            text = unicodedata.normalize("NFC", text).replace("I", "ı")
        return fold(text, keep_case)

    def fold_raw(self, text: str, keep_case: bool = False) -> str:
        """`fold` for running text, where one word must come out the same however it was set."""
        text = _INVISIBLE.sub("", text)
        if self.version > 1:
            text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text).replace(_TATWEEL, "")
            for old, new in () if self.old_letters else OLD_LETTERS.items():
                text = text.replace(old, new)
            for mark, variants in _SPELLINGS.items():
                text = variants.sub(mark, text)
        return self.fold(text, keep_case)

    def tokenize(self, text: str, keep_case: bool = False) -> list[str]:
        """Gaps are blanked first, as at ingest, since a full stop or an apostrophe sways how a sigma is lowered."""
        blanked = text.translate(_FIRST_GAPS) if self.version == 1 else _GAP.sub(" ", text)
        return TOKEN.findall(self.fold_raw(blanked, keep_case))

    def repairs(self) -> dict[str, str]:
        """The note for each kind of letter that `fold_raw` changes, and a pattern that finds one."""
        found = {"ligatures and shaped letters, read as plain letters": _LIGATURES, "tatweels, dropped": _TATWEEL}
        old = "old letter forms (long s, round r, superscript e), read as modern (--verbatim overrules)"
        return found if self.old_letters else found | {old: "|".join(OLD_LETTERS)}
