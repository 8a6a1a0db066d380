"""How long work reports its progress. The library never prints."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
_MOST_REPORTS = 1000

Progress = Callable[[str, float, float], None]
"""Called with the task's name, the amount done and the total."""


def silent(task: str, done: float, total: float) -> None:
    """Report to nobody."""


def counting(items: Collection[T], task: str, progress: Progress) -> Iterator[T]:
    """The items, with a report before each, or before each thousandth part of very many."""
    stride = len(items) // _MOST_REPORTS + 1
    for done, item in enumerate(items):
        if not done % stride:
            progress(task, done, len(items))
        yield item
