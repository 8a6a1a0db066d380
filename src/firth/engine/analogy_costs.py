"""What answering analogy questions costs. They grow with the square of a relation's pairs."""

from functools import partial

import numpy as np

from firth.engine.sketch import Cost, Sketch
from firth.probes.analogy import Analogies, questions_of
from firth.probes.ranking import rank_answers
from firth.probes.scoring import Scoring
from firth.probes.set_solvers import rank_by_pair
from firth.relations.relation import Relation
from firth.vectors.vectors import Vectors

_TRIAL_QUESTIONS, _TRIAL_WORDS, _TRIAL_PAIRS = 5000, 64, 8
_QUESTION_BYTES = 250


def questions(relation: Relation, scoring: Scoring, sketch: Sketch) -> tuple[int, int]:
    """How many are asked, and about how many of those have all their words in the vocabulary."""
    known = np.array([*(sketch.known.issuperset(pair) for pair in relation.pairs), True])  # The last is for -1.
    asked = questions_of(relation, scoring)
    return len(asked), int(known[asked].all(axis=1).sum())


def analogy_cost(probe: Analogies, sketch: Sketch) -> Cost:
    cost, solver = Cost(memory=sketch.model_bytes), probe.scoring.solver
    for relation in probe.relations:
        asked, answered = questions(relation, probe.scoring, sketch)
        pairs = len(relation.pairs)
        if probe.scoring.by_pair:
            few, more = (
                sketch.trial((solver, pairs, n), partial(_by_pair, solver, pairs, n)) for n in (1, _TRIAL_PAIRS)
            )
            seconds = few + max(more - few, 0) * answered / (_TRIAL_PAIRS - 1)
        else:
            ranking = sketch.trial(solver, partial(_ranking, solver == "3cosmul")) / _TRIAL_QUESTIONS
            product = sketch.trial("product", lambda vectors: vectors.unit[:_TRIAL_WORDS] @ vectors.unit.T)
            seconds = ranking * answered + product * len(sketch.known.intersection(relation.words)) / _TRIAL_WORDS
        cost += Cost(seconds + sketch.steps(10 * asked + 300 * pairs), sketch.model_bytes + _QUESTION_BYTES * asked)
    return cost


def _ranking(multiply: bool, vectors: Vectors) -> object:
    rows = np.random.default_rng(0).integers(min(len(vectors), _TRIAL_WORDS), size=(_TRIAL_QUESTIONS, 4))
    return rank_answers(vectors, rows[:, :3], rows[:, 3:], rows[:, :3], multiply)


def _by_pair(solver: str, pairs: int, asked: int, vectors: Vectors) -> object:
    rows, own = np.arange(2 * pairs).reshape(-1, 2) % len(vectors), np.arange(asked) % pairs
    return rank_by_pair(vectors, solver, rows, own, rows[own, 1:], rows[own, :1])
