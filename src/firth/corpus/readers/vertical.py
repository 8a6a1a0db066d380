"""CWB vertical files: a token a line in tab-separated columns, between lines of XML-like structure."""

import html
import itertools
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from firth.corpus.items import Document, Item, Reading
from firth.corpus.readers.tagged import SentenceBuilder, Token, missing_layer, token
from firth.errors import InputError

_STRUCTURE = re.compile(r"\s*<(/?)([?!\w][\w:.-]*)(\s[^>]*|/)?>\s*$")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_ENTITY = re.compile(r"&#?\w+;")
_DOCUMENTS = {"text", "doc", "document", "article"}
_BLOCKS = {"p", "head", "div", "u", "sp", "speaker", "item", "l", "lg", *_DOCUMENTS}
_SENTENCES = {"s", "sentence"}
_HEAD_LINES = 3000


def read_vertical(reading: Reading) -> Iterator[Item]:
    """A document is a <text> or <doc>, else the file. Outside <s>, sentences end at final punctuation and blocks."""
    with reading.file.text(reading.options.encoding) as stream:
        head = list(itertools.islice(stream, _HEAD_LINES))
        columns = reading.options.columns or _guess_columns(head, reading)
        if reading.options.layer not in columns:
            raise missing_layer(reading, [name for name in columns if name in ("form", "norm", "lemma")])
        reading.notes[f"files with the columns {', '.join(columns)} (--columns overrules)"] += 1

        parse = _line_parser(columns, reading.options.layer)
        sentence, in_sentence, started = SentenceBuilder(reading), False, False
        outer: dict[str, str] = {}
        for number, line in enumerate(itertools.chain(head, stream), 1):
            structure = _STRUCTURE.match(line) if "<" in line else None
            if structure:
                closing, name, rest = structure.groups()
                if name in _SENTENCES or name in _BLOCKS:
                    yield from sentence.end()
                    in_sentence = name in _SENTENCES and not closing
                if name in _DOCUMENTS and not closing:
                    started = True
                    yield Document(outer | _attributes(rest))
                elif not (started or name in _BLOCKS or name in _SENTENCES or name[0] in "?!"):
                    outer |= _attributes(rest)
            elif line.isspace():
                yield from () if in_sentence else sentence.end()
            elif (parsed := parse(line)) is None:
                raise InputError(
                    f"{reading.file}, line {number}: expected the columns {', '.join(columns)}, "
                    f"but found {line.strip()[:80]!r}. Mend the line, or give --columns."
                )
            else:
                if not started:
                    started = True
                    yield Document(outer)
                if pieces := sentence.add(parsed, not in_sentence):
                    yield from pieces
        yield from sentence.end()


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _attributes(text: str | None) -> dict[str, str]:
    return {name: _unescape(double or single) for name, double, single in _ATTRIBUTE.findall(text or "")}


@lru_cache(maxsize=1)
def _line_parser(columns: tuple[str, ...], layer: str) -> Callable[[str], Token | None]:
    """Most lines have been seen before, in this file or the last."""
    return lru_cache(maxsize=1 << 18)(partial(_parse, columns=columns, layer=layer))


def _parse(line: str, columns: tuple[str, ...], layer: str) -> Token | None:
    cells = dict(zip(columns, (_unescape(cell.strip()) for cell in line.split("\t")), strict=False))
    if any(name in columns and name not in cells for name in ("form", layer, "pos")):
        return None
    return token(
        cells.get("form", cells[layer]), None if layer == "form" else cells[layer], cells.get("pos", "")
    )


def _guess_columns(head: list[str], reading: Reading) -> tuple[str, ...]:
    """The form comes first. The lemma is the column that resembles it, and the tag the first that does not."""
    rows = [line.rstrip().lower().split("\t") for line in head if line.strip() and not _STRUCTURE.match(line)]
    rows = [row for row in rows if row[0][:1].isalpha()] or rows
    columns = ["form"]
    for index in range(1, max(map(len, rows), default=0)):
        cells = [(row[0], row[index]) for row in rows if len(row) > index]
        if sum(form[:3] == cell[:3] for form, cell in cells) >= 0.3 * len(cells):
            columns.append("lemma")
        else:
            empty = all(cell in ("", "_", "-") for _, cell in cells)
            columns.append("_" if empty or "pos" in columns else "pos")
    if columns.count("lemma") > 1:
        if reading.options.layer != "form":
            raise InputError(
                f"{reading.file} has several columns that could be the {reading.options.layer}. "
                "Name them, as in --columns form,norm,pos,lemma."
            )
        return tuple("_" if name == "lemma" else name for name in columns)
    return tuple(columns)
