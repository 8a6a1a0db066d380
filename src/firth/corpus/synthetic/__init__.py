"""The demo's two corpora: English sentences that are generated from patterns, with planted answers.

A language model wrote the patterns and the lists of words.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from firth.output import written

PREFIX = "firth-synthetic-"
SYNTHETIC = (
    "The corpus is synthetic: its sentences were generated from patterns, and its answers were planted. It shows how "
    "Firth works, and nothing about English."
)


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    with written(path) as partial:
        partial.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
    return path


def write_documents(path: Path, documents: Iterable[tuple[dict[str, str | int], Iterable[str]]]) -> Path:
    return write_lines(path, (json.dumps(about | {"text": "\n".join(sentences)}) for about, sentences in documents))
