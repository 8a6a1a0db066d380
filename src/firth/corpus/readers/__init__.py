"""One small streaming reader for each corpus format, and the choice among them."""

from collections.abc import Iterator

from firth.corpus.items import Item, Reader, Reading
from firth.corpus.options import Format
from firth.corpus.readers.text import read_text, read_tokens

READERS: dict[Format, Reader] = {"text": read_text, "tokens": read_tokens}


def read(reading: Reading) -> Iterator[Item]:
    name = reading.options.format or "text"
    reading.notes[f"files read as {name}"] += 1
    return READERS[name](reading)
