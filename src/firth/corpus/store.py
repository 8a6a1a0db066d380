"""The corpus store: text read once, and kept as memory-mapped word ids."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from xopen import xopen

from firth.base.errors import InputError, SettingsError, suggest, warn
from firth.base.files import MARKER, PathLike
from firth.base.keys import fingerprint
from firth.base.output import lies_in, written
from firth.base.progress import Meter
from firth.base.wording import column_key
from firth.corpus.languages import lemmatize
from firth.corpus.manifest import (
    ARRAYS,
    FORMAT_VERSION,
    REMEDY,
    Checked,
    Stamp,
    check,
    has_store_files,
    read_manifest,
    settled_stamp,
    stamp_of,
)
from firth.corpus.tokens import WILDCARD, TokenRule

if TYPE_CHECKING:
    import pandas as pd

STRETCH = 1 << 22
"""Tokens or sentences handled at a time by passes over a whole store."""
_CHECKED_HERE: dict[tuple[Path, Stamp], Checked] = {}
"""For a worker that sees other stamps than the process that checked the store, as on another machine's disk."""


class Corpus:
    """A store written by `ingest`, opened read-only. Opening checks its files against their checksums."""

    def __init__(self, path: PathLike, _checked: Checked | None = None) -> None:
        if not isinstance(path, str | os.PathLike):
            raise SettingsError(f"This needs a corpus store, not a {type(path).__name__}. firth.ingest makes one.")
        self.path = Path(path).resolve()
        self.description = read_manifest(Path(path))
        known = path.checked if isinstance(path, Corpus) else _checked
        self.checked: Checked = self._rechecked(known) if known else check(self.path, self.description)
        arrays = [np.asarray(np.memmap(self.path / name, kind, "r")) for name, kind in ARRAYS.items()]
        self.tokens: NDArray[np.uint32] = arrays[0]
        """Word ids, most frequent word first."""
        self.offsets: NDArray[np.int64] = arrays[1]
        """Sentence s is tokens[offsets[s] : offsets[s + 1]]."""
        self.document_offsets: NDArray[np.int64] = arrays[2]
        """Document d starts at sentence document_offsets[d]."""
        self.sentence_count = len(self.offsets) - 1
        self.document_count = len(self.document_offsets) - 1
        self.digest: str = self.description["digest"]

    def __repr__(self) -> str:
        return f"<Corpus {self.path}: {self.sentence_count:,} sentences, {len(self.tokens):,} tokens>"

    def __reduce__(self) -> tuple[type["Corpus"], tuple[Path, Checked]]:
        """Another process maps the same files. It is sent no text, and need not check them again."""
        return Corpus, (self.path, self.checked)

    def __fspath__(self) -> str:
        return str(self.path)

    def _rechecked(self, known: Checked) -> Checked:
        """The files are read again only if they were touched since."""
        if (stamp := stamp_of(self.path)) == known.stamp:
            return known
        if (self.path, stamp) not in _CHECKED_HERE:
            _CHECKED_HERE[self.path, stamp] = check(self.path, read_manifest(self.path))
        found = _CHECKED_HERE[self.path, stamp]
        if any(found.checksums[name] != checksum for name, checksum in known.checksums.items()):
            raise InputError(f"{self.path} was replaced while it was in use. Open it again, or run the study again.")
        return found

    def check(self) -> None:
        """Before the files are trusted, some time after they were opened."""
        self.checked = self._rechecked(self.checked)

    def watch(self) -> Callable[[], None]:
        """Check the files before some work. Call the result before keeping what came of it."""
        self.check()
        before = self.checked.stamp

        def confirm() -> None:
            if stamp_of(self.path) != before:  # Even if they are sound now, they may not have been all the while.
                self.check()
                raise InputError(f"The files of {self.path} were touched while they were read. Run this again.")

        return confirm

    @cached_property
    def _spellings(self) -> pa.Array:
        return self._table("words.parquet", columns=["word"])["word"].combine_chunks()

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How often each word occurs."""
        return np.asarray(self._table("words.parquet", columns=["count"])["count"], np.int64)

    def words(self, ids: Sequence[int] | NDArray[np.integer] | None = None) -> list[str]:
        """The spelling of these ids, or of all."""
        spellings = self._spellings if ids is None else self._spellings.take(np.asarray(ids, np.int64))
        return list(spellings.to_pylist())

    def ids(self, words: Sequence[str]) -> NDArray[np.int64]:
        """The id of each word exactly as spelled, or -1."""
        wanted = pa.array(words, pa.large_string())
        present = np.flatnonzero(pc.is_in(self._spellings, wanted).to_numpy(zero_copy_only=False))
        found = dict(zip(self.words(present), present.tolist(), strict=True))
        return np.array([found.get(word, -1) for word in words], np.int64)

    def normalize(self, entries: Sequence[str]) -> list[str]:
        """Words from a user, spelled as this corpus would spell them. Several words are joined by "_".

        A wildcard stays one, so that `tax*` never passes for "tax".
        """
        options, rule = self.description["options"], token_rule(self)
        folded = ["_".join(filter(None, rule.fold(entry, options["keep_case"]).split(" "))) for entry in entries]

        def respelled(entry: str, word: str) -> str:
            parts = rule.tokenize(entry, keep_case=True) if self.description["raw_text"] else word.split("_")
            if options["lemmatize"] and len(parts) > 1:  # The text's "United States" became "unite state".
                parts = [lemmatize(part, options["language"]) for part in parts]
            return rule.fold("_".join(parts), options["keep_case"]) or word

        listed = zip(entries, folded, self.ids(folded) >= 0, strict=True)
        return [word if known or WILDCARD.search(entry) else respelled(entry, word) for entry, word, known in listed]

    def sentence(self, index: int) -> list[str]:
        """The words of one sentence."""
        return self.words(self.tokens[self.offsets[index] : self.offsets[index + 1]])

    def quote(self, sentences: Sequence[int]) -> list[dict[str, Any]]:
        """Each sentence as written, or its words if the text was not kept, with its document's metadata."""
        documents = (np.searchsorted(self.document_offsets, sentences, "right") - 1).tolist()
        metadata = self.metadata_of(documents)
        return [
            {"sentence": int(sentence), "text": text, "document": document, "metadata": metadata[document]}
            for sentence, text, document in zip(sentences, self.texts(sentences), documents, strict=True)
        ]

    def texts(self, sentences: Sequence[int]) -> list[str]:
        if not self.description["options"]["text"]:
            return [" ".join(self.sentence(sentence)) for sentence in sentences]
        self.check()
        texts = {}
        with pq.ParquetFile(self.path / "text.parquet") as file:
            firsts = np.cumsum([0, *(file.metadata.row_group(i).num_rows for i in range(file.num_row_groups))])
            groups = np.searchsorted(firsts, sentences, "right") - 1
            for group in np.unique(groups):
                column = file.read_row_group(group, use_threads=False)["text"]
                for sentence in np.asarray(sentences)[groups == group]:
                    texts[sentence] = column[sentence - firsts[group]].as_py()
        return [texts[sentence] for sentence in sentences]

    def metadata(self) -> "pd.DataFrame":
        """One row per document. Values are text, and blank where a document has none."""
        rows = self._table("metadata.parquet").to_pandas()
        table = rows.pivot(index="document", columns="column", values="value").rename_axis(columns=None)
        return table.reindex(range(self.document_count), columns=self.description["columns"]).fillna("")

    def metadata_of(self, documents: Sequence[int]) -> dict[int, dict[str, str]]:
        """The values that each of these documents has."""
        metadata: dict[int, dict[str, str]] = {document: {} for document in documents}
        if metadata:
            for row in self._table("metadata.parquet", filters=[("document", "in", list(metadata))]).to_pylist():
                metadata[row["document"]][row["column"]] = row["value"]
        return metadata

    def column(self, name: str) -> tuple[list[str], NDArray[np.int64]]:
        """A metadata column's distinct values as they first occur, and each document's index there; -1 if blank."""
        columns = self.description["columns"]
        matches = [name] if name in columns else [each for each in columns if column_key(each) == column_key(name)]
        if not matches:
            known = suggest(name, columns) if columns else "It has none."
            raise SettingsError(f"The corpus has no metadata column {name!r}. {known} --metadata TABLE adds columns.")
        rows = self._table("metadata.parquet", filters=[("column", "==", matches[0]), ("value", "!=", "")])
        values = rows["value"].combine_chunks().dictionary_encode()
        codes = np.full(self.document_count, -1)
        codes[rows["document"].to_numpy()] = values.indices.to_numpy()
        return values.dictionary.to_pylist(), codes

    def tag_counts(self) -> "pd.DataFrame":
        """Columns word (an id), tag and count; empty for untagged text."""
        return self._table("tags.parquet").to_pandas()

    def info(self) -> dict[str, Any]:
        """Sizes, sentence lengths, how the text was read, and a few evenly spaced sentences."""
        places = np.unique(np.linspace(0, self.sentence_count, 5, endpoint=False).astype(int)).tolist()
        samples = [
            {"text": text[:300], "tokens": self.words(self.tokens[start : min(stop, start + 60)])}
            for text, start, stop in zip(
                self.texts(places), self.offsets[places], self.offsets[1:][places], strict=True
            )
        ]
        internal = ("kind", "sizes", "sha256", "checksum", "raw_text")
        return {key: value for key, value in self.description.items() if key not in internal} | {"samples": samples}

    def export(self, path: PathLike, as_written: bool = False) -> None:
        """Write one sentence a line: its tokens joined by spaces, or its text as written."""
        self.write_sentences(path, np.broadcast_to(np.uint8(1), self.sentence_count), as_written)

    def write_sentences(self, path: PathLike, repeats: NDArray[np.uint8], as_written: bool = False) -> None:
        """`export`, with each sentence written the given number of times."""
        if as_written and not self.description["options"]["text"]:
            raise SettingsError("This store was made with --no-text, so it has only tokens to export.")
        if lies_in(path, self.path):
            raise SettingsError(f"{path} is part of the corpus that is being read. Write somewhere else.")
        first, confirm, meter = 0, self.watch(), Meter("Writing sentences", self.sentence_count)
        with written(path) as partial, xopen(partial, "wb", threads=0) as out:
            for lines in self.written_lines() if as_written else self.token_lines():
                chosen = lines.take(np.repeat(np.arange(len(lines)), repeats[first : first + len(lines)]))
                out.write("\n".join([*chosen.to_pylist(), ""]).encode())
                first += len(lines)
                meter.reach(first)
            confirm()

    def token_lines(self) -> Iterator[pa.Array]:
        for first, last in self.stretches():
            offsets = self.offsets[first : last + 1]
            words = self._spellings.take(self.tokens[offsets[0] : offsets[-1]])
            yield pc.binary_join(pa.LargeListArray.from_arrays(offsets - offsets[0], words), pa.scalar(" ", words.type))

    def written_lines(self) -> Iterator[pa.Array]:
        with pq.ParquetFile(self.path / "text.parquet") as file:
            for batch in file.iter_batches():
                yield pc.replace_substring_regex(batch["text"], r"[\r\n]+", " ")

    def stretches(self, tokens: int = STRETCH) -> Iterator[tuple[int, int]]:
        """Consecutive ranges of sentences with about this many tokens each."""
        self.check()
        first = 0
        while first < self.sentence_count:
            last = min(int(np.searchsorted(self.offsets, self.offsets[first] + tokens)), self.sentence_count)
            yield first, last
            first = last

    def _table(self, name: str, columns: list[str] | None = None, filters: Any = None) -> pa.Table:
        self.check()
        try:
            if filters:  # This imports and starts much more, which most jobs can do without.
                return pq.read_table(self.path / name, filters=filters, page_checksum_verification=True)
            with pq.ParquetFile(self.path / name, page_checksum_verification=True) as file:
                return file.read(columns, use_threads=False)
        except (pa.ArrowInvalid, OSError):
            raise InputError(f"{self.path / name} is damaged. {REMEDY}") from None
        finally:
            pa.default_memory_pool().release_unused()  # Arrow would keep what it decoded in, in every worker.


