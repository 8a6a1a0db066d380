"""An ablation's outcome in plain words."""

import numpy as np

from firth.errors import some
from firth.relations.relation import Relation
from firth.report.blocks import counted, percent
from firth.studies.ablation.plan import BASELINE
from firth.studies.ablation.results import AblationResults

ACTIONS = {
    "remove": "Removing the {} with both words of a pair",
    "replace": "Replacing the {} with both words of a pair",
    "remove+": "Removing the {} with any two of its words",
    "replace+": "Replacing the {} with any two of its words",
}
MOST_SENTENCES = 4


def findings(results: AblationResults) -> list[str]:
    strategy = results.main_strategy
    scored = {
        relation: results.before_and_after(relation, strategy, "recall_at_1")
        for relation in results.relations
    }
    scored = {relation: pair for relation, pair in scored.items() if np.isfinite(pair).all()}
    found = []
    shown = list(scored)
    if len(scored) > MOST_SENTENCES:
        before, after = np.mean(list(scored.values()), axis=0)
        found.append(
            f"Over {len(scored)} relations, {strategy} {_moved(before, after)} on average. The largest losses:"
        )
        shown = sorted(scored, key=lambda relation: scored[relation][1] - scored[relation][0])[:2]
    found += [_sentence(results, relation, *scored[relation]) for relation in shown]
    names = [
        relation.name
        for relation in results.relations
        if relation.name not in results.part.design["answerable"]
    ]
    if names:
        found.append(f"No score, since no question has all four words in the vocabulary: {some(names)}.")
    return found


def _sentence(results: AblationResults, relation: Relation, before: float, after: float) -> str:
    strategy = results.main_strategy
    action = ACTIONS[strategy].format(
        counted(results.mean(relation, strategy, "sentences_removed"), "sentence")
    )
    return f"{relation.name}: {action} {_moved(before, after)}."


def _moved(before: float, after: float) -> str:
    if percent(before) == percent(after):
        return f"left recall@1 at {percent(before)}%"
    relative = (
        f", a {'drop' if after < before else 'rise'} of {percent(abs(1 - after / before), '.0f')}%"
        if before
        else ""
    )
    return f"took recall@1 from {percent(before)}% to {percent(after)}%{relative}"


def conditions(results: AblationResults) -> list[str]:
    pool = results.part.design["pool"]
    tokens = results.mean(results.relations[0], BASELINE, "baseline_tokens")
    size = "" if np.isnan(tokens) else f" ({tokens:,.0f} tokens)"
    baseline = (
        f"A pool of {100 * pool:g}% of the sentences is held out for replacement, so the baseline is the other "
        f"{100 * (1 - pool):g}%{size}."
        if pool
        else f"No pool is held out, so the baseline is the whole corpus{size}."
    )
    return [f"Recall@1 is the share of analogy questions answered rightly at the first try. {baseline}"]
