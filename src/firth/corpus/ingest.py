"""From files to a store."""

import itertools
import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from firth.base.errors import DamagedMarker, InputError, JobsFailed, SettingsError, check_positive, some, warn
from firth.base.files import ENCODING_REMEDY, MARKER, EncodingError, File, PathLike, codec_name, shallow
from firth.base.output import check_folder, check_output, lies_in, written_folder
from firth.base.pipes import is_pipe, one_command
from firth.base.progress import Meter, Progress, silent, tell
from firth.base.settings import options_of, takes
from firth.base.workers import local_pool, usable_cores
from firth.corpus import readers
from firth.corpus.encoding import Batch, Encoded, batches, encode
from firth.corpus.listing import Listing, list_files
from firth.corpus.manifest import FILES, FORMAT_VERSION, KIND, has_store_files
from firth.corpus.memory import Ingestible, Texts, paths_or_texts, read_texts
from firth.corpus.metadata import Metadata
from firth.corpus.options import Document, IngestOptions, Item, Reading
from firth.corpus.store import Corpus, just_written
from firth.corpus.tokens import UNSPACED
from firth.corpus.writer import StoreWriter
from firth.version import __version__

TASK = "Reading text"
SERIAL_BATCHES = 6
"""Less text than this is encoded sooner than a pool of processes starts."""


@takes(options_of(IngestOptions))
def ingest(
    source: Ingestible, output: PathLike, *, jobs: int | None = None, progress: Progress = silent, **options: Any
) -> Corpus:
    """Read files, folders, zips, pipes, strings, token lists or a DataFrame into a corpus store.

    A lone string is a path. Several are paths if all exist, and text if none does; where they look like paths
    and some are missing, that is an error. `jobs` is the number of processes.
    """
    settings = IngestOptions(**options)
    check_positive(jobs=jobs)
    _check_replaceable(Path(output))
    given = paths_or_texts(source)
    for path in [*([] if isinstance(given, Texts) else given), *settings.metadata]:
        if lies_in(path, output) and not is_pipe(path):
            raise SettingsError(f"{path} is an input, and the new store would replace it. Choose another folder.")
    with one_command(progress):
        listing = list_files([] if isinstance(given, Texts) else given, settings.metadata)
        return write_store(given, listing, Path(output), settings, jobs)


def write_store(
    given: Sequence[Path] | Texts, listing: Listing, target: Path, settings: IngestOptions, jobs: int | None
) -> Corpus:
    notes = listing.notes.copy()
    metadata = Metadata(settings, listing, notes)
    sizes = _sizes([file for _, file in listing.texts])
    meter = Meter(TASK, sum(sizes))
    tell(TASK)
    with written_folder(target) as folder, StoreWriter(folder, notes) as writer, shallow("The source"):
        if isinstance(given, Texts):
            items = _joined(read_texts(given, settings, notes), metadata, None)
        else:
            items = _read_files(listing.texts, sizes, settings, metadata, notes, meter)
        for batch in _encode_all(batches(items), settings, jobs or usable_cores()):
            writer.add(batch)
            meter.add()
        if not writer.tokens:
            if isinstance(given, Texts):
                raise InputError("There is no word in the source. If it is a generator, it may be used up.")
            raise InputError(f"There is no word in {some(given)}: it is empty. Give files that hold text.")
        metadata.finish()
        unspaced = _unspaced(writer) if writer.raw_text else 0
        notes["characters of unspaced scripts, each taken as a word (segment first; --format tokens)"] += unspaced
        tell(TASK, 1)
        writer.finish({"firth": __version__, "options": settings.model_dump(mode="json"), "sources": listing.digests})
    return just_written(target)


def _unspaced(writer: StoreWriter) -> int:
    words = writer.vocabulary.strings()
    beyond = pc.greater(words, "\u0e00")
    counts = writer.counts[beyond.to_numpy(zero_copy_only=False)].tolist()
    return sum(
        count for word, count in zip(words.filter(beyond).to_pylist(), counts, strict=True) if UNSPACED.match(word)
    )


def _check_replaceable(target: Path) -> None:
    try:
        check_output(target, KIND, FORMAT_VERSION)
    except (DamagedMarker, SettingsError) as error:
        damaged = isinstance(error, DamagedMarker) and (target / FILES[0]).exists()  # Else it may be a study's.
        if not (damaged or has_store_files(target)):
            raise
        check_folder(target)
    expected = {MARKER, *FILES, ".DS_Store"}
    if target.is_dir() and (others := sorted({child.name for child in target.iterdir()} - expected)):
        raise SettingsError(f"{target} holds {some(others)}, which a new store would delete. Choose another folder.")


def _sizes(files: Sequence[File]) -> list[int]:
    """What each file counts for in the progress. The members of a zip share its size."""
    meter, sizes, members = Meter("Listing files"), [], Counter(file.path for file in files)
    for file in files:
        sizes.append(file.on_disk.stat().st_size // members[file.path] + 1)
        meter.add()
    return sizes


def _read_files(
    files: Sequence[tuple[str, File]],
    sizes: Sequence[int],
    options: IngestOptions,
    metadata: Metadata,
    notes: Counter[str],
    meter: Meter,
) -> Iterator[Item]:
    def watch(before: int, size: int, share: float) -> None:
        meter.reach(before + share * size)

    if not codec_name(options.encoding).startswith("utf-8") and (harmed := _in_utf8(files)):
        notes[f"files that look like UTF-8, but were read as {options.encoding} (--encoding)"] += len(harmed)
        warn(f"--encoding {options.encoding} garbles files that are UTF-8: {some(harmed)}. Save all of them as UTF-8.")
    for (name, file), size, before in zip(files, sizes, itertools.accumulate([0, *sizes]), strict=False):
        meter.reach(before)
        empty, of_file = True, {"file": unicodedata.normalize("NFC", name)}
        reading = Reading(replace(file, watch=partial(watch, before, size)), options, notes)
        try:
            with shallow(file):
                for item in _joined(readers.read(reading), metadata, file):
                    empty = False
                    yield Document(of_file | item.metadata) if isinstance(item, Document) else item
        except EncodingError as error:
            if options.encoding or not (others := [other for other in _in_utf8(files) if other != file]):
                raise
            remedy = f"The files differ, since these are UTF-8: {some(others, 3)}. Save it as UTF-8 too."
            raise InputError(str(error).replace(ENCODING_REMEDY, remedy)) from None
        notes["empty files, skipped"] += empty


def _in_utf8(files: Sequence[tuple[str, File]]) -> list[File]:
    """Those that start with UTF-8 beyond ASCII. One --encoding is for all files, and would garble these."""
    found = []
    for _, file in files:
        with file.binary() as stream, suppress(UnicodeError):
            found += [] if (stream.read(1 << 20) + stream.readline(1 << 20)).decode().isascii() else [file]
    return found


def _joined(items: Iterator[Item], metadata: Metadata, file: File | None) -> Iterator[Item]:
    if not (metadata.parts or metadata.named):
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
        try:
            for batch in work:
                running.append(pool.submit(encode, batch, options))
                if len(running) > jobs + 2:
                    yield running.popleft().result()
            for future in running:
                yield future.result()
        except BrokenExecutor:
            raise JobsFailed(
                "A process that was reading the text was killed, most often for lack of memory, and no store was "
                "written. Try again with fewer --jobs."
            ) from None
