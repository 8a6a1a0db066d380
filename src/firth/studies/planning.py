"""From a study and its sources to its jobs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firth.corpus.joining import joined
from firth.corpus.options import JOINED_BY
from firth.corpus.phrases import with_phrases
from firth.corpus.source import Source
from firth.corpus.store import Corpus, is_store
from firth.errors import SettingsError, some, warn
from firth.progress import Progress
from firth.studies.ablation.plan import AblationPlanner
from firth.studies.comparison.plan import ComparisonPlanner
from firth.studies.designs import Comparison, Study
from firth.studies.jobs import Job, Plan, Planner
from firth.studies.reliability.plan import ReliabilityPlanner
from firth.tables.records import column_key
from firth.trainers.costs import Size, check_fits
from firth.trainers.methods import Method
from firth.views.view import View

PLANNERS: dict[str, Callable[[Any], Planner]] = {
    "ablate": AblationPlanner,
    "reliability": ReliabilityPlanner,
    "compare": ComparisonPlanner,
}
Family = tuple[Path, Method]
"""The jobs of one method on one store, which cost about the same."""


@dataclass(frozen=True)
class Planned:
    corpora: dict[str, Corpus]
    parts: list[dict[str, Any]]
    """For the manifest: one for each corpus and method."""
    jobs: list[Job]


def plan(
    study: Study, sources: Mapping[str, Source], folders: Sequence[Path], progress: Progress, jobs: int | None
) -> Planned:
    """Raw text is looked for among the stores in `folders`, and else ingested into the first."""
    planner = PLANNERS[study.command](study)
    if bool(sources) != bool(study.trainers):
        raise SettingsError("Vector files need no corpus. Leave it out." if sources else "Give a corpus to train on.")
    if isinstance(study, Comparison) and len(sources) == 1:
        (source,) = sources.values()
        if len(source.paths) > 1 and (column_key(study.by) == JOINED_BY or any(map(is_store, source.paths))):
            sources = source.apart()
    corpora = {name: source.open(folders, progress, jobs) for name, source in sources.items()}
    if isinstance(study, Comparison) and len(corpora) > 1:
        corpora = {" + ".join(corpora): joined(corpora, folders[0])}
    plain, entries = corpora, planner.phrases()
    corpora = {name: with_phrases(corpus, entries, folders[0]) for name, corpus in plain.items()}
    plans: list[tuple[str, Plan]] = [
        (name, planner.plan(corpus, method)) for name, corpus in corpora.items() for method in study.trainers
    ]
    for name, each in plans:
        if corpora[name] is not plain[name]:
            each.warnings.append(_joined_phrases(corpora[name], entries))
    if isinstance(planner, ReliabilityPlanner) and planner.study.vectors:
        plans = [("", planner.plan_files())]
    parts, planned = [], []
    for name, each in plans:
        own = [job.within(name) for job in each.jobs] if len(corpora) > 1 else each.jobs
        entry = {"corpus": name, "method": own[0].method.name, "design": each.design, "warnings": each.warnings}
        parts.append(entry | {"jobs": [job.planned() for job in own]})
        planned += own
    for message in dict.fromkeys(message for _, each in plans for message in each.warnings):
        warn(message)
    return Planned(corpora, parts, planned)


def _joined_phrases(corpus: Corpus, entries: Sequence[str]) -> str:
    spelled = list(dict.fromkeys(corpus.normalize(entries)))
    phrases = [entry for entry, index in zip(spelled, corpus.ids(spelled), strict=True) if "_" in entry and index >= 0]
    parts = {part for phrase in phrases for part in phrase.split("_")}
    absorbed = [entry for entry in spelled if entry in parts]
    return (
        f"Every model of this study reads {some(phrases, 4)} as one token, so no result of a study with other "
        "phrases is reused or comparable."
    ) + f" Inside a phrase, these do not count as themselves: {some(absorbed)}." * bool(absorbed)


def family_of(job: Job) -> Family | None:
    """None for a job that only reads vector files."""
    return (job.corpus, job.method) if job.corpus and isinstance(job.method, Method) else None


def baselines(jobs: Sequence[Job]) -> dict[Family, View]:
    """For each family, the baseline of its first job, which no other exceeds."""
    firsts = {family: job for job in reversed(jobs) if (family := family_of(job))}
    return {family: job.recipe.expand(Corpus(family[0]))[0].reference for family, job in firsts.items()}


def sizes(jobs: Sequence[Job], pending: Sequence[Job], memory: float) -> dict[Family, Size]:
    """The size of each family that has work left. One that does not fit in `memory` is refused."""
    unfinished = set(map(family_of, pending))
    views = baselines([job for job in jobs if family_of(job) in unfinished])
    return {
        (store, method): check_fits(method, view, method._vocabulary(view), memory)
        for (store, method), view in views.items()
    }
