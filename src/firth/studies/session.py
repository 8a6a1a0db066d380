"""One run of a study in its folder: lock it, read the corpora, plan, and do the missing jobs."""

import json
import math
import platform
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import tomli_w
from llvmlite.binding import get_host_cpu_name

from firth.corpus.source import Source
from firth.errors import FirthError, SettingsError
from firth.files import MARKER, check_output, write_json, written
from firth.progress import Progress
from firth.studies import cluster, planning
from firth.studies.designs import Study
from firth.studies.execution import Execution
from firth.studies.folder import FORMAT_VERSION, KIND, StudyFolder
from firth.studies.runner import Refusal, Runner
from firth.studies.study_file import resolve
from firth.version import __version__
from firth.workers import memory_limit, workers_for

RESOLVED = "study.toml"
_LOCK = ".lock"
_OWN_PLACES = ("", *(f"{name}/**/" for name in ("corpora", "results", "models", "shared", "figures", "tables")))


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The operating system holds the lock, so it ends with the process however that ends."""
    lock = filelock.FileLock(path / _LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise SettingsError(f"Another run is using {path}. Wait for it, or choose another folder.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def claimed(path: Path, study: Study) -> Iterator[StudyFolder]:
    """The locked folder. If it is new and bad input ends the run before any work is done, it is removed."""
    check_output(path, KIND, FORMAT_VERSION)
    folder, existed = StudyFolder(path.resolve()), path.exists()
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        new, before = not (path / MARKER).exists(), {child.name for child in path.iterdir()} - {_LOCK}
        if new or "parts" not in folder.manifest():
            write_json(path / MARKER, {"kind": KIND, "format_version": FORMAT_VERSION, "study": study.command})
        elif (other := folder.manifest()["study"]) != study.command:
            raise SettingsError(f"{path} holds a study made by firth {other}. Choose another folder.")
        for leftover in [file for place in _OWN_PLACES if not new for file in path.glob(f"{place}.partial-*")]:
            _remove(leftover)
        try:
            yield folder
        except FirthError:
            if new and not any(path.glob("results/*/*")) and not any(folder.corpora.glob(f"*/{MARKER}")):
                for child in [each for each in path.iterdir() if each.name not in before] if existed else [path]:
                    _remove(child)
            raise


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def conduct(
    study: Study, sources: Mapping[str, Source], folder: StudyFolder, execution: Execution, progress: Progress
) -> dict[str, str]:
    """Bring the folder's results up to date. Returns the failed jobs' labels and causes."""
    with nullcontext() if execution.scheduler is None else cluster.connected(execution.scheduler) as client:
        planned = planning.plan(study, sources, [folder.corpora], progress, execution.jobs)
        runner = Runner(planned.jobs, folder, execution.keep_models, progress)
        memory, executor = math.inf if execution.executor else memory_limit(), execution.executor
        if client is not None and runner.pending:
            memory, executor = cluster.job_memory(client), client.get_executor(pure=False)
            cluster.check_workers(client, folder.path, {each.path: each.digest for each in planned.corpora.values()})
        largest = max(
            (size.memory for size in planning.sizes(planned.jobs, runner.pending, memory).values()), default=0
        )
        manifest = _write_plan(study, sources, planned, folder)
        runner.run(execution.jobs or workers_for(largest), executor)
    causes = list(runner.failures.values())
    if len(causes) == len(planned.jobs) and isinstance(causes[0], Refusal) and not any(folder.path.glob("results/*/*")):
        raise SettingsError(causes[0])
    if runner.failures:
        write_json(folder.path / MARKER, manifest | {"failures": runner.failures})
    return runner.failures


def _write_plan(
    study: Study, sources: Mapping[str, Source], planned: planning.Planned, folder: StudyFolder
) -> dict[str, Any]:
    manifest: dict[str, Any] = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "study": study.command,
        "settings": resolve(study, sources),
        "versions": _versions(),
        "corpora": {name: corpus.info() for name, corpus in planned.corpora.items()},
        "parts": planned.parts,
        "failures": {},
    }
    if folder.manifest().get("parts") != json.loads(json.dumps(planned.parts)):
        folder.keep_report_files([])  # Else an interruption would leave old numbers beside the new settings.
    write_json(folder.path / MARKER, manifest)
    with written(folder.path / RESOLVED) as partial:
        partial.write_text(tomli_w.dumps(manifest["settings"]), encoding="utf-8")
    return manifest


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numba", "numpy", "scipy", "sentencex")}
    return {"firth": __version__, "python": platform.python_version(), **libraries, "cpu": get_host_cpu_name()}
