"""ParlaMint's plain text: an utterance a line, after its id and a tab, with a table of the utterances beside it."""

import re
from collections.abc import Iterator

from firth.corpus.items import Document, Item, Reading
from firth.corpus.listing import table_beside
from firth.corpus.readers.tagged import bad_line
from firth.corpus.sentences import paragraph
from firth.errors import InputError, warn
from firth.files import File
from firth.tables.records import column_key, metadata_row, read_records

_NOTE = re.compile(r"\[\[.*?\]\]+")


def read_parlamint(reading: Reading) -> Iterator[Item]:
    notes, table = reading.notes, table_beside(reading.file)
    rows = table_rows(table, reading) if table else {}
    unused, unlisted = set(rows), 0
    with reading.file.text(reading.options.encoding) as stream:
        for number, line in enumerate(stream, 1):
            if line.isspace():
                continue
            key, _, text = (part.strip() for part in line.lstrip().partition("\t"))
            key = key.strip('"')
            if " " in key or not ("\t" in line or key in rows):
                raise bad_line(reading, number, line, "an id, a tab and an utterance")
            unused.discard(key)
            unlisted += key not in rows
            text, count = _NOTE.subn(" ", text)
            notes["transcribers' [[notes]], skipped"] += count
            yield Document(rows.get(key, {"ID": key}))
            yield from paragraph([text], reading.options.language, notes)
    notes["utterances with no row in a -meta.tsv"] += unlisted
    notes["rows of a -meta.tsv that match no utterance"] += len(unused)
    if unlisted and table:
        warn(f"{table} has no row for {unlisted:,} utterance(s) of {reading.file}. Check that the two belong together.")


def table_rows(table: File, reading: Reading) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = {}
    for place, values in read_records(table, "tsv", reading.notes, ["id"], reading.options.encoding):
        row = metadata_row(values, reading.notes, reading.options.keep_na)
        key = next((value for name, value in row.items() if column_key(name) == "id"), None)
        if key is None:
            raise InputError(f"{table} has no column ID for the utterances of {reading.file}. Name that column ID.")
        if rows.setdefault(key, row) != row:
            raise InputError(f"{table}, {place}: the ID {key!r} is in an earlier row too. Keep one row for each.")
    return rows
