"""Tables with a text column: a row is a document, and its other cells are the document's metadata."""

import io
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from firth.base.errors import InputError, some, warn
from firth.base.files import File
from firth.base.records import MISSING, Record, metadata_row, missing_note, read_records
from firth.base.tables import HEAD_ROWS
from firth.base.wording import cell_text, column_key
from firth.corpus.options import Document, IngestOptions, Item, Passage, Piece, Reading, Sentence, Tokens
from firth.corpus.readers.text import read_text, read_tokens
from firth.corpus.sentences import LONGEST_PASSAGE

TEXT_NAMES = ("text", "texts", "content", "contents", "body", "fulltext", "sentence", "sentences", "tokens")
MOST_WORDS_PER_TOKEN = 3
"""Strings that average more are sentences or paragraphs."""
_NO_TEXT = MISSING - {"nan", "null"}  # Those two are also words.
_REMOVED = re.compile(r"\\?\[ ?(?:deleted|removed)(?: by [\w ]{1,30})? ?\\?\]", re.IGNORECASE)
"""What Reddit leaves of a post."""
_WHOLE_TWEET = [
    *(f"retweeted_status.{name}" for name in ("extended_tweet.full_text", "full_text", "text")),
    *("note_tweet.text", "extended_tweet.full_text"),
]
"""Where Twitter's JSON has the whole of a text that it cuts short."""
_CUT_TWEET = re.compile(r"RT @\w+:.*…|.*… https://t\.co/\w+", re.DOTALL)
_ESCAPE = re.compile(r"\\*(\\[nrt])|(?:\\u[0-9a-fA-F]{4})+")
_OTHER_BACKSLASH = re.compile(r"\\(?![nrt]|u[0-9a-fA-F]{4})\w|\b[A-Z]:\\(?!n\\)|\$[^$\s]*\\[^$]*\$")
"""As in LaTeX and in Windows' paths."""


def read_table(reading: Reading, format: str) -> Iterator[Item]:
    options, notes = reading.options, reading.notes
    expected = [column_key(options.text_column)] if options.text_column else TEXT_NAMES
    records = read_records(reading.file, format, notes, expected, options.encoding)
    return record_items(reading.file, records, options, notes)


def record_items(
    table: object, records: Iterable[Record], options: IngestOptions, notes: Counter[str]
) -> Iterator[Item]:
    """The first records' columns decide which holds the text, since a JSON object may lack some."""
    records = iter(records)
    if not (head := list(itertools.islice(records, HEAD_ROWS))):
        return
    names = {column_key(name): name for record in reversed(head) for name in record.values}
    listed = list(dict.fromkeys([*head[0].values, *names.values()]))
    counts = [name for name in listed if _only_numbers([record.values.get(name) for record in head])]
    column = _text_column(f"{table}, {head[0].place}", listed, options.text_column, counts)
    notes[f"tables with their text in the column {column!r} (--text-column overrules)"] += 1
    for place, values in itertools.chain(head, records):
        key = column
        if key not in values:
            key = next((name for name in values if column_key(name) == column_key(column)), column)
        text = _whole_tweet(values.pop(key, None), column, values, notes)
        if isinstance(text, str) and text in _NO_TEXT and not options.keep_na:
            notes[missing_note(column, text)] += 1
            text = None
        pieces = text_pieces(f"{table}, {place}", text, options, notes)
        if (first := next(pieces, None)) is None:
            notes["rows with no text, skipped"] += 1
        else:
            yield from (Document(metadata_row(values, notes, options.keep_na)), first)
            yield from pieces


def _only_numbers(values: Sequence[object]) -> bool:
    cells = [text for value in values if isinstance(value, str | int | float) and (text := cell_text(value))]
    return any(map(str.isdecimal, cells)) and all(text.isdecimal() or text in MISSING | {"-"} for text in cells)


def _whole_tweet(text: object, column: str, values: dict[str, Any], notes: Counter[str]) -> object:
    if column not in ("text", "full_text", "extended_tweet.full_text"):
        return text
    for name in _WHOLE_TWEET:
        if isinstance(whole := values.get(name), str) and whole and whole not in MISSING:
            text = values.pop(name)
            if not _is_cut(whole):
                notes["tweets that were cut short, read in whole"] += 1
            break
    if isinstance(text, str) and _is_cut(text):
        if not notes[note := "tweets that are cut short, and not given in whole"]:
            warn(f"Some tweets are cut short, such as …{text[-50:]}, and their table does not hold the rest.")
        notes[note] += 1
    return text if cell_text(text) or "." not in column else values.pop("text", None)


