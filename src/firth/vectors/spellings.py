"""Finding a word's rows when it is typed otherwise than the vectors spell it."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

from firth.corpus.tokens import fold
from firth.errors import warn

_TURKISH_SHARE = 0.02
"""Far more of a Turkish vocabulary has a dotless i, and far less of any that only quotes Turkish names."""
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in (0x0133, *range(0xFB00, 0xFB07))}
_TYPOGRAPHY = _LIGATURES | {0x2019: "'", 0x02BC: "'", 0x05F3: "'", 0x05F4: '"', 0x0640: ""}
"""Ligatures, apostrophes, Hebrew's geresh and gershayim, and Arabic's tatweel."""
_DOTLESS, _DOTTED = "\u0131", "i\u0307"


class Spellings:
    """A file of vectors does not say its language, so its words show whether I is the capital of a dotless i."""

    def __init__(self, words: Sequence[str]) -> None:
        self._turkish = sum(_DOTLESS in word for word in words) > _TURKISH_SHARE * len(words)
        self._rows: dict[str, list[int]] = {}
        for row, word in enumerate(words):
            self._rows.setdefault(self._lower(word), []).append(row)

    def rows(self, word: str) -> list[int]:
        """The rows that differ only in letter case; failing those, the ones that differ in typography too."""
        key = self._lower(word)
        if self._turkish and "I" in word and key != fold(word) and fold(word) in self._rows:
            warn(f"The vectors look Turkish, so {word!r} is read as {key!r}. For {fold(word)!r}, write that.")
        return self._rows.get(key) or self._rows.get(_plain(key)) or self._ornate.get(_plain(key), [])

    def _lower(self, word: str) -> str:
        if self._turkish:
            return fold(unicodedata.normalize("NFC", word).replace("I", _DOTLESS)).replace(_DOTTED, "i")
        return fold(word)

    @cached_property
    def _ornate(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for key, rows in self._rows.items():
            if not key.isascii() and (plain := _plain(key)) != key:
                found.setdefault(plain, rows)
        return found


def _plain(key: str) -> str:
    return key.translate(_TYPOGRAPHY).replace(_DOTTED, "i") or key
