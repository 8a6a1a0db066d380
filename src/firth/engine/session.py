"""One run of a study in its folder: lock it, read the corpora, plan, and do the missing jobs round by round."""

import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import filelock
import tomli_w

from firth.engine import cluster
from firth.engine.execution import Execution
from firth.engine.folder import FAILURES, FORMAT_VERSION, KIND, Manifest, StudyFolder, versions
from firth.engine.inputs import Inputs
from firth.engine.planning import Plan
from firth.engine.runner import Failure, Runner
from firth.engine.settings import StudySettings
from firth.engine.study import Study
from firth.engine.study_file import resolve
from firth.errors import FirthError, SettingsError
from firth.files import MARKER
from firth.output import check_output, written
from firth.progress import Progress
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
def claimed(path: Path, command: str) -> Iterator[StudyFolder]:
    """The locked folder. If it is new and bad input ends the run before any work is done, it is removed."""
    check_output(path, KIND, FORMAT_VERSION)
    folder, existed = StudyFolder(path.resolve()), path.exists()
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        new, before = not (path / MARKER).exists(), {child.name for child in path.iterdir()} - {_LOCK}
        if new or not (manifest := folder.manifest()).parts:
            folder.write_manifest(Manifest(command))
        elif manifest.study != command:
            raise SettingsError(f"{path} holds a study made by firth {manifest.study}. Choose another folder.")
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
    study: Study, settings: StudySettings, folder: StudyFolder, execution: Execution, progress: Progress
) -> dict[str, Failure]:
    """Bring the folder's results up to date. Returns the failed jobs by label; their plans go no further."""
    failures: dict[str, Failure] = {}
    with nullcontext() if execution.scheduler is None else cluster.connected(execution.scheduler) as client:
        manifest = folder.manifest()
        inputs = Inputs(settings, [folder.corpora], manifest.first_names, progress, execution.jobs)
        plans = going = study.plans(settings, inputs)
        while going:
            due = [(plan, jobs) for plan in going if (jobs := plan.due(folder, execution.keep_models))]
            memory, executor = math.inf if execution.executor else memory_limit(), execution.executor
            if client is not None and due:
                memory, executor = cluster.job_memory(client), client.get_executor(pure=False)
                cluster.check_workers(client, folder.path, {each.path: each.digest for each in inputs.corpora.values()})
            largest = max((plan.size(memory).memory for plan, _ in due), default=0)
            manifest = _write_plans(manifest, settings, inputs, plans, folder)

            pending, planned = [job for _, jobs in due for job in jobs], sum(len(plan.jobs) for plan in plans)
            runner = Runner(pending, planned, folder, execution.keep_models, progress)
            try:
                runner.run(execution.jobs or workers_for(largest), executor)
            finally:
                failures |= runner.failures
                _write_failures(manifest, failures, folder)
            going = [plan for plan, jobs in due if plan.later and not any(job.label in failures for job in jobs)]
    if failures:
        first = next(iter(failures.values()))
        if len(failures) == planned and first.refused and not any(folder.path.glob("results/*/*")):
            raise SettingsError(first.cause)
    return failures


def _write_plans(
    before: Manifest, settings: StudySettings, inputs: Inputs, plans: list[Plan], folder: StudyFolder
) -> Manifest:
    manifest = Manifest(
        study=settings.command,
        settings=resolve(settings),
        versions=before.versions or versions(),
        corpora={name: corpus.info() for name, corpus in inputs.corpora.items()},
        parts=[plan.entry() for plan in plans],
        first_names=inputs.first_names,
    )
    if manifest.parts != before.parts:
        folder.keep_report_files([])  # Else an interruption would leave old numbers beside the new settings.
    folder.write_manifest(manifest)
    (folder.path / FAILURES).unlink(missing_ok=True)
    with written(folder.path / RESOLVED) as partial:
        partial.write_text(tomli_w.dumps(manifest.settings), encoding="utf-8")
    return manifest


def _write_failures(manifest: Manifest, failures: dict[str, Failure], folder: StudyFolder) -> None:
    if failures:
        folder.write_manifest(replace(manifest, failures={label: each.cause for label, each in failures.items()}))
        log = "\n".join(f"{label}\n{each.traceback or each.cause}" for label, each in failures.items())
        with suppress(OSError), written(folder.path / FAILURES) as partial:  # The disk may be what failed.
            partial.write_text(log, encoding="utf-8", errors="backslashreplace")
