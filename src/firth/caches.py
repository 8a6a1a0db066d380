"""Where to keep what can be made again, when the installation and the home folder are read-only."""

import os
import stat
import tempfile
from pathlib import Path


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
