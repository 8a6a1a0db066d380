"""One small streaming reader for each corpus format, and the choice among them."""

from collections.abc import Iterator

from firth.corpus.items import Item, Reader, Reading
from firth.corpus.options import Format
from firth.corpus.readers.tagged import missing_layer
from firth.corpus.readers.text import read_text, read_tokens
from firth.corpus.readers.vertical import read_vertical

READERS: dict[Format, Reader] = {"text": read_text, "tokens": read_tokens, "vertical": read_vertical}


def read(reading: Reading) -> Iterator[Item]:
    vertical = reading.file.plain_name.suffix.lower() in (".vrt", ".vert")
    name = reading.options.format or ("vertical" if vertical else "text")
    if name != "vertical" and reading.options.layer != "form":
        raise missing_layer(reading, ["form"])
    reading.notes[f"files read as {name}"] += 1
    return READERS[name](reading)
