"""The local process pool, and what this process may use of the machine."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

import loky


def usable_cores() -> int:
    """Cores allowed by the affinity mask and the container's quota."""
    return int(loky.cpu_count())


@contextmanager
def local_pool(workers: int) -> Iterator[Executor]:
    """Freshly started processes, killed on leaving the block.

    They do not import the caller's script, so it needs no `__main__` guard and may be a notebook.
    """
    pool = loky.ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(os.getpid(),))
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and exit if the parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
