"""The jobs of an association study: a space and its readings, a model for each slice, or a file's vectors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from firth.engine.inputs import Inputs
from firth.engine.jobs import Job, Measure, Setup
from firth.engine.measures import TrainingRecord
from firth.engine.planning import Expected, Plan, Round
from firth.engine.results import Results
from firth.engine.sketch import Cost, Sketch
from firth.engine.vector_files import VectorFiles
from firth.errors import SettingsError
from firth.methods.method import Method
from firth.probes.association import OfCosines
from firth.probes.own import Own
from firth.relations.lists import Lists
from firth.studies.association.design import Asked, Cells, Counts, Design
from firth.studies.association.evidence import Carried, Examples, Question
from firth.studies.association.holding import gives_value, held, too_rare
from firth.studies.association.measures import Crossed, Scores
from firth.studies.association.report import DETAILED
from firth.studies.association.results import AssociationResults
from firth.studies.association.settings import Association
from firth.studies.probing import check_words, respelled
from firth.studies.slicing import Cut, Sliced, SliceSize
from firth.studies.spaces import SEED, batches, reading_job, space_jobs
from firth.views.bootstrap import Bootstrap
from firth.views.recipes import Baseline
from firth.views.slices import WHOLE, Part
from firth.views.uses import find_uses

MOST_SLICES, MOST_CELLS, EXPLAINED = 100, 500, 6
USES_A_JOB, USES_FOR_A_COSINE = 4_000_000, 500
"""One cosine's arithmetic takes as long as summing the contexts of the second number of uses."""
UNEQUAL = 2
"""Slices whose tokens differ by this factor are warned of, where that biases a value."""


def plan(study: Association, inputs: Inputs) -> Iterator[Plan]:
    lists = study._lists()
    typed = study._probes(lists)
    if not study.corpora and study.encoder:
        raise SettingsError("Give a corpus for the encoder to read.")
    if not study.corpora:
        yield _fixed(study, typed, lists)
        return
    if study.measure == "contexts":
        for probe in [probe for probe in typed if isinstance(probe, Own)]:
            probe.scores(probe.cosines(probe.trial)[None])  # Refuses one that needs vectors.
    spaces = study._spaces()
    name, text = study._open(inputs, [word for probe in typed for word in probe.words])
    probes, cut = respelled(typed, text.corpus.normalize), study._cut(text, MOST_SLICES)
    words = list(dict.fromkeys(word for probe in probes for word in probe.words))
    ids = text.corpus.ids(words)
    uses = dict(zip(words, np.where(ids >= 0, text.word_counts[ids], 0).tolist(), strict=True))
    cells = Cells(cut.slices)
    if len(cells.listed) > MOST_CELLS:
        raise SettingsError(
            f"within={study.within} cuts the slices into {len(cells.listed) - len(cut.slices.names):,} parts, and the "
            f"limit is {MOST_CELLS - len(cut.slices.names)}. Cut numbers or dates more coarsely, as in year:20."
        )
    design = Design(
        measure=study.measure,
        probes=list(map(_asked, probes)),
        cells=cells.listed,
        series=cut.slices.series,
        strata=cut.slices.strata.names,
        **cut.described,
    )
    warnings = [*check_words(probes, [word for word in words if not uses[word]], lists, "the corpus"), *cut.warnings]
    for method, min_count in spaces:
        planner = _Planner(cut, cells, probes, uses, design, warnings)
        if study.measure == "contexts":
            yield planner.contexts(space_jobs(inputs, name, method, cut, words), min_count)
        else:
            yield planner.vectors(inputs.setup(name, method, metadata=cut.digest), method, study.resamples)


