"""Word files, by way of the HTML that mammoth makes of them.

That has tables, text boxes, links, tracked insertions and notes, and lacks page headers, comments and deletions.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO

from firth.corpus.items import Document, Item, Reading
from firth.corpus.readers.html import blocks, parse
from firth.corpus.readers.tagged import missing_extra
from firth.corpus.sentences import paragraph
from firth.errors import InputError, warn

_STYLES = "br[type='page'] => br\nbr[type='column'] => br"
"""Else the words on either side of such a break would fuse."""
_NOTE_MARKS = "//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"
_WRAPPERS = re.compile(rb"""</?w:(?:fldSimple|customXml|bdo|dir)\b(?:"[^"]*"|[^">])*>""")
"""mammoth would drop the text inside these."""


def read_docx(reading: Reading) -> Iterator[Item]:
    try:
        import mammoth
    except ImportError:
        raise missing_extra(reading, "mammoth") from None
    with reading.file.seekable() as stream:
        if stream.read(4) == b"\xd0\xcf\x11\xe0":
            raise InputError(
                f"{reading.file} is encrypted, or in Word's old format. Save it as .docx without a password."
            )
        try:
            converted = mammoth.convert_to_html(
                _unwrapped(stream), style_map=_STYLES, include_embedded_style_map=False, convert_image=lambda _: []
            )
        except Exception as error:  # Of the zip, of its XML or of mammoth, with no common base.
            raise InputError(f"{reading.file} is not a whole Word file: {error}. Save it again as .docx.") from None
    if any("altChunk" in message.message for message in converted.messages):
        warn(f"{reading.file} holds another file, whose text is not read. Open it in Word and save it again.")
    page = parse(converted.value, reading)
    for mark in page.xpath(_NOTE_MARKS):
        reading.notes["footnotes and endnotes, read after their file's text"] += "id" in mark.attrib
        mark.clear(keep_tail=True)
    yield Document({})
    for block in blocks(page):
        yield from paragraph([block.text.replace("\u00ad", "")], reading.options.language, reading.notes)


def _unwrapped(stream: IO[bytes]) -> IO[bytes]:
    """A copy of the file's XML parts, without `_WRAPPERS`."""
    with zipfile.ZipFile(stream) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        for name in source.namelist():
            if name.endswith((".xml", ".rels")):
                target.writestr(name, _WRAPPERS.sub(b"", source.read(name)))
    return copy
