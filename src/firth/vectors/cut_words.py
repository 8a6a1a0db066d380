"""Words that end inside a character. word2vec's C tool cuts every word after 98 bytes, wherever that falls.

The readers keep such a word's last bytes as lone surrogates, so that its row counts until the file has been read.
"""

import re
from collections.abc import Iterable, Mapping

from firth.errors import InputError, some, warn
from firth.files import ENCODING_REMEDY, File

_LIKE_LATIN_1 = re.compile("[\0-\x7f]{0,40}[\udcdf-\udcff]")


def is_cut(word: bytes) -> bool:
    """Whether this is UTF-8 up to a last character that lacks some of its bytes."""
    try:
        word.decode()
    except UnicodeDecodeError as error:
        return error.reason == "unexpected end of data"
    return False


def warn_of_cut_words(file: File, cut: Mapping[str, str], whole: Iterable[str]) -> None:
    """`cut` gives the word at each place.

    The last letter of Latin-1's "cliché" also starts a character of UTF-8. So a file is refused if it has only
    such short words, and no sign of being UTF-8.
    """
    if all(map(_LIKE_LATIN_1.fullmatch, cut.values())) and all(map(str.isascii, whole)):
        place, word = next(iter(cut.items()))
        raise InputError(f"{file}, {place}, is not UTF-8 text near {_bytes(word)!r}. {ENCODING_REMEDY}")
    shown = [f"{_bytes(word).decode(errors='replace')!r} ({place})" for place, word in cut.items()]
    warn(
        f"{file} has words that are cut inside a character, as word2vec's C tool cuts long ones. These are left "
        f"out: {some(shown)}. If the file is not UTF-8, give its encoding with --encoding."
    )


def _bytes(word: str) -> bytes:
    return word.encode(errors="surrogateescape")
