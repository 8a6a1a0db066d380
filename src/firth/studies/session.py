"""One run of a study in its folder: lock it, read the corpora, plan, and do the missing jobs."""

import platform
import shutil
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import tomli_w
from llvmlite.binding import get_host_cpu_name

from firth.corpus.phrases import with_phrases
from firth.corpus.source import Source
from firth.corpus.store import Corpus
from firth.errors import FirthError, SettingsError, warn
from firth.files import MARKER, check_output, write_json, written
from firth.progress import Progress
from firth.studies.ablation.plan import AblationPlanner
from firth.studies.designs import Study
from firth.studies.folder import FORMAT_VERSION, KIND, StudyFolder
from firth.studies.jobs import Job, Planner
from firth.studies.reliability.plan import ReliabilityPlanner
from firth.studies.runner import Runner
from firth.studies.study_file import resolve
from firth.version import __version__
from firth.workers import usable_cores

PLANNERS: dict[str, Callable[[Any], Planner]] = {"ablate": AblationPlanner, "reliability": ReliabilityPlanner}
_LOCK = ".lock"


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
    """The locked folder. If it is new and bad input ends the run before any model is measured, it is removed."""
    check_output(path, KIND, FORMAT_VERSION)
    folder, existed = StudyFolder(path.resolve()), path.exists()
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        new, before = not (path / MARKER).exists(), {child.name for child in path.iterdir()} - {_LOCK}
        if new:
            write_json(path / MARKER, {"kind": KIND, "format_version": FORMAT_VERSION, "study": study.command})
        elif (other := folder.manifest()["study"]) != study.command:
            raise SettingsError(f"{path} holds a study made by firth {other}. Choose another folder.")
        for leftover in list(path.rglob(".partial-*")):
            _remove(leftover)
        try:
            yield folder
        except FirthError:
            if new and not any(path.glob("results/*/*")):
                for child in [each for each in path.iterdir() if each.name not in before] if existed else [path]:
                    _remove(child)
            raise


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def open_corpora(
    sources: Mapping[str, Source], planner: Planner, folder: Path, progress: Progress, jobs: int | None
) -> dict[str, Corpus]:
    return {
        name: with_phrases(source.open(folder, progress, jobs), planner.phrases(), folder)
        for name, source in sources.items()
    }


def plan(study: Study, planner: Planner, corpora: Mapping[str, Corpus]) -> tuple[list[dict[str, Any]], list[Job]]:
    """The manifest's parts, one for each corpus and method, and all their jobs."""
    parts: list[dict[str, Any]] = []
    jobs = []
    for name, corpus in corpora.items():
        for method in study.trainers:
            planned = planner.plan(corpus, method)
            own = [job.within(name) for job in planned.jobs] if len(corpora) > 1 else planned.jobs
            entry = {"corpus": name, "method": method.name, "design": planned.design, "warnings": planned.warnings}
            parts.append(entry | {"jobs": [job.planned() for job in own]})
            jobs += own
    for message in dict.fromkeys(message for part in parts for message in part["warnings"]):
        warn(message)
    return parts, jobs


def conduct(
    study: Study,
    sources: Mapping[str, Source],
    folder: StudyFolder,
    *,
    jobs: int | None,
    executor: Executor | None,
    keep_models: bool,
    progress: Progress,
) -> dict[str, str]:
    """Bring the folder's results up to date. Returns the failed jobs' labels and causes."""
    planner = PLANNERS[study.command](study)
    corpora = open_corpora(sources, planner, folder.path / "corpora", progress, jobs)
    parts, planned = plan(study, planner, corpora)
    manifest: dict[str, Any] = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "study": study.command,
        "settings": resolve(study, sources),
        "versions": _versions(),
        "corpora": {name: corpus.info() for name, corpus in corpora.items()},
        "parts": parts,
        "failures": {},
    }
    write_json(folder.path / MARKER, manifest)
    with written(folder.path / "study.toml") as partial:
        partial.write_text(tomli_w.dumps(manifest["settings"]), encoding="utf-8")
    runner = Runner(planned, folder, keep_models, progress)
    runner.run(jobs or usable_cores(), executor)
    if len(runner.failures) == len(planned) and not any(folder.path.glob("results/*/*")):
        raise SettingsError(next(iter(runner.failures.values())))
    if runner.failures:
        write_json(folder.path / MARKER, manifest | {"failures": runner.failures})
    return runner.failures


def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numba", "numpy", "scipy", "sentencex")}
    return {"firth": __version__, "python": platform.python_version(), **libraries, "cpu": get_host_cpu_name()}
