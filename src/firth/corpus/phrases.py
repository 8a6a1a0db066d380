"""Entries of several words, such as new_york, need a token of their own to have a vector."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from firth.corpus.store import ARRAYS, Corpus, derived_name, is_whole_store
from firth.corpus.writer import PARQUET
from firth.files import MARKER
from firth.output import write_json, written_folder
from firth.settings import fingerprint

Phrases = dict[str, NDArray[np.int64]]
"""Each phrase's words, as ids."""


def with_phrases(corpus: Corpus, entries: Iterable[str], folder: Path) -> Corpus:
    """The corpus with each occurrence of these entries as one token, longest first; itself if there is none.

    Sentences keep their numbers. The new store lies under `folder`, and its phrases follow its other words.
    """
    names = sorted({entry for entry in corpus.normalize(list(entries)) if "_" in entry.strip("_")})
    parts = iter(corpus.ids([part for name in names for part in name.split("_")]))
    phrases = {name: np.array([next(parts) for _ in name.split("_")]) for name in names}
    phrases = {name: ids for name, ids in sorted(phrases.items(), key=lambda each: -len(each[1])) if ids.min() >= 0}
    stretches = corpus.stretches() if phrases else ()
    found = {name for first, last in stretches for name, _ in _occurrences(corpus, first, last, phrases)}
    if not found:
        return corpus
    digest = fingerprint(corpus.digest, sorted(found))
    target = folder / derived_name(digest, corpus)
    if not is_whole_store(target):
        with written_folder(target) as partial:
            _write(corpus, {name: ids for name, ids in phrases.items() if name in found}, partial, digest)
    return Corpus(target)


def _occurrences(corpus: Corpus, first: int, last: int, phrases: Phrases) -> Iterator[tuple[str, NDArray[np.int64]]]:
    """For each phrase in these sentences, the positions of its words: shape (occurrences, words)."""
    offsets = corpus.offsets[first : last + 1] - corpus.offsets[first]
    tokens = corpus.tokens[corpus.offsets[first] : corpus.offsets[last]]
    openings = np.flatnonzero(np.isin(tokens, [ids[0] for ids in phrases.values()]))
    opening_words, used = tokens[openings], np.zeros(len(tokens), np.bool_)
    for name, ids in phrases.items():
        starts = openings[opening_words == ids[0]]
        spans = starts[starts + len(ids) <= offsets[np.searchsorted(offsets, starts, "right")], None] + np.arange(
            len(ids)
        )
        kept = []
        for span in spans[(tokens[spans] == ids).all(axis=1)]:
            if not used[span].any():
                used[span] = True
                kept.append(span)
        if kept:
            yield name, np.array(kept)


def _write(corpus: Corpus, phrases: Phrases, folder: Path, digest: str) -> None:
    words = corpus.words()
    words += [name for name, known in zip(phrases, corpus.ids(list(phrases)), strict=True) if known < 0]
    ids = {word: index for index, word in enumerate(words) if word in phrases}
    counts, size, joined = np.zeros(len(words), np.int64), 0, 0
    with (folder / "tokens.bin").open("wb") as token_file, (folder / "sentences.bin").open("wb") as offset_file:
        for first, last in corpus.stretches():
            tokens = np.array(corpus.tokens[corpus.offsets[first] : corpus.offsets[last]])
            kept = np.ones(len(tokens), np.bool_)
            for name, spans in _occurrences(corpus, first, last, phrases):
                tokens[spans[:, 0]], kept[spans[:, 1:]] = ids[name], False
                joined += len(spans)
            starts = np.cumsum(kept)[corpus.offsets[first:last] - corpus.offsets[first]] - 1 + size
            offset_file.write(starts.astype(ARRAYS["sentences.bin"]).tobytes())
            token_file.write(tokens[kept].tobytes())
            counts += np.bincount(tokens[kept], minlength=len(words))
            size += int(kept.sum())
        offset_file.write(np.array([size], ARRAYS["sentences.bin"]).tobytes())
    table = pa.table({"word": pa.array(words, pa.large_string()), "count": counts})
    pq.write_table(table, folder / "words.parquet", **PARQUET)
    for name in corpus.description["sizes"]:
        if not (folder / name).exists():
            shutil.copyfile(corpus.path / name, folder / name)
    changes = {
        "tokens": size,
        "words": len(words),
        "digest": digest,
        "notes": corpus.description["notes"]
        | {f"occurrences of {len(phrases)} phrase(s), each read as one token": joined},
        "sizes": {name: (folder / name).stat().st_size for name in corpus.description["sizes"]},
    }
    write_json(folder / MARKER, corpus.description | changes)
