"""What a relation does for pairs that were never seen together."""

import itertools
from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firth.probes.analogy import UNKNOWN, credit
from firth.relations.relation import Relation
from firth.stats.intervals import Estimate, Floats, Scored, over_relations
from firth.studies.ablation.design import BASELINE
from firth.studies.ablation.results import SCORE, AblationResults
from firth.views.strategies import half_of

HOLDOUT, ASKED = "holdout", "asked"
REMOVED = {ASKED: (False, True), "example": (True, False), "both": (True, True), "neither": (False, False)}
"""Whether a question's example pair, and its asked pair, lost their sentences."""


@dataclass(frozen=True)
class Halves:
    """One relation's answered questions. The other arrays have the shape (seeds, halves, questions)."""

    questions: NDArray[np.int64]
    before: Floats
    after: Floats
    nearest: Floats
    removed: NDArray[np.bool_]
    """With a last axis for the example pair and the asked one."""
    guessed: Floats
    """The most that could be expected from knowing the removed pairs' answers, but not which goes with which."""

    def among(self, kind: str) -> NDArray[np.bool_]:
        return np.asarray((self.removed == REMOVED[kind]).all(axis=-1))

    def mean(self, values: Floats, kind: str) -> float:
        return float(values[self.among(kind)].mean())

    def scored(self, values: Floats, kind: str) -> Scored:
        seeds = len(values)
        return Scored(values.reshape(seeds, -1), np.tile(self.questions, (2, 1)), self.among(kind).reshape(seeds, -1))


def _halves(results: AblationResults, relation: Relation) -> Halves | None:
    """Over the seeds that have their baseline and both halves."""
    questions, banned, rows = results.questions(relation), relation.banned_pairs(results.scoring.any_answer), []
    for seed in results.seeds:
        before, tags = results.ranks(relation, BASELINE, seed), [dict[str, int](), {"half": 1}]
        after = [results.ranks(relation, HOLDOUT, seed, **own) for own in tags]
        nearest = [results.nearest(relation, HOLDOUT, seed, **own) for own in tags]
        if before is None or any(own is None for own in after):
            continue
        answered = before != UNKNOWN
        for half in (0, 1):
            gone = set(map(frozenset, half_of(banned, seed, half)))
            removed = np.array([*(frozenset(pair) in gone for pair in relation.pairs), False])[questions[answered]]
            ranks = before, after[half], nearest[half]
            scores = [np.full(len(removed), np.nan) if own is None else credit(own[answered])[SCORE] for own in ranks]
            answers = [relation.pairs[pair][1] for pair in questions[answered][removed[:, 1], 1]]
            rows.append([*scores, removed, np.full(len(removed), _guessing(answers))])
    if not rows:
        return None
    arrays = (np.array(own).reshape(-1, 2, *own[0].shape) for own in zip(*rows, strict=True))
    return Halves(questions[answered], *arrays)


def _guessing(answers: list[str]) -> float:
    """The mean reciprocal rank of naming these answers in the order of their frequency."""
    shares = np.sort(np.unique(answers, return_counts=True)[1])[::-1] / max(1, len(answers))
    return float(shares @ (1 / np.arange(1, len(shares) + 1)))


@dataclass(frozen=True)
class Carried:
    """On the questions whose asked pair was removed, and whose example was not."""

    before: float
    guessed: float
    change: Estimate
    over_guessing: Estimate

    @property
    def kept(self) -> Estimate:
        """As a share of the baseline's score."""
        ends = np.array(astuple(self.change)[:3]) / (self.before or np.nan)
        return Estimate(*np.maximum(1 + ends, 0).tolist())


class Holdout:
    def __init__(self, results: AblationResults) -> None:
        relations = results.answerable if HOLDOUT in results.strategies else []
        self._halves = {relation: own for relation in relations if (own := _halves(results, relation))}
        self._method = results.method
        self.changes = {kind: self._estimates(kind, "before") for kind in REMOVED}
        self.carried: dict[Relation, Carried] = {}
        for relation, lead in self._estimates(ASKED, "guessed").items():
            own = self._halves[relation]
            before, guessed = (own.mean(values, ASKED) for values in (own.before, own.guessed))
            self.carried[relation] = Carried(before, guessed, self.changes[ASKED][relation], lead)

    def _estimates(self, kind: str, against: str) -> dict[Relation, Estimate]:
        halves = {relation: own for relation, own in self._halves.items() if own.among(kind).any()}
        scored = [own.scored(own.after - getattr(own, against), kind) for own in halves.values()]
        return dict(zip(halves, over_relations(scored), strict=True))

    def table(self) -> pd.DataFrame:
        rows = []
        for (relation, own), kind in itertools.product(self._halves.items(), REMOVED):
            if change := self.changes[kind].get(relation):
                means = [own.mean(values, kind) for values in (own.before, own.after, own.nearest)]
                questions = own.among(kind).sum() / len(own.before)
                rows.append((self._method, relation.name, kind, questions, *means, *astuple(change)))
        columns = "method relation removed questions before after nearest change low high p_value"
        return pd.DataFrame(rows, columns=columns.split())
