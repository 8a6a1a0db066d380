"""What the evidence says of a relation: whether it depends on its shared sentences, and whether it carries over.

A verdict has up to three parts: whether the relation depends on its shared sentences, whether it carries over to pairs
that lost theirs, and whether the offset does anything at all.
"""

from dataclasses import astuple, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from firth.probes.analogy import UNKNOWN, credit
from firth.relations.relation import Relation
from firth.stats.intervals import ALPHA, Estimate, Floats, Scored, holm, over_relations
from firth.studies.ablation.analysis import SCORE, AblationResults
from firth.studies.ablation.design import BASELINE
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
        after = [results.ranks(relation, HOLDOUT, seed, **tag) for tag in tags]
        nearest = [results.nearest(relation, HOLDOUT, seed, **tag) for tag in tags]
        if before is None or any(ranked is None for ranked in after):
            continue
        answered = before != UNKNOWN
        for half in (0, 1):
            gone = set(map(frozenset, half_of(banned, seed, half)))
            removed = np.array([*(frozenset(pair) in gone for pair in relation.pairs), False])[questions[answered]]
            ranks = before, after[half], nearest[half]
            scores = [
                np.full(len(removed), np.nan) if ranked is None else credit(ranked[answered])[SCORE] for ranked in ranks
            ]
            answers = [relation.pairs[pair][1] for pair in questions[answered][removed[:, 1], 1]]
            rows.append([*scores, removed, np.full(len(removed), _guessing(answers))])
    if not rows:
        return None
    arrays = (np.array(column).reshape(-1, 2, *column[0].shape) for column in zip(*rows, strict=True))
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
        self.halves = {relation: halves for relation in relations if (halves := _halves(results, relation))}
        self.changes = {kind: self._estimates(kind, "before") for kind in REMOVED}
        self.carried: dict[Relation, Carried] = {}
        for relation, lead in self._estimates(ASKED, "guessed").items():
            halves = self.halves[relation]
            before, guessed = (halves.mean(values, ASKED) for values in (halves.before, halves.guessed))
            self.carried[relation] = Carried(before, guessed, self.changes[ASKED][relation], lead)

    def _estimates(self, kind: str, against: str) -> dict[Relation, Estimate]:
        halves = {relation: half for relation, half in self.halves.items() if half.among(kind).any()}
        scored = [half.scored(half.after - getattr(half, against), kind) for half in halves.values()]
        return dict(zip(halves, over_relations(scored), strict=True))


DEPENDS, SMALL, INCONCLUSIVE = "depends on the shared sentences", "at most a small effect", "inconclusive"
CARRIES, STAYS, UNTOLD = "carries over to unseen pairs", "does not carry over to unseen pairs", "carry-over unclear"
CLOSENESS = "measures closeness and not a relation"
SMALL_SHARE = 0.1
FEWEST_PAIRS, FEWEST_QUESTIONS = 8, 20
NEAR_ZERO = 0.02
WEAK_MATCH = 0.8


@dataclass(frozen=True)
class Evidence:
    """What a verdict rests on."""

    pairs: int
    questions: int
    baseline: float
    match: float
    effect: Estimate | None
    """Removal minus placebo."""
    lacking: tuple[str, ...] = ()
    """The strategies that the effect needs and that have no result."""
    offset: Estimate | None = None
    """The baseline's score minus that of nearest-to-c."""
    carried: Carried | None = None
    over_chance: Estimate | None = None
    removes: bool = True
    """Whether any sentence is shared."""

    @property
    def is_guessing(self) -> bool:
        return self.over_chance is not None and not self.over_chance.low > 0

    @property
    def is_thin(self) -> bool:
        return self.pairs < FEWEST_PAIRS or self.questions < FEWEST_QUESTIONS

    @property
    def is_testable(self) -> bool:
        return self.removes and not self.is_thin

    @property
    def is_closeness(self) -> bool:
        """What the offset adds is small, and is not told from nothing."""
        offset = self.offset
        if offset is None or self.is_thin or self.baseline - min(offset.value, 0) < NEAR_ZERO:
            return False
        return offset.low <= 0 and offset.value <= SMALL_SHARE * self.baseline


