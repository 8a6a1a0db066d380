"""CoNLL-U and ParlaMint's plain texts, whose metadata may lie in a table beside them."""

import re
from collections.abc import Iterator

from firth.base.errors import InputError, warn
from firth.base.files import File
from firth.base.records import metadata_row, read_records
from firth.base.wording import column_key
from firth.corpus.listing import missing_in, table_beside
from firth.corpus.options import Document, Item, Reading
from firth.corpus.readers.tagged import SentenceBuilder, token
from firth.corpus.sentences import paragraph

_NOTE = re.compile(r"\[\[.*?\]\]+")


def read_parlamint(reading: Reading) -> Iterator[Item]:
    notes, table = reading.notes, table_beside(reading.file)
    rows = _rows_by_id(table, reading) if table else {}
    unused, unlisted = set(rows), 0
    with reading.text() as stream:
        for number, line in enumerate(stream, 1):
            if line.isspace():
                continue
            key, _, text = (part.strip() for part in line.lstrip().partition("\t"))
            key = key.strip('"')
            if " " in key or not ("\t" in line or key in rows):
                raise reading.bad_line(number, line, "an id, a tab and an utterance")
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


def _rows_by_id(table: File, reading: Reading) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = {}
    for place, values in read_records(table, "tsv", reading.notes, ["id"], reading.options.encoding):
        row = metadata_row(values, reading.notes, reading.options.keep_na, missing_in(table))
        key = next((value for name, value in row.items() if column_key(name) == "id"), None)
        if key is None:
            raise InputError(f"{table} has no column ID for the utterances of {reading.file}. Name that column ID.")
        if rows.setdefault(key, row) != row:
            raise InputError(f"{table}, {place}: the ID {key!r} is in an earlier row too. Keep one row for each.")
    return rows


_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s+id\s*=(.*))?\s*$")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_NO_WORD = re.compile(r"\d+[-.]\d+")


def read_conllu(reading: Reading) -> Iterator[Item]:
    """Syntactic words: "zum" is read as "zu dem". The tag is the universal one, else the language's own."""
    layer = reading.options.layer
    if layer == "norm":
        raise reading.missing_layer(["form", "lemma"])
    sentence, text, started = SentenceBuilder(reading), None, False
    table = table_beside(reading.file)
    rows = _rows_by_id(table, reading) if table else {}
    with reading.text() as stream:
        for number, line in enumerate(stream, 1):
            # A comment or a first word also ends a sentence whose blank line was lost.
            if line.isspace() or (sentence.tokens and line.startswith(("#", "1\t", "1-"))):
                yield from sentence.end(text)
                text = None
            if match := _NEW_DOCUMENT.match(line):
                started = True
                key = (match[1] or "").strip()
                reading.notes["utterances with no row in a -meta.tsv"] += bool(table) and key not in rows
                yield Document(rows.get(key) or ({"ID" if table else "id": key} if key else {}))
            elif match := _TEXT.match(line):
                text = match[1].strip()
            elif not (line.isspace() or line.startswith("#")):
                cells = line.strip().split("\t")
                if len(cells) != 10 or not (cells[0].isdecimal() or _NO_WORD.fullmatch(cells[0])):
                    raise reading.bad_line(number, line, "a word's number and nine more columns, after tabs")
                if not started:
                    started = True
                    yield Document({})
                index, form, lemma, *tags = cells[:5]
                if index.isdecimal():
                    tag = next((tag for tag in tags if tag != "_"), "")
                    yield from sentence.add(token(form, lemma if layer == "lemma" else None, tag))
                else:
                    reading.notes["multiword ranges and empty nodes, skipped"] += 1
    yield from sentence.end(text)
    sentence.check_layer()
