"""Universal Dependencies' CoNLL-U: a word a line in ten columns, a blank line after a sentence."""

import re
from collections.abc import Iterator

from firth.corpus.items import Document, Item, Reading
from firth.corpus.listing import table_beside
from firth.corpus.readers.parlamint import table_rows
from firth.corpus.readers.tagged import SentenceBuilder, bad_line, missing_layer, token

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s+id\s*=(.*))?\s*$")
_TEXT = re.compile(r"#\s*text\s*=(.*)")
_NO_WORD = re.compile(r"\d+[-.]\d+")


def read_conllu(reading: Reading) -> Iterator[Item]:
    """Syntactic words: "zum" is read as "zu dem". The tag is the universal one, else the language's own."""
    layer = reading.options.layer
    if layer == "norm":
        raise missing_layer(reading, ["form", "lemma"])
    sentence, text, started = SentenceBuilder(reading), None, False
    table = table_beside(reading.file)
    rows = table_rows(table, reading) if table else {}
    with reading.file.text(reading.options.encoding) as stream:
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
                    raise bad_line(reading, number, line, "a word's number and nine more columns, after tabs")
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