def _is_cut(tweet: str) -> bool:
    return "…" in tweet[-40:] and bool(_CUT_TWEET.fullmatch(tweet))


def _unescaped(escape: re.Match[str]) -> str:
    text: str = json.loads(f'"{escape[1] or escape[0]}"')
    return text.encode(errors="ignore").decode()  # Half of a surrogate pair.


def _text_column(place: str, names: Sequence[str], wanted: str | None, counts: Sequence[str]) -> str:
    """A column of `counts` may well be named Tokens or Sentences."""
    keys = [column_key(wanted)] if wanted else TEXT_NAMES
    found = [name for name in names if column_key(name) in keys and (wanted or name not in counts)]
    found = found or [name for name in names if "." in name and column_key(name.rpartition(".")[2]) in keys]
    if len(found) == 1:
        return found[0]
    listed = some([repr(name[:40]) for name in names], 30)
    if wanted:
        raise InputError(f"{place}: no single column is named {wanted!r}. Give --text-column one of {listed}.")
    if len(names) > 1 and names[0].isdecimal() and not names[1].isdecimal():
        raise InputError(
            f"{place}: {listed} is a numbered row, so the table has no header. Put one above it, such as id,text. "
            "A Leipzig file needs its tabs and --format leipzig."
        )
    if len(names) != 1:
        raise InputError(f"{place}: any of the columns {listed} could be the text. Name it with --text-column.")
    if len(names[0].split()) > 3 or names[0].endswith((".", "!", "?")):
        raise InputError(
            f"{place}: the header {listed} looks like text. Put a row that says 'text' above it, "
            "or confirm it with --text-column."
        )
    return names[0]


def text_pieces(place: str, value: object, options: IngestOptions, notes: Counter[str]) -> Iterator[Piece]:
    """A string is read as a plain file would be. A list of strings is one sentence's tokens."""
    if isinstance(value, list | tuple) and all(isinstance(token, str) for token in value):
        parts = list(map(str.split, value))
        if sum(map(len, parts)) > MOST_WORDS_PER_TOKEN * len(parts):
            raise InputError(
                f"{place}: a list is one sentence's tokens, but {str(value)[:60]} holds running text. "
                "Join its strings with line breaks, or write '_' for the spaces inside a token."
            )
        words = list(map("_".join, parts))
        notes["blank tokens, dropped"] += words.count("")
        if any(words):
            yield Tokens(" ".join(filter(None, words)), " ".join(value)[:LONGEST_PASSAGE])
        return
    if isinstance(value, list | tuple | dict):
        raise InputError(f"{place}: {str(value)[:60]} is neither a string nor a list of tokens as strings.")
    if not (text := cell_text(value)):
        return
    if "\\" in text and not options.verbatim and not _OTHER_BACKSLASH.search(text):
        text, escapes = _ESCAPE.subn(_unescaped, text)
        notes["escapes such as \\n in tables, decoded (--verbatim overrules)"] += escapes
    if not options.verbatim and _REMOVED.fullmatch(text):
        notes["texts that only say [deleted] or [removed], taken as blank (--verbatim overrules)"] += 1
        return
    if options.format != "tokens" and len(text) <= LONGEST_PASSAGE and text.isprintable():
        yield Sentence(text) if options.lines == "sentences" else Passage(text)
        return
    file_notes: Counter[str] = Counter()
    reading = Reading(_Text(Path(place), content=text), options.model_copy(update={"documents": "files"}), file_notes)
    items = read_tokens(reading) if options.format == "tokens" else read_text(reading)
    yield from (item for item in items if not isinstance(item, Document))
    notes.update({note.replace("files", "texts", 1): count for note, count in file_notes.items()})


@dataclass(frozen=True)
class _Text(File):
    """A string that stands in for a plain file."""

    content: str = ""

    @contextmanager
    def text(self, encoding: str | None = None, newline: str | None = None, remedy: str = "") -> Iterator[IO[str]]:
        yield io.StringIO(self.content, newline)
