"""Files that may be lost: temporary ones, whose names say which process owns them, and the user's cache.

The cache holds what is slow to make from a store and the same for every study, such as its space. An entry that is
missing, damaged or cannot be written is made again.
"""

import hashlib
import os
import re
import shutil
import socket
import stat
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import platformdirs
import psutil

PARTIAL, SCRATCH = ".partial-", "firth-"
STALE_SECONDS = 7 * 86400
"""Whether a process on another machine lives cannot be seen, so its files stay until they are this old."""
_OWNED = re.compile(r"(?:\.partial|firth)-([0-9a-f]{8})-(\d{1,9})-[0-9a-f]{8}-")


@cache
def _machine() -> str:
    """The same for processes that see each other's ids. Containers may share a host name without that."""
    namespace = Path("/proc/self/ns/pid")
    name = socket.gethostname(), namespace.stat().st_ino if namespace.exists() else 0
    return hashlib.sha256(ascii(name).encode()).hexdigest()[:8]


def own_name(ending: str = "", prefix: str = PARTIAL) -> str:
    """Only the end of a long name is kept, since names have a limit and formats go by the suffix."""
    return f"{prefix}{_machine()}-{os.getpid()}-{uuid.uuid4().hex[:8]}-{ending[-40:]}"


def clear_leftovers(folder: Path, locked: bool = False) -> None:
    """Delete the temporary files in `folder` whose owner has ended.

    Those of another machine go when they are stale or lie in a `locked` study folder.
    """
    with suppress(OSError):  # A folder may be missing, or let one write but not list.
        for path in [each for each in folder.iterdir() if each.name.startswith((PARTIAL, SCRATCH))]:
            with suppress(OSError):  # Another run may clear it first, or it may be another user's.
                if _is_left(path, locked):
                    remove(path)


def _is_left(path: Path, locked: bool) -> bool:
    if not (owned := _OWNED.match(path.name)):
        return False
    if owned[1] == _machine():
        return not _lives(int(owned[2]))
    return locked or time.time() - path.lstat().st_mtime > STALE_SECONDS


def _lives(process: int) -> bool:
    try:
        return bool(psutil.Process(process).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return bool(psutil.pid_exists(process))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


T = TypeVar("T")
MOST_BYTES = 5e9
"""Beyond so many, the entries that were used longest ago are deleted."""
_CONTENT, _ABOUT = "content", "about.txt"


def can_write(folder: Path) -> bool:
    """Makes the folder if it is missing."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def spare_cache() -> Path | None:
    """A lasting folder among the temporary files, unless another user could put code in it."""
    user = os.getuid() if hasattr(os, "getuid") else None  # Windows gives each user a temporary folder.
    try:
        folder = Path(tempfile.gettempdir(), f"firth-cache-{user or 0}")
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
    except OSError:
        return None
    private = user is None or (found.st_uid == user and not found.st_mode & 0o022)
    return folder if private and stat.S_ISDIR(found.st_mode) and can_write(folder) else None


def usual_folder() -> Path:
    return Path(os.environ.get("FIRTH_CACHE") or platformdirs.user_cache_dir("firth"))


def cache_folder() -> Path:
    """One that can be written, if there is any."""
    return usual_folder() if can_write(usual_folder()) else spare_cache() or usual_folder()


@dataclass(frozen=True)
class Entry:
    path: Path
    about: str
    size: int
    used: float


def entries() -> list[Entry]:
    """The last used first."""
    found = []
    for about in cache_folder().glob(f"stores/*/{_ABOUT}"):
        with suppress(OSError):  # Another process may be deleting it.
            size = sum(file.stat().st_size for file in about.parent.iterdir())
            found.append(Entry(about.parent, about.read_text("utf-8", "replace"), size, about.stat().st_mtime))
    return sorted(found, key=lambda entry: -entry.used)


def cached(key: str, about: str, read: Callable[[Path], T | None], make: Callable[[Path], T]) -> T:
    """What `read` finds in the entry's file, or else what `make` gives, which also writes the file if it can.

    Of processes that ask at once, one makes it and the others wait.
    """
    import filelock  # It brings asyncio, which a command that only writes a file can do without.

    folder = cache_folder() / "stores" / key
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # No room, or a file system without locks.
            folder.parent.mkdir(mode=0o700, exist_ok=True)  # A corpus may be confidential.
            stack.enter_context(filelock.FileLock(folder.with_suffix(".lock")))
            folder.mkdir(exist_ok=True)
            (folder / _ABOUT).write_text(about, "utf-8", "backslashreplace")
        if (found := read(folder / _CONTENT)) is not None:
            return found
        clear_leftovers(folder)
        made = make(folder / _CONTENT)
        with suppress(OSError):  # The cache may have been cleared meanwhile, and the entry must not lie hidden.
            (folder / _ABOUT).write_text(about, "utf-8", "backslashreplace")
    total = 0
    for entry in entries():
        if (total := total + entry.size) > MOST_BYTES and entry.path != folder:
            remove(entry.path)
    return made
