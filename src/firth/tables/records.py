"""A table's rows by column name, from CSV, TSV, JSON Lines, Parquet or xlsx."""

import itertools
import json
import statistics
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from firth.errors import InputError, some, warn
from firth.files import ENCODING_REMEDY, File
from firth.tables.layout import HEAD_ROWS, Layout
from firth.tables.rows import Cells, Row, sheet_rows

TableFormat = Literal["csv", "tsv", "jsonl", "parquet", "xlsx"]
SUFFIXES: dict[str, TableFormat] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}


class Record(NamedTuple):
    place: str
    values: dict[str, Any]


def column_key(name: str) -> str:
    """Names that differ only in letter case, spaces or underscores are the same column."""
    return "".join(unicodedata.normalize("NFC", name.lower()).replace("_", " ").split())


def read_records(
    file: File,
    format: str,
    notes: Counter[str],
    expected: Collection[str],
    encoding: str | None = None,
    remedy: str = ENCODING_REMEDY,
) -> Iterator[Record]:
    """`expected` holds column keys, any one of which marks the header. `remedy` follows a decoding error."""
    layout = Layout(
        lambda cells: any(column_key(cell) in expected for cell in cells),
        delimiters="\t;," if format == "tsv" else ",\t;",
    )
    if format == "parquet":
        yield from _parquet(file)
    elif format == "xlsx":
        yield from _under_header(file, sheet_rows(file), layout, notes, delimited=False)
    else:
        with file.text(encoding, remedy=remedy) as stream:
            if format == "jsonl":
                yield from _json_lines(file, stream)
            else:
                yield from _under_header(file, layout.split(file, stream), layout, notes, delimited=True)


def column_names(place: object, header: Sequence[str]) -> list[str]:
    names = [name.strip() or f"column {index}" for index, name in enumerate(header, 1)]
    counts = Counter(map(column_key, names))
    if twice := [repr(name[:40]) for name in names if counts[column_key(name)] > 1]:
        raise InputError(f"{place}: the columns {some(twice)} share a name. Give each its own in a header.")
    return names


def _under_header(
    file: File, rows: Iterator[Cells], layout: Layout, notes: Counter[str], *, delimited: bool
) -> Iterator[Record]:
    """In delimited text, an unquoted line break or delimiter may show only in the number of a row's cells."""

    def filled() -> Iterator[tuple[Row, int]]:
        for place, cells in rows:
            if (row := Row.of(place, cells)).cells:
                yield row, len(cells)
            else:
                notes["empty rows, skipped"] += 1

    body = filled()
    if not (head := list(itertools.islice(body, HEAD_ROWS))):
        return
    index = layout.top([row for row, _ in head]).titles
    notes["title rows above a header, skipped"] += index
    header, header_width = head[index]
    names = column_names(f"{file}, {header.place}", header.cells)
    usual_width = statistics.median_low([width for _, width in head[index + 1 :]] or [0])
    uneven = 0
    for (place, cells), width in itertools.chain(head[index + 1 :], body):
        if len(cells) > len(names):
            raise InputError(
                f"{file}, {place}: there are {len(cells)} cells, but the header at {header.place} names "
                f"{len(names)}. Quote a cell that holds the delimiter, or name the column."
            )
        if delimited and not len(names) <= width <= max(header_width, usual_width):
            notes["rows with more or fewer cells than their header"] += 1
            if (uneven := uneven + 1) == 1:
                warn(
                    f"{file}, {place}: the row has {width} cell(s) for {len(names)} columns, so its values may be "
                    "misplaced. Check it for a cut, or for a line break or delimiter outside quotation marks."
                )
        if cells == header.cells and len(cells) > 1:
            notes["repeated header rows, skipped"] += 1
        else:
            yield Record(place, dict(itertools.zip_longest(names, cells, fillvalue="")))


def _json_lines(file: File, lines: Iterator[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            values = json.loads(line, strict=False)
            if "\\ud" in line or "\\uD" in line:
                json.dumps(values, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            cause = "a \\u escape is half of a surrogate pair"
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        else:
            if isinstance(values, dict):
                yield Record(f"line {number}", {name.strip(): value for name, value in values.items()})
                continue
            cause = f"{line.strip()[:40]!r} is not an object"
        raise InputError(f"{file}, line {number}: {cause}. JSON Lines has one whole {{...}} on each line.")


def _parquet(file: File) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with file.seekable() as stream:
        try:
            table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            names = column_names(file, table.schema_arrow.names)
            rows = (row for batch in table.iter_batches(256, use_threads=False) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                values = (value.decode() if isinstance(value, bytes) else value for value in row.values())
                yield Record(f"row {number}", dict(zip(names, values, strict=True)))
        except UnicodeDecodeError:
            raise InputError(f"{file} has a column of bytes that are not UTF-8 text. Leave it out.") from None
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{file} is not a whole Parquet file: {error}. Save it again.") from None
