"""Plain text, with Project Gutenberg's frame taken off, and text that is already cut into tokens."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import IO

import regex

from firth.base.errors import InputError
from firth.corpus.options import Document, Item, Passage, Reading, Sentence, Tokens
from firth.corpus.sentences import LONGEST_PASSAGE, paragraph
from firth.corpus.tokens import OLD_LETTERS

# XML forbids these characters, so no text holds them.
LINE_END = "\v"
BLOCK_END = "\f"
INSIDE_WORD = "\x01"
"""A line end that is marked as ending no word."""
HYPHENS = "-‐¬⸗=\u00ad"

_LAST_BUT_ONE = HYPHENS + " \t\r"
_MARKED = regex.compile(rf"[{HYPHENS}]?\s*+\x01[\s\x01]*")
_BROKEN = regex.compile(rf"(?<=(\p{{L}})\p{{M}}*)(?:[{HYPHENS}][^\S\v\f]*+([\v\f])|[¬\u00ad]\s)\s*(?=(\p{{L}}+\.?))")
_COMPOUND = regex.compile(r"(?<!\p{L})\p{L}++-\p{L}+")
_CONJUNCTIONS = {"und", "vnd", "oder", "u.", "sowie", "and"}


def join_broken_words(text: str, notes: Counter[str]) -> str:
    """The hyphen stays before a conjunction ("Haus- und Hof") and before a new capital ("Elton-See")."""

    def mend(match: regex.Match[str]) -> str:
        last, following = match[1], match[3]
        if following in _CONJUNCTIONS or (following[0].isupper() and not (last + following).isupper()):
            return match[0] if following in _CONJUNCTIONS or BLOCK_END in match[0] else "-"
        notes["words broken at a line end, joined"] += 1
        return ""

    if INSIDE_WORD in text:
        text, marked = _MARKED.subn("", text)
        notes["words broken at a line end, joined"] += marked
    return _BROKEN.sub(mend, text)


def join_broken_lines(
    lines: Iterator[str], head: list[str], notes: Counter[str], longest: int, past_blanks: bool
) -> Iterator[str]:
    """Lines of plain text, with two made one where a word is broken between them. None grows to `longest`.

    A compound is left in its parts if the `head` of the file has it with a hyphen inside a line.
    """
    compounds = cache(lambda: set(_COMPOUND.findall("".join(head).lower(), overlapped=True)))
    held: list[str] = []  # A line that ends in a hyphen, and the blank ones after it.
    for line in lines:
        if held:
            if past_blanks and line.isspace() and len(held) < 4:
                held.append(line)
                continue
            first, joins = held[0].rstrip(), Counter[str]()
            seam = join_broken_words(first[-10:] + LINE_END + line.lstrip(), joins) if line.strip() else ""
            parts = _COMPOUND.findall(f"{first[-40:].rsplit(None, 1)[-1]}{line.lstrip()[:40].split(' ')[0]}".lower())
            if joins and len(first) + len(line) < longest and compounds().isdisjoint(parts):
                notes["words broken at a line end, joined (--verbatim overrules)"] += joins.total()
                line = first[:-10] + seam
            else:
                yield from held
            held = []
        if line[-2:-1] in _LAST_BUT_ONE and line.rstrip().endswith(tuple(HYPHENS)) and line.endswith("\n"):
            held = [line]
        else:
            yield line
    yield from held


def modernize(text: str, notes: Counter[str]) -> str:
    for old, new in OLD_LETTERS.items():
        if count := text.count(old):
            notes["old letter forms (long s, round r, superscript e), read as modern"] += count
            text = text.replace(old, new)
    return text


LONGEST_HEADER = 600
"""Lines."""
_START = re.compile(r"\s*\*{3} ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG", re.IGNORECASE)
_END = re.compile(r"\s*\*{3} ?END OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG", re.IGNORECASE)
_CLOSING_LINE = re.compile(r"\s*End of (?:the |this )?Project Gutenberg", re.IGNORECASE)
_SKIPPED = "lines of Project Gutenberg's header and licence, skipped"


def without_boilerplate(head: list[str], rest: Iterator[str], notes: Counter[str]) -> Iterator[str]:
    """The lines between each START and END mark, or all lines if `head` has no START mark."""
    lines = itertools.chain(head, rest)
    if not any(map(_START.match, head[:LONGEST_HEADER])):
        yield from lines
        return
    inside = False
    for line in lines:
        if _START.match(line):
            inside = True
            notes[_SKIPPED] += 1
            while line.strip() and not line.rstrip().endswith("*"):  # A long title wraps.
                line = next(lines, "")
                notes[_SKIPPED] += 1
            yield "\n"
        elif not inside or _END.match(line):
            inside = False
            notes[_SKIPPED] += 1
        elif _CLOSING_LINE.match(line):  # It may close only one volume of several.
            while line.strip() and not _END.match(line):
                notes[_SKIPPED] += 1
                line = next(lines, "")
            inside = not _END.match(line)
        else:
            yield line


PART = 1 << 20
"""Characters read at a time, so that no line has to fit in memory."""
_ASCII_SPACE = " \t\n\v\f\r"
_ENDS_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\p{Pi}\"'_]*$")
_INNER_PUNCTUATION = regex.compile(r"[\p{Terminal_Punctuation}]\S* ")
_TEXT_ID = regex.compile(r"\s*(?:@@|##)(\d+)(?!\S)")
"""How COHA, COCA and the other corpora of english-corpora.org start a text."""
_TITLE_LINES = 10
_ID_HEADER = regex.compile(r"textID\s+text\s*")


def read_text(reading: Reading) -> Iterator[Item]:
    options = reading.options
    with reading.text() as stream:
        parts = _parts(stream, reading)
        parts = without_boilerplate(list(_head(parts)), parts, reading.notes)
        head = list(_head(parts))
        lines = options.lines or "paragraphs"
        if options.lines is None and options.documents != "lines" and _looks_wrapped(head):
            lines = "wrapped"
            reading.notes["files taken as hard-wrapped, their lines joined (--lines overrules)"] += 1
        if not options.verbatim and head and _ID_HEADER.fullmatch(head[0]):
            reading.notes["header lines above texts with ids, skipped"] += 1
            del head[0]
        parts = itertools.chain(head, parts)
        if not options.verbatim and options.lines in (None, "wrapped") and options.documents != "lines":
            parts = join_broken_lines(parts, head, reading.notes, PART, past_blanks=options.documents == "files")
        has_ids = not options.verbatim and any(map(_TEXT_ID.match, head[:_TITLE_LINES]))
        for metadata, text in _texts_with_ids(parts, reading) if has_ids else [({}, parts)]:
            for starts_document, unit in _units(text, options.documents, lines == "wrapped"):
                if starts_document:
                    yield Document(metadata)
                if isinstance(unit, str) and lines == "sentences":
                    yield Sentence(unit.strip())
                elif isinstance(unit, str) and len(unit) <= LONGEST_PASSAGE:
                    yield Passage(unit)
                else:
                    yield from paragraph([unit] if isinstance(unit, str) else unit, options.language, reading.notes)


def read_tokens(reading: Reading) -> Iterator[Item]:
    """One sentence a line, already split into words."""
    with reading.text() as stream:
        for starts_document, line in _units(_parts(stream, reading), reading.options.documents, wrapped=False):
            if starts_document:
                yield Document({})
            for index, words in enumerate([line] if isinstance(line, str) else _whole_words(line)):
                yield Tokens(words, words.strip()[:LONGEST_PASSAGE], continued=index > 0)


def _parts(stream: IO[str], reading: Reading) -> Iterator[str]:
    """The lines, with one longer than `PART` coming in several parts."""
    while part := stream.readline(PART):
        if "\0" in part:
            raise InputError(
                f"{reading.file} holds zero bytes, so it is not plain text. "
                "If it is UTF-16, give --encoding utf-16-le; else leave it out."
            )
        yield part


def _texts_with_ids(parts: Iterator[str], reading: Reading) -> Iterator[tuple[dict[str, str], Iterator[str]]]:
    """Each text's id, and its lines, which are to be used up before the next text."""

    def labelled() -> Iterator[tuple[tuple[int, str], str]]:
        label = (0, "")
        for part in parts:
            if found := _TEXT_ID.match(part):
                reading.notes["texts that start with @@id or ##id, each a document (--verbatim overrules)"] += 1
                label, part = (label[0] + 1, found[1]), " " * found.end() + part[found.end() :]
            yield label, part

    for (_, identifier), lines in itertools.groupby(labelled(), lambda each: each[0]):
        yield {"id": identifier}, (line for _, line in lines)


