"""How files are read into a corpus, and what a reader is given and yields."""

import os
import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field, field_validator

from firth.base.errors import InputError, SettingsError, some, warn
from firth.base.files import File, codec_name, readable_path
from firth.base.settings import Repeated, Settings, as_list
from firth.corpus.languages import language_code

_SUFFIXES = re.compile(r"(?<=.)(?i:\.tcf|\.tei|\.tei-p5)?\.(?:[a-z][a-z\d]*|[A-Z]{3,})$")
_FORM = re.compile(r"(?P<width>[1-9]\d?)?(?P<digits>d)?")


class NamePattern:
    """A pattern such as {party}/{year}-{speaker}, for the end of a file's path, with or without its suffixes.

    A field takes as little as it can. {n:d} is digits, {n:4} four characters, and {} or * is passed over.
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        spelled = readable_path(pattern).as_posix().replace("*", "{}")
        try:
            self._parts = [(text, name, form or "") for text, name, form, _ in string.Formatter().parse(spelled)]
        except ValueError:
            raise self._refusal("its braces do not pair") from None
        self._depth = spelled.count("/") + 1
        self._columns = [name.strip() for _, name, _ in self._parts if name]
        self._check()
        # With "van-der-Berg-1901" for {speaker}-{year}, the year is the number.
        self._readings = [(self._regex("+?", year), self._regex("+", year)) for year in (r"\d", "[^/]")]

    def _check(self) -> None:
        if not self._columns:
            raise self._refusal("it names no column")
        if "file" in self._columns or len(set(self._columns)) < len(self._columns):
            raise self._refusal("each column needs a name of its own, other than 'file'")
        if not all(_FORM.fullmatch(form) for _, _, form in self._parts):
            raise self._refusal("a colon is followed by a width, by d for digits, or by both")
        for (_, _, first), (between, name, second) in zip(self._parts, self._parts[1:], strict=False):
            if name is not None and not (between or first or second):
                raise self._refusal("nothing shows where one field ends and the next begins, as {year:4} would")

    def _refusal(self, cause: str) -> SettingsError:
        return SettingsError(
            f"name_pattern={self.pattern} is not allowed: {cause}. Write it like {{party}}/{{year}}-{{speaker}}."
        )

    def _regex(self, repeat: str, year: str) -> re.Pattern[str]:
        source = ""
        for text, name, form in self._parts:
            source += re.escape(text)
            if name is not None:
                character = r"\d" if form.endswith("d") else year if name.lower() == "year" else "[^/]"
                width = form.removesuffix("d")
                count = f"{{{width}}}" if width else "+" if form == "d" else repeat
                source += f"({character}{count})" if name else character + count
        return re.compile(source, re.IGNORECASE)

    def endings(self, files: Sequence[File]) -> list[str]:
        """As much of each path as the pattern reads."""
        return ["/".join(file.full_name.parts[-self._depth :]) for file in files]

    def values(self, files: Sequence[File], notes: Counter[str]) -> dict[File, dict[str, str]]:
        """The columns of each file whose name fits."""
        found: dict[File, dict[str, str]] = {}
        doubtful = []
        for file in files:
            if readings := self._read(file):
                found[file] = dict(zip(self._columns, map(str.strip, readings[0]), strict=True))
                if readings[0] != readings[1]:
                    doubtful.append(file)
        unfit = self.endings([file for file in files if file not in found])
        if not found:
            raise InputError(f"No file's name fits {self.pattern}. The names are {some(unfit, 3)}. Mend the pattern.")
        self._check_depths(list(found))
        if unfit:
            warn(f"{self.pattern} does not fit {some(unfit)}, so those columns are blank. Rename or leave them out.")
        notes["files with columns from their names"] += len(found)
        notes["files whose names do not fit --name-pattern, read without its columns"] += len(unfit)
        if doubtful:
            example = ", ".join(f"{name}={value}" for name, value in found[doubtful[0]].items())
            note = f"names that fit in several ways, read like {example} ({{n:d}} in --name-pattern means digits)"
            notes[note] += len(doubtful)
        return found

    def _read(self, file: File) -> list[tuple[str, ...]]:
        """The values if each field takes the least that it can, and if it takes the most."""
        *folders, name = file.full_name.parts[-self._depth :]
        plain = readable_path(file.plain_name.name).name
        for ending in (_SUFFIXES.sub("", plain), plain, name):
            path = "/".join([*(folder.removesuffix(".zip") for folder in folders), ending])
            for regexes in self._readings:
                if found := [match.groups() for regex in regexes if (match := regex.fullmatch(path))]:
                    return found
        return []

    def _check_depths(self, files: Sequence[File]) -> None:
        """Else a stray file beside the parties' folders would have the corpus's own folder for its party."""
        tops = {file.full_name.parts[: -self._depth]: file for file in files} if self._depth > 1 else {}
        for top, file in tops.items():
            if higher := [tops[top[:length]] for length in range(len(top)) if top[:length] in tops]:
                raise InputError(
                    f"{higher[0]} and {file} lie at different depths, so the folders in {self.pattern} "
                    "cannot mean the same for both. Move one, or leave it out."
                )


Format = Literal[
    "text",
    "tokens",
    "vertical",
    "conllu",
    "umbc",
    "wikiextractor",
    "leipzig",
    "tcf",
    "tei",
    "csv",
    "tsv",
    "jsonl",
    "parquet",
    "xlsx",
    "dta",
    "docx",
    "pdf",
    "html",
    "subtitles",
    "parlamint",
    "dated",
    "alto",
]
JOINED_BY = "corpus"
"""The metadata column that tells joined corpora apart."""


def _split(names: object) -> object:
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else names


def _paths(paths: object) -> object:
    """A comma may be part of a file's name, so it separates nothing."""
    return [paths] if isinstance(paths, str | os.PathLike) else () if paths is None else as_list(paths)


