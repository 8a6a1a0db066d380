"""The jobs of an ablation study: a baseline for each seed, and its twin for each relation and strategy."""

import dataclasses
from functools import partial

import numpy as np

from firth.corpus.store import Corpus
from firth.errors import SettingsError, some
from firth.relations.loading import load_relations
from firth.relations.relation import Relation
from firth.studies.ablation.measures import Difference, Frequencies, Plane, Ranks
from firth.studies.designs import Ablation
from firth.studies.jobs import Job, Measure, Plan, TrainingRecord
from firth.trainers.methods import Method
from firth.views.recipes import Ablated, Baseline

BASELINE = "default"
LONG_SENTENCE = 100
"""A corpus with a tenth of its tokens in longer sentences was probably split into paragraphs."""


class AblationPlanner:
    def __init__(self, study: Ablation) -> None:
        self.study = study
        self.relations = load_relations(study.relations, study.only)

    def plan(self, corpus: Corpus, method: Method) -> Plan:
        study = self.study
        relations = [relation.respelled(corpus.normalize) for relation in self.relations]
        baseline = Baseline(pool=study.pool_share)
        known = set(method._vocabulary(baseline.expand(corpus)[0]).words)
        warnings = _missing_words(relations, known, method) + _long_sentences(corpus)
        answerable = [relation for relation in relations if _answerable(relation, known)]
        if not answerable:
            missing = [word for relation in relations for word in relation.words if word not in known]
            raise SettingsError(
                f"No question can be answered: with min_count={method.min_count} the vocabulary lacks "
                f"{some(missing)}. Give --relations that suit this corpus, or lower --min-count."
            )

        ranks = {f"ranks:{relation.name}": Ranks(relation) for relation in relations}
        always: dict[str, Measure] = {"training": TrainingRecord(), "difference": Difference()}
        jobs = []
        for seed in range(1, study.seeds + 1):
            job = partial(Job, corpus.path, corpus.digest, method=method, seed=seed)
            measures = always | ranks
            if seed == 1:
                measures |= {f"frequencies:{relation.name}": Frequencies(relation) for relation in relations}
                measures |= {f"plane:{relation.name}": Plane(relation) for relation in answerable}
            jobs.append(
                job(baseline, tags={"strategy": BASELINE, "seed": seed}, measures=measures, keep_model=True)
            )
            for relation in answerable:
                name = relation.name
                measures = always | {f"ranks:{name}": ranks[f"ranks:{name}"]}
                if seed == 1:
                    measures[f"plane:{name}"] = Plane(relation)
                for strategy in study.strategies:
                    recipe = Ablated(baseline=baseline, pairs=relation.pairs, strategy=strategy, seed=seed)
                    jobs.append(
                        job(
                            recipe,
                            tags={"relation": name, "strategy": strategy, "seed": seed},
                            measures=measures,
                        )
                    )
        design = {
            "relations": [dataclasses.asdict(relation) for relation in relations],
            "answerable": [relation.name for relation in answerable],
            "strategies": study.strategies,
            "seeds": study.seeds,
            "pool": study.pool_share,
        }
        return Plan(design, jobs, warnings)


def _answerable(relation: Relation, known: set[str]) -> bool:
    pair_known = np.array([known.issuperset(pair) for pair in relation.pairs])
    return bool(pair_known[relation.questions].all(axis=1).any())


def _missing_words(relations: list[Relation], known: set[str], method: Method) -> list[str]:
    warnings = []
    for relation in relations:
        if missing := [word for word in relation.words if word not in known]:
            effect = "their questions are not answered" if _answerable(relation, known) else "it has no score"
            warnings.append(
                f"{relation.name}: {len(missing)} of {len(relation.words)} words are not in the vocabulary "
                f"(min_count={method.min_count}), so {effect}: {some(missing)}."
            )
    return warnings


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
