"""SubRip and WebVTT subtitles: what is said, without the cues' numbers, times and styling."""

import re
from collections import Counter
from collections.abc import Iterator

import regex

from firth.corpus.items import Document, Item, Reading
from firth.corpus.sentences import paragraph
from firth.errors import InputError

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
    with reading.file.text(reading.options.encoding) as stream:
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
