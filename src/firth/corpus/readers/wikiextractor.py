"""WikiExtractor's output: articles between <doc> lines with no root element, or JSON Lines."""

import re
from collections.abc import Iterator
from dataclasses import replace

from firth.corpus.items import Document, Item, Passage, Reading, Sentence
from firth.corpus.readers.table import read_table
from firth.corpus.readers.tagged import bad_line, unescape
from firth.corpus.sentences import paragraph
from firth.errors import InputError

_OPENING = re.compile(r"<doc(?:\s.*)?>")
_ATTRIBUTE = re.compile(r'(\w+)="(.*?)"(?=\s+\w+="|\s*>$)')  # A title may hold bare quotation marks.


def read_wikiextractor(reading: Reading) -> Iterator[Item]:
    with reading.file.text(reading.options.encoding) as stream:
        is_json = stream.read(1000).lstrip().startswith("{")
    return _read_json(reading) if is_json else _read_docs(reading)


def _read_json(reading: Reading) -> Iterator[Item]:
    options = reading.options.model_copy(update={"text_column": "text", "lines": "paragraphs"})
    for item in read_table(replace(reading, options=options), "jsonl"):
        yield item._replace(text=unescape(item.text)) if isinstance(item, Passage | Sentence) else item


def _read_docs(reading: Reading) -> Iterator[Item]:
    opened = 0
    with reading.file.text(reading.options.encoding) as stream:
        for number, line in enumerate(map(str.strip, stream), 1):
            if _OPENING.fullmatch(line):
                if opened:
                    break
                opened = number
                yield Document({name: unescape(value) for name, value in _ATTRIBUTE.findall(line)})
            elif line and not opened:
                raise bad_line(reading, number, line, "a <doc> line")
            elif line == "</doc>":
                opened = 0
            elif line:
                yield from paragraph([unescape(line)], reading.options.language, reading.notes)
    if opened:
        raise InputError(
            f"{reading.file}, line {opened}: this <doc> has no </doc>, so the file was cut. Extract it again."
        )
