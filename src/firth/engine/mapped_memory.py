"""Dask plugins that keep mapped files from counting against a worker's memory limit.

Dask measures the resident set, which takes in every page of a store that a job has read, although all workers share
those pages and the system drops them at need. A worker pauses at 80% of its limit, and its nanny kills it at 95%.
"""

from contextlib import suppress
from typing import Any

import psutil
from distributed import NannyPlugin, WorkerPlugin


def own_memory(process: int | None = None) -> int:
    """Bytes less those of mapped files. Linux calls those `shared`, Windows the rest `private`, and macOS neither."""
    found = psutil.Process(process).memory_info()
    return int(getattr(found, "private", found.rss - getattr(found, "shared", 0)))


class InWorker(WorkerPlugin):  # type: ignore[misc]
    name, idempotent = "firth-mapped-memory", True

    def setup(self, worker: Any) -> None:
        worker.monitor.get_process_memory = own_memory


class InNanny(NannyPlugin):  # type: ignore[misc]
    name, idempotent = "firth-mapped-memory", True

    def setup(self, nanny: Any) -> None:
        if (monitor := nanny.periodic_callbacks.get("memory_monitor")) is None:  # There is no limit.
            return
        manager, enforce = nanny.memory_manager, monitor.callback

        def enforce_if_over() -> None:
            with suppress(psutil.Error):  # The worker is between two lives.
                if nanny.pid and own_memory(nanny.pid) > manager.memory_terminate_fraction * manager.memory_limit:
                    enforce()

        monitor.callback = enforce_if_over
