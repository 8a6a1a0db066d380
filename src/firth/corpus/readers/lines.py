"""Formats of marked lines: Leipzig's collections, dated lines, WikiExtractor's output and subtitles."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import regex

from firth.base.errors import InputError
from firth.base.tables import HEAD_ROWS
from firth.corpus.options import Document, Item, Passage, Reading, Sentence
from firth.corpus.readers.table import read_table
from firth.corpus.readers.tagged import unescape
from firth.corpus.sentences import paragraph


def read_leipzig(reading: Reading) -> Iterator[Item]:
    with reading.text() as stream:
        yield Document({})
        for number, line in enumerate(stream, 1):
            identifier, tab, sentence = line.partition("\t")
            if tab and identifier.strip().isdecimal():
                yield Sentence(sentence.strip())
            elif not line.isspace():
                raise reading.bad_line(number, line, "a number, a tab and a sentence")


DATE = re.compile(r"(?:1\d|20)\d\d(?:-\d\d){0,2}")
DATE_FIRST = re.compile(rf"(?P<date>{DATE.pattern})(?:\s+|$)(?P<text>[^\t]*)")
_DATE_LAST = re.compile(rf"(?P<text>[^\t]*)(?:\t+|^)(?P<date>{DATE.pattern})")


def read_dated(reading: Reading) -> Iterator[Item]:
    """Each line is the text of one document, with a year or a date before it, or after it and a tab.

    The first lines show which for the whole file, since a text may itself start with a year, or be one.
    """
    with reading.text() as stream:
        head = list(itertools.islice(stream, HEAD_ROWS))
        form = max(DATE_FIRST, _DATE_LAST, key=lambda form: sum(bool(form.fullmatch(line.strip())) for line in head))
        for number, line in enumerate(map(str.strip, itertools.chain(head, stream)), 1):
            if found := form.fullmatch(line):
                date = found["date"]
                yield Document({"year": date[:4]} | ({"date": date} if len(date) > 4 else {}))
                yield from paragraph([found["text"].strip()], reading.options.language, reading.notes)
            elif line:
                order = "a year, one tab and a text" if form is DATE_FIRST else "a text, one tab and a year"
                raise reading.bad_line(number, line, f"{order} (a table needs a header)")


_OPENING = re.compile(r"<doc(?:\s.*)?>")
_ATTRIBUTE = re.compile(r'(\w+)="(.*?)"(?=\s+\w+="|\s*>$)')  # A title may hold bare quotation marks.


def read_wikiextractor(reading: Reading) -> Iterator[Item]:
    with reading.text() as stream:
        is_json = stream.read(1000).lstrip().startswith("{")
    return _read_json(reading) if is_json else _read_docs(reading)


def _read_json(reading: Reading) -> Iterator[Item]:
    options = reading.options.model_copy(update={"text_column": "text", "lines": "paragraphs"})
    for item in read_table(replace(reading, options=options), "jsonl"):
        yield item._replace(text=unescape(item.text)) if isinstance(item, Passage | Sentence) else item


def _read_docs(reading: Reading) -> Iterator[Item]:
    opened = 0
    with reading.text() as stream:
        for number, line in enumerate(map(str.strip, stream), 1):
            if _OPENING.fullmatch(line):
                if opened:
                    break
                opened = number
                yield Document({name: unescape(value) for name, value in _ATTRIBUTE.findall(line)})
            elif line and not opened:
                raise reading.bad_line(number, line, "a <doc> line")
            elif line == "</doc>":
                opened = 0
            elif line:
                yield from paragraph([unescape(line)], reading.options.language, reading.notes)
    if opened:
        raise InputError(
            f"{reading.file}, line {opened}: this <doc> has no </doc>, so the file was cut. Extract it again."
        )


TIMING = re.compile(r"^[ \t]*\d+:\d\d(?::\d\d)?(?:[,.]\d+)?[ \t]*--?>[ \t]*\d+:\d\d.*$", re.MULTILINE)
_CUE_NUMBER = re.compile(r"^\ufeff?[ \t]*\d+\s*\Z", re.MULTILINE)
_CUE_NAME = re.compile(r"(?<=\n\n).+\n\Z")
_COMMENT = re.compile(r"(?<=\n\n)(?:NOTE|STYLE|REGION)\b(?:.*\S.*\n?|[ \t]*\n)(?:.+\n?)*")
_TAG = re.compile(r"<r[tp]>[^<]*|</?[a-zA-Z][^<>\n]*>|<\d[\d:.]+>|\{(?:\\|[yY]:)[^{}]*\}")
_SOUND = re.compile(r"\[[^\[\]]*\]")
_NEW_SPEAKER = re.compile(r"^\s*(?:[-–—]|>>|&gt;&gt;)", re.MULTILINE)
_FINISHED = regex.compile(r"(?<!\.)\p{Sentence_Terminal}\W*$")
_GOES_ON = regex.compile(r"[.…\s]*\p{Ll}")


def read_subtitles(reading: Reading) -> Iterator[Item]:
    """A sentence runs on into a cue that starts with a small letter, unless the file has no sentence ends at all."""
    with reading.text() as stream:
        content = stream.read()
    if content.strip() and not (TIMING.search(content) or content.startswith("WEBVTT")):
        raise InputError(f"{reading.file} has no line of times, as SubRip and WebVTT have. Give another --format.")
    cues = [_speech(cue, reading) for cue in _cues(content, reading.notes)]
    punctuated = any(map(_FINISHED.search, cues))
    turns: list[list[str]] = []
    for cue in cues:
        for index, turn in enumerate(_NEW_SPEAKER.split(cue)):
            if not (text := " ".join(turn.split())):
                continue
            if turns and punctuated and not index and _GOES_ON.match(text) and not _FINISHED.search(turns[-1][-1]):
                turns[-1].append(" " + text)
            else:
                turns.append([text])
    yield Document({})
    for parts in turns:
        yield from paragraph(parts, reading.options.language, reading.notes)


def _cues(content: str, notes: Counter[str]) -> Iterator[str]:
    """What follows each line of times, less the number or name of the next cue."""
    web = content.lstrip().startswith("WEBVTT")
    rolling = web and "><c>" in content  # Automatic captions show each line again above the next.
    blocks, shown = TIMING.split(content)[1:], ""
    for number, block in enumerate(blocks, 1):
        if web:
            block, comments = _COMMENT.subn("", block)
            notes["comments in subtitles, skipped"] += comments
        if number < len(blocks):
            block = (_CUE_NAME if web else _CUE_NUMBER).sub("", block)
        block, tags = _TAG.subn("", block)
        notes["tags in subtitles, dropped"] += tags
        lines = [line.strip() for line in block.splitlines() if line.strip()]
        repeated = rolling and lines[:1] == [shown]
        notes["lines that rolling captions repeat, skipped"] += repeated
        shown = lines[-1] if lines else shown
        yield "\n".join(lines[1:] if repeated else lines)


def _speech(cue: str, reading: Reading) -> str:
    if reading.options.verbatim:
        return cue
    cue, sounds = _SOUND.subn(" ", cue)
    reading.notes["[descriptions] in subtitles, skipped (--verbatim keeps them)"] += sounds
    return cue
