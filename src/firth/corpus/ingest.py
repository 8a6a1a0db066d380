"""From files to a store."""

import itertools
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from firth.corpus import readers
from firth.corpus.encoding import Batch, Encoded, batches, encode
from firth.corpus.items import Document, Item, Reading
from firth.corpus.memory import Ingestible, Texts, paths_or_texts, read_texts
from firth.corpus.metadata import MetadataTable
from firth.corpus.options import IngestOptions
from firth.corpus.store import ARRAYS, FORMAT_VERSION, KIND, TABLES, Corpus
from firth.corpus.tokens import UNSPACED
from firth.corpus.writer import StoreWriter
from firth.errors import InputError, SettingsError, check_positive, some
from firth.files import MARKER, File, PathLike, check_output, files_under, sha256, written_folder
from firth.options import options_of, takes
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
    files = [] if isinstance(given, Texts) else list_files(given, settings.metadata)
    notes: Counter[str] = Counter()
    table = MetadataTable(settings.metadata, notes) if settings.metadata else None
    with written_folder(target) as folder, StoreWriter(folder, notes) as writer:
        if isinstance(given, Texts):
            items = _joined(read_texts(given, settings, notes), table, None)
        else:
            items = _read_files(files, settings, table, notes, progress)
        for batch in _encode_all(batches(items), settings, jobs or usable_cores()):
            writer.add(batch)
        if not writer.tokens:
            if isinstance(given, Texts):
                raise InputError("There is no word in the source. If it is a generator, it may be used up.")
            raise InputError(f"There is no word in {some(given)}: it is empty. Give files that hold text.")
        if table:
            table.finish()
        if writer.raw_text:
            notes["characters of unspaced scripts, each taken as a word (segment first; --format tokens)"] += _unspaced(
                writer
            )
        sources = digests(files, settings.metadata)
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


def list_files(paths: Sequence[Path], metadata: Path | None = None) -> list[tuple[str, File]]:
    """The files to read as text, which the table of metadata is not."""
    files = [entry for path in paths for entry in files_under(path)]
    if metadata:
        if not metadata.is_file():
            raise InputError(f"{metadata} does not exist or is not a file. Give --metadata a table.")
        files = [(name, file) for name, file in files if not file.path.samefile(metadata)]
    if not files:
        raise InputError(f"There is no file in {some(paths)}. Give files or folders that hold text.")
    seen = Counter(File(file.path.resolve(), file.member) for _, file in files)
    if twice := [file for file, count in seen.items() if count > 1]:
        raise InputError(f"Given twice, and so would count twice: {some(twice)}. Name each file once.")
    return files


def digests(files: Sequence[tuple[str, File]], metadata: Path | None = None) -> list[dict[str, str]]:
    """The name and SHA-256 of each file as it lies on disk."""
    names = {file.path: file.path.name if file.member else name for name, file in files}
    table = [{"file": metadata.name, "sha256": sha256(metadata), "role": "metadata"}] if metadata else []
    return [{"file": name, "sha256": sha256(path)} for path, name in names.items()] + table


def _check_replaceable(target: Path) -> None:
    check_output(target, KIND, FORMAT_VERSION)
    own = {MARKER, *ARRAYS, *TABLES, ".DS_Store"}
    if target.is_dir() and (others := sorted({child.name for child in target.iterdir()} - own)):
        raise SettingsError(f"{target} holds {some(others)}, which a new store would delete. Choose another folder.")


def _read_files(
    files: Sequence[tuple[str, File]],
    options: IngestOptions,
    table: MetadataTable | None,
    notes: Counter[str],
    progress: Progress,
) -> Iterator[Item]:
    sizes = [1 if file.member else file.path.stat().st_size for _, file in files]
    total = sum(sizes) + 1
    for (name, file), done in zip(files, itertools.accumulate([0, *sizes]), strict=False):
        progress(TASK, done, total)
        empty = True
        for item in _joined(readers.read(Reading(file, options, notes)), table, file):
            empty = False
            yield Document({"file": name} | item.metadata) if isinstance(item, Document) else item
        notes["empty files, skipped"] += empty


def _joined(items: Iterator[Item], table: MetadataTable | None, file: File | None) -> Iterator[Item]:
    if table is None:
        return items
    return (Document(table.joined(item.metadata, file)) if isinstance(item, Document) else item for item in items)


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