@dataclass(frozen=True)
class Verdict:
    text: str
    reason: str
    evidence: Evidence
    p_holm: float
    carry: str = ""
    only_holdout: bool = False
    """Whether the study has no removal to judge."""

    @property
    def parts(self) -> list[str]:
        parts = ["" if self.only_holdout else self.text, self.carry, CLOSENESS if self.evidence.is_closeness else ""]
        return list(filter(None, parts))

    def explained(self, link: str) -> str:
        """The reason belongs to the first part."""
        first, *others = self.parts
        return "; ".join([first + (self.reason and link + self.reason), *others])


def judge(evidence: list[Evidence]) -> list[Verdict]:
    """The p-values are adjusted over all the relations."""
    adjusted = holm(np.array([each.effect.p_value if each.effect else np.nan for each in evidence]))
    return [Verdict(*_decide(each, p), each, float(p)) for each, p in zip(evidence, adjusted, strict=True)]


def _decide(evidence: Evidence, p_holm: float) -> tuple[str, str]:
    effect = evidence.effect
    if BASELINE in evidence.lacking:
        return INCONCLUSIVE, "the baseline has no result"
    if evidence.is_thin:
        return INCONCLUSIVE, f"there are few answerable questions ({evidence.questions:,}, from {evidence.pairs} pairs)"
    if not evidence.removes:
        return INCONCLUSIVE, "no sentence holds both words of a pair, so nothing was removed"
    if evidence.baseline < NEAR_ZERO:
        return INCONCLUSIVE, "the baseline's score is near zero"
    if evidence.is_guessing:
        return INCONCLUSIVE, "the baseline is not clearly better than chance"
    if effect is None:
        return INCONCLUSIVE, f"there is no {' or '.join(evidence.lacking) or 'paired'} model to compare"
    if evidence.match < WEAK_MATCH:
        return INCONCLUSIVE, f"the placebo is weak (its match is {evidence.match:.0%})"
    if max(-effect.low, effect.high) <= SMALL_SHARE * evidence.baseline:
        return SMALL, ""
    if effect.low > 0:
        return INCONCLUSIVE, "the score is higher after removal than after the placebo"
    if p_holm < ALPHA:
        return DEPENDS, ""
    if effect.high < 0:
        return INCONCLUSIVE, "the loss is significant alone, but not among this many relations (add seeds or pairs)"
    return INCONCLUSIVE, "the data allow both no effect and a sizeable one"


def judge_carrying(evidence: list[Evidence]) -> list[str]:
    def decide(case: Evidence, p_holm: float) -> str:
        if (carried := case.carried) is None or not case.is_testable or case.is_guessing or carried.before < NEAR_ZERO:
            return UNTOLD
        if carried.over_guessing.low > 0:
            return CARRIES if p_holm < ALPHA else UNTOLD
        # A baseline may do little better than guessing, or worse. Then failing to beat that shows no loss at all.
        lost = carried.change.high < 0 and carried.kept.value < 0.5
        return STAYS if lost and carried.over_guessing.high < (carried.before - carried.guessed) / 2 else UNTOLD

    adjusted = holm(np.array([case.carried.over_guessing.p_value if case.carried else np.nan for case in evidence]))
    return list(map(decide, evidence, adjusted))


def verdicts(results: AblationResults, holdout: Holdout) -> dict[Relation, Verdict]:
    removal, control = results.contrast
    offsets = results.differences(
        {relation: results.without_and_with_offset(relation) for relation in results.answerable}, SCORE
    )
    evidence, leads = [], results.over_chance()
    for relation in results.relations:
        ranks = results.paired(relation, BASELINE)
        answered = results.questions(relation)[ranks[0, 0] != UNKNOWN] if ranks is not None else np.zeros((0, 2), int)
        pairs, baseline = len(np.unique(answered[answered >= 0])), results.mean(relation, BASELINE, SCORE)
        effect = results.change(relation, SCORE, control, removal)
        lacking = tuple(each for each in (BASELINE, removal, control) if results.paired(relation, each) is None)
        matched = results.mean(relation, control, "placebo_match")
        further = offsets.get(relation), holdout.carried.get(relation), leads.get(relation), results.removes(relation)
        evidence.append(Evidence(pairs, len(answered), baseline, matched, effect, lacking, *further))
    judged = judge(evidence)
    if HOLDOUT in results.strategies:
        alone = results.strategies == [HOLDOUT]
        for index, carry in enumerate(judge_carrying(evidence)):
            reason = "" if alone and evidence[index].is_testable else judged[index].reason
            judged[index] = replace(judged[index], carry=carry, only_holdout=alone, reason=reason)
    return dict(zip(results.relations, judged, strict=True))
