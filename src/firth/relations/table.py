"""The pairs in a table, without its titles, header, row numbers and remarks."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from firth.errors import InputError, some, warn
from firth.files import File
from firth.relations.mixed import MixedLayout
from firth.tables.layout import warn_of_titles
from firth.tables.rows import Row

MOST_TITLE_ROWS = 5
_NUMBERED = re.compile(
    r"(?:word|wort|w|v|x|term|col|column|item|entry|entity|field)[ _.-]?\d|(?:word|term|column|item)[ _.-][a-z]"
    r"|(?:first|second|left|right|source|target)[ _.-](?:word|term)"
)
_REMARKS = re.compile(r"(?:note|comment|remark)s?", re.IGNORECASE)
_COLUMN_NAMES = """
    word words term source target head tail country countries capital capitals currency language nationality
    singular plural lemma base form inflected infinitive adjective adverb comparative superlative verb noun
    synonym antonym hypernym hyponym meronym holonym wort hauptstadt land"""
_ALSO_PAIRS = """
    left right first second from to input output question answer key value subject object male female
    masculine feminine present past city state animal young sound shelter name occupation thing
    color colour part whole"""
_SURE = frozenset(_COLUMN_NAMES.split())
_POSSIBLE = _SURE | frozenset(_ALSO_PAIRS.split())


def _is_header(cells: Sequence[str]) -> bool:
    names = [cell.lower() for cell in cells]
    return names == ["0", "1"] or (
        len(names) == 2 and all(name in _SURE or _NUMBERED.fullmatch(name) for name in names)
    )


PAIRS = MixedLayout(_is_header, by_line=True)


def pair_rows(file: File, rows: Sequence[Row]) -> list[Row]:
    """Rows of two cells, without titles, a header, empty columns, remarks or row numbers."""
    rows = _without_remarks(file, _without_row_numbers(file, rows))
    filled = [[" ".join(unicodedata.normalize("NFC", cell).split()) for cell in row.cells if cell] for row in rows]
    rows = [Row(row.place, cells) for row, cells in zip(rows, filled, strict=True)]
    top = replace(PAIRS, is_data=lambda cells: len(cells) == 2).top(rows[: MOST_TITLE_ROWS + 1])
    pairs = rows[top.titles :]
    for place, cells in pairs:
        if len(cells) != 2:
            raise InputError(
                f"{file}, {place}: expected a pair of words, but found {some(list(map(repr, cells)))}. "
                "Keep two columns, with the same delimiter on every line, and '/' between other answers."
            )
    warn_of_titles(file, rows[: top.body])
    if not top.named and _is_doubtful(file, pairs):
        warn(
            f"{file}, {pairs[0].place}: {' '.join(pairs[0].cells)!r} is read as a pair, but may be a header. "
            "If it is, delete it or start it with '# '; if not, put the header word1, word2 above it."
        )
    body = rows[top.body :]
    names = [cell.lower() for cell in pairs[0].cells] if top.named else None
    if again := [row.place for row in body if [cell.lower() for cell in row.cells] == names]:
        warn(f"{file}: the header is repeated, and skipped, at {some(again)}.")
    return [row for row in body if row.place not in again]


def _without_row_numbers(file: File, rows: Sequence[Row]) -> Sequence[Row]:
    """pandas and R save a first column that counts the rows. R's write.table gives it no cell in the header."""
    counted = [row.cells[0] for row in rows[1:] if len(row.cells) == 3]
    runs = [[str(number + start) for number in range(len(rows) - 1)] for start in (0, 1, 2)]
    if len(rows) < 3 or len(rows[0].cells) not in (2, 3) or counted not in runs:
        return rows
    warn(f"{file}: the first column only numbers the rows, and is left out.")
    return [Row(place, cells[-2:]) for place, cells in rows]


def _without_remarks(file: File, rows: Sequence[Row]) -> Sequence[Row]:
    """A third column that says it holds remarks."""
    for place, cells in rows[: MOST_TITLE_ROWS + 1]:
        if len(cells) == 3 and _REMARKS.fullmatch(cells[2]):
            warn(f"{file}, {place}: {' '.join(cells)!r} is skipped as a header, and so is its third column.")
            kept = (Row.of(row.place, [*row.cells[:2], *row.cells[3:]]) for row in rows if row.place != place)
            return [row for row in kept if row.cells] or rows
    return rows


def _is_doubtful(file: File, pairs: Sequence[Row]) -> bool:
    """Whether the first row has a column's name, repeats the file's name or is written unlike the rest."""
    first, *others = (row.cells for row in pairs)
    names = {word for cell in first for word in re.split(r"[\s_]+", cell.lower())}
    if names & _POSSIBLE or names <= set(re.split(r"[\W_]+", file.plain_name.stem.lower())):
        return True
    shapes = [{_shape(cells[side]) for cells in others} for side in (0, 1)]
    unlike = [_shape(cell) not in usual for cell, usual in zip(first, shapes, strict=True)]
    alone = any(odd and len(usual) == 1 for odd, usual in zip(unlike, shapes, strict=True))
    return len(others) > 1 and (all(unlike) or alone)


def _shape(cell: str) -> tuple[bool, ...]:
    return cell[0].isupper(), cell.isupper(), cell[-1].isdigit(), cell.count(" ") > 1
