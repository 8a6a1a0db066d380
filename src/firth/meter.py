"""Progress from steps that lie too deep to be handed a callback, such as hashing a file."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from firth.progress import Progress, silent

PAUSE = 0.25
"""Seconds before a step's first report, and between its reports."""
_LISTENER: ContextVar[Progress] = ContextVar("listener", default=silent)


@contextmanager
def metered(progress: Progress) -> Iterator[None]:
    """The meters that are made in this block report to `progress`, or if that is `silent` as they did before."""
    token = _LISTENER.set(_LISTENER.get() if progress is silent else progress)
    try:
        yield
    finally:
        _LISTENER.reset(token)


class Meter:
    """One step. If its total is not known, it only shows that it is alive."""

    def __init__(self, task: str, total: float = 0) -> None:
        self._task, self._total, self._progress = task, total, _LISTENER.get()
        self._done, self._last = 0.0, time.monotonic()

    def add(self, amount: float = 0) -> None:
        self.reach(self._done + amount)

    def reach(self, done: float) -> None:
        self._done = done
        if time.monotonic() - self._last >= PAUSE:
            self.report()

    def finish(self) -> None:
        self._done = self._total = self._total or 1
        self.report()

    def report(self) -> None:
        self._last = time.monotonic()
        self._progress(self._task, min(self._done, self._total), self._total or 1)
