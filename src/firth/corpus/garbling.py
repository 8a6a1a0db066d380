"""One --encoding is for all files, and would garble those that are UTF-8. This only advises, and decodes no text."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from firth.errors import InputError, some, warn
from firth.files import ENCODING_REMEDY, EncodingError, File, codec_name
from firth.meter import Meter

PART = 1 << 16
_OWN_ENCODING = re.compile(rb"PK\x03\x04|PAR1|%PDF-|(?:\xef\xbb\xbf)?<\?xml[^>]*\sencoding\s*=")
"""Files to which --encoding does not apply."""
_LATIN_UTF8 = re.compile(rb"[a-z]\xc3[\x9f-\xbc]|\xe2\x80[\x93-\x9e]")
"""An accent or a quotation mark, which shows a UTF-8 line among others."""
Look = Literal["ascii", "utf-8", "wide", "other", "own"]


def warn_of_garbling(files: Sequence[File], encoding: str | None, notes: Counter[str]) -> None:
    name = codec_name(encoding)
    if name.startswith("utf-8"):
        return
    harmed = ["utf-8", "ascii"] if name.startswith(("utf-16", "utf-32")) else ["utf-8"]
    if garbled := [file for file, look in _looks(files).items() if look in harmed]:
        notes[f"files that look like UTF-8, but were read as {encoding} (--encoding)"] += len(garbled)
        warn(
            f"--encoding {encoding} garbles the letters of files that are UTF-8: {some(garbled)}. "
            "Leave it out, and save any other files as UTF-8."
        )


def advised(error: EncodingError, failed: File, files: Sequence[File], encoding: str | None) -> InputError:
    """The error for a file that could not be decoded, with other advice where another --encoding would do harm."""
    looks = _looks(files)
    sound = ("utf-8", "ascii") if "wide" in looks.values() else ("utf-8",)  # UTF-16 garbles even ASCII.
    utf8 = [file for file, look in looks.items() if look in sound]
    others = [file for file, look in looks.items() if look in ("wide", "other")]
    if failed in utf8 and codec_name(encoding).startswith("utf-8"):
        remedy = "Other parts of it are, and another encoding would garble that. Mend the place, and save it as UTF-8."
    elif utf8 and others:
        remedy = (
            f"The files differ in encoding, so no one encoding reads them all. UTF-8: {some(utf8, 3)}. "
            f"Not UTF-8: {some(others)}. Save those as UTF-8."
        )
    elif failed in utf8:
        remedy = "It is UTF-8, so leave out --encoding."
    else:
        return error
    return InputError(str(error).replace(ENCODING_REMEDY, remedy))


def _looks(files: Sequence[File]) -> dict[File, Look]:
    meter, looks = Meter("Checking the files' encodings", len(files)), {}
    for file in files:
        looks[file] = _look(file)
        meter.add(1)
    return looks


def _look(file: File) -> Look:
    """By the first part that is not ASCII. Other encodings make fewer valid UTF-8 letters than faults."""
    with file.binary() as stream:
        if _OWN_ENCODING.match(stream.peek(200)):
            return "own"
        while part := stream.read(PART):
            if b"\0" in part:
                return "wide"
            if not part.isascii():
                part += stream.readline(PART)  # Ends between characters.
                text = part.decode("utf-8", "ignore")
                letters, faults = len(text) - len(text.encode("ascii", "ignore")), len(part) - len(text.encode())
                return "utf-8" if letters > faults or _LATIN_UTF8.search(part) else "other"
    return "ascii"
