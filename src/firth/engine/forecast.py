"""A dry run: the models that a study would train, and what they would cost."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from firth.engine.execution import Execution
from firth.engine.folder import FORMAT_VERSION, KIND, StudyFolder
from firth.engine.inputs import Inputs
from firth.engine.jobs import Job
from firth.engine.planning import Plan
from firth.engine.settings import StudySettings
from firth.engine.study import Study
from firth.files import MARKER
from firth.methods.costs import gigabytes
from firth.output import check_output, scratch_folder
from firth.progress import Progress
from firth.report.blocks import Block, Column, Table, Text, counted, labels, number
from firth.report.writing import StudyResult
from firth.workers import memory_limit, one_thread, workers_for

RESULT_BYTES, REPORT_BYTES = 20_000, 2_000_000
"""About how large one measure's file is, and a report with its figures and tables."""


@dataclass(frozen=True)
class _Model:
    model: str
    to_train: bool
    tokens: int
    sentences_removed: int
    sentences_added: int
    seconds: float
    """On one core."""
    kept: bool


def forecast(
    study: Study, settings: StudySettings, output: Path, execution: Execution, progress: Progress
) -> StudyResult:
    """Reads what `output` already holds, and writes nothing there."""
    check_output(output, KIND, FORMAT_VERSION)
    folder = StudyFolder(output.resolve())
    first_names = folder.manifest().first_names if (output / MARKER).exists() else {}
    models: list[_Model] = []
    memory, disk = 0, REPORT_BYTES
    with scratch_folder() as scratch:
        plans = study.plans(
            settings, Inputs(settings, [scratch, folder.corpora], first_names, progress, execution.jobs)
        )
        for plan in plans:
            pending = plan.due(folder, execution.keep_models)
            size = plan.size(math.inf if execution.scheduler else memory_limit()) if pending else None
            models += (own := list(_models(plan, pending, folder, execution.keep_models, progress)))
            if size:
                memory = max(memory, size.memory)
                disk += size.counts + size.model * sum(model.to_train and model.kept for model in own)
                disk += RESULT_BYTES * sum(len(job.missing(folder)) for job in pending)
        disk += sum(file.stat().st_size for file in scratch.glob("*/*"))

    needed, work = sum(model.to_train for model in models), sum(model.seconds for model in models)
    findings = [f"Dry run: {needed:,} of {counted(len(models), 'model')} would be trained. Nothing was written."]
    if any(plan.later for plan in plans):
        findings[0] += " Jobs that are planned from their results are not counted."
    findings += dict.fromkeys(plan.setup.selected.summary for plan in plans if plan.setup.selected)
    if needed:
        workers = min(execution.jobs or workers_for(memory), needed)
        findings += [
            f"Time: about {duration(work / workers)} with {counted(workers, 'job')} at once ({duration(work)} on one "
            "core), scaled up from a few seconds on this machine.",
            f"Memory: up to {gigabytes(memory)} a job, {gigabytes(workers * memory)} in all.",
            f"Disk: about {gigabytes(disk)} in {output}.",
        ]
    table = pd.DataFrame(map(vars, models), columns=list(_Model.__dataclass_fields__)).drop(columns="kept")
    summary: tuple[Block, ...] = (_listing(models), *(Text(text, "finding") for text in findings))
    return StudyResult(output, tuple(findings), {"results": table}, summary)


def _models(
    plan: Plan, pending: list[Job], folder: StudyFolder, keep_models: bool, progress: Progress
) -> Iterator[_Model]:
    if (baseline := plan.baseline()) is None:
        return
    method, training = baseline
    progress("Timing a few seconds of training", 0, 1)
    with one_thread():
        pace = method._seconds(training) / training.view.word_counts.sum() if pending else 0.0
    waiting, start = {job.label for job in pending}, plan.setup.start()
    for done, job in enumerate(plan.jobs):
        progress("Building the views", done, len(plan.jobs))
        for key, recipe in job.models.items():
            view = recipe.expand(start)[0]
            change, tokens = view.difference(), int(view.word_counts.sum())
            needed = job.label in waiting and folder.read_model(key) is None
            sizes = tokens, change["sentences_removed"], change["sentences_added"]
            yield _Model(job.label, needed, *sizes, pace * tokens if needed else 0.0, job.keep_model or keep_models)


def _listing(models: list[_Model]) -> Table:
    rows = [
        [
            each.model,
            *map(number, (each.tokens, each.sentences_removed, each.sentences_added)),
            duration(each.seconds) if each.to_train else "done",
        ]
        for each in models
    ]
    columns = [*labels("Model"), *map(Column, ("Tokens", "Sentences removed", "Sentences added", "Time"))]
    return Table("", "Models", columns, rows)


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{max(seconds, 1):.0f} s"
