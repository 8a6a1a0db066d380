"""The rows of delimited text and of spreadsheets, with every cell as text."""

import csv
import datetime
import itertools
import json
import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from firth.errors import InputError, warn
from firth.files import File

LONGEST_CELL = 2**31 - 1
_SELDOM_QUOTED = "\t|"
Cells = tuple[str, list[str]]
"""A row's place, and its cells as they stand, the empty ones at its end included."""


class Row(NamedTuple):
    place: str
    cells: list[str]
    """Stripped of white space. The last is not empty, and an empty row has none."""

    @classmethod
    def of(cls, place: str, cells: Iterable[str]) -> "Row":
        stripped = [cell.strip() for cell in cells]
        while stripped and not stripped[-1]:
            stripped.pop()
        return cls(place, stripped)


def cell_text(value: Any) -> str:
    """A typed value as people write it: 1885 and not 1885.0, ISO dates, and nothing for a missing one."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


def metadata_text(value: Any) -> str:
    """`cell_text` in NFC, also for a year that was saved as the text 1885.0 because its column has gaps."""
    text = unicodedata.normalize("NFC", cell_text(value))
    return text[:-2] if text.endswith(".0") and text[:-2].removeprefix("-").isdecimal() else text


def delimited_cells(file: File, lines: Iterable[str], delimiter: str, first: int = 1) -> Iterator[Cells]:
    """Rows with RFC 4180's quoting, where `first` is the first line's number.

    A line whose quotation marks are not such quoting is split as it stands. Many files with tabs or pipes have
    no quoting at all, so there a mark may not swallow a following line that is a whole row itself.
    """
    csv.field_size_limit(LONGEST_CELL)
    source, again = iter(lines), deque[str]()
    number, width = first, 0

    def next_line() -> str:
        return again.popleft() if again else next(source, "")

    def whole_row(line: str) -> bool:
        return delimiter in _SELDOM_QUOTED and line.count(delimiter) == width - 1 > 0

    def record(taken: list[str]) -> Iterator[str]:
        """The first line, and as many more as the parser asks for."""
        yield taken[0]
        may_be_row = whole_row(taken[0])
        while line := next_line():
            taken.append(line)
            if may_be_row and whole_row(line) and line[0] != delimiter:
                return
            may_be_row = may_be_row and line.isspace()
            yield line

    while line := next_line():
        cells, taken = line.split(delimiter), [line]
        if '"' in line:
            fed, counted = itertools.tee(record(taken))
            reader = csv.reader(fed, delimiter=delimiter, skipinitialspace=True)
            parsed = next(reader)
            seen = "".join(itertools.islice(counted, reader.line_num))
            merges_cells = whole_row(line) and len(parsed) < width
            if _well_quoted(delimiter).fullmatch(seen) and not merges_cells:
                cells = parsed
            elif delimiter not in _SELDOM_QUOTED and (len(taken) > 1 or parsed[-1].endswith("\n")):
                raise InputError(
                    f"{file}, line {number}: a quotation mark opens a cell but does not close at its end. "
                    'Close it, and write marks inside a quoted cell twice ("").'
                )
            else:
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
        if "\0" in line:
            raise InputError(f"{file}, line {number}: zero bytes are not text. Save the table as UTF-8.")
        width = len(cells) if any(map(str.strip, cells)) else width
        yield f"line {number}", cells
        number += len(taken)


@cache
def _well_quoted(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    spaces = "" if delimiter == " " else " *+"
    cell = rf'{spaces}(?:"(?:[^"]++|"")*+"{spaces}|(?!")[^{mark}\n]*+)'
    return re.compile(rf"{cell}(?:{mark}{cell})*+\n?")


def sheet_rows(file: File) -> Iterator[Row]:
    """The rows of a workbook's first visible sheet that is not empty. A formula gives its saved value."""
    import openpyxl

    with file.seekable() as stream:
        try:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            title = None
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table.
                for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                    row = Row.of(f"row {number}", (_unescape(cell_text(value)) for value in values))
                    if row.cells and title not in (None, sheet.title):
                        warn(f"{file}: only the sheet {title!r} is read, and not {sheet.title!r}.")
                        break
                    title = sheet.title if row.cells else title
                    if title == sheet.title:
                        yield row
        except Warning:
            raise
        except Exception as error:  # The zip, XML and workbook layers have no exception in common.
            raise InputError(f"{file} is not a whole xlsx workbook: {error}. Save it again.") from None


def _unescape(text: str) -> str:
    """Excel spells a carriage return in a way that openpyxl leaves in the text."""
    return text.replace("_x000D_", "\r")
