"""The jobs of an ablation study: a baseline for each seed, and its twin for each relation and strategy."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from firth.engine.analogy_costs import questions
from firth.engine.inputs import Inputs
from firth.engine.jobs import Job, Measure, Setup
from firth.engine.measures import Difference, TrainingRecord
from firth.engine.planning import Plan, usual_report
from firth.engine.sketch import Cost, Sketch
from firth.errors import SettingsError, some
from firth.methods.method import Method
from firth.probes.analogy import Analogies, Posed
from firth.probes.scoring import Scoring
from firth.relations.loading import load_relations
from firth.relations.relation import Relation
from firth.studies.ablation.measures import Frequencies, Plane, Ranks
from firth.studies.ablation.settings import Ablation
from firth.vectors.vectors import Vectors
from firth.views.recipes import Baseline
from firth.views.strategies import Ablated, strategy_named
from firth.views.view import View

BASELINE = "default"
LONG_SENTENCE = 100
"""A corpus with a tenth of its tokens in longer sentences was probably split into paragraphs."""


@dataclass(frozen=True)
class Design:
    relations: list[Relation]
    answerable: list[str]
    strategies: list[str]
    seeds: int
    pool: float
    scoring: Scoring
    dose: list[float]
    corpus_fraction: list[float]


def plan(study: Ablation, inputs: Inputs) -> Iterator[Plan]:
    given = load_relations(study.relations, study.only)
    texts = inputs.open(study.corpora, Analogies(tuple(given), study.scoring).words)
    for (name, text), method in itertools.product(texts.items(), study.method):
        relations = [relation.respelled(text.corpus.normalize) for relation in given]
        known = set(method._vocabulary(Baseline(pool=study.pool_share).expand(text)[0]).words)
        answerable = [relation.name for relation in relations if _answerable(relation, known, study)]
        if not answerable:
            missing = [word for relation in relations for word in relation.words if word not in known]
            raise SettingsError(
                f"No question can be answered: with min_count={method.min_count} the vocabulary lacks "
                f"{some(missing)}. Give --relations that suit this corpus, or lower --min-count."
            )
        doses, fractions = (sorted({*shares} - {0, 1}) for shares in (study.dose, study.corpus_fraction))
        for fraction in fractions:  # Refuses a sample that is too small, before anything is trained.
            method._vocabulary(Baseline(pool=study.pool_share, corpus_fraction=fraction).expand(text)[0])
        strategies = list(study.strategies)
        design = Design(
            relations, answerable, strategies, study.seeds, study.pool_share, study.scoring, doses, fractions
        )
        grid = _Grid(design, inputs.setup(name, method, metadata=()), inputs)
        jobs = [job for seed in range(1, study.seeds + 1) for job in grid.jobs(seed)]
        warnings = [*_missing_words(design, known, method), *_long_sentences(text)]
        yield Plan(design, jobs, warnings, report=partial(_report_cost, design, method.name))


def _report_cost(design: Design, method: str, sketch: Sketch) -> Cost:
    """ranks.csv has a row for each question and model, and each relation has figures of its own."""
    rows = letters = 0.0
    for relation in design.relations:
        models = [BASELINE, *(design.strategies if relation.name in design.answerable else ())]
        own = questions(relation, design.scoring, sketch)[0] * len(models) * design.seeds
        words = 2 * np.mean([len("".join(pair).encode()) for pair in relation.pairs])
        rows += own
        letters += own * (len(method + relation.name) + np.mean([*map(len, models)]) + words + 36)
    figures = Cost(sketch.steps(5e6), disk=100e3) * len(design.answerable)
    return usual_report(sketch) + figures + Cost(sketch.steps(100 * rows), 60e6 + 300 * rows, letters)


class _Grid:
    """Which models a study trains, and what is measured on each. Relations go by name."""

    def __init__(self, design: Design, setup: Setup, inputs: Inputs) -> None:
        self.design, self.setup, any_answer = design, setup, design.scoring.any_answer
        filed = {relation.name: inputs.filed(relation) for relation in design.relations}
        self.pairs = {name: relation.banned_pairs(any_answer) for name, relation in filed.items()}
        self.ranks = {name: Ranks(relation, design.scoring, about=name) for name, relation in filed.items()}
        self.planes = {name: Plane(filed[name], about=name) for name in design.answerable}
        self.frequencies = [Frequencies(relation, any_answer, about=name) for name, relation in filed.items()]
        self.always: list[Measure[Any]] = [TrainingRecord(), Difference()]

    def jobs(self, seed: int) -> Iterator[Job]:
        design = self.design
        yield self._baseline(seed)
        for relation in design.answerable:
            yield from (self._ablated(relation, strategy, seed) for strategy in design.strategies)
            yield from (self._ablated(relation, "remove", seed, dose=dose) for dose in design.dose)
        for fraction in design.corpus_fraction:
            yield self._baseline(seed, corpus_fraction=fraction)
            for relation, strategy in itertools.product(design.answerable, design.strategies):
                yield self._ablated(relation, strategy, seed, corpus_fraction=fraction)

    def _baseline(self, seed: int, **point: float) -> Job:
        measures = [*self.always, *self.ranks.values()]
        if seed == 1 and not point:
            measures += [*self.planes.values(), *self.frequencies]
        recipe = Baseline(pool=self.design.pool, corpus_fraction=point.get("corpus_fraction", 1.0))
        return Job(self.setup, recipe, seed, {"strategy": BASELINE, "seed": seed, **point}, measures, keep_model=True)

    def _ablated(self, relation: str, strategy: str, seed: int, **point: float) -> Job:
        """A `point` on the dose or size curve gets only its own ranks."""
        recipe = Ablated(
            parent=Baseline(pool=self.design.pool, corpus_fraction=point.get("corpus_fraction", 1.0)),
            pairs=self.pairs[relation],
            strategy=strategy_named(strategy),
            seed=seed,
            dose=point.get("dose", 1.0),
        )
        measures = [*self.always, self.ranks[relation]]
        if seed == 1 and not point:
            measures.append(self.planes[relation])
        spillover = [measure for name, measure in self.ranks.items() if name != relation and not point]
        tags: dict[str, str | float] = {"relation": relation, "strategy": strategy, "seed": seed, **point}
        return Job(self.setup, recipe, seed, tags, measures, spillover)


def _answerable(relation: Relation, known: set[str], scoring: Scoring) -> bool:
    words = sorted(known.intersection(Analogies((relation,), scoring).words))
    return bool(Posed(Vectors(words, np.ones((len(words), 1))), relation, scoring, exact=True).known.any())


def _missing_words(design: Design, known: set[str], method: Method) -> list[str]:
    return [
        f"{relation.name}: {len(missing)} of {len(relation.words)} words are not in the vocabulary "
        f"(min_count={method.min_count}{f', max_words={method.max_words}' if method.max_words else ''}), so "
        f"{'their questions are not answered' if relation.name in design.answerable else 'it has no score'}: "
        f"{some(missing)}."
        for relation in design.relations
        if (missing := [word for word in relation.words if word not in known])
    ]


def _long_sentences(text: View) -> list[str]:
    corpus, tokens, longest = text.corpus, 0, 0
    for first, last in corpus.stretches():
        lengths = np.diff(corpus.offsets[first : last + 1]) * text.repeats[first:last]
        longest = max(longest, int(lengths.max()))
        tokens += int(lengths[lengths > LONG_SENTENCE].sum())
    if (share := tokens / text.word_counts.sum()) < 0.1:
        return []
    return [
        f"{share:.0%} of the text is in sentences of over {LONG_SENTENCE} tokens (the longest "
        f"has {longest:,}). They are probably paragraphs, so a removal takes "
        "far more than a sentence. Ingest text that has its punctuation, or one sentence a line."
    ]
