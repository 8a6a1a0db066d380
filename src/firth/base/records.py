"""A table's rows by column name, from CSV, TSV, JSON, Parquet, xlsx or Stata."""

import itertools
import json
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import IO, Any, Literal, NamedTuple

from firth.base.errors import InputError, some, warn
from firth.base.files import ENCODING_REMEDY, File
from firth.base.tables import HEAD_ROWS, Cells, Layout, Row, sheet_rows
from firth.base.wording import cell_text, column_key

PART = 1 << 20
"""Characters read at a time, so that no array has to fit in memory."""
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,]+")
_SURROGATE = re.compile(r"\\u[dD]")
_REMEDY = "Give one whole {...} for each row, on lines of their own or in one array."


def json_objects(file: File, stream: IO[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, and the line on which it starts."""
    text, start, line, in_array = "", 0, 1, False
    while True:
        end, cause = start, ""
        if gap := _BETWEEN.match(text, start):
            end = gap.end()
        elif text.startswith("]" if in_array else "[", start):
            end, in_array = start + 1, not in_array
        elif text.startswith("{", start):
            try:
                values, end = _DECODER.raw_decode(text, start)
            except json.JSONDecodeError as error:
                cause = f"{error.msg.removesuffix(' at')} at character {error.pos - start + 1} of the object"
                if not _may_be_cut(error):
                    raise _malformed(file, line, cause) from None
            except ValueError:
                raise _malformed(file, line, "a number has thousands of digits") from None
            else:
                if _SURROGATE.search(text, start, end) and not _is_unicode(values):
                    raise _malformed(file, line, "a \\u escape is half of a surrogate pair")
                yield f"line {line}", values
        elif start < len(text):
            raise _malformed(file, line, f"{text[start : start + 40].splitlines()[0]!r} is not an object")

        if end > start:
            line, start = line + text.count("\n", start, end), end
        elif more := stream.read(max(PART, len(text) - start)):
            text, start = text[start:] + more, 0
        elif cause or in_array:
            raise _malformed(file, line, cause or "the file ends before its array does")
        else:
            return


def _may_be_cut(error: json.JSONDecodeError) -> bool:
    """An open string is reported at its start, and any other cut within one literal or escape of the end."""
    return error.msg.startswith("Unterminated string") or len(error.doc) - error.pos <= len("\\ud83d\\ude00")


def _is_unicode(values: object) -> bool:
    try:
        json.dumps(values, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return False
    return True


def _malformed(file: File, line: int, cause: str) -> InputError:
    return InputError(f"{file}, line {line}: {cause}. {_REMEDY}")


def flattened(place: str, values: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """{"meta": {"party": ...}} has the column meta.party."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        name = prefix + str(key).strip()
        inner = flattened(place, value, f"{name}.") if isinstance(value, dict) else {name: value}
        for column in inner:
            if column in flat:
                raise InputError(f"{place}: two columns share the name {column!r}. Rename one.")
        flat |= inner
    return flat


TableFormat = Literal["csv", "tsv", "jsonl", "parquet", "xlsx", "dta"]
SUFFIXES: dict[str, TableFormat] = {
    ".csv": "csv",
    ".psv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
    ".dta": "dta",
}
MISSING = frozenset(["NA", "<NA>", "N/A", "n/a", "#N/A", "#NV", "NaN", "nan", "NaT", "NULL", "null", "\\N"])
"""How R, pandas, spreadsheets and databases write that there is no value. "None" is as often an answer."""
_STRAY = "rows with a cell to the right of the last named column"
_UNNAMED = re.compile(r"|Unnamed: 0|\.\.\.1")
"""A column of row names as R and pandas save it, and as they name it on reading that."""


class Record(NamedTuple):
    place: str
    values: dict[str, Any]


def metadata_row(
    values: Mapping[str, Any], notes: Counter[str], keep_na: bool, missing: Collection[str] = MISSING
) -> dict[str, str]:
    row = {name: _metadata_text(value) for name, value in values.items()}
    if not keep_na:
        for name, text in row.items():
            if text in missing:
                notes[missing_note(name, text)] += 1
                row[name] = ""
    return row


def _metadata_text(value: Any) -> str:
    """`cell_text` in NFC, also for a year that was saved as the text 1885.0 because its column has gaps."""
    text = unicodedata.normalize("NFC", cell_text(value))
    return text[:-2] if text.endswith(".0") and text[:-2].removeprefix("-").isdecimal() else text


def missing_note(column: str, text: str) -> str:
    return f"cells of {column!r} that say {text}, taken as blank (--keep-na overrules)"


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
        delimiters="\t;,|" if format == "tsv" else ",\t;|",
    )
    if format == "parquet":
        yield from _parquet(file)
    elif format == "dta":
        yield from _stata(file)
    elif format == "xlsx":
        yield from _under_header(file, sheet_rows(file), layout, notes, delimited=False)
    else:
        with file.text(encoding, remedy=remedy) as stream:
            if format == "jsonl":
                name = str(file)
                for place, values in json_objects(file, stream):
                    yield Record(place, flattened(f"{name}, {place}", values))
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
    numbered = _is_numbered(header.cells, [row.cells for row, _ in head[index + 1 :]])
    notes["unnamed columns of row numbers, skipped (name one in the header to keep it)"] += numbered
    uneven = 0
    for (place, cells), width in itertools.chain(head[index + 1 :], body):
        if len(cells) > len(names) and not (delimited and width > header_width):  # As a spreadsheet has or saves it.
            if not notes[_STRAY]:
                warn(f"{file}, {place}: {cells[-1][:40]!r} has no header above it, and is kept as column {len(cells)}.")
            notes[_STRAY] += 1
        elif len(cells) > len(names):
            raise InputError(
                f"{file}, {place}: there are {len(cells)} cells, but the header at {header.place} names "
                f"{len(names)}. Quote a cell that holds the delimiter, or name the column. "
                "R's write.table needs row.names = FALSE."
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
            values = dict(zip(names, itertools.chain(cells, itertools.repeat("")), strict=False))
            values |= {f"column {n}": cell for n, cell in enumerate(cells[len(names) :], len(names) + 1) if cell}
            if numbered and cells[0].isdecimal():
                del values[names[0]]
            yield Record(place, values)


def _is_numbered(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """The numbers may have gaps and any order, since filtering and sorting keep them."""
    numbers = [cells[0] for cells in rows if cells != header]
    return len(header) > 1 and bool(_UNNAMED.fullmatch(header[0]) and numbers) and all(map(str.isdecimal, numbers))


def _stata(file: File) -> Iterator[Record]:
    """A labelled number gives its label."""
    import pandas as pd

    with file.seekable() as stream:
        try:
            table = pd.read_stata(stream)
        except Exception as error:  # pandas lets those of struct and NumPy through.
            cause = str(error).strip().partition("\n")[0][:200]
            raise InputError(f"{file} cannot be read as a Stata file: {cause} Export it as CSV.") from None
    for name, column in table.items():
        if column.dtype == "float32":  # Else 0.1 would be 0.10000000149.
            table[name] = column.astype(str).astype(float)
        elif column.dtype.kind == "M" and column.dropna().dt.is_year_start.all():  # As pandas reads a year.
            table[name] = column.dt.year
    for number, row in enumerate(table.to_dict("records"), 1):
        yield Record(f"row {number}", row)


def _parquet(file: File) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with file.seekable() as stream:
        try:
            table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us")
            names = column_names(file, table.schema_arrow.names)
            batches = table.iter_batches(256, use_threads=False)
            rows = (row for batch in batches for row in zip(*map(_values, batch.schema, batch.columns), strict=True))
            for number, row in enumerate(rows, 1):
                yield Record(f"row {number}", flattened(f"{file}, row {number}", dict(zip(names, row, strict=True))))
        except UnicodeDecodeError:
            raise InputError(f"{file} has a column of bytes that are not UTF-8 text. Leave it out.") from None
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{file} is not a whole Parquet file: {error}. Save it again.") from None


def _values(field: Any, column: Any) -> list[Any]:
    """pandas saves a period, such as a year or a month, as its distance from 1970."""
    values, marks = column.to_pylist(), field.metadata or {}
    if getattr(field.type, "extension_name", "") == "pandas.period":
        unit = field.type.freq
    elif marks.get(b"ARROW:extension:name") == b"pandas.period":  # Until pandas has registered the type.
        unit = json.loads(marks[b"ARROW:extension:metadata"])["freq"]
    else:
        return [value.decode() if isinstance(value, bytes) else value for value in values]
    import pandas as pd

    return [None if value is None else pd.Period(ordinal=value, freq=unit) for value in values]
