"""CWB vertical files: a token a line in tab-separated columns, between lines of XML-like structure."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

from firth.base.errors import InputError
from firth.corpus.options import Document, Item, Reading
from firth.corpus.readers.tagged import SentenceBuilder, Token, token, unescape

STRUCTURE = re.compile(r"""\s*<(/?)([?!\w][\w:.-]*)(\s(?:="[^"]*"|='[^']*'|[^<>])*+|/)?>\s*$""")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_DOCUMENTS = {"text", "doc", "document", "article"}
_BLOCKS = {"p", "head", "div", "u", "sp", "speaker", "item", "l", "lg", *_DOCUMENTS}
_SENTENCES = {"s", "sentence"}
_HEAD_LINES = 3000
_COMMENT = re.compile(r"(?:#+|%%) +\S")
_BARE_COMMENT = re.compile(r"(?!##\d+$)(?:#|%%)[^\t]*")
TEXT_MARK = re.compile(r"(?P<numbers>(?:\d+\t){0,2})(?:@@|##)(?P<id>\d+) *(?:[\t\r\n]|$)")
"""How COHA starts a text. Some releases put the numbers of the text and of the token before each word."""
SHORTEST_GAP = 3
"""Ten @ stand for ten words that were removed for copyright, and fewer at the end of a text."""
_PARAGRAPH_MARKS = {"<p>", "<P>", "</p>", "<h>", "#", "q!"}
Line = tuple[int, str]


def read_vertical(reading: Reading) -> Iterator[Item]:
    """Outside <s>, sentences end at final punctuation and blocks."""
    with reading.text() as stream:
        head, lines = _peek(_without_comments(stream, reading))
        if (mark := next(filter(None, map(TEXT_MARK.match, head)), None)) and not any(map(_is_closing, head)):
            head, lines = _peek(_without_coha_marks(lines, mark["numbers"].count("\t"), reading))
        columns = reading.options.columns or _guess_columns(head, reading)
        if reading.options.layer not in columns:
            raise reading.missing_layer([name for name in columns if name in ("form", "norm", "lemma")])
        reading.notes[f"files with the columns {', '.join(columns)} (--columns overrules)"] += 1

        parse = _line_parser(columns, reading.options.layer)
        sentence, documents, in_sentence = SentenceBuilder(reading), _Documents(), False
        for number, line in lines:
            structure = STRUCTURE.match(line) if "<" in line else None
            if structure:
                closing, name, rest = structure.groups()
                bounds_document = documents.is_bound(name, not (closing or line.rstrip().endswith("/>")))
                if bounds_document or name in _SENTENCES or name in _BLOCKS:
                    yield from sentence.end()
                    in_sentence = name in _SENTENCES and not closing
                if bounds_document and closing:
                    yield from documents.close(name)
                elif bounds_document:
                    documents.open(name, _attributes(rest))
            elif line.isspace():
                yield from () if in_sentence else sentence.end()
            elif (parsed := parse(line)) is None:
                raise InputError(
                    f"{reading.file}, line {number}: expected the columns {', '.join(columns)}, "
                    f"but found {line.strip()[:80]!r}. Mend the line, or give --columns."
                )
            else:
                if not documents.started:
                    yield documents.start()
                if pieces := sentence.add(parsed, not in_sentence):
                    yield from pieces
        yield from sentence.end()
        sentence.check_layer()


def _without_comments(lines: Iterator[str], reading: Reading) -> Iterator[Line]:
    """The numbered lines, less XML comments and those that start with # or %% and cannot be a token's."""
    head, notes = list(itertools.islice(lines, _HEAD_LINES)), reading.notes
    has_columns = any("\t" in line.strip() for line in head)
    numbered = enumerate(itertools.chain(head, lines), 1)
    for each in numbered:
        number, line = each
        if line[0] not in "#%< \t":
            yield each
        elif line.lstrip().startswith("<!--") and not line.startswith("<!--\t"):
            notes["comment lines, skipped"] += 1
            while "-->" not in line:
                if (following := next(numbered, None)) is None:
                    raise InputError(f"{reading.file}, line {number}: this comment has no end. Close it with -->.")
                notes["comment lines, skipped"] += 1
                line = following[1]
        elif _COMMENT.match(line) or (has_columns and _BARE_COMMENT.fullmatch(line.strip())):
            notes["comment lines, skipped"] += 1
        else:
            yield each


