"""Running studies and writing their reports."""

from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from firth.corpus.options import IngestOptions
from firth.corpus.source import Paths, Source
from firth.errors import JobsFailed, SettingsError
from firth.files import PathLike
from firth.progress import Progress, silent
from firth.report import writing
from firth.report.writing import StudyResult
from firth.studies.designs import Ablation, Reliability, Study
from firth.studies.folder import StudyFolder
from firth.studies.session import claimed, conduct

_EXECUTION = ("jobs", "executor", "keep_models", "progress")


def run(
    study: Study,
    output: PathLike,
    *,
    corpus: Paths,
    jobs: int | None = None,
    executor: Executor | None = None,
    keep_models: bool = False,
    progress: Progress = silent,
    **ingest_options: Any,
) -> StudyResult:
    """Do the study's missing jobs in the folder `output`, and write its report.

    `corpus` is a store, or raw files to read with `ingest_options`. Jobs run on `jobs` local processes, or on
    `executor`. Raises `JobsFailed` after writing the report if some of them failed.
    """
    source = Source.of(corpus, ingest_options)
    if ingest_options:
        raise SettingsError(f"Unknown option {next(iter(ingest_options))!r}. Study options belong to the study.")
    return _run(study, {source.name: source}, Path(output), jobs, executor, keep_models, progress)


def _run(
    study: Study,
    sources: Mapping[str, Source],
    output: Path,
    jobs: int | None,
    executor: Executor | None,
    keep_models: bool,
    progress: Progress,
) -> StudyResult:
    if jobs is not None and jobs < 1:
        raise SettingsError(f"jobs={jobs} is not allowed: it should be at least 1.")
    with claimed(output, study) as folder:
        failures = conduct(
            study, sources, folder, jobs=jobs, executor=executor, keep_models=keep_models, progress=progress
        )
        progress("Writing the report", 0, 1)
        result = writing.write_report(folder)
        progress("Writing the report", 1, 1)
    if failures:
        label, cause = next(iter(failures.items()))
        raise JobsFailed(
            f"{len(failures)} job(s) failed, the first ({label}) with: {cause} The others' results are in "
            f"{result.report}. Run the same command again to retry."
        )
    return result


def shorthand(kind: type[Study], corpus: Paths, output: PathLike, options: dict[str, Any]) -> StudyResult:
    """Run a study whose options, `ingest`'s and `run`'s are given together."""
    passed_on = {name: options.pop(name) for name in (*_EXECUTION, *IngestOptions.model_fields) if name in options}
    return run(kind(**options), output, corpus=corpus, **passed_on)


def ablate(corpus: Paths, output: PathLike, **options: Any) -> StudyResult:
    """Run an `Ablation`. `options` are those of the study, its methods, `ingest` and `run`."""
    return shorthand(Ablation, corpus, output, options)


def reliability(corpus: Paths, output: PathLike, **options: Any) -> StudyResult:
    """Run a `Reliability` study. `options` are those of the study, its methods, `ingest` and `run`."""
    return shorthand(Reliability, corpus, output, options)


def write_report(path: PathLike) -> StudyResult:
    """Write a study folder's report again, from whatever results it holds."""
    folder = StudyFolder(Path(path))
    folder.manifest()
    return writing.write_report(folder)
