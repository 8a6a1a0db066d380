"""Stores that a study makes from others: with phrases such as new_york as one token, or several corpora as one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from firth.base.errors import SettingsError, warn
from firth.base.keys import fingerprint
from firth.base.output import written_folder
from firth.base.progress import Meter
from firth.corpus.encoding import Encoded
from firth.corpus.manifest import ARRAYS, FILES, PHRASE_NOTE, write_manifest
from firth.corpus.options import JOINED_BY
from firth.corpus.store import Corpus, derived_name, just_written, reusable, token_rule
from firth.corpus.writer import PARQUET, StoreWriter
from firth.version import __version__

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
    confirm = corpus.watch()
    stretches = _stretches(corpus, "Looking for phrases") if phrases else ()
    found = {name for first, last in stretches for name, _ in _occurrences(corpus, first, last, phrases)}
    if not found:
        return corpus
    digest = fingerprint(corpus.digest, sorted(found))
    target = folder / derived_name(digest, corpus)
    if kept := reusable(target):
        return kept
    with written_folder(target) as partial:
        _write(corpus, {name: ids for name, ids in phrases.items() if name in found}, partial, digest)
        confirm()
    return just_written(target)


def _stretches(corpus: Corpus, task: str) -> Iterator[tuple[int, int]]:
    meter = Meter(task, corpus.sentence_count)
    for first, last in corpus.stretches():
        yield first, last
        meter.reach(last)


def _occurrences(corpus: Corpus, first: int, last: int, phrases: Phrases) -> Iterator[tuple[str, NDArray[np.int64]]]:
    """For each phrase in these sentences, the positions of its words: shape (occurrences, words)."""
    offsets = corpus.offsets[first : last + 1] - corpus.offsets[first]
    tokens = corpus.tokens[corpus.offsets[first] : corpus.offsets[last]]
    openings = np.flatnonzero(np.isin(tokens, [ids[0] for ids in phrases.values()]))
    opening_words, used = tokens[openings], np.zeros(len(tokens), np.bool_)
    for name, ids in phrases.items():
        starts = openings[opening_words == ids[0]]
        fits = starts + len(ids) <= offsets[np.searchsorted(offsets, starts, "right")]
        spans = starts[fits, None] + np.arange(len(ids))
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
        for first, last in _stretches(corpus, "Joining phrases"):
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
    _copy([corpus.path / name for name in FILES if not (folder / name).exists()], folder)
    notes = corpus.description["notes"] | {f"occurrences of {len(phrases)} {PHRASE_NOTE}": joined}
    write_manifest(folder, corpus.description | {"tokens": size, "words": len(words), "digest": digest, "notes": notes})


def _copy(files: list[Path], folder: Path) -> None:
    meter = Meter("Copying the text", sum(file.stat().st_size for file in files))
    for file in files:
        with file.open("rb") as source, (folder / file.name).open("wb") as target:
            while block := source.read(1 << 20):
                meter.add(target.write(block))


_MUST_AGREE = ("keep_case", "layer", "lemmatize")
"""Otherwise the same word would be spelled in two ways, and that would pass for a difference."""


def joined(corpora: Mapping[str, Corpus], folder: Path) -> Corpus:
    """The store lies under `folder`."""
    described = [corpus.description for corpus in corpora.values()]
    for option in _MUST_AGREE:
        if len({each["options"][option] for each in described}) > 1:
            values = (f"{name} with {corpus.description['options'][option]}" for name, corpus in corpora.items())
            raise SettingsError(f"The corpora differ in {option}: {', '.join(values)}. Ingest them alike.")
    ways = {(each["raw_text"], each["options"]["lemmatize"] and each["options"]["language"]) for each in described}
    if len(ways) > 1:
        warn(
            "The corpora were not split into words by one rule: some came as tokens, or are lemmatised in another "
            "language. That can pass for change. Ingest them alike if you can."
        )
    if len(set(map(token_rule, corpora.values()))) > 1:
        rules = (
            f"{name} by rule {each['token_rule']} as {each['options']['language']}"
            for name, each in zip(corpora, described, strict=True)
        )
        warn(
            f"The corpora were read by different token rules ({', '.join(rules)}), so they may spell a word or end a "
            "sentence differently. That can pass for change. Ingest them anew with the same --language and --verbatim."
        )
    content = fingerprint([(name, corpus.digest) for name, corpus in corpora.items()], __version__)
    target = folder / derived_name(content, *corpora.values())
    return reusable(target) or _write_joined(corpora, target)


def _write_joined(corpora: Mapping[str, Corpus], target: Path) -> Corpus:
    described = [corpus.description for corpus in corpora.values()]
    text = all(each["options"]["text"] for each in described)
    notes = sum((Counter(each["notes"]) for each in described), Counter[str]())
    meter = Meter("Joining the corpora", sum(each["tokens"] for each in described))
    with written_folder(target) as partial, StoreWriter(partial, notes) as writer:
        for name, corpus in corpora.items():
            confirm = corpus.watch()
            for batch in _batches(name, corpus, text):
                writer.add(batch)
                meter.reach(writer.tokens)
            confirm()
        options = described[0]["options"] | {"text": text}
        sources = [source for each in described for source in each["sources"]]
        rule = described[0]["token_rule"]
        writer.finish({"firth": __version__, "token_rule": rule, "options": options, "sources": sources})
    return just_written(target)


def _batches(name: str, corpus: Corpus, text: bool) -> Iterator[Encoded]:
    tags = list(corpus.tag_counts().itertuples(index=False, name=None))
    first = 0
    for lines in corpus.written_lines() if text else corpus.token_lines():
        last = first + len(lines)
        offsets = corpus.offsets[first : last + 1]
        used, tokens = np.unique(corpus.tokens[offsets[0] : offsets[-1]], return_inverse=True)
        if not first:  # The first batch brings every word, and with them the tags.
            used, tokens = np.arange(len(corpus.counts), dtype=used.dtype), used[tokens].astype(tokens.dtype)
        documents = range(*np.searchsorted(corpus.document_offsets, [first, last]))
        yield Encoded(
            raw=corpus.description["raw_text"],
            words=pa.array(corpus.words(used), pa.large_string()),
            tokens=tokens.astype(np.int32),
            starts=offsets[:-1] - offsets[0],
            texts=lines if text else lines[:0],
            documents=[
                (int(corpus.document_offsets[document]) - first, values | {JOINED_BY: name})
                for document, values in corpus.metadata_of(documents).items()
            ],
            tags=[] if first else tags,
        )
        first = last