def token_rule(corpus: Corpus) -> TokenRule:
    """The rule that the store was made by."""
    if corpus.description["token_rule"] == 1:
        return TokenRule(version=1)
    options = corpus.description["options"]
    return TokenRule.of(options["language"], options["verbatim"])


def derived_name(name: str, *parents: Corpus) -> str:
    """The folder of a store made from others. Two with one digest may differ in their rule, and must not share it."""
    return fingerprint(name, list(map(token_rule, parents)), FORMAT_VERSION)


def token_digest(corpus: Corpus) -> list[str]:
    """All that training reads of a store. Unlike its digest, it does not depend on names or other metadata."""
    return [corpus.checked.checksums[name] for name in (*ARRAYS, "words.parquet")]


def just_written(path: Path) -> Corpus:
    """A store whose checksums were taken a moment ago."""
    return Corpus(path, Checked(settled_stamp(path), read_manifest(path)["sha256"]))


def reusable(path: Path) -> Corpus | None:
    """A store that a study made for itself, unless it is missing or damaged and so has to be made again."""
    try:
        return Corpus(path) if path.exists() else None
    except InputError as error:
        warn(f"{str(error).removesuffix(REMEDY)}The study makes this store again.")
        return None


def is_store(path: PathLike) -> bool:
    return (Path(path) / MARKER).is_file() or has_store_files(Path(path))