class IngestOptions(Settings):
    filed_as = "IngestOptions"

    format: Format | None = Field(default=None, description="the files' format (default: by name or first bytes)")
    layer: Literal["form", "norm", "lemma"] = Field(default="form", description="which layer of annotated text is read")
    columns: Annotated[tuple[Literal["form", "norm", "lemma", "pos", "_"], ...], BeforeValidator(_split)] = Field(
        default=(), description="the columns of vertical files, in order (default: by their look)"
    )
    language: str = Field(default="en", description="the text's language, by code or name, for its sentences and words")
    keep_case: bool = Field(default=False, description="do not lower-case words")
    encoding: str | None = Field(default=None, description="the files' encoding (default: UTF-8)")
    lines: Literal["wrapped", "paragraphs", "sentences"] | None = Field(
        default=None, description="what the lines of plain text are (default: wrapped or paragraphs, by their look)"
    )
    documents: Literal["files", "blocks", "lines"] = Field(
        default="files", description="what a document is in plain text: a file, a block between blank lines, or a line"
    )
    text_column: str | None = Field(default=None, description="the column of a table that holds the text")
    metadata: Annotated[tuple[Path, ...], BeforeValidator(_paths), Repeated] = Field(
        default=(), description="a table of further metadata, with a row for each document or file; may be repeated"
    )
    name_pattern: str | None = Field(
        default=None, description="metadata in the files' paths, such as {party}/{year}-{speaker}"
    )
    keep_na: bool = Field(default=False, description="take NA, N/A, NaN and NULL in tables for values, not for blanks")
    lemmatize: bool = Field(default=False, description="lemmatise untagged text with simplemma, in its --language")
    verbatim: bool = Field(
        default=False, description="repair nothing in raw text: keep tags, entities, addresses and line-end hyphens"
    )
    text: bool = Field(default=True, description="keep each sentence as written, for quoting")

    @field_validator("language")
    @classmethod
    def _known_language(cls, name: str) -> str:
        return language_code(name)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        codec_name(name)
        return name

    @field_validator("name_pattern")
    @classmethod
    def _sound_pattern(cls, pattern: str | None) -> str | None:
        if pattern is not None:
            NamePattern(pattern)
        return pattern


class Document(NamedTuple):
    """The start of a document."""

    metadata: dict[str, str]


class Passage(NamedTuple):
    """Raw text, to be split into sentences and tokens. No sentence runs past its end."""

    text: str


class Sentence(NamedTuple):
    """One sentence of raw text, to be split into tokens."""

    text: str


class Tokens(NamedTuple):
    """One sentence whose words are separated by ASCII white space, and are only folded."""

    words: str
    text: str
    """The sentence as written."""
    tags: str = ""
    """A part of speech for each word, separated by spaces; or nothing."""
    continued: bool = False
    """This piece lengthens the sentence before it."""


Piece = Passage | Sentence | Tokens
Item = Document | Piece


@dataclass(frozen=True)
class Reading:
    """One file being read."""

    file: File
    options: IngestOptions
    notes: Counter[str]
    """What was assumed or skipped, and how often, for the summary."""

    def text(self) -> AbstractContextManager[IO[str]]:
        return self.file.text(self.options.encoding)

    def bad_line(self, number: int, line: str, expected: str) -> InputError:
        return InputError(
            f"{self.file}, line {number}: expected {expected}, but found {line.strip()[:80]!r}. "
            "Mend the line, or give another --format."
        )

    def missing_layer(self, layers: Iterable[str]) -> InputError:
        return InputError(
            f"{self.file} has no {self.options.layer} layer, only {' and '.join(layers)}. Choose another with --layer."
        )

    def already_annotated(self) -> InputError:
        return InputError(
            f"{self.file} is annotated, and --lemmatize is for untagged text. "
            "Leave it out, and give --layer lemma if the file has lemmas."
        )

    def missing_extra(self, name: str | None) -> SettingsError:
        return SettingsError(f'Reading {self.file} needs {name}. In a clone of Firth, run: pip install ".[documents]"')


Reader = Callable[[Reading], Iterator[Item]]
