"""What a table leaves unsaid: its delimiter, and which of its rows are titles and the header."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from firth.errors import InputError, warn
from firth.files import File
from firth.tables.rows import Cells, Row, delimited_cells, sheet_rows

HEAD_ROWS, HEAD_LINES = 20, 200
"""The delimiter and the header are chosen on no more than this."""
_SEP_LINE = re.compile(r'"?sep=(.)"?[\t;, ]*\n?', re.IGNORECASE)


def several_cells(cells: Sequence[str]) -> bool:
    return sum(bool(cell.strip()) for cell in cells) > 1


class Top(NamedTuple):
    titles: int
    named: bool
    """Whether the row below the titles is known to be a header."""

    @property
    def body(self) -> int:
        return self.titles + 1 if self.named else self.titles


@dataclass(frozen=True)
class Layout:
    """What a reader knows of its tables."""

    is_header: Callable[[Sequence[str]], bool]
    is_data: Callable[[Sequence[str]], bool] = several_cells
    delimiters: str = "\t;, "
    """The likeliest first."""
    least_cut: float = 0.5
    """A mark that cuts a smaller share of the rows is part of a word, as in 1,000."""
    by_line: bool = False
    """Whether no cell spans lines, and # starts a comment."""

    def top(self, rows: Sequence[Row]) -> Top:
        """The titles end at a header that no data precedes, or else at the first row of data.

        A title with a comma may pass for data, but is narrower than the header or has far fewer cells.
        """
        headers = [
            index
            for index, (_, header) in enumerate(rows[:HEAD_ROWS])
            if self.is_header(header) and self._are_titles(rows[:index], header)
        ]
        if headers:  # A title of one word may be a column's name too.
            return Top(max(headers, key=lambda index: len(rows[index].cells) > 1), True)
        return Top(next((index for index, row in enumerate(rows) if self.is_data(row.cells)), 0), False)

    def _are_titles(self, rows: Sequence[Row], header: Sequence[str]) -> bool:
        data = [
            cells
            for _, cells in rows
            if self.is_data(cells) and len(cells) >= len(header) and 2 * sum(map(bool, cells)) >= sum(map(bool, header))
        ]
        return not data or (self.by_line and len(data) == 1 and " " in "".join(data[0]))  # As in "My pairs, 2020".

    def split(self, file: File, lines: Iterator[str]) -> Iterator[Cells]:
        """At the delimiter that Excel's `sep=` line declares, or else at the one that fits best."""
        start = list(itertools.islice(lines, HEAD_LINES))
        if start and (declared := _SEP_LINE.fullmatch(start[0])):
            return self._cells(file, itertools.chain(start[1:], lines), declared[1], first=2)
        delimiter = max(self.delimiters, key=lambda each: self._fit(file, start, each))
        return self._cells(file, itertools.chain(start, lines), delimiter)

    def _fit(self, file: File, lines: list[str], delimiter: str) -> tuple[float, ...]:
        """A header of several columns decides; then the share of rows that are data; then how few rows are cut."""
        try:
            head = [cells for _, cells in self._cells(file, lines, delimiter)]
        except InputError:  # The sample may end inside a cell. A real fault is met again.
            head = [line.replace('"', "").split(delimiter) for line in lines]
        head = [cells for cells in head if any(map(str.strip, cells))]
        rows = [Row.of("", cells) for cells in head]
        titles, named = self.top(rows)
        usual = sum(len(cells) > 1 for cells in head) >= self.least_cut * len(head)
        share = sum(map(self.is_data, head)) / len(head) if head and usual else 0
        if delimiter == " ":  # Spaces also cut up phrases and "a, b", so they must win clearly, or be the last resort.
            return False, False, 0.4 * share, 1
        wide = named and len(rows[titles].cells) > 1
        cut = 0 if self.by_line else sum(len(row.cells) > 1 for row in rows)
        return wide, named, share if wide or not named else 0, -cut

    def _cells(self, file: File, lines: Iterable[str], delimiter: str, first: int = 1) -> Iterator[Cells]:
        if self.by_line:
            for number, line in enumerate(lines, first):
                yield from delimited_cells(
                    file, [" ".join(line.split()) if delimiter == " " else line], delimiter, number
                )
        else:
            spaced = (re.sub(r"[ \t]+", " ", line.strip()) + "\n" for line in lines)
            yield from delimited_cells(file, spaced if delimiter == " " else lines, delimiter, first)

    def read(self, file: File, take_comment: Callable[[str], bool] = lambda text: False) -> list[Row]:
        """All the rows of a small table that are neither empty nor comments. The caller may take some of those."""

        def is_row(place: str, text: str) -> bool:
            return not (take_comment(text) or self._is_comment(file, place, text))

        if file.plain_name.suffix.lower() == ".xlsx":
            rows = (row for row in sheet_rows(file) if is_row(row.place, " ".join(row.cells)))
        else:
            with file.text(remedy="Save it as UTF-8.") as stream:
                lines = [line if is_row(f"line {n}", line) else "\n" for n, line in enumerate(stream, 1)]
            rows = (Row.of(*each) for each in self.split(file, iter(lines)))
        return [row for row in rows if row.cells]

    def _is_comment(self, file: File, place: str, text: str) -> bool:
        if self.by_line and re.match(r"\s*#\w", text):
            warn(
                f"{file}, {place}: {text.strip()[:80]!r} is skipped as a comment. To keep it in a text file, quote it."
            )
        return self.by_line and (text.strip().startswith(("#", '"# ')) or not text.strip('\t;, "\n'))


def warn_of_titles(file: File, rows: Iterable[Row]) -> None:
    for place, cells in rows:
        warn(f"{file}, {place}: {' '.join(cells).strip()[:80]!r} is skipped as a title or header.")