def _head(parts: Iterator[str]) -> Iterator[str]:
    for part in itertools.islice(parts, 2000):
        yield part
        if len(part) == PART:
            return


def _units(parts: Iterator[str], documents: str, wrapped: bool) -> Iterator[tuple[bool, str | Iterator[str]]]:
    """Each line, or each block if lines are wrapped, and whether it starts a document.

    A unit of unknown length comes as an iterator of parts, to be used up before the next unit.
    """
    starts_document = True
    for part in parts:
        whole = len(part) < PART or part.endswith("\n")
        if whole and part.isspace():
            starts_document = starts_document or documents == "blocks"
            continue
        if wrapped:
            yield starts_document, _rest_of_block(part, parts)
        else:
            yield starts_document, part if whole else _rest_of_line(part, parts)
        starts_document = documents == "lines" or (wrapped and documents == "blocks")


def _rest_of_line(first: str, parts: Iterator[str]) -> Iterator[str]:
    for part in itertools.chain([first], parts):
        yield part
        if part.endswith("\n"):
            return


def _rest_of_block(first: str, parts: Iterator[str]) -> Iterator[str]:
    for part in itertools.chain([first], parts):
        if part.isspace():
            return
        yield part.strip() + " " if len(part) < PART else part


def _whole_words(parts: Iterable[str]) -> Iterator[str]:
    """The same text in parts that end between words, none of them blank."""
    rest = ""
    for part in parts:
        text = rest + part
        end = max(map(text.rfind, _ASCII_SPACE)) + 1
        if text[:end].strip(_ASCII_SPACE):
            yield text[:end]
        rest = text[end:]
    if rest:
        yield rest


def _looks_wrapped(head: list[str]) -> bool:
    """Whether the text is punctuated prose whose lines break where the next word would not have fitted."""
    lines = [unicodedata.normalize("NFC", line.rstrip()) for line in head]
    breaks = [(line, following) for line, following in itertools.pairwise(lines) if line and following]
    if not breaks:
        return False
    width = sorted(len(line) for line, _ in breaks)[int(0.95 * len(breaks))]
    full = sum(len(line) + 1 + len(following.split()[0]) > 0.85 * width for line, following in breaks)
    finished = sum(bool(_ENDS_SENTENCE.search(line[-20:])) for line, _ in breaks)
    punctuated = sum(bool(_INNER_PUNCTUATION.search(line[:200])) for line in lines)
    count = len(breaks)
    return 25 <= width <= 200 and full >= 0.6 * count and finished < 0.5 * count and punctuated >= 0.1 * count
