"""Dask as an executor. Workers must see the study folder and the stores under the same paths."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_name

from firth.corpus.store import Corpus
from firth.errors import FirthError, SettingsError, some, warn
from firth.version import __version__

CONNECT_SECONDS = 10


@contextmanager
def connected(scheduler: Any) -> Iterator[Any]:
    """A client for an address, closed afterwards; or the caller's own client, left open."""
    if hasattr(scheduler, "get_executor"):
        yield scheduler
        return
    try:
        from distributed import Client
    except ImportError:
        raise SettingsError('--scheduler needs Dask. In a clone of Firth, run: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise SettingsError(
            f"No Dask scheduler answers at {scheduler} ({error}). Give the address that `dask scheduler` printed."
        ) from None
    with client:
        yield client


def job_memory(client: Any) -> float:
    """The bytes that a job may use on the smallest worker, once there is one."""
    if not client.nthreads():
        warn("The scheduler has no worker yet. Waiting for one; Ctrl-C stops.")
        client.wait_for_workers(1)
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    return min(float(worker["memory_limit"] or "inf") / int(worker["nthreads"]) for worker in workers)


def check_workers(client: Any, folder: Path, stores: Mapping[Path, str]) -> None:
    """Refuse a cluster on which some worker could not do a job. `stores` gives each one's digest."""
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as probe:
        replies = client.run(_inspect, Path(probe), dict(stores), __version__, on_error="return")
    faults = {worker: reply for worker, reply in replies.items() if isinstance(reply, BaseException)}
    if faults:
        raise SettingsError(
            f"The worker(s) {some(list(faults), 3)} cannot take part: {next(iter(faults.values()))} Every worker "
            f"needs Firth {__version__}, and the study folder and the corpus under the same paths as here."
        )
    if len(kinds := Counter(replies.values())) > 1:
        warn(f"The workers have different CPUs ({some(list(kinds))}), so twins and reruns may differ by rounding.")


def _inspect(probe: Path, stores: Mapping[Path, str], version: str) -> str:
    if version != __version__:
        raise FirthError(f"it has Firth {__version__}.")
    try:
        tempfile.TemporaryFile(dir=probe).close()
    except OSError:
        raise FirthError(f"it cannot write in {probe.parent}.") from None
    for path, digest in stores.items():
        if Corpus(path).digest != digest:
            raise FirthError(f"it sees another corpus at {path}.")
    return str(get_host_cpu_name())
