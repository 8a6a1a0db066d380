"""Sentence files of the Leipzig Corpora Collection: a number, a tab and a sentence on each line."""

from collections.abc import Iterator

from firth.corpus.items import Document, Item, Reading, Sentence
from firth.corpus.readers.tagged import bad_line


def read_leipzig(reading: Reading) -> Iterator[Item]:
    with reading.file.text(reading.options.encoding) as stream:
        yield Document({})
        for number, line in enumerate(stream, 1):
            identifier, tab, sentence = line.partition("\t")
            if tab and identifier.strip().isdecimal():
                yield Sentence(sentence.strip())
            elif not line.isspace():
                raise bad_line(reading, number, line, "a number, a tab and a sentence")
