"""An ablation's outcome and its methods in plain words."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from firth.base.errors import some
from firth.base.wording import counted, listed, percent
from firth.probes.analogy import PAPER
from firth.relations.relation import Relation
from firth.report.estimates import in_points
from firth.studies.ablation.analysis import SCORE, AblationResults
from firth.studies.ablation.design import BASELINE, Design
from firth.studies.ablation.tables import placebo_facts
from firth.studies.ablation.verdicts import (
    CARRIES,
    CLOSENESS,
    DEPENDS,
    HOLDOUT,
    INCONCLUSIVE,
    NEAR_ZERO,
    SMALL,
    STAYS,
    UNTOLD,
    WEAK_MATCH,
    Carried,
    Verdict,
)
from firth.views.strategies import STRATEGIES

MOST_SENTENCES = 4


def findings(results: AblationResults, verdicts: Mapping[Relation, Verdict]) -> list[str]:
    strategy = results.main_strategy
    scored = {relation: results.before_and_after(relation, strategy, "recall_at_1") for relation in results.relations}
    scored = {relation: pair for relation, pair in scored.items() if np.isfinite(pair).all()}
    if len(scored) <= MOST_SENTENCES:
        found = [_sentence(results, relation, verdicts[relation], *scored[relation]) for relation in scored]
    else:
        before, after = np.mean(list(scored.values()), axis=0)
        found = [f"On average over {len(scored)} relations, the strategy {strategy} {_moved(before, after)}."]
        for text in (DEPENDS, SMALL, INCONCLUSIVE) if results.strategies != [HOLDOUT] else ():
            if alike := {relation.name: verdicts[relation] for relation in scored if verdicts[relation].text == text}:
                reason, count = Counter(verdict.reason for verdict in alike.values()).most_common(1)[0]
                why = f" For {count} of these, {reason}." if reason else ""
                found.append(f"{text.capitalize()} ({len(alike)} of {len(scored)}): {some(list(alike))}.{why}")
        for text in (CARRIES, STAYS, UNTOLD, CLOSENESS):
            if names := [relation.name for relation in scored if text in verdicts[relation].parts]:
                found.append(f"{text.capitalize()} ({len(names)} of {len(scored)}): {some(names)}.")
    if names := [relation.name for relation in results.relations if relation not in results.answerable]:
        found.append(f"No score, since no question has all its words in the vocabulary: {some(names)}.")
    return found


def _sentence(results: AblationResults, relation: Relation, verdict: Verdict, before: float, after: float) -> str:
    strategy, (removal, control) = results.main_strategy, results.contrast
    removed = counted(results.mean(relation, strategy, "sentences_removed"), "sentence")
    if any(len(results.design.group_of(relation.name, strategy, seed)) > 1 for seed in results.seeds):
        action = f"The strategy {strategy}, in a model shared with other relations,"
    else:
        action = STRATEGIES[strategy].action.format(removed)
    text = f"{_opening(relation.name, verdict)} {action} {_moved(before, after)}."
    evidence = verdict.evidence
    placebo = results.before_and_after(relation, control, "recall_at_1")[1]
    if strategy == removal and np.isfinite(placebo) and evidence.match >= WEAK_MATCH:
        text += f" After a placebo that only makes the words as rare, it is {percent(placebo)}%."
        text += placebo_caveat(*placebo_facts(results, relation, control))
    if (carried := evidence.carried) and evidence.is_testable and carried.before >= NEAR_ZERO:
        text += _carrying(carried)
    if evidence.is_closeness:
        nearest = percent(results.mean(relation, BASELINE, f"nearest_{SCORE}"))
        text += (
            f" Naming a word's nearest neighbours gives a mean reciprocal rank of {nearest}%, and the analogy "
            f"{percent(evidence.baseline)}%: the offset adds {in_points(evidence.offset)} points."
        )
    return text


def _opening(name: str, verdict: Verdict) -> str:
    """The verdict in everyday words, and then as the tables give it."""
    shared = "the sentences that name both words of a pair"
    plain = {
        DEPENDS: f"The model learns {name} partly or wholly from {shared}.",
        SMALL: f"To learn {name}, the model needs {shared} little more than any others with those words.",
        INCONCLUSIVE: f"This study cannot tell whether the model needs the shared sentences to learn {name}.",
    }
    text = "" if verdict.only_holdout else f"{plain[verdict.text]} "
    return f"{text}Verdict on {name}: {verdict.explained(', since ')}."


def _carrying(carried: Carried) -> str:
    kept, after = carried.kept, carried.before + carried.change.value
    return (
        f" A pair that was never seen together keeps {kept.value:.0%} of its mean reciprocal rank (95% interval "
        f"{kept.low:.0%} to {kept.high:.0%}): that goes from {percent(carried.before)}% to {percent(after)}%, and "
        f"guessing among the removed pairs' answers would score {percent(carried.guessed)}%."
    )


def placebo_caveat(ratio: float, before: float, after: float) -> str:
    if not np.isfinite(ratio):
        return ""
    return (
        f" The placebo removes {ratio:.1f} times as many sentences, and raises the share of the words' occurrences "
        f"that are in shared sentences from {percent(before)}% to {percent(after)}%."
    )


def _moved(before: float, after: float) -> str:
    if percent(before) == percent(after):
        return f"left recall@1 at {percent(before)}%"
    relative = (
        f", a {'drop' if after < before else 'rise'} of {percent(abs(1 - after / before), '.0f')}%" if before else ""
    )
    return f"took recall@1 from {percent(before)}% to {percent(after)}%{relative}"


def pool_note(pool: float) -> str:
    return (
        f"A pool of {100 * pool:g}% of the sentences is held out for replacement, so the baseline is the other "
        f"{100 * (1 - pool):g}%"
    )


def conditions(results: AblationResults) -> list[str]:
    pool = results.design.pool
    tokens = results.mean(results.relations[0], BASELINE, "baseline_tokens")
    size = "" if np.isnan(tokens) else f" ({tokens:,.0f} tokens)"
    baseline = pool_note(pool) if pool else f"No pool is held out, so the baseline is {results.text}"
    noise = (
        f"the choice of pairs and the noise between {len(results.seeds)} seeds."
        if len(results.seeds) > 1
        else "the choice of pairs only: with one seed, seed noise is not covered."
    )
    texts = [f"{baseline}{size}.", f"Intervals and verdicts hold for this corpus. They cover {noise}"]
    if results.design.shares_models:
        texts.append(
            "Relations were packed: several were removed from one model, and the counts of sentences removed, added "
            "and shared are that model's. Their effects on each other are not measured."
        )
    if protocol := ", ".join(f"{name}={value}" for name, value in results.scoring if value != getattr(PAPER, name)):
        texts.append(f"Questions are scored with {protocol}, not as in Chiang et al. (2020).")
    return texts


_STRATEGIES = {
    "remove": "lacked every sentence that holds both words of a pair",
    "remove+": "lacked every sentence that holds any two of the words",
    "replace": "had each sentence with both words of a pair replaced by one for each word",
    "replace+": "had each sentence with any two of the words replaced by one for each word",
    "placebo": "lacked as many occurrences of each word as under remove, but from other sentences",
    "placebo+": "lacked as many occurrences of each word as under remove+, but from other sentences",
    "holdout": "lacked the sentences of a random half of the pairs",
}


def methods(design: Design) -> Iterator[str]:
    subjects = listed([*design.answerable, *design.probes])
    seeds = "one seed" if design.seeds == 1 else f"each of {design.seeds} seeds"
    yield (
        f"Following Chiang, Camacho-Collados and Pardos (2020), we tested which sentences taught the model {subjects}. "
        f"Under {seeds}, a baseline was set beside further models, each trained on an altered corpus."
    )
    yield from (f"Under {name}, the corpus {_STRATEGIES[name]}." for name in design.strategies if name in _STRATEGIES)
    if design.pool:
        yield f"A pool of {100 * design.pool:g}% of the sentences was held out from the baseline."
    if design.shares_models:
        yield "Relations that hardly overlap were removed from one model together."
    if design.relations:
        scoring = design.scoring
        inputs = "included" if scoring.keep_inputs else "left out"
        any_answer = ", and any listed answer counted" if scoring.any_answer else ""
        yield f"Analogy questions were answered by {scoring.solver}, with a question's own words {inputs}{any_answer}."
        if design.prompting:
            count = len({prompt for prompting in design.prompting.values() for prompt in prompting.prompts})
            yield (
                f"The language model was also asked by {counted(count, 'prompt')}, and each relation's answers were "
                "ranked by their log probability less its mean over the relation's first words."
            )
        errors = listed(["a bootstrap over the word pairs", *["the variation between seeds"] * (design.seeds > 1)])
        yield (
            f"The 95% intervals rest on {errors}. Verdicts concern mean reciprocal rank, with Holm's adjustment over "
            "the relations."
        )
    if design.probes and design.seeds > 1:
        yield "A probe's 95% intervals are Student's, over the seeds."
