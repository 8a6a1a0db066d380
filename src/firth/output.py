"""Writing files and Firth's own folders, whole or not at all."""

import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from firth.errors import InputError, SettingsError
from firth.files import MARKER, PathLike, visible


@contextmanager
def written(path: PathLike) -> Iterator[Path]:
    """A temporary path with the same suffix, renamed to `path` once the block succeeds."""
    target = Path(path)
    if target.is_dir():
        raise SettingsError(f"{target} is a folder. Give the name of a file to write.")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial(target)
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def written_folder(target: Path) -> Iterator[Path]:
    """A temporary folder that takes the place of `target` once the block succeeds."""
    target = target.resolve()
    partial, previous = _partial(target), _partial(target)
    partial.mkdir(parents=True)
    try:
        yield partial
        if target.exists():
            target.rename(previous)
        partial.rename(target)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """For stores that last as long as the block. Windows cannot delete one that is still mapped, which is no error."""
    with tempfile.TemporaryDirectory(prefix="firth-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _partial(target: Path) -> Path:
    return target.with_name(f".partial-{uuid.uuid4().hex[:12]}-{target.name}")


def write_json(path: Path, value: object) -> None:
    """On the disk before it is renamed, since a folder whose marker a power cut emptied is no longer Firth's."""
    with written(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.write(json.dumps(value, indent=1, ensure_ascii=False) + "\n")
        file.flush()
        os.fsync(file.fileno())


def read_marker(folder: Path, kind: str, newest_version: int) -> dict[str, Any]:
    """The description of a folder that Firth wrote, after checking its kind and version."""
    try:
        marker: dict[str, Any] = json.loads((folder / MARKER).read_text(encoding="utf-8"))
        found, version = marker["kind"], int(marker["format_version"])
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder} is not a Firth {kind} folder: it has no {MARKER}. Check the path.") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{folder / MARKER} is damaged. Make the {kind} again in a new folder.") from None
    if found != kind:
        raise InputError(f"{folder} is a Firth {found} folder, not a {kind} folder. Check the path.")
    if version > newest_version:
        raise InputError(
            f"{folder} has format version {version}, and this Firth reads up to {newest_version}. Upgrade Firth."
        )
    return marker


def check_output(folder: Path, kind: str, newest_version: int) -> None:
    """Refuse to write to anything but a new folder, an empty one or Firth's own of this kind."""
    if (folder / MARKER).exists():
        read_marker(folder, kind, newest_version)
    elif folder.exists() and (not folder.is_dir() or any(visible(child.name) for child in folder.iterdir())):
        raise SettingsError(
            f"{folder} exists and is not a Firth {kind} folder, so it is left alone. Choose a new or empty folder."
        )
