"""From files to a store."""

import itertools
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from firth.corpus import readers
from firth.corpus.encoding import Batch, Encoded, batches, encode
from firth.corpus.garbling import advised, warn_of_garbling
from firth.corpus.items import Document, Item, Reading
from firth.corpus.listing import list_files
from firth.corpus.memory import Ingestible, Texts, paths_or_texts, read_texts
from firth.corpus.metadata import Metadata
from firth.corpus.options import IngestOptions
from firth.corpus.store import ARRAYS, FORMAT_VERSION, KIND, TABLES, Corpus
from firth.corpus.tokens import UNSPACED
from firth.corpus.writer import StoreWriter
from firth.errors import InputError, SettingsError, check_positive, some
from firth.files import MARKER, EncodingError, File, PathLike
from firth.options import options_of, takes
from firth.output import check_output, written_folder
from firth.progress import Progress, silent
from firth.version import __version__
from firth.workers import local_pool, usable_cores

TASK = "Reading text"
SERIAL_BATCHES = 6
"""Less text than this is encoded sooner than a pool of processes starts."""


@takes(options_of(IngestOptions))
def ingest(
    source: Ingestible, output: PathLike, *, jobs: int | None = None, progress: Progress = silent, **options: Any
) -> Corpus:
    """Read files, folders, zips, strings, token lists or a DataFrame into a corpus store.

    A lone string is a path. Several are paths if all exist, and text if none does; where they look like paths
    and some are missing, that is an error. `jobs` is the number of processes.
    """
    settings = IngestOptions(**options)
    check_positive(jobs=jobs)
    given = paths_or_texts(source)
    target = Path(output)
    _check_replaceable(target)
    listing = list_files([] if isinstance(given, Texts) else given, settings.metadata)
    notes = listing.notes.copy()
    metadata = Metadata(settings, listing.texts, notes)
    with written_folder(target) as folder, StoreWriter(folder, notes) as writer:
        if isinstance(given, Texts):
            items = _joined(read_texts(given, settings, notes), metadata, None)
        else:
            items = _read_files(listing.texts, settings, metadata, notes, progress)
        for batch in _encode_all(batches(items), settings, jobs or usable_cores()):
            writer.add(batch)
        if not writer.tokens:
            if isinstance(given, Texts):
                raise InputError("There is no word in the source. If it is a generator, it may be used up.")
            raise InputError(f"There is no word in {some(given)}: it is empty. Give files that hold text.")
        metadata.finish()
        if writer.raw_text:
            notes["characters of unspaced scripts, each taken as a word (segment first; --format tokens)"] += _unspaced(
                writer
            )
        sources = listing.digests()
        writer.finish({"firth": __version__, "options": settings.model_dump(mode="json"), "sources": sources})
    progress(TASK, 1, 1)
    return Corpus(target)


def _unspaced(writer: StoreWriter) -> int:
    words = writer.vocabulary.strings()
    beyond = pc.greater(words, "\u0e00")
    counts = writer.counts[beyond.to_numpy(zero_copy_only=False)].tolist()
    return sum(
        count for word, count in zip(words.filter(beyond).to_pylist(), counts, strict=True) if UNSPACED.match(word)
    )


def _check_replaceable(target: Path) -> None:
    check_output(target, KIND, FORMAT_VERSION)
    own = {MARKER, *ARRAYS, *TABLES, ".DS_Store"}
    if target.is_dir() and (others := sorted({child.name for child in target.iterdir()} - own)):
        raise SettingsError(f"{target} holds {some(others)}, which a new store would delete. Choose another folder.")


def _read_files(
    files: Sequence[tuple[str, File]],
    options: IngestOptions,
    metadata: Metadata,
    notes: Counter[str],
    progress: Progress,
) -> Iterator[Item]:
    every = [file for _, file in files]
    warn_of_garbling(every, options.encoding, notes)
    sizes = [1 if file.member else file.path.stat().st_size for file in every]
    total = sum(sizes) + 1
    for (name, file), done in zip(files, itertools.accumulate([0, *sizes]), strict=False):
        progress(TASK, done, total)
        empty, own = True, {"file": unicodedata.normalize("NFC", name)}
        try:
            for item in _joined(readers.read(Reading(file, options, notes)), metadata, file):
                empty = False
                yield Document(own | item.metadata) if isinstance(item, Document) else item
        except EncodingError as error:
            raise advised(error, file, every, options.encoding) from None
        notes["empty files, skipped"] += empty


def _joined(items: Iterator[Item], metadata: Metadata, file: File | None) -> Iterator[Item]:
    if not (metadata.tables or metadata.named):
        return items
    return (Document(metadata.joined(item.metadata, file)) if isinstance(item, Document) else item for item in items)


def _encode_all(work: Iterable[Batch], options: IngestOptions, jobs: int) -> Iterator[Encoded]:
    """Encoded batches in their order, with only a few in memory at a time."""
    work = iter(work)
    head = deque(itertools.islice(work, SERIAL_BATCHES))
    serial = jobs == 1 or len(head) < SERIAL_BATCHES
    work = itertools.chain((head.popleft() for _ in range(len(head))), work)
    if serial:
        yield from (encode(batch, options) for batch in work)
        return
    with local_pool(jobs) as pool:
        running: deque[Future[Encoded]] = deque()
        for batch in work:
            running.append(pool.submit(encode, batch, options))
            if len(running) > jobs + 2:
                yield running.popleft().result()
        for future in running:
            yield future.result()
