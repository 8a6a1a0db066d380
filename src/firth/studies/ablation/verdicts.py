"""A plain verdict for each relation, from removal minus placebo on mean reciprocal rank."""

from dataclasses import dataclass

import numpy as np

from firth.probes.analogy import UNKNOWN
from firth.relations.relation import Relation
from firth.stats.intervals import ALPHA, Estimate, holm
from firth.studies.ablation.plan import BASELINE
from firth.studies.ablation.results import AblationResults

SCORE = "mean_reciprocal_rank"
DEPENDS, SMALL, INCONCLUSIVE = "depends on the shared sentences", "at most a small effect", "inconclusive"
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


@dataclass(frozen=True)
class Verdict:
    text: str
    reason: str
    evidence: Evidence
    p_holm: float


def judge(evidence: list[Evidence]) -> list[Verdict]:
    """The p-values are adjusted over all the relations."""
    adjusted = holm(np.array([each.effect.p_value if each.effect else np.nan for each in evidence]))
    return [Verdict(*_decide(each, p), each, float(p)) for each, p in zip(evidence, adjusted, strict=True)]


def _decide(evidence: Evidence, p_holm: float) -> tuple[str, str]:
    effect = evidence.effect
    if BASELINE in evidence.lacking:
        return INCONCLUSIVE, "the baseline has no result"
    if evidence.pairs < FEWEST_PAIRS or evidence.questions < FEWEST_QUESTIONS:
        return INCONCLUSIVE, f"there are few answerable questions ({evidence.questions:,}, from {evidence.pairs} pairs)"
    if evidence.baseline < NEAR_ZERO:
        return INCONCLUSIVE, "the baseline's score is near zero"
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


def verdicts(results: AblationResults) -> dict[Relation, Verdict]:
    removal, control = results.contrast
    evidence = []
    for relation in results.relations:
        ranks = results.paired(relation, BASELINE)
        answered = results.questions(relation)[ranks[0, 0] != UNKNOWN] if ranks is not None else np.zeros((0, 2), int)
        pairs, baseline = len(np.unique(answered[answered >= 0])), results.mean(relation, BASELINE, SCORE)
        effect = results.change(relation, SCORE, control, removal)
        lacking = tuple(each for each in (BASELINE, removal, control) if results.paired(relation, each) is None)
        matched = results.mean(relation, control, "placebo_match")
        evidence.append(Evidence(pairs, len(answered), baseline, matched, effect, lacking))
    return dict(zip(results.relations, judge(evidence), strict=True))
