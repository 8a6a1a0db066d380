"""Printed pages as running text: which lines are running heads, and which make up a paragraph."""

import itertools
import re
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from firth.corpus.readers.archives import is_boundary
from firth.corpus.readers.typography import HYPHENS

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
