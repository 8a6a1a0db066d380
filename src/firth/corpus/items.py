"""What a reader yields: a `Document` mark, then that document's text in pieces of bounded size."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from firth.corpus.options import IngestOptions
from firth.files import File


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


Reader = Callable[[Reading], Iterator[Item]]
