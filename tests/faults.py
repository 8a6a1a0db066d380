"""Ways to bring faults of input about."""

import os
import threading
from contextlib import suppress
from pathlib import Path


def feed(path, content):
    """A FIFO that gives these bytes once."""
    if not (path := Path(path)).exists():
        os.mkfifo(path)
    place = path.absolute()

    def write():
        with suppress(BrokenPipeError):
            place.write_bytes(content)

    threading.Thread(target=write, daemon=True).start()
    return path


def flip(path, place, bits=1):
    """Change one byte in place. Doing so again mends it."""
    with path.open("r+b") as file:
        file.seek(place, 0 if place >= 0 else 2)
        byte = file.read(1)[0]
        file.seek(-1, 1)
        file.write(bytes([byte ^ bits]))
