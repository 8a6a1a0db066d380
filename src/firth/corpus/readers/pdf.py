"""A PDF's text layer, as the lines that PDFium finds, in the order in which the file draws them."""

import statistics
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import regex

from firth.corpus.items import Document, Item, Reading
from firth.corpus.readers.pages import Line, Page, paragraphs, without_running_heads
from firth.corpus.readers.tagged import missing_extra
from firth.corpus.readers.typography import LINE_END, join_broken_words
from firth.corpus.sentences import paragraph
from firth.errors import InputError, some, warn

_BREAKING_HYPHEN = "\x02"
"""PDFium puts this for a hyphen at a line's end, and for the line end too."""
_LINE = regex.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")
_NOTE_MARK = regex.compile(r"(?<=\p{L}{3}\p{P}{0,2})\d{1,3}\b")
_WORD = regex.compile(r"\p{L}{3,}")
_BROKEN = regex.compile(rf"\b(\p{{L}}++)[-‐]{LINE_END}(\p{{L}}+)")
_NO_LETTER = regex.compile(r"[\p{Cc}\p{Co}\p{Cs}\ufffd]")


def read_pdf(reading: Reading) -> Iterator[Item]:
    notes, verbatim = reading.notes, reading.options.verbatim
    pages = _pages(reading)
    if not verbatim:
        before = sum(len(page.lines) for page in pages)
        pages = without_running_heads(pages)
        dropped = before - sum(len(page.lines) for page in pages)
        notes["running heads and page numbers in PDFs, skipped (--verbatim keeps them)"] += dropped
    _report_missing_text(pages, reading)
    yield Document({})
    texts = [LINE_END.join(lines) for lines in paragraphs(pages)]
    for text in texts if verbatim else _with_whole_words(texts, notes):
        yield from paragraph([text.replace(LINE_END, " ")], reading.options.language, notes)


def _with_whole_words(texts: list[str], notes: Counter[str]) -> Iterator[str]:
    """A hyphen at a line's end is a compound's own if the file has both parts as words, and not the two as one."""
    words = {word for text in texts for word in _WORD.findall(_BROKEN.sub(" ", text).lower())}

    def mend(match: regex.Match[str]) -> str:
        first, last = match[1].lower(), match[2].lower()
        is_compound = first in words and last in words and first + last not in words
        return f"{match[1]}-{match[2]}" if is_compound else match[0]

    return (join_broken_words(_BROKEN.sub(mend, text), notes) for text in texts)


def _report_missing_text(pages: list[Page], reading: Reading) -> None:
    empty = [number for number, page in enumerate(pages, 1) if not page.lines]
    reading.notes["PDF pages with no text layer, skipped"] += len(empty)
    remedy = "Have the text recognised first, as ocrmypdf does."
    if len(empty) == len(pages):
        reading.notes[f"PDF files with no text layer, skipped: {reading.file.plain_name}"] += 1
        warn(f"{reading.file} has no text layer, so it is skipped. {remedy}")
    elif scans := [number for number in empty if pages[number - 1].has_image]:
        warn(f"{reading.file} has an image but no text layer on page(s) {some(scans)}. {remedy}")
    text = "".join([line.text for page in pages for line in page.lines])
    unknown = len(_NO_LETTER.findall(text))
    reading.notes["characters in PDFs whose font does not say what they are, dropped"] += unknown
    if unknown > 0.05 * len(text):
        warn(f"{reading.file} has fonts that do not say which letters they draw, so its words are garbled. {remedy}")


def _pages(reading: Reading) -> list[Page]:
    try:
        import pypdfium2 as pdfium
    except ImportError:
        raise missing_extra(reading, "pypdfium2") from None
    pages = []
    with reading.file.seekable() as stream:
        try:
            with closing(pdfium.PdfDocument(stream)) as document:
                for page in document:
                    with closing(page):
                        has_image = any(True for _ in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
                        pages.append(Page(list(_lines(page, reading)), has_image))
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise InputError(f"{reading.file} is encrypted. Save a copy without a password.") from None
            raise InputError(f"{reading.file} is not a whole PDF file: {error} Download or save it again.") from None
    return pages


def _lines(page: Any, reading: Reading) -> Iterator[Line]:
    from pypdfium2.raw import FPDFText_GetUnicode

    layer, upright = page.get_textpage(), (-1j) ** (page.get_rotation() // 90)
    # One at a time, since in the page's text as a whole the characters need not be where their boxes are.
    characters = "".join([chr(min(FPDFText_GetUnicode(layer.raw, i), 0x10FFFF)) for i in range(layer.count_chars())])

    def box(index: int) -> Line:
        left, bottom, right, top = layer.get_charbox(index, loose=True)
        one, other = complex(left, bottom) * upright, complex(right, top) * upright
        left, right = sorted((one.real, other.real))
        return Line("", left, right, min(one.imag, other.imag), abs((one - other).imag))

    for match in _LINE.finditer(characters):
        start, text = match.start(), match[0]
        drawn = [index for index, character in enumerate(text, start) if not character.isspace()]
        boxes = [box(index) for index in (*drawn[:: len(drawn) // 4 + 1], drawn[-1])]
        bottom, size = (statistics.median(values) for values in zip(*(each[3:] for each in boxes), strict=True))
        for mark in reversed(list(_NOTE_MARK.finditer(text))):
            if box(start + mark.start()).bottom > bottom + 0.2 * size:
                reading.notes["raised numbers after words in PDFs, dropped"] += 1
                text = text[: mark.start()] + text[mark.end() :]
        text = text.replace(_BREAKING_HYPHEN, "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        left, right = min(each.left for each in boxes), max(each.right for each in boxes)
        yield Line(" ".join(text.split()), left, right, bottom, size)