def _without_coha_marks(lines: Iterable[Line], numbers: int, reading: Reading) -> Iterator[Line]:
    """They become tags. `numbers` columns come before the word, and are dropped unless --columns names them."""

    def word(line: Line) -> str:
        return line[1].split("\t", numbers + 1)[: numbers + 1][-1].strip()

    for form, same in itertools.groupby(lines, word):
        run = list(same)
        if mark := TEXT_MARK.match(form):
            reading.notes["@@ or ## ids, each taken as the start of a document"] += 1
            yield run[0][0], f'<text id="{mark["id"]}">'
        elif form == "@" and len(run) >= SHORTEST_GAP:
            reading.notes["runs of @ for removed text, each taken as a sentence end"] += 1
            yield run[0][0], "<p>"
        elif form in _PARAGRAPH_MARKS:
            reading.notes["paragraph marks, dropped"] += len(run)
            yield run[0][0], "<p>"
        else:
            for number, line in run:
                cells = line if reading.options.columns else line.split("\t", numbers)[-1]
                yield number, cells.replace("\0", "")  # A zero byte stands for a missing lemma or tag.


def _peek(lines: Iterator[Line]) -> tuple[list[str], Iterator[Line]]:
    head = list(itertools.islice(lines, _HEAD_LINES))
    return [line for _, line in head], itertools.chain(head, lines)


def _is_closing(line: str) -> bool:
    """A file that marks its own sentences or documents has no other marks, so ##1 is a token in it."""
    return line.strip().startswith("</") and line.strip()[2:-1] in _SENTENCES | _DOCUMENTS


class _Documents:
    """A document lies between the tags of `_DOCUMENTS` and of the elements that open the file.

    It has the attributes of all such elements around it.
    """

    def __init__(self) -> None:
        self.started = False
        self._names = set(_DOCUMENTS)
        self._open: dict[str, dict[str, str]] = {}
        self._at_top, self._empty = True, False

    def is_bound(self, name: str, opening: bool) -> bool:
        if name in _BLOCKS or name in _SENTENCES:
            self._at_top = False
        elif self._at_top and opening and name[0] not in "?!":
            self._names.add(name)
        return name in self._names

    def open(self, name: str, attributes: dict[str, str]) -> None:
        self._open[name] = attributes
        self.started, self._empty = False, name in _DOCUMENTS

    def close(self, name: str) -> list[Document]:
        """An empty document is passed on, to be counted as such."""
        empty = [self.start()] if self._empty else []
        self._open.pop(name, None)
        self.started = False
        return empty

    def start(self) -> Document:
        self.started, self._at_top, self._empty = True, False, False
        return Document({key: value for attributes in self._open.values() for key, value in attributes.items()})


def _attributes(text: str | None) -> dict[str, str]:
    return {name: unescape(double or single) for name, double, single in _ATTRIBUTE.findall(text or "")}


@lru_cache(maxsize=1)
def _line_parser(columns: tuple[str, ...], layer: str) -> Callable[[str], Token | None]:
    """Most lines have been seen before, in this file or the last."""
    return lru_cache(maxsize=1 << 18)(partial(_parse, columns=columns, layer=layer))


def _parse(line: str, columns: tuple[str, ...], layer: str) -> Token | None:
    cells = dict(zip(columns, (unescape(cell.strip()) for cell in line.split("\t")), strict=False))
    if any(name in columns and name not in cells for name in ("form", layer, "pos")):
        return None
    return token(cells.get("form", cells[layer]), None if layer == "form" else cells[layer], cells.get("pos", ""))


def _guess_columns(head: list[str], reading: Reading) -> tuple[str, ...]:
    """The form comes first. The lemma is the column that resembles it, the tag the first that does not."""
    rows = [line.rstrip().lower().split("\t") for line in head if line.strip() and not STRUCTURE.match(line)]
    _check_forms(rows, reading)
    rows = [row for row in rows if row[0][:1].isalpha()] or rows
    columns = ["form"]
    for index in range(1, max(map(len, rows), default=0)):
        cells = [(row[0], row[index]) for row in rows if len(row) > index]
        if sum(form[:3] == cell[:3] for form, cell in cells) >= 0.3 * len(cells):
            columns.append("lemma")
        else:
            unused = all(cell in ("", "_", "-") or cell.isdecimal() for _, cell in cells)
            columns.append("_" if unused or "pos" in columns else "pos")
    if columns.count("lemma") > 1:
        if reading.options.layer != "form":
            raise InputError(
                f"{reading.file} has several columns that could be the {reading.options.layer}. "
                "Name them, as in --columns form,norm,pos,lemma."
            )
        return tuple("_" if name == "lemma" else name for name in columns)
    return tuple(columns)


def _check_forms(rows: list[list[str]], reading: Reading) -> None:
    if 2 * sum(len(row) == 1 and " " in row[0].strip() for row in rows) > len(rows):
        raise InputError(
            f"{reading.file} has spaces and no tabs in most of its lines. Put tabs between the columns, "
            "give another --format, or give --columns form if each line is one token."
        )
    if sum(len(row) > 1 and row[0].isdecimal() for row in rows) > max(1, 0.9 * len(rows)):
        raise InputError(
            f"{reading.file} has numbers in its first column, where the form is expected. "
            "Name the columns, as in --columns _,form,lemma,pos."
        )
