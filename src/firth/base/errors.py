"""What Firth raises and warns. Every message names the cause and the way out."""

import difflib
import errno
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

MOST_AT_ONCE = max(256, 4 * (os.cpu_count() or 1))
"""Of jobs or threads. Far more than helps, and far fewer than would stall the machine."""
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class FirthError(Exception):
    """A problem that the user can put right."""


class InputError(FirthError):
    """A file or a word is missing, damaged or not what it was said to be."""


class NoVector(InputError):
    """A word is in the vocabulary, but the text that a model saw gave it no vector."""

    def __init__(self, word: str) -> None:
        super().__init__(word)
        self.word = word

    def __str__(self) -> str:
        return f"{self.word!r} has no vector: its row is all zeros. Ask for another word."


class SettingsError(FirthError, ValueError):
    """An option is unknown, out of range or does not suit the data."""


class JobsFailed(FirthError):
    """Some of a study's jobs failed. The others' results and a report are on disk."""


class DamagedMarker(InputError):
    """A folder's firth.json cannot be read."""


class NoRoom(OSError):
    """A disk, a quota or the limit on a file's size is used up. It is no fault of the input."""

    def __str__(self) -> str:
        return (
            f"{self.filename} cannot be written: {self.strerror}. Make room there, or write elsewhere "
            "(TMPDIR moves temporary files)."
        )


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name `path` if the block runs out of room, which the system reports without one."""
    try:
        yield
    except OSError as error:
        cut_short = error.errno is None and "requested and" in str(error)  # NumPy's tofile drops the number.
        is_named = isinstance(error, NoRoom) and ".partial-" not in error.filename
        if is_named or not (cut_short or error.errno in _NO_ROOM):
            raise
        number = error.errno or errno.ENOSPC
        raise NoRoom(number, os.strerror(number), os.fspath(path)) from error


class FirthWarning(UserWarning):
    """Something was skipped, assumed or fell short, and the work went on."""


def warn(message: str) -> None:
    warnings.warn(message, FirthWarning, stacklevel=3)


def check_positive(**options: int | None) -> None:
    """For the counts that a function takes directly, outside any settings. None stands for a default."""
    for name, value in options.items():
        if value is not None and value < 1:
            raise SettingsError(f"{name}={value} is not allowed: it should be at least 1.")
        if value is not None and name in ("jobs", "threads") and value > MOST_AT_ONCE:
            raise SettingsError(
                f"{name}={value} is not allowed: it should be at most {MOST_AT_ONCE}. This machine has "
                f"{os.cpu_count()} core(s), and more {name} than that gain nothing."
            )


def some(items: Sequence[object], most: int = 8, between: str = ", ") -> str:
    """The first few items, and how many more there are."""
    shown = between.join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known names, or else the choices."""
    choices = list(known)
    lowered = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(name.lower(), lowered, n=4):
        first, *others = (repr(lowered[each]) for each in nearest)
        return f"Did you mean {first}? Also near: {some(others)}." if others else f"Did you mean {first}?"
    return f"Choose from: {some(choices, 45)}."
