"""A plan is the jobs of one method on one corpus, in rounds."""

import gc
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from firth.engine.folder import PlanEntry, StudyFolder
from firth.engine.jobs import Job, Setup
from firth.engine.results import Results
from firth.engine.sketch import Cost, Sketch
from firth.engine.vector_files import VectorFiles
from firth.methods.costs import PROCESS_BYTES
from firth.methods.method import Method
from firth.methods.training import Training
from firth.methods.vocabulary import Vocabulary
from firth.progress import Progress, counting, silent
from firth.records import to_plain

Round = Callable[[Results[Any]], Sequence[Job]]
"""Further jobs, from the results of all before them. A resumed study plans them again, so it must be pure."""


@dataclass(frozen=True)
class Expected:
    """A later round that a dry run can count: it is expected to cost what the jobs `like` would. They are never run."""

    plan: Round
    like: Sequence[Job]

    def __call__(self, results: Results[Any]) -> Sequence[Job]:
        return self.plan(results)


@contextmanager
def uncollected() -> Iterator[None]:
    """A large plan is millions of objects that all stay, so searching them for garbage only takes time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def usual_report(sketch: Sketch) -> Cost:
    """Of a report with a few figures and small tables, and of starting the program."""
    return Cost(sketch.steps(6e7), 60e6, 500e3)


@dataclass
class Plan:
    design: object
    jobs: list[Job]
    """No view may be much larger than the first one's baseline, from which memory is estimated."""
    warnings: list[str] = field(default_factory=list)
    later: list[Round] = field(default_factory=list)
    report: Callable[[Sketch], Cost] = usual_report
    """What its part of the report costs."""
    remarks: Callable[[], list[str]] = list
    """What a dry run adds."""
    _handed_out: int = 0

    @property
    def setup(self) -> Setup:
        return self.jobs[0].setup

    def entry(self, progress: Progress = silent) -> PlanEntry:
        tags = {frozenset(job.tags.items()) for job in self.jobs}
        if len(tags) < len(self.jobs) or not all(isinstance(tag, str | int | float) for own in tags for _, tag in own):
            raise ValueError("Each job of a plan needs tags of its own, whose values are text or numbers.")
        jobs = [job.entry for job in counting(self.jobs, "Naming the jobs", progress)]
        design, setup = json.loads(json.dumps(to_plain(self.design))), self.setup
        selection = setup.selected.summary if setup.selected else ""
        return PlanEntry(setup.corpus, setup.method.name, design, self.warnings, jobs, len(self.later), selection)

    def due(self, folder: StudyFolder, keep_models: bool, progress: Progress) -> list[Job]:
        """The jobs to do next, given that those of the last call are done. Rounds that are complete are passed."""
        begun = folder.keys()
        while True:
            fresh, self._handed_out = self.jobs[self._handed_out :], len(self.jobs)
            pending = [
                job
                for job in counting(fresh, "Checking what is already done", progress)
                if (job.measures and not (begun and job.key in begun)) or job.is_pending(folder, keep_models)
            ]
            if pending or not self.later:
                return pending
            progress("Planning the next round", 0, 1)
            self.jobs += self.later.pop(0)(Results(folder, self.entry(), type(self.design)))

    def expected(self) -> list[Job]:
        """The stand-ins for the rounds that are still to be planned."""
        return [job for later in self.later if isinstance(later, Expected) for job in later.like]

    @cached_property
    def baseline(self) -> tuple[Method, Training] | None:
        """The training that costs are estimated from; None if the jobs only read vector files."""
        method = self.setup.method
        if not isinstance(method, Method):
            return None
        view = self.jobs[0].recipe.expand(self.setup.start())[0].reference
        return method, Training(view, method._vocabulary(view), 1)

    def sketch(self, timing: bool) -> Sketch:
        if self.baseline is None:
            files = self.setup.method
            assert isinstance(files, VectorFiles)
            return Sketch(files.words, files.load(1).matrix.shape[1], 0, timing)
        method, training = self.baseline
        return Sketch(training.vocabulary.words, method.dim, int(training.view.word_counts.sum()), timing)

    def memory(self, jobs: Sequence[Job], limit: float) -> int:
        """The bytes that the largest of these jobs takes. One that does not fit in `limit` is refused."""
        measures = {id(measure): measure for job in jobs for measure in (*job.extras, *job.measures)}.values()
        models = max(1, *(len(job.recipes) for job in jobs))

        def measuring(sketch: Sketch) -> int:
            """A model comes with its context vectors."""
            most = max((measure.cost(sketch).memory for measure in measures), default=0)
            return int(PROCESS_BYTES + (models + 1) * sketch.model_bytes + most)

        sketch = self.sketch(timing=False)
        if self.baseline is None:
            return measuring(sketch)
        method, training = self.baseline

        def whole(vocabulary: Vocabulary) -> int:
            own = Sketch(vocabulary.words, sketch.dim, sketch.tokens, timing=False)
            return max(method._size(training.view, vocabulary).memory + (models - 1) * own.model_bytes, measuring(own))

        return method._memory_within(limit, training.view, training.vocabulary, whole)
