"""A dry run: the models that a study would train, and what they would cost."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from firth.corpus.source import Source
from firth.corpus.store import Corpus
from firth.files import check_output, scratch_folder
from firth.progress import Progress
from firth.studies import planning
from firth.studies.designs import Study
from firth.studies.execution import Execution
from firth.studies.folder import FORMAT_VERSION, KIND, StudyFolder
from firth.trainers.costs import seconds_for
from firth.workers import memory_limit, one_thread, workers_for

RESULT_BYTES, REPORT_BYTES = 20_000, 2_000_000
"""About how large one measure's file is, and a report with its figures and tables."""
_SIZES = ["tokens", "sentences_removed", "sentences_added"]


@dataclass(frozen=True)
class Forecast:
    models: pd.DataFrame
    """A row for each model: whether it is still to be trained, its view's size, and its seconds on one core."""
    workers: int
    job_memory: int
    disk: int


def forecast(
    study: Study, sources: Mapping[str, Source], output: Path, execution: Execution, progress: Progress
) -> Forecast:
    """Reads what `output` already holds, and writes nothing there."""
    check_output(output, KIND, FORMAT_VERSION)
    folder = StudyFolder(output.resolve())
    with scratch_folder() as scratch:
        planned = planning.plan(study, sources, [scratch, folder.corpora], progress, execution.jobs)
        pending = [job for job in planned.jobs if job.is_pending(folder, execution.keep_models)]
        sizes = planning.sizes(planned.jobs, pending, math.inf if execution.scheduler else memory_limit())
        paces: dict[planning.Family, float] = {}
        for family, view in planning.baselines(planned.jobs).items():
            progress("Timing a few seconds of training", len(paces), len(planned.parts))
            with one_thread():
                paces[family] = seconds_for(family[1], view) / view.word_counts.sum() if family in sizes else 0.0

        disk = sum(file.stat().st_size for file in scratch.glob("*/*")) + REPORT_BYTES
        disk += sum(size.counts for size in sizes.values())
        disk += RESULT_BYTES * sum(len(job.missing(folder)) for job in pending)
        rows, corpus_at, waiting = [], cache(Corpus), {job.label for job in pending}
        for done, job in enumerate(planned.jobs):
            progress("Building the views", done, len(planned.jobs))
            if not (own := planning.family_of(job)):
                continue
            for recipe in job.recipes:
                change = recipe.expand(corpus_at(own[0]))[0].difference()
                change["tokens"] = change["baseline_tokens"] - change["tokens_removed"] + change["tokens_added"]
                key = job.model_key(recipe, job.seed)
                needed = job.label in waiting and not folder.model_path(key).exists()
                seconds = paces[own] * change["tokens"] * needed
                rows.append([job.label, needed, *(change[name] for name in _SIZES), seconds])
                disk += sizes[own].model if needed and (job.keep_model or execution.keep_models) else 0
    memory = max((size.memory for size in sizes.values()), default=0)
    models = pd.DataFrame(rows, columns=["model", "to_train", *_SIZES, "seconds"])
    return Forecast(models, execution.jobs or workers_for(memory), memory, disk)
