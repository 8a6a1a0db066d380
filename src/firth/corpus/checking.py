"""Whether a store's files are as they were written. Kernels check no bounds, so they must never see one that is not."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from firth.corpus.manifest import ARRAYS, FILES, REMEDY, TABLES, checksums_of
from firth.errors import InputError
from firth.files import MARKER
from firth.meter import Meter
from firth.settings import fingerprint

TASK = "Checking the store"
PHRASE_NOTE = "phrase(s), each read as one token"
_BLOCK = 1 << 22
_CLOCK_TICK = 0.011
Stamp = tuple[tuple[int, int, int], ...]
"""Each file's size and times of change, which any write alters."""


class Checked(NamedTuple):
    """While a store keeps this stamp, its files have these SHA-256 checksums, and need not be read again."""

    stamp: Stamp
    checksums: Mapping[str, str]


def stamp_of(folder: Path) -> Stamp:
    try:
        found = [(folder / name).stat() for name in (*FILES, MARKER)]
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(f"{error.filename} is missing or damaged. {REMEDY}") from None
    return tuple((each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found)


def settled_stamp(folder: Path) -> Stamp:
    """Waits out the tick of the system's clock in which a file was written, as a second write then would not show."""
    stamp = stamp_of(folder)
    age = time.time() - max(max(times) for _, *times in stamp[: len(FILES)]) / 1e9
    time.sleep(_CLOCK_TICK - age if 0 <= age < _CLOCK_TICK else 0)
    return stamp


def check(folder: Path, manifest: Mapping[str, Any]) -> Checked:
    """Reads every byte."""
    stamp = settled_stamp(folder)
    for name, (size, *_) in zip(FILES, stamp, strict=False):
        if size != manifest["sizes"][name]:
            raise InputError(f"{folder / name} is missing or damaged: it has not the size in {MARKER}. {REMEDY}")
    checksums = checksums_of(folder, TASK)
    if "checksum" in manifest:
        damaged = next((name for name in FILES if checksums[name] != manifest["sha256"][name]), None)
    else:
        damaged = _damaged_in_old_store(folder, manifest, fingerprint(*checksums.values()) == manifest["digest"])
    if damaged:
        raise InputError(f"{folder / damaged} is damaged: it is not as it was written. {REMEDY}")
    return Checked(stamp, checksums)


def _damaged_in_old_store(folder: Path, manifest: Mapping[str, Any], fits_digest: bool) -> str | None:
    """One digest stands for all files, so which is damaged shows only where it breaks a rule.

    The digest of a store with joined phrases is not that of its files, and the rules are all that it has.
    """
    if not fits_digest and (table := next((name for name in TABLES if not _is_readable(folder / name)), None)):
        return table
    sizes = {name: manifest["sizes"][name] // np.dtype(kind).itemsize for name, kind in ARRAYS.items()}
    tokens, sentences, documents = sizes["tokens.bin"], sizes["sentences.bin"] - 1, sizes["documents.bin"] - 1
    if not (longest := _longest_step(folder, "sentences.bin", tokens)):
        return "sentences.bin"
    if not _longest_step(folder, "documents.bin", sentences):
        return "documents.bin"
    with pq.ParquetFile(folder / "words.parquet") as file:
        counts = file.read(["count"], use_threads=False)["count"].to_numpy()
    found = np.zeros(len(counts), np.int64)
    for block in _blocks(folder, "tokens.bin"):
        if block.max() >= len(counts):
            return "tokens.bin"
        if not fits_digest:
            found += np.bincount(block, minlength=len(counts))
    if not fits_digest and (found != counts).any():
        return "tokens.bin"
    if longest > manifest["longest_sentence_length"]:  # This and the number of words size the kernels' buffers.
        return MARKER if fits_digest else "sentences.bin"
    stated = [manifest[key] for key in ("tokens", "sentences", "documents", "words")]
    if stated != [tokens, sentences, documents, len(counts)]:
        return MARKER
    if not fits_digest and not any(note.endswith(PHRASE_NOTE) for note in manifest["notes"]):
        raise InputError(
            f"{folder} is damaged: one of {', '.join(FILES)} and {MARKER} is not as it was written, and a store of "
            f"format {manifest['format_version']} does not tell which. {REMEDY}"
        )
    return None


def _is_readable(path: Path) -> bool:
    meter = Meter(TASK)
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            rows = 0
            for batch in file.iter_batches(use_threads=False):
                rows += len(batch)
                meter.add()
            names = set(file.schema_arrow.names)
            return rows == file.metadata.num_rows and (path.stem != "words" or names == {"word", "count"})
    except (pa.ArrowException, OSError, ValueError):
        return False


def _longest_step(folder: Path, name: str, end: int) -> int:
    """The largest step between offsets that rise from 0 to `end`, or 0 if they do not."""
    last, longest = -1, 0
    for block in _blocks(folder, name):
        steps = np.diff(block, prepend=last)
        if block.min() < 0 or steps.min() < 1 or (last < 0 and block[0] != 0):
            return 0
        last, longest = int(block[-1]), max(longest, int(steps.max()))
    return longest if last == end else 0


def _blocks(folder: Path, name: str) -> Iterator[NDArray[Any]]:
    """Not mapped, since Windows cannot replace a file that is."""
    meter = Meter(TASK, (folder / name).stat().st_size)
    with (folder / name).open("rb") as file:
        while len(block := np.fromfile(file, ARRAYS[name], _BLOCK)):
            yield block
            meter.add(block.nbytes)
