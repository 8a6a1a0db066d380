"""Finding and reading files, with clear errors."""

import codecs
import hashlib
import io
import os
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from xopen import xopen

from firth.errors import InputError, SettingsError

PathLike = str | os.PathLike[str]
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
MARKER = "firth.json"
"""The file that makes a folder Firth's, and gives its kind and format version."""
UNREADABLE = (OSError, EOFError, ValueError, KeyError, NotImplementedError, zlib.error, zipfile.BadZipFile)
"""What reading a missing or damaged .json.gz or .npz file raises."""
ENCODING_REMEDY = "Give its encoding with --encoding, such as cp1252, latin-1 or utf-16."
_HIDDEN = "hidden files and folders, such as __MACOSX and .DS_Store, skipped"


class EncodingError(InputError):
    """A file's bytes are not text in the encoding that was given."""


@dataclass(frozen=True)
class File:
    """A plain or compressed file, or a member of the zip archive at `path`."""

    path: Path
    member: str | None = None
    """As `zipfile` spells it."""

    def __str__(self) -> str:
        return str(self.path / _member_path(self.member) if self.member else self.path)

    @property
    def full_name(self) -> PurePosixPath:
        """The path from the root, and on through a zip, to be compared with what people type."""
        return readable_path(os.path.abspath(str(self)))  # noqa: PTH100 (a link keeps its own name)

    @property
    def plain_name(self) -> PurePath:
        """The file's own name without a compression suffix."""
        name = PurePath((_member_path(self.member) if self.member else self.path).name)
        return name.with_suffix("") if name.suffix.lower() in COMPRESSED else name

    def beside(self, names: Iterable[str]) -> "File | None":
        """The first of these that lies in the same folder, in a zip too."""
        if self.member is None:
            paths = map(self.path.with_name, names)
            return next((File(path) for path in paths if os.path.isfile(path)), None)  # noqa: PTH113 (long names raise)
        with _blaming(self), zipfile.ZipFile(self.path) as archive:
            members = archive.namelist()
        folder = self.member[: max(map(self.member.rfind, "/\\")) + 1]
        found = {str(_member_path(member[len(folder) :])): member for member in members if member.startswith(folder)}
        return next((File(self.path, found[name]) for name in names if name in found), None)

    @contextmanager
    def binary(self) -> Iterator[io.BufferedReader]:
        """The decompressed bytes, as a stream that can peek but not seek."""
        with ExitStack() as stack:
            with _blaming(self):
                if self.member is None:
                    raw: IO[bytes] = stack.enter_context(self.path.open("rb"))
                else:
                    raw = stack.enter_context(stack.enter_context(zipfile.ZipFile(self.path)).open(self.member))
                stream = stack.enter_context(xopen(raw, "rb", threads=0))
            yield io.BufferedReader(_Blamed(self, stream), 1 << 16)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The decompressed bytes, for formats with an index at the end. A packed file is copied first."""
        with ExitStack() as stack:
            if self.member is None and self.path.suffix.lower() not in COMPRESSED:
                with _blaming(self):
                    stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
            else:
                stream = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(stack.enter_context(self.binary()), stream)
                stream.seek(0)
            yield stream

    @contextmanager
    def text(
        self, encoding: str | None = None, newline: str | None = None, remedy: str = ENCODING_REMEDY
    ) -> Iterator[IO[str]]:
        """The text, in UTF-8 unless told otherwise; a byte-order mark is dropped."""
        name = codec_name(encoding)
        with self.binary() as stream:
            try:
                yield io.TextIOWrapper(stream, "utf-8-sig" if name == "utf-8" else name, newline=newline)
            except UnicodeError as error:
                raise undecodable(self, name, error, remedy) from None


def readable_path(name: str) -> PurePosixPath:
    """With accents composed, which macOS stores apart, and with slashes for Windows' backslashes."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def _member_path(member: str) -> PurePosixPath:
    """macOS writes names in UTF-8 without the flag that says so, and `zipfile` then takes them for code page 437."""
    with suppress(UnicodeError):
        member = member.encode("cp437").decode("utf-8")
    return readable_path(member)


@contextmanager
def _blaming(file: File) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{file} does not exist. Check the path.") from None
    except Exception as error:  # Each decompressor has exceptions of its own, with no common base.
        raise InputError(f"{file} cannot be read: {error}. Check that it is a whole, readable file.") from None


class _Blamed(io.RawIOBase):
    """A stream whose faults name its file."""

    def __init__(self, file: File, stream: IO[bytes]) -> None:
        self._file, self._stream = file, stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _blaming(self._file):
            data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def codec_name(encoding: str | None) -> str:
    """Python's own name for a text encoding; None is UTF-8."""
    try:
        "".encode(name := codecs.lookup(encoding or "utf-8").name)  # Refuses codecs such as base64.
    except (LookupError, ValueError):
        raise SettingsError(f"encoding={encoding} is unknown. Try utf-8, cp1252, latin-1 or utf-16.") from None
    return name


def undecodable(place: object, encoding: str, error: UnicodeError, remedy: str = ENCODING_REMEDY) -> InputError:
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" near {error.object[max(0, error.start - 15) : error.end + 15]!r}"
    return EncodingError(f"{place} is not {encoding.upper()} text{near}. {remedy}")


def files_under(path: Path, notes: Counter[str] | None = None) -> list[tuple[str, File]]:
    """The files of a folder or a zip, or the file itself, in name order, with names relative to `path`.

    Folders that Firth wrote are passed over. So are hidden files, which are counted in `notes`.
    """
    notes = Counter() if notes is None else notes
    if path.is_dir():
        found = []
        for child in sorted(path.iterdir()):
            if not visible(child.name):
                notes[_HIDDEN] += 1
            elif not (child / MARKER).exists():
                prefix = f"{child.name}/" if child.is_dir() else ""
                found += [(prefix + name, file) for name, file in files_under(child, notes)]
        return found
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.suffix.lower() != ".zip":
        return [(path.name, File(path))]
    try:
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if not name.endswith(("/", "\\"))]
    except zipfile.BadZipFile:
        raise InputError(f"{path} is not a whole zip archive. Download or pack it again.") from None
    named = sorted((_member_path(member), member) for member in members)
    found = [(str(name), File(path, member)) for name, member in named if all(map(visible, name.parts))]
    notes[_HIDDEN] += len(named) - len(found)
    return found


def visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in ("__MACOSX", "Thumbs.db", "desktop.ini")


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