@dataclass(frozen=True)
class _Planner:
    cut: Cut
    cells: Cells
    probes: list[OfCosines]
    uses: dict[str, int]
    design: Design
    warnings: list[str]

    def contexts(self, first: list[Job], min_count: int) -> Plan:
        setup, sizes, before = first[0].setup, dict[str, tuple[int, int]](), set[str]()
        for probe in self.probes:  # A job keeps the sums of the probe before, which an axis's words share.
            cosines = len(probe.sides[0]) * len(probe.sides[1]) * len(self.cells.listed)
            sizes[probe.name] = sum(self.uses[word] for word in set(probe.words) - before), cosines
            before = set(probe.words)
        costs, readings = [uses + USES_FOR_A_COSINE * cosines for uses, cosines in sizes.values()], list[Job]()
        for number, batch in enumerate(batches(self.probes, costs, USES_A_JOB), 1):
            uses, cosines = np.sum([sizes[probe.name] for probe in batch], axis=0).tolist()
            measure = Crossed(self.cut.slicing, self.cut.digest, batch, min_count, uses, cosines)
            readings.append(reading_job(setup, measure, batch=number))

        def evidence(questions: tuple[Question, ...]) -> list[Job]:
            return [reading_job(setup, Carried(self.cut.slicing, self.cut.digest, questions), step="evidence")]

        later: list[Round] = [Expected(lambda _: readings, readings), self._explaining(evidence)]
        return Plan(replace(self.design, batches=len(readings)), first, list(self.warnings), later, self._report)

    def vectors(self, setup: Setup, method: Method, resamples: int) -> Plan:
        text, group = self.cut.text, self.cut.slicing.group
        parts = [Part(slicing=self.cut.slicing, slice=own, stratum=stratum) for own, stratum in self.cells.listed]
        tokens, faults = zip(*(_tried(method, part, self.cut) for part in parts), strict=True)
        counts = {}
        for batch in batches(list(self.uses), list(self.uses.values()), USES_A_JOB):
            for word, uses in find_uses(text, batch).items():
                times, groups = self.cells.tally(uses)
                rare = (too_rare(*own, method.min_count, group) for own in zip(times, groups, strict=True))
                counts[word] = Counts(times, groups, [own or fault for own, fault in zip(rare, faults, strict=True)])
        probes, jobs = tuple(held(probe, counts) for probe in self.probes), []
        resampled = [Scores(probes, spare_words=False)]
        for cell in np.argsort(np.negative(tokens), kind="stable").tolist():  # The first job is to be the largest.
            if not faults[cell] and any(all(gives_value(counts[w].lacks[cell]) for w in p.words) for p in probes):
                whole: list[Measure[Any]] = [Scores(probes, spare_words=True), TrainingRecord()]
                tags: dict[str, str | float] = {"slice": self.design.cell_name(cell), "resample": 0}
                jobs.append(Job(setup, parts[cell], SEED, tags, whole, keep_model=True))
                for number in range(1, resamples + 1):
                    recipe = Bootstrap(
                        parent=parts[cell], unit="documents", seed=number * len(parts) + cell, group=group
                    )
                    jobs.append(Job(setup, recipe, SEED + number, tags | {"resample": number}, resampled, alike=cell))
        if not jobs:
            word = next(word for word, own in counts.items() if not any(map(gives_value, own.lacks)) or any(own.lacks))
            raise SettingsError(
                f"No slice has enough text for any probe: “{word}” {next(filter(None, counts[word].lacks))}. "
                "Lower --min-count, or use larger slices."
            )

        def evidence(questions: tuple[Question, ...]) -> list[Job]:
            measure = Examples(self.cut.slicing, questions)
            return [Job(setup, Baseline(), SEED, {"step": "evidence"}, [measure], trains=False)]

        sources = [len(np.unique(self.cells.groups[own == i])) for own, n in self.cells.layers for i in range(n)]
        lists = [list(probe.lists) for probe in probes]
        design = replace(self.design, resamples=resamples, counts=counts, held=lists, sources=sources)
        return Plan(
            design,
            jobs,
            [*self.warnings, *_check_sizes(self.design.slices)],
            [self._explaining(evidence)],
            self._report,
        )

    def _report(self, sketch: Sketch) -> Cost:
        shown, rows = min(len(self.probes), DETAILED), len(self.probes) * len(self.cells.listed)
        return Cost(sketch.steps(3e7 + 8e5 * shown + 2000 * rows), 30e6 + 2000 * rows, 3e5 + 4e4 * shown + 350 * rows)

    def _explaining(self, jobs: Callable[[tuple[Question, ...]], list[Job]]) -> Round:
        return Expected(lambda results: jobs(self._questions(results)), jobs(()))

    def _questions(self, results: Results[Design]) -> tuple[Question, ...]:
        probes = {probe.name: probe for probe in self.probes}
        return tuple(
            Question(probes[each.asked.name].over(each.lists), each.name, each.telling_slices())
            for each in AssociationResults(results).ranked[:EXPLAINED]
            if each.telling_slices()
        )


def _tried(method: Method, part: Part, cut: Cut) -> tuple[int, str]:
    """A cell's tokens, and why no model can be trained on it."""
    view = part.expand(cut.text)[0]
    try:
        method._vocabulary(view)
    except SettingsError as error:
        return 0, f"has no model ({error})"
    return int(view.word_counts.sum()), ""


def _fixed(study: Association, typed: list[OfCosines], lists: Lists) -> Plan:
    assert study.vectors is not None
    given = [name for name in (*Sliced.model_fields, "where") if name != "corpora" and getattr(study, name)]
    if given or study.method[0].min_count != type(study.method[0])().min_count:
        raise SettingsError(f"The option {[*given, 'min_count'][0]} needs a corpus, and only vectors are given.")
    files = VectorFiles.read([study.vectors], study.limit)
    probes, known = respelled(typed, files.spelled), set(files.words)
    words = dict.fromkeys(word for probe in probes for word in probe.words)
    counts = {word: Counts([0], [0], ["" if word in known else "has no vector"]) for word in words}
    warnings = list(check_words(probes, [word for word in words if word not in known], lists, study.vectors.name))
    kept = tuple(held(probe, counts) for probe in probes)
    design = Design(
        measure="fixed",
        probes=list(map(_asked, probes)),
        cells=[(0, None)],
        counts=counts,
        held=[list(probe.lists) for probe in kept],
        file=study.vectors.name,
        slices=[SliceSize(WHOLE, 0, 0, 0)],
    )
    scores = Scores(kept, spare_words=True, permute_words=True)
    return Plan(design, [Job(Setup(files), Baseline(), 1, {"slice": WHOLE, "resample": 0}, [scores])], warnings)


def _asked(probe: OfCosines) -> Asked:
    return Asked(probe.name, type(probe).__name__.lower(), list(probe.lists))


def _check_sizes(sizes: Sequence[SliceSize]) -> Iterator[str]:
    least, most = (pick(sizes, key=lambda size: size.tokens) for pick in (min, max))
    if most.tokens >= UNEQUAL * least.tokens:
        yield (
            f"The slices differ much in size: “{most.name}” has {most.tokens / least.tokens:,.1f} times the tokens of "
            f"“{least.name}”. A trained cosine depends on the amount of text, so a difference or a trend may show "
            "size alone, and no interval allows for that. --measure contexts does not have this bias."
        )
