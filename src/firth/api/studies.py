"""Running studies and writing their reports."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from firth.corpus.options import IngestOptions
from firth.corpus.source import Paths, Source
from firth.errors import JobsFailed, SettingsError
from firth.files import PathLike
from firth.progress import Progress, silent
from firth.report import writing
from firth.report.forecast import describe
from firth.report.writing import StudyResult
from firth.settings import take_options
from firth.studies.designs import Ablation, Comparison, Reliability, Study
from firth.studies.execution import PLACES, Execution
from firth.studies.folder import StudyFolder
from firth.studies.forecast import forecast
from firth.studies.session import claimed, conduct
from firth.studies.study_file import read_study

Corpora = Paths | Mapping[str, Paths]


def run(
    study: Study | PathLike,
    output: PathLike,
    *,
    corpus: Corpora | None = None,
    progress: Progress = silent,
    **options: Any,
) -> StudyResult:
    """Do the missing jobs of a study or a study file in the folder `output`, and write its report.

    `corpus` is a store or raw files, or several by name; a study file names its own. `options` are `ingest`'s, and:

    - `jobs` local processes, or a Dask `scheduler` (its address or a Client), or any `executor`;
    - `keep_models`, to keep every model's vectors;
    - `dry_run`, to list the models and estimate their cost, and write nothing.

    Raises `JobsFailed` after writing the report if some jobs failed.
    """
    if isinstance(study, Study):
        reading = take_options(options, IngestOptions.model_fields)
        sources = _sources(corpus, reading)
    elif corpus is None:
        file = read_study(Path(study))
        elsewhere = any(options.get(name) is not None for name in PLACES)
        defaults = {name: value for name, value in file.execution.items() if not (elsewhere and name in PLACES)}
        study, sources, options = file.study, file.sources, defaults | options
    else:
        raise SettingsError("A study file names its own corpus. Leave out corpus=, or edit the file.")
    execution, path = Execution(**options), Path(output)
    if execution.dry_run:
        return describe(forecast(study, sources, path, execution, progress), path)
    with claimed(path, study) as folder:
        failures = conduct(study, sources, folder, execution, progress)
        progress("Writing the report", 0, 1)
        result = writing.write_report(folder)
        progress("Writing the report", 1, 1)
    if failures:
        label, cause = next(iter(failures.items()))
        raise JobsFailed(
            f"{len(failures)} job(s) failed, the first ({label}) with: {cause} The others' results are in "
            f"{result.report}. Running the study again does only what is missing."
        )
    return result


def _sources(corpus: Corpora | None, reading: dict[str, Any]) -> dict[str, Source]:
    if isinstance(corpus, Mapping):
        return {str(name): Source.of(paths, dict(reading)) for name, paths in corpus.items()}
    if corpus is None:
        if reading:
            raise SettingsError(f"The option {next(iter(reading))} is for reading a corpus, and none is given.")
        return {}
    source = Source.of(corpus, reading)
    return {source.name: source}


def shorthand(kind: type[Study], corpus: Corpora | None, output: PathLike, options: dict[str, Any]) -> StudyResult:
    """Run a study whose options, `ingest`'s and `run`'s are given together."""
    passed_on = take_options(options, ["progress"], Execution.model_fields, IngestOptions.model_fields)
    return run(kind(**options), output, corpus=corpus, **passed_on)


def ablate(corpus: Corpora, output: PathLike, **options: Any) -> StudyResult:
    """Run an `Ablation`. `options` are those of the study, its methods, `ingest` and `run`."""
    return shorthand(Ablation, corpus, output, options)


def reliability(corpus: Corpora | None, output: PathLike, **options: Any) -> StudyResult:
    """Run a `Reliability` study, with `options` as for `ablate`. With `vectors`, the corpus is None."""
    return shorthand(Reliability, corpus, output, options)


def compare(corpus: Corpora, output: PathLike, **options: Any) -> StudyResult:
    """Run a `Comparison`, with `options` as for `ablate`. Several corpora are joined, with a column `corpus`."""
    return shorthand(Comparison, corpus, output, options)


def write_report(path: PathLike) -> StudyResult:
    """Write a study folder's report again, from whatever results it holds."""
    folder = StudyFolder(Path(path))
    folder.manifest()
    return writing.write_report(folder)
