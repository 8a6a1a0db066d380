"""A dry run: the models that a study would train, and about what they would cost."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from firth.base.errors import some
from firth.base.output import scratch_folder
from firth.base.progress import counting, tell
from firth.base.wording import counted, number
from firth.base.workers import memory_limit, one_thread, workers_for
from firth.engine.folder import StudyFolder
from firth.engine.jobs import Job
from firth.engine.planning import Inputs, Plan
from firth.engine.session import check_names
from firth.engine.settings import Execution, StudySettings
from firth.engine.study import Study
from firth.methods.cooccurrence import count_cells
from firth.methods.counts import CountModel
from firth.methods.listed import Trainer
from firth.methods.training import gigabytes, usable_memory
from firth.report.blocks import Block, Column, Table, Text, labels
from firth.report.writing import StudyResult
from firth.views.view import View

BUILT_JOBS = 200
"""Of jobs that are `alike`, the views of about so many are built. The others get the sizes of the last one."""
LISTED_MODELS = 10
"""With the findings, they fit a terminal of 24 lines."""


class Model(NamedTuple):
    """A row of the table. The seconds are on one core."""

    model: str
    to_train: bool
    tokens: int
    sentences_removed: int
    sentences_added: int
    seconds: float


class Work(NamedTuple):
    """What is left of one plan."""

    models: list[Model]
    jobs: int = 0
    seconds: float = 0
    memory: int = 0
    disk: int = 0


def dry_run(study: Study, settings: StudySettings, output: Path, execution: Execution) -> StudyResult:
    """Reads what `output` already holds, and writes nothing there."""
    manifest, folder = StudyFolder(output).inherited(settings.command), StudyFolder(output.resolve())
    check_names(study, settings, folder, execution.report)
    with scratch_folder() as scratch, one_thread():
        inputs = Inputs(settings, [scratch, folder.corpora], manifest.first_names, execution.jobs)
        plans = study.plans(settings, inputs)
        works = [_work(plan, folder, execution) for plan in plans]
        unfinished = [plan for plan, work in zip(plans, works, strict=True) if work.jobs]
        remarks = dict.fromkeys(remark for plan in unfinished for remark in plan.remarks())
        stores = sum(file.stat().st_size for file in scratch.glob("*/*"))

    table = pd.DataFrame([model for work in works for model in work.models], columns=Model._fields)
    first = f"{table.to_train.sum():,} of {counted(len(table), 'model')} would be trained"
    first = first if len(table) else f"{counted(sum(work.jobs for work in works), 'job')} would run"
    findings = [f"Dry run: {first}. Nothing was written."]
    if later := sum(plan.later_models for plan in unfinished):
        findings[0] += f" About {later:,} more will be planned from their results, and the time includes those."
    findings += dict.fromkeys(plan.setup.selected.summary for plan in plans if plan.setup.selected)
    if unfinished:
        findings += [*_costs(works, execution.jobs, stores), *remarks]
        if custom := [method.name for method in settings.trainers if isinstance(method, Trainer)]:
            findings.append(f"The time leaves out the training of {some(custom)}, and the memory is a guess.")
    summary: list[Block] = [_listing(table)] if len(table) else []
    summary += [Text(text, "finding") for text in findings]
    warnings = dict.fromkeys(text for plan in plans for text in plan.warnings)
    return StudyResult(output, tuple(findings), {"results": table}, tuple(summary), tuple(warnings))


def _work(plan: Plan, folder: StudyFolder, execution: Execution) -> Work:
    """One trial on the baseline gives the time for a token, and every model is taken to have that pace."""
    due, kept = {id(job): job for job in plan.due(folder, execution.keep_models)}, folder.kept()
    limit = math.inf if execution.scheduler or execution.executor else usable_memory(memory_limit())
    memory = plan.memory(limit) if due else 0
    if plan.baseline is None:
        return Work([], len(due), memory=memory)
    method, training = plan.setup.method, plan.baseline
    tell("Timing a few seconds of training")
    seconds = method.seconds(training) if due else 0
    pace, models, kept_models = seconds / training.view.word_counts.sum(), list[Model](), 0
    for job, views in _sizes(plan.jobs, plan.setup.start()):
        retrains = id(job) in due and any(evaluation.retrains for evaluation in job.missing(folder))
        for key, sizes in zip(job.models, views, strict=True):
            needed = retrains or (id(job) in due and not (key in kept and folder.read_model(key) is not None))
            models.append(Model(job.label, needed, *sizes, needed * pace * sizes[0]))
            kept_models += needed and (job.keep_model or execution.keep_models)
    if models:  # An encoder trains none, and its time is that of all its reading.
        seconds = sum(model.seconds for model in models) + seconds * plan.later_models
    disk = kept_models * 4 * method.dim * len(training.vocabulary)
    if isinstance(method, CountModel) and not any(folder.path.glob("shared/*.npz")):
        disk += 12 * count_cells(training.view, training.vocabulary, method.window)
    return Work(models, len(due) + plan.later_models, seconds, memory, disk)


def _sizes(jobs: Sequence[Job], start: View) -> Iterator[tuple[Job, list[tuple[int, int, int]]]]:
    """For each view of each job: its tokens, and the sentences removed and added."""

    def sizes(view: View) -> tuple[int, int, int]:
        change = view.difference()
        return int(view.word_counts.sum()), change["sentences_removed"], change["sentences_added"]

    built: dict[Hashable, list[list[tuple[int, int, int]]]] = defaultdict(list)
    most = 1 + BUILT_JOBS // len({job.alike for job in jobs})
    for job in counting(jobs, "Building the views"):
        if job.alike is None or len(built[job.alike]) < most:
            built[job.alike].append([sizes(recipe.expand(start)[0]) for recipe in job.recipes])
        yield job, built[job.alike][-1]


def _costs(works: Sequence[Work], jobs: int | None, stores: int) -> list[str]:
    seconds, memory = sum(work.seconds for work in works), max(work.memory for work in works)
    workers = jobs or workers_for(memory)
    busy = min(workers, sum(work.jobs for work in works))
    training = (
        f"about {duration(seconds / busy)} of training with {counted(busy, 'job')} at once ({duration(seconds)} on one "
        "core), scaled up from a short trial. Measuring and the report come on top"
    )
    return [
        f"Time: {training if seconds else 'no training is timed, and measuring is not estimated'}.",
        f"Memory: about {gigabytes(memory)} a job, and up to {gigabytes(workers * memory)} in all.",
        f"Disk: about {gigabytes(stores + sum(work.disk for work in works))} for the text, counts and models.",
    ]


def _listing(table: pd.DataFrame) -> Table:
    """The first models, and the mean of the others."""
    if len(table) > LISTED_MODELS:
        rest = table[LISTED_MODELS - 1 :]
        mean = {"model": f"{len(rest):,} more, on average", **rest.mean(numeric_only=True)}
        table = pd.concat([table[: LISTED_MODELS - 1], pd.DataFrame([mean])])
    rows = [
        [model, *map(number, sizes), duration(seconds) if needed else "done"]
        for model, needed, *sizes, seconds in table.itertuples(index=False)
    ]
    columns = [*labels("Model"), *map(Column, ("Tokens", "Removed", "Added", "Time"))]
    return Table("", "Models, with the sentences removed and added", columns, rows)


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{max(seconds, 1):.0f} s"
