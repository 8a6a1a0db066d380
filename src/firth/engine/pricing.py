"""What the jobs of one plan would cost: their views, their training and their measures."""

import math
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from firth.engine.folder import StudyFolder
from firth.engine.jobs import Job, Measure
from firth.engine.planning import Plan, uncollected
from firth.engine.sketch import Cost
from firth.engine.vector_files import VectorFiles
from firth.methods.costs import timed
from firth.methods.training import Training
from firth.progress import Progress, counting
from firth.views.recipes import Recipe
from firth.views.view import View

BUILT_JOBS, FEWEST_BUILT = 200, 2
"""Of jobs that are `alike`, the views of so many are built in all, and at least so many of each kind."""
_ENTRY_BYTES = 330
"""Of a job in the manifest."""


class Model(NamedTuple):
    """A row of a dry run's table. The seconds are on one core, and include a share of its job's measures."""

    model: str
    to_train: bool
    tokens: int
    sentences_removed: int
    sentences_added: int
    seconds: float


@dataclass(frozen=True)
class _View:
    sizes: tuple[int, int, int]
    """Its tokens, and the sentences removed and added."""
    seconds: float
    """To build it and train on it."""
    model_bytes: int


class Pricing:
    """`training` and `measuring` are those of the jobs that are left, with the ones expected of later rounds."""

    def __init__(self, plan: Plan, folder: StudyFolder, keep_models: bool, limit: float, progress: Progress) -> None:
        self._plan, self._folder, self._keep_models, self._progress = plan, folder, keep_models, progress
        self._pending = plan.due(folder, keep_models, progress)
        self.expected = plan.expected() if self._pending else []
        self._begun, self._kept = folder.keys(), folder.kept()
        self.models: list[Model] = []
        self.training, self.measuring, self.report = Cost(), Cost(), Cost()
        self.jobs = self.borrowed = 0
        """How many jobs are left, and how many models have the sizes of another like them."""

        progress("Estimating the memory", 0, 1)
        self.memory = plan.memory(self._pending + self.expected, limit) if self._pending else 0
        self._sketch, self._baseline = plan.sketch(timing=bool(self._pending)), plan.baseline
        self.mapped = self._baseline[1].view.corpus.tokens.nbytes if self._baseline else 0
        """The bytes of the store that every job maps, and all share."""
        self._paces: dict[int, float] = {}
        self._shares, self._tokens_apart = False, 0
        """Whether work is shared, and the tokens of the slices that each share their own."""
        self._opening = timed(self._open) if self._pending else 0
        self._price_jobs()
        if self._pending:
            self.report = plan.report(self._sketch) + Cost(disk=_ENTRY_BYTES * len(plan.jobs))
        if self._pending and self._shares and self._baseline and not any(folder.path.glob("shared/*.npz")):
            method, training = self._baseline
            progress("Timing a few seconds of training", 0, 1)
            counts = method._size(training.view, training.vocabulary).counts
            times = max(1, self._tokens_apart / self._sketch.tokens)
            self.training += Cost(method._shared_seconds(training), disk=counts) * times

    @cached_property
    def _start(self) -> View:
        return self._plan.setup.start()

    def _open(self) -> object:
        """What every job does first."""
        setup = self._plan.setup
        return (
            setup.method.load(1) if isinstance(setup.method, VectorFiles) else setup.method._vocabulary(setup.start())
        )

    @uncollected()
    def _price_jobs(self) -> None:
        planned, expected = self._plan.jobs, self.expected
        waiting = set(map(id, [*self._pending, *expected]))
        costs: dict[int, Cost] = {}
        trained = written = measured = stored = 0.0
        for place, (job, views) in enumerate(self._with_views([*planned, *expected])):
            due, label = id(job) in waiting, job.label
            seconds = self._opening if due else 0
            missing = self._missing(job) if due else ()
            retrains = any(measure.retrains for measure in missing)
            for measure in missing:
                if (cost := costs.get(id(measure))) is None:
                    cost = costs[id(measure)] = measure.cost(self._sketch)
                seconds, stored = seconds + cost.seconds, stored + cost.disk
            measured, self.jobs = measured + seconds, self.jobs + due
            for recipe, view in zip(job.recipes, views, strict=True):
                if needed := due and (retrains or not (self._kept and self._is_kept(job, recipe))):
                    trained += view.seconds
                    written += view.model_bytes * (job.keep_model or self._keep_models)
                if place < len(planned):
                    self.models.append(Model(label, needed, *view.sizes, needed * view.seconds + seconds / len(views)))
        self.training, self.measuring = Cost(trained, disk=written), Cost(measured, disk=stored)

    def _with_views(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, list[_View]]]:
        built: dict[Hashable, list[list[_View]]] = defaultdict(list)
        most = max(FEWEST_BUILT, BUILT_JOBS // len({job.alike for job in jobs}))
        for job in counting(jobs, "Estimating the jobs", self._progress):
            like = built[job.alike]
            if job.alike is None or len(like) < most:
                like.append(views := [self._view(recipe) for recipe in job.recipes])
            else:
                views, self.borrowed = like[-1], self.borrowed + len(like[-1])
            yield job, views

    def _view(self, recipe: Recipe) -> _View:
        assert self._baseline is not None
        method, baseline = self._baseline
        start, began = self._start, time.perf_counter()
        view = recipe.expand(start)[0]
        counts = view.word_counts[baseline.vocabulary.ids]
        seconds, change, tokens = time.perf_counter() - began, view.difference(), int(view.word_counts.sum())
        if self._pending and tokens:
            # Time does not go in step with the text, so views of a very different size get a trial of their own.
            size = round(math.log(self._sketch.tokens / tokens, 3))
            if size not in self._paces:
                own = Training(view, method._vocabulary(view), 1)
                self._paces[size] = method._seconds(own) / tokens
            seconds += self._paces[size] * tokens
            self._shares |= method._shares_work(view)
            self._tokens_apart += tokens if recipe.stands_alone and view.baseline is None else 0
        rows = counts > 0 if recipe.stands_alone else view.reference.word_counts >= method.min_count
        sizes = tokens, change["sentences_removed"], change["sentences_added"]
        return _View(sizes, seconds, (4 * method.dim + 12) * min(int(rows.sum()), len(counts)))

    def _missing(self, job: Job) -> Sequence[Measure[Any]]:
        begun = self._begun and job.key in self._begun
        return job.missing(self._folder) if begun else [*job.extras, *job.measures]

    def _is_kept(self, job: Job, recipe: Recipe) -> bool:
        key = job.setup.key(recipe, job.seed)
        return key in self._kept and self._folder.read_model(key) is not None
