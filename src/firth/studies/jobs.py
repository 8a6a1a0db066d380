"""A job trains one model on one core and writes its measures. It is a pure function of its fields."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Protocol

from firth.corpus.store import Corpus
from firth.errors import InputError
from firth.progress import Progress
from firth.settings import fingerprint
from firth.studies.folder import Result, StudyFolder
from firth.studies.vector_files import VectorFiles
from firth.trainers.methods import Method, Run
from firth.vectors.vectors import Vectors
from firth.version import __version__
from firth.views import recipes
from firth.views.recipes import Facts, Recipe
from firth.views.view import View
from firth.workers import one_thread


class Measure(ABC):
    """Something to find out about a view or its model. Subclasses are frozen dataclasses."""

    version: ClassVar[int] = 1
    """Raised whenever the same fields would give another result."""

    @cached_property
    def name(self) -> str:
        return f"{type(self).__name__.lower()}-{fingerprint(self, self.version)}"

    @abstractmethod
    def take(self, trial: "Trial") -> Result: ...


@dataclass(frozen=True)
class TrainingRecord(Measure):
    def take(self, trial: "Trial") -> Result:
        vectors = trial.vectors
        record = {name: value for name, value in vectors.training.items() if name != "firth"}
        return record | {"words": len(vectors), "words_without_vector": int((~vectors.present).sum())}


@dataclass(frozen=True)
class Job:
    corpus: Path | None
    digest: str
    recipe: Recipe
    method: Method | VectorFiles
    seed: int
    tags: Mapping[str, object]
    """Where the job stands in its study's tables."""
    measures: Mapping[str, Measure]
    extras: Mapping[str, Measure] = field(default_factory=dict)
    """Taken if the model is at hand, but no reason to train it again."""
    companions: tuple[Recipe, ...] = ()
    """Further views whose models are measured together with this one's."""
    keep_model: bool = False
    stage: int = 0
    """A job that reads other jobs' models runs after them. It would train them itself if they were missing."""
    corpus_name: str = ""
    """For labels, in a study of several corpora."""
    planned_by: str = __version__

    def within(self, corpus_name: str) -> "Job":
        return replace(self, corpus_name=corpus_name)

    def model_key(self, recipe: Recipe, seed: int) -> str:
        return fingerprint(self.digest, recipe, recipes.VERSION, self.method, self.method.version, seed)

    @cached_property
    def key(self) -> str:
        return self.model_key(self.recipe, self.seed)

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        """The views that this job is there to train."""
        return () if self.stage or self.corpus is None else (self.recipe, *self.companions)

    def unkept(self, folder: StudyFolder) -> list[Recipe]:
        return [recipe for recipe in self.recipes if not folder.model_path(self.model_key(recipe, self.seed)).exists()]

    def is_pending(self, folder: StudyFolder, keep_models: bool) -> bool:
        return bool(self.missing(folder) or (keep_models and self.unkept(folder)))

    @property
    def label(self) -> str:
        tags = (f"{name} {value}" for name, value in self.tags.items())
        return ", ".join(filter(None, [self.corpus_name, self.method.name, *tags]))

    def planned(self) -> dict[str, Any]:
        """The job's entry in the study's manifest."""
        names = {role: measure.name for role, measure in {**self.extras, **self.measures}.items()}
        return {
            "key": self.key,
            "label": self.label,
            "tags": self.tags,
            "measures": names,
            "required": list(self.measures),
            "models": [self.model_key(recipe, self.seed) for recipe in self.recipes],
        }

    def missing(self, folder: StudyFolder) -> list[Measure]:
        """The measures to take now. Extras come first, so that an interrupted job is never taken for done."""
        required, extras = (
            [measure for measure in group.values() if folder.read(self.key, measure.name) is None]
            for group in (self.measures, self.extras)
        )
        if not required and not folder.model_path(self.key).exists():
            extras = [measure for measure in extras if folder.result_path(self.key, measure.name).exists()]
        return extras + required


@dataclass(frozen=True)
class Plan:
    """The jobs for one method on one corpus."""

    design: dict[str, Any]
    """What the report needs to know beside the results."""
    jobs: list[Job]
    warnings: list[str]


class Planner(Protocol):
    """Made from a study before any corpus is read, so that a bad relation or word list is refused at once."""

    def phrases(self) -> list[str]:
        """The entries that need a token of their own if they are several words."""

    def plan(self, corpus: Corpus, method: Method) -> Plan: ...


class Trial:
    """A job under way. Its view and its vectors are made when a measure first asks for them."""

    def __init__(self, job: Job, folder: StudyFolder, keep_models: bool, progress: Progress) -> None:
        self.job, self.folder, self.progress = job, folder, progress
        self.keep_models = keep_models or job.keep_model
        self.shared = folder.path / "shared"
        self._expanded: dict[Recipe, tuple[View, Facts]] = {}

    @cached_property
    def corpus(self) -> Corpus:
        assert self.job.corpus is not None
        corpus = Corpus(self.job.corpus)
        if corpus.digest != self.job.digest:
            raise InputError(f"{corpus.path} was replaced while the study ran. Run the study again.")
        return corpus

    def expanded(self, recipe: Recipe) -> tuple[View, Facts]:
        """Only the job's own views are remembered, since a consensus may go through a thousand others."""
        found = self._expanded.get(recipe) or recipe.expand(self.corpus)
        if recipe == self.job.recipe or recipe in self.job.companions:
            self._expanded[recipe] = found
        return found

    @property
    def view(self) -> View:
        return self.expanded(self.job.recipe)[0]

    @property
    def facts(self) -> Facts:
        return self.expanded(self.job.recipe)[1]

    @cached_property
    def vectors(self) -> Vectors:
        return self.model(self.job.recipe, self.job.seed)

    def model(self, recipe: Recipe, seed: int) -> Vectors:
        method = self.job.method
        if isinstance(method, VectorFiles):
            return method.load(seed)
        key = self.job.model_key(recipe, seed)
        vectors = self.folder.read_model(key)
        if vectors is None:
            view = self.expanded(recipe)[0]
            vectors = method._train(Run(view, method._vocabulary(view), seed, 1, self.progress, self.shared))
            if self.keep_models:
                self.folder.write_model(key, vectors)
        return vectors


def perform(job: Job, folder: StudyFolder, keep_models: bool, progress: Progress) -> None:
    if job.planned_by != __version__:  # A worker may join after the others were checked.
        raise InputError(f"Its worker has Firth {__version__}, and the study needs {job.planned_by}.")
    with one_thread():
        trial = Trial(job, folder, keep_models, progress)
        for recipe in job.unkept(folder) if keep_models else ():
            trial.model(recipe, job.seed)
        for measure in job.missing(folder):
            folder.write(job.key, measure.name, measure.take(trial))
