"""PDF: the lines of its pages, put together again as paragraphs without running heads."""

import itertools
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import regex

from firth.base.errors import InputError, some, warn
from firth.corpus.options import Document, Item, Reading
from firth.corpus.readers.archives import is_boundary
from firth.corpus.readers.text import HYPHENS, LINE_END, join_broken_words
from firth.corpus.sentences import paragraph

EDGE_ROWS = 3
NEAR_PAGES = 4
"""Heads differ between left and right pages, and are left off the first page of a chapter."""
LONGEST_HEADING = 60
_NUMBER = re.compile(r"(\d{1,9})")
_PAGE_NUMBER = re.compile(
    r"[\W_]*(?:(?:page|seite|p[aá]gina|p|s)\.? ?)?(?:\d{1,4}|(?=[ivx])x{0,3}(?:i[xv]|v?i{0,3}))"
    r"(?: ?(?:/|of|von|de|sur|di|van) ?\d{1,4})?[\s\-–—|\])]*",
    re.IGNORECASE,
)
_OUTER_NUMBERS = re.compile(r"^\d{1,4}\b|\b\d{1,4}$")


class Line(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    """Measured upwards."""
    size: float


class Page(NamedTuple):
    lines: list[Line]
    has_image: bool


def without_running_heads(pages: list[Page]) -> list[Page]:
    """From the top and from the foot of each page, rows go for as long as they are page numbers or recur nearby."""
    edges = [[_edge(page.lines, from_top) for from_top in (True, False)] for page in pages]
    outer = [[line for edge in both for row, _ in edge for line in row] for both in edges]
    wording = [[_NUMBER.sub("", line.text) for line in page.lines] for page in pages]
    kept = []
    for index, page in enumerate(pages):
        # A page that repeats another's every line shows nothing, unless both are scans with a stamp.
        near = [
            (other - index, line)
            for other in range(max(0, index - NEAR_PAGES), min(len(pages), index + NEAR_PAGES + 1))
            if other != index
            and (wording[other] != wording[index] or (page.has_image and len(page.lines) <= EDGE_ROWS))
            for line in outer[other]
        ]
        heads: set[Line] = set()
        for edge in edges[index]:
            for row, apart in edge:
                found = [line for line in row if _is_head(line, apart, near) and not is_boundary(line.text)]
                if not found:
                    break
                heads.update(row if apart else found)
        kept.append(page._replace(lines=[line for line in page.lines if line not in heads]))
    return kept


def _edge(lines: list[Line], from_top: bool) -> list[tuple[list[Line], bool]]:
    """The outermost rows, each with whether a gap parts it from the text."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.bottom, reverse=from_top):
        if rows and abs(line.bottom - rows[-1][0].bottom) < line.size / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    steps = [abs(one[0].bottom - other[0].bottom) for one, other in itertools.pairwise(rows)]
    least = max([1.3 * _pitch(lines), *(0.7 * step for step in steps[:EDGE_ROWS])])
    gaps = [step > least for step in steps[:EDGE_ROWS]] or [True]
    return [(row, any(gaps[index:])) for index, row in enumerate(rows[:EDGE_ROWS])]


def _is_head(line: Line, apart: bool, near: list[tuple[int, Line]]) -> bool:
    """`near` has the outer lines of other pages, each with how many pages on it lies."""
    if apart and _PAGE_NUMBER.fullmatch(line.text) and not line.text.isupper():
        return True
    level = [(distance, other.text) for distance, other in near if abs(other.bottom - line.bottom) < line.size / 2]
    repeats = sum(_is_same(line.text, text, distance) for distance, text in level)
    if not apart:
        return repeats >= max(2, 0.4 * len(level)) or (repeats > 0 and bool(_PAGE_NUMBER.fullmatch(line.text)))
    # A head that names the section changes, but the page number at one end of it counts on.
    numbers = set(map(int, _OUTER_NUMBERS.findall(line.text)))
    counting = sum(any(int(n) - distance in numbers for n in _OUTER_NUMBERS.findall(text)) for distance, text in level)
    return repeats > 0 or counting > 1


def _is_same(text: str, other: str, distance: int) -> bool:
    """But for numbers that count the pages."""
    ours, theirs = _NUMBER.split(text), _NUMBER.split(other)
    return ours[::2] == theirs[::2] and all(
        int(two) - int(one) in (0, distance) for one, two in zip(ours[1::2], theirs[1::2], strict=True)
    )


def _pitch(lines: list[Line]) -> float:
    """The usual step from one line to the next. A page of a few lines may show none."""
    steps = [one.bottom - other.bottom for one, other in itertools.pairwise(lines)]
    usual = [step for step, line in zip(steps, lines, strict=False) if 0.8 * line.size < step < 2.6 * line.size]
    return statistics.median_low(usual) if usual else 1.3 * max((line.size for line in lines), default=0)


def paragraphs(pages: list[Page]) -> Iterator[list[str]]:
    """The lines of each. Small print at the foot of a page comes after the paragraph that runs past it."""
    running: list[str] = []
    footnotes: list[list[str]] = []
    last = None
    for page in pages:
        text, foot = _text_and_foot(page.lines)
        for index, lines in enumerate(_on_page(text)):
            if last and not index and _runs_on(*last, lines[0]):
                running += [line.text for line in lines]
            else:
                yield from filter(None, [running, *footnotes])
                running, footnotes = [line.text for line in lines], []
        footnotes += [[line.text for line in lines] for lines in _on_page(foot)]
        last = (text[-1], _width(text, len(text) - 1)) if text else last
    yield from filter(None, [running, *footnotes])


def _text_and_foot(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    sizes = [line.size for line in lines for _ in line.text[::10]]
    usual = sorted(sizes)[len(sizes) * 3 // 4] if sizes else 0
    end = len(lines)
    while end and lines[end - 1].size < 0.92 * usual:
        end -= 1
    return lines[:end], lines[end:]


def _on_page(lines: list[Line]) -> list[list[Line]]:
    pitch = _pitch(lines)
    found = [[line] for line in lines[:1]]
    for index, (line, following) in enumerate(itertools.pairwise(lines)):
        step = line.bottom - following.bottom
        same_row = abs(step) < line.size / 2 and 0 < following.left - line.left < line.right - line.left + line.size
        if same_row or _runs_on(line, _width(lines, index), following, gap=step > 1.25 * pitch):
            found[-1].append(following)
        else:
            found.append([following])
    return found


def _width(lines: list[Line], index: int) -> float:
    """The room that a line had, to judge by the lines around it."""
    line = lines[index]
    return max(each.right for each in lines[max(0, index - 3) : index + 4] if each.left <= line.right) - line.left


def _runs_on(line: Line, room: float, following: Line, gap: bool = False) -> bool:
    """A paragraph ends where the type changes size; and, before a capital, at a gap or with room to spare."""
    if abs(line.size - following.size) > 0.15 * line.size or is_boundary(line.text) or is_boundary(following.text):
        return False
    if following.text[0].islower() or (line.text[-1] in HYPHENS + "," and not gap):
        return True
    word = (following.right - following.left) * (len(following.text.split()[0]) + 1) / len(following.text)
    return not gap and (line.right - line.left + word > 0.8 * room or len(line.text) > LONGEST_HEADING)


_BREAKING_HYPHEN = "\x02"
"""PDFium puts this for a hyphen at a line's end, and for the line end too."""
_LINE = regex.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")
_NOTE_MARK = regex.compile(r"(?<=\p{L}{3}\p{P}{0,2})\d{1,3}\b")
_WORD = regex.compile(r"\p{L}{3,}")
_BROKEN = regex.compile(rf"\b(\p{{L}}++)[-‐]{LINE_END}(\p{{L}}+)")
_NO_LETTER = regex.compile(r"[\p{Cc}\p{Co}\p{Cs}\ufffd]")

_LATIN_WORD = regex.compile(r"\p{Latin}{3,}")


def read_pdf(reading: Reading) -> Iterator[Item]:
    notes, verbatim = reading.notes, reading.options.verbatim
    pages = _pages(reading)
    if not verbatim:
        before = sum(len(page.lines) for page in pages)
        pages = without_running_heads(pages)
        dropped = before - sum(len(page.lines) for page in pages)
        notes["running heads and page numbers in PDFs, skipped (--verbatim keeps them)"] += dropped
    pages = _legible(pages, reading)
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


def _legible(pages: list[Page], reading: Reading) -> list[Page]:
    empty = [number for number, page in enumerate(pages, 1) if not page.lines]
    reading.notes["PDF pages with no text layer, skipped"] += len(empty)
    remedy = "Have the text recognised first, as ocrmypdf does."
    if len(empty) == len(pages):
        reading.notes[f"PDF files with no text layer, skipped: {reading.file.plain_name}"] += 1
        warn(f"{reading.file} has no text layer, so it is skipped. {remedy}")
    elif scans := [number for number in empty if pages[number - 1].has_image]:
        warn(f"{reading.file} has an image but no text layer on page(s) {some(scans)}. {remedy}")
    texts = [" ".join([line.text for line in page.lines]) for page in pages]
    unknown = len(_NO_LETTER.findall("".join(texts)))
    reading.notes["characters in PDFs whose font does not say what they are, dropped"] += unknown
    garbled = [number for number, text in enumerate(texts, 1) if _is_garbled(text)]
    if not garbled:
        return pages
    problem = (
        f"{reading.file} has fonts that do not say which letters they draw, so page(s) {some(garbled)} are garbled"
    )
    if reading.options.verbatim:
        warn(f"{problem}. {remedy}")
        return pages
    warn(f"{problem} and skipped. {remedy}")
    reading.notes["PDF pages whose text layer is garbled, skipped (--verbatim keeps them)"] += len(garbled)
    return [page for number, page in enumerate(pages, 1) if number not in garbled]


def _is_garbled(text: str) -> bool:
    """Too many unknown signs; or words in Latin letters such as no language has."""
    if len(_NO_LETTER.findall(text)) > 0.05 * len(text):
        return True
    words = _LATIN_WORD.findall(text)
    if len(letters := "".join(words)) < max(100, 0.4 * len(text)):
        return False
    plain = unicodedata.normalize("NFD", letters.lower())
    vowels, consonants = (sum(map(plain.count, kind)) / len(letters) for kind in ("aeiouyæøœəı", "lłnrst"))
    accented = sum(not letter.isascii() for letter in letters)
    mixed = sum(not (word.isupper() or word[1:].islower()) for word in words)
    unusual = vowels < 0.24 or vowels + consonants < 0.55 - 0.5 / len(letters) ** 0.5
    return unusual or accented > 0.7 * len(letters) or mixed > 0.6 * len(words)


def _pages(reading: Reading) -> list[Page]:
    try:
        import pypdfium2 as pdfium
    except ImportError:
        raise reading.missing_extra("pypdfium2") from None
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
