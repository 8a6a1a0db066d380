"""A plan is the jobs of one method on one corpus, in rounds."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from firth.engine.folder import PlanEntry, StudyFolder
from firth.engine.jobs import Job, Setup
from firth.engine.results import Results
from firth.methods.costs import Size
from firth.methods.method import Method
from firth.methods.training import Training
from firth.records import to_plain

Round = Callable[[Results[Any]], Sequence[Job]]
"""Further jobs, from the results of all before them. A resumed study plans them again, so it must be pure."""


@dataclass
class Plan:
    design: object
    jobs: list[Job]
    """No view may be much larger than the first one's baseline, from which memory is estimated."""
    warnings: list[str] = field(default_factory=list)
    later: list[Round] = field(default_factory=list)
    _handed_out: int = 0

    @property
    def setup(self) -> Setup:
        return self.jobs[0].setup

    def entry(self) -> PlanEntry:
        tags = {frozenset(job.tags.items()) for job in self.jobs}
        if len(tags) < len(self.jobs) or not all(isinstance(tag, str | int | float) for own in tags for _, tag in own):
            raise ValueError("Each job of a plan needs tags of its own, whose values are text or numbers.")
        design, jobs = json.loads(json.dumps(to_plain(self.design))), [job.entry for job in self.jobs]
        setup = self.setup
        selection = setup.selected.summary if setup.selected else ""
        return PlanEntry(setup.corpus, setup.method.name, design, self.warnings, jobs, len(self.later), selection)

    def due(self, folder: StudyFolder, keep_models: bool) -> list[Job]:
        """The jobs to do next, given that those of the last call are done. Rounds that are complete are passed."""
        while True:
            fresh, self._handed_out = self.jobs[self._handed_out :], len(self.jobs)
            pending = [job for job in fresh if job.is_pending(folder, keep_models)]
            if pending or not self.later:
                return pending
            self.jobs += self.later.pop(0)(Results(folder, self.entry(), type(self.design)))

    def baseline(self) -> tuple[Method, Training] | None:
        """The training that costs are estimated from; None if the jobs only read vector files."""
        method = self.setup.method
        if not isinstance(method, Method):
            return None
        view = self.jobs[0].recipe.expand(self.setup.start())[0].reference
        return method, Training(view, method._vocabulary(view), 1)

    def size(self, memory: float) -> Size:
        """Of one job. One that does not fit in `memory` is refused."""
        if (baseline := self.baseline()) is None:
            return Size(0, 0, 0)
        method, training = baseline
        return method._size_within(memory, training.view, training.vocabulary)
