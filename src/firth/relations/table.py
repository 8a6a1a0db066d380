"""The rows of a relation file: its delimiter, comments, titles and header."""

import re
import unicodedata
from collections.abc import Sequence

from firth.errors import InputError, some, warn
from firth.files import File
from firth.tables.rows import DELIMITERS, SEP_LINE, Row, delimited_rows, sheet_rows

MOST_TITLE_ROWS = 5
_NUMBERED = re.compile(
    r"(?:word|wort|w|term|col|column|item|entry|entity|field)[ _.-]?\d|(?:word|term|column|item)[ _.-][a-z]"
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


def read_rows(file: File, spaced: bool = True) -> list[Row]:
    """The rows that are neither empty nor comments. With `spaced`, spaces separate cells if nothing else does."""
    if file.plain_name.suffix.lower() == ".xlsx":
        rows = [row for row in sheet_rows(file) if row.cells]
        return [row for row in rows if not _is_comment(file, row.place, " ".join(row.cells).strip())]
    with file.text(remedy="Save it as UTF-8.") as stream:
        lines = list(stream)
    declared = SEP_LINE.fullmatch(lines[0]) if lines else None
    numbered = [
        (number, line)
        for number, line in enumerate(lines, 1)
        if line.strip(DELIMITERS + ' "\n').strip()
        and not (declared and number == 1)
        and not _is_comment(file, f"line {number}", line.strip())
    ]
    delimiter = declared[1] if declared else _delimiter([line for _, line in numbered], spaced)
    rows = []
    for number, line in numbered:
        rows += delimited_rows(file, [" ".join(line.split()) if delimiter == " " else line], delimiter, number)
    return [row for row in rows if row.cells]


def _is_comment(file: File, place: str, text: str) -> bool:
    if re.match(r"#\w", text):
        warn(f"{file}, {place}: {text[:80]!r} is skipped as a comment. To keep it in a text file, quote it.")
    return text.startswith(("#", '"# '))


def _delimiter(lines: Sequence[str], spaced: bool) -> str:
    """The mark that stands in the most lines, if that is half of them. Where spaces vie, it must stand inside."""
    found = {mark: sum(mark in (line.strip(mark + " \n") if spaced else line) for line in lines) for mark in DELIMITERS}
    best = max(DELIMITERS, key=found.__getitem__)
    if 2 * found[best] >= len(lines):
        return best
    return " " if spaced else "\t"


def pair_rows(file: File, rows: Sequence[Row]) -> list[Row]:
    """Rows of two cells, without titles, a header, empty columns, remarks or row numbers."""
    rows = _without_remarks(file, _without_row_numbers(file, rows))
    filled = [[" ".join(unicodedata.normalize("NFC", cell).split()) for cell in row.cells if cell] for row in rows]
    start = next((index for index, cells in enumerate(filled[: MOST_TITLE_ROWS + 1]) if len(cells) == 2), 0)
    pairs = [Row(row.place, cells) for row, cells in zip(rows, filled, strict=True)][start:]
    for place, cells in pairs:
        if len(cells) != 2:
            raise InputError(
                f"{file}, {place}: expected a pair of words, but found {some(list(map(repr, cells)))}. "
                "Keep two columns, with the same delimiter on every line, and '/' between other answers."
            )
    # A title with one comma has two cells, and shows only by the header below it.
    header = next((index for index in (0, 1) if index < len(pairs) and _is_header(pairs[index].cells)), -1)
    if header == 1 and not any(" " in cell for cell in pairs[0].cells):
        header = -1
    for place, cells in [*rows[:start], *pairs[: header + 1]]:
        warn(f"{file}, {place}: {' '.join(cells).strip()[:80]!r} is skipped as a title or header.")
    if header < 0 and _is_doubtful(file, pairs):
        warn(
            f"{file}, {pairs[0].place}: {' '.join(pairs[0].cells)!r} is read as a pair, but may be a header. "
            "If it is, delete it or start it with '# '; if not, put the header word1, word2 above it."
        )
    body = pairs[header + 1 :]
    names = [cell.lower() for cell in pairs[header].cells] if header >= 0 else None
    if again := [row.place for row in body if [cell.lower() for cell in row.cells] == names]:
        warn(f"{file}: the header is repeated, and skipped, at {some(again)}.")
    return [row for row in body if row.place not in again]


def _without_row_numbers(file: File, rows: Sequence[Row]) -> Sequence[Row]:
    """pandas and R save a first column that counts the rows."""
    counted = [row.cells[0] for row in rows[1:] if len(row.cells) == 3]
    runs = [[str(number + start) for number in range(len(rows) - 1)] for start in (0, 1, 2)]
    if len(rows) < 3 or len(rows[0].cells) != 3 or counted not in runs:
        return rows
    warn(f"{file}: the first column only numbers the rows, and is left out.")
    return [Row(place, cells[1:]) for place, cells in rows]


def _without_remarks(file: File, rows: Sequence[Row]) -> Sequence[Row]:
    """A third column that says it holds remarks."""
    for place, cells in rows[: MOST_TITLE_ROWS + 1]:
        if len(cells) == 3 and _REMARKS.fullmatch(cells[2]):
            warn(f"{file}, {place}: {' '.join(cells)!r} is skipped as a header, and so is its third column.")
            kept = (Row.of(row.place, [*row.cells[:2], *row.cells[3:]]) for row in rows if row.place != place)
            return [row for row in kept if row.cells] or rows
    return rows


def _is_header(cells: Sequence[str]) -> bool:
    names = [cell.lower() for cell in cells]
    return names == ["0", "1"] or all(name in _SURE or _NUMBERED.fullmatch(name) for name in names)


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
