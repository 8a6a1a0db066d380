"""The jobs of an ablation study: a baseline for each seed, and its twin for each relation and strategy."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from firth.corpus.store import Corpus
from firth.errors import SettingsError, some
from firth.measures.analogy import Posed
from firth.measures.scoring import Scoring
from firth.relations.loading import load_relations
from firth.relations.relation import Relation
from firth.studies.ablation.measures import Difference, Frequencies, Plane, Ranks
from firth.studies.designs import Ablation
from firth.studies.jobs import Job, Measure, Plan, TrainingRecord
from firth.trainers.methods import Method
from firth.vectors.vectors import Vectors
from firth.views.recipes import Ablated, Baseline

BASELINE = "default"
LONG_SENTENCE = 100
"""A corpus with a tenth of its tokens in longer sentences was probably split into paragraphs."""


class AblationPlanner:
    def __init__(self, study: Ablation) -> None:
        self.study = study
        self.relations = load_relations(study.relations, study.only)

    def phrases(self) -> list[str]:
        pairs = [pair for relation in self.relations for pair in relation.banned_pairs(self.study.any_answer)]
        return [word for pair in pairs for word in pair]

    def plan(self, corpus: Corpus, method: Method) -> Plan:
        study = self.study
        relations = [relation.respelled(corpus.normalize) for relation in self.relations]
        known = set(method._vocabulary(Baseline(pool=study.pool_share).expand(corpus)[0]).words)
        answerable = [relation for relation in relations if _answerable(relation, known, study)]
        if not answerable:
            missing = [word for relation in relations for word in relation.words if word not in known]
            raise SettingsError(
                f"No question can be answered: with min_count={method.min_count} the vocabulary lacks "
                f"{some(missing)}. Give --relations that suit this corpus, or lower --min-count."
            )
        doses, fractions = (sorted({*shares} - {0, 1}) for shares in (study.dose, study.corpus_fraction))
        for fraction in fractions:  # Refuses a sample that is too small, before anything is trained.
            method._vocabulary(Baseline(pool=study.pool_share, corpus_fraction=fraction).expand(corpus)[0])
        grid = _Grid(study, partial(Job, corpus.path, corpus.digest, method=method), relations, answerable)
        jobs = [job for seed in range(1, study.seeds + 1) for job in grid.jobs(seed, doses, fractions)]
        design = {
            "relations": [dataclasses.asdict(relation) for relation in relations],
            "answerable": [relation.name for relation in answerable],
            "strategies": study.strategies,
            "seeds": study.seeds,
            "pool": study.pool_share,
            "scoring": study.scoring.model_dump(),
            "dose": doses,
            "corpus_fraction": fractions,
        }
        return Plan(design, jobs, _missing_words(relations, answerable, known, method) + _long_sentences(corpus))


class _Grid:
    """Which models a study trains, and what is measured on each."""

    def __init__(
        self, study: Ablation, job: Callable[..., Job], relations: list[Relation], answerable: list[Relation]
    ) -> None:
        self.study, self.job, self.answerable = study, job, answerable
        self.ranks = {f"ranks:{relation.name}": Ranks(relation, study.scoring) for relation in relations}
        self.planes = {f"plane:{relation.name}": Plane(relation) for relation in answerable}
        self.frequencies = {
            f"frequencies:{relation.name}": Frequencies(relation, study.any_answer) for relation in relations
        }
        self.always: dict[str, Measure] = {"training": TrainingRecord(), "difference": Difference()}

    def jobs(self, seed: int, doses: list[float], fractions: list[float]) -> Iterator[Job]:
        yield self._baseline(seed)
        for relation in self.answerable:
            yield from (self._ablated(relation, strategy, seed) for strategy in self.study.strategies)
            yield from (self._ablated(relation, "remove", seed, dose=dose) for dose in doses)
        for fraction in fractions:
            yield self._baseline(seed, corpus_fraction=fraction)
            for relation, strategy in itertools.product(self.answerable, self.study.strategies):
                yield self._ablated(relation, strategy, seed, corpus_fraction=fraction)

    def _baseline(self, seed: int, **point: float) -> Job:
        measures = self.always | self.ranks | (self.planes | self.frequencies if seed == 1 and not point else {})
        tags = {"strategy": BASELINE, "seed": seed, **point}
        return self.job(
            Baseline(pool=self.study.pool_share, **point), seed=seed, tags=tags, measures=measures, keep_model=True
        )

    def _ablated(self, relation: Relation, strategy: str, seed: int, **point: float) -> Job:
        """A `point` on the dose or size curve gets only its own ranks."""
        baseline = Baseline(pool=self.study.pool_share, corpus_fraction=point.get("corpus_fraction", 1.0))
        pairs = relation.banned_pairs(self.study.any_answer)
        recipe = Ablated(baseline=baseline, pairs=pairs, strategy=strategy, seed=seed, dose=point.get("dose", 1.0))
        ranks, plane = f"ranks:{relation.name}", f"plane:{relation.name}"
        measures = (
            self.always | {ranks: self.ranks[ranks]} | ({plane: self.planes[plane]} if seed == 1 and not point else {})
        )
        spillover = {role: measure for role, measure in self.ranks.items() if role != ranks and not point}
        tags = {"relation": relation.name, "strategy": strategy, "seed": seed, **point}
        return self.job(recipe, seed=seed, tags=tags, measures=measures, extras=spillover)


def _answerable(relation: Relation, known: set[str], scoring: Scoring) -> bool:
    words = sorted(known & {word for pair in relation.banned_pairs(scoring.any_answer) for word in pair})
    return bool(Posed(Vectors(words, np.ones((len(words), 1))), relation, scoring, exact=True).known.any())


def _missing_words(relations: list[Relation], answerable: list[Relation], known: set[str], method: Method) -> list[str]:
    return [
        f"{relation.name}: {len(missing)} of {len(relation.words)} words are not in the vocabulary "
        f"(min_count={method.min_count}{f', max_words={method.max_words}' if method.max_words else ''}), so "
        f"{'their questions are not answered' if relation in answerable else 'it has no score'}: {some(missing)}."
        for relation in relations
        if (missing := [word for word in relation.words if word not in known])
    ]


def _long_sentences(corpus: Corpus) -> list[str]:
    tokens = 0
    for first, last in corpus.stretches():
        lengths = np.diff(corpus.offsets[first : last + 1])
        tokens += int(lengths[lengths > LONG_SENTENCE].sum())
    if tokens < 0.1 * len(corpus.tokens):
        return []
    return [
        f"{tokens / len(corpus.tokens):.0%} of the text is in sentences of over {LONG_SENTENCE} tokens (the longest "
        f"has {corpus.description['longest_sentence_length']:,}). They are probably paragraphs, so a removal takes "
        "far more than a sentence. Ingest text that has its punctuation, or one sentence a line."
    ]
