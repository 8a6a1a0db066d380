"""An ablation's tidy tables beside results.csv."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd

from firth.engine.jobs import Changes
from firth.probes.analogy import SCORES, STATUS, UNKNOWN, credit
from firth.relations.relation import Relation
from firth.stats.intervals import Estimate, over_pairs_and_seeds
from firth.studies.ablation.analysis import SCORE, AblationResults, finished
from firth.studies.ablation.design import BASELINE
from firth.studies.ablation.verdicts import REMOVED, Holdout, Verdict

_ESTIMATE = ["change", "low", "high", "p_value"]


def _table(results: AblationResults, rows: Any, *columns: str) -> pd.DataFrame:
    table = pd.DataFrame(list(rows), columns=["relation", *columns])
    table.insert(0, "method", results.method)
    return table


def _changes(results: AblationResults) -> Iterator[tuple[tuple[str, str, int], Changes]]:
    for relation, strategy, seed in itertools.product(results.relations, results.strategies, results.seeds):
        if changes := results.changes(relation, strategy, seed):
            yield (relation.name, strategy, seed), changes


def ranks(results: AblationResults) -> pd.DataFrame:
    """Each question's rank under each model."""
    tables = []
    for relation, strategy, seed in itertools.product(
        results.relations, (BASELINE, *results.strategies), results.seeds
    ):
        if found := results.get(results.answers, relation.name, relation, strategy, seed):
            words = np.array([*relation.pairs, ("", "")], object)[results.questions(relation)].reshape(-1, 4)
            numbers = pd.Series(found.ranks, dtype="Int64")
            labels = {"method": results.method, "relation": relation.name, "strategy": strategy, "seed": seed}
            outcome = {
                "rank": numbers.where(numbers > 0),
                "status": [STATUS.get(rank, "ranked") for rank in found.ranks.tolist()],
                "best_wrong_word": found.rivals,
            }
            tables.append(pd.DataFrame(labels | dict(zip("abcd", words.T, strict=True)) | outcome))
    return pd.concat(tables) if tables else _table(results, [])


def shortfall(results: AblationResults) -> pd.DataFrame:
    """The replacement sentences that the pool could not supply."""
    rows = ((*model, *short) for model, changes in _changes(results) for short in (changes.shortfall or {}).items())
    return _table(results, rows, "strategy", "seed", "word", "sentences_short")


def placebo(results: AblationResults) -> pd.DataFrame:
    """For each word, its occurrences in the baseline, those that the removal takes and those that its placebo took."""
    rows = (
        (*model, *word)
        for model, changes in _changes(results)
        if (found := changes.placebo)
        for word in zip(found.words, found.count, found.target, found.taken, strict=True)
    )
    return _table(results, rows, "strategy", "seed", "word", "count", "target", "taken")


def intervals(results: AblationResults) -> pd.DataFrame:
    """Each strategy against the baseline, and each removal against its placebo."""
    contrasts = [(each, BASELINE) for each in results.strategies] + list(results.controls.items())
    rows = (
        (relation.name, strategy, against, score, *astuple(change))
        for relation in results.relations
        for strategy, against in contrasts
        for score in SCORES
        if (change := results.change(relation, score, against, strategy))
    )
    return _table(results, rows, "strategy", "against", "score", *_ESTIMATE)


def placebo_facts(results: AblationResults, relation: Relation, placebo: str) -> tuple[float, float, float]:
    """Where a placebo is unlike its removal.

    These are its sentences as a multiple of the removal's, and the share of the words' occurrences that stand in
    shared sentences before and after it.
    """
    removal = next((name for name, control in results.controls.items() if control == placebo), placebo)
    taken, matched = (results.mean(relation, strategy, "sentences_removed") for strategy in (placebo, removal))
    found = [results.changes(relation, placebo, seed) for seed in results.seeds]
    before, after = np.mean(
        [changes.placebo.shared() for changes in found if changes and changes.placebo] or [(np.nan,) * 2], axis=0
    )
    return taken / (matched or np.nan), before, after


def verdict_table(results: AblationResults, verdicts: Mapping[Relation, Verdict]) -> pd.DataFrame:
    rows, blank = [], Estimate(np.nan)
    for relation, verdict in verdicts.items():
        evidence = verdict.evidence
        offset, kept = evidence.offset or blank, evidence.carried.kept if evidence.carried else blank
        row = [relation.name, "; ".join(verdict.parts), verdict.text, verdict.reason, evidence.baseline]
        row += [*astuple(evidence.effect or blank), verdict.p_holm]
        row.append(results.mean(relation, BASELINE, f"nearest_{SCORE}"))
        row += [end for estimate in (offset, kept) for end in (estimate.value, estimate.low, estimate.high)]
        rows.append([*row, evidence.match, *placebo_facts(results, relation, results.contrast[1])])
    judged = ["verdict", "dependence", "reason", "baseline", *_ESTIMATE, "p_holm", "nearest_to_c"]
    ranges = [f"{name}{end}" for name in ("offset_adds", "carried") for end in ("", "_low", "_high")]
    facts = ["placebo_match", "placebo_sentence_ratio", "shared_before", "shared_after_placebo"]
    return _table(results, rows, *judged, *ranges, *facts)


def holdout_table(results: AblationResults, holdout: Holdout) -> pd.DataFrame:
    rows = []
    for (relation, halves), kind in itertools.product(holdout.halves.items(), REMOVED):
        if change := holdout.changes[kind].get(relation):
            means = [halves.mean(values, kind) for values in (halves.before, halves.after, halves.nearest)]
            rows.append((relation.name, kind, halves.among(kind).sum() / len(halves.before), *means, *astuple(change)))
    return _table(results, rows, "removed", "questions", "before", "after", "nearest", *_ESTIMATE)


def packs(results: AblationResults) -> pd.DataFrame:
    """Which relations shared each model."""
    rows = (
        (name, strategy, seed, number, packing.sentences[name], packing.lost[seed - results.design.seed][name])
        for strategy, seed in itertools.product(results.strategies, results.seeds)
        if (packing := results.design.packing(strategy))
        for number, group in enumerate(results.design.groups(strategy, seed), 1)
        for name in group
    )
    return _table(results, rows, "strategy", "seed", "pack", "shared_sentences", "lost_to_others")


def spillover(results: AblationResults) -> pd.DataFrame:
    """Every ablated model on every relation. The change is NaN where that was not measured."""

    def change(ablated: Relation, strategy: str, scored: Relation) -> list[float]:
        changes = []
        for seed in results.seeds:
            before = results.ranks(scored, BASELINE, seed)
            after = results.get(results.answers, scored.name, ablated, strategy, seed)
            alone = scored == ablated or len(results.design.group_of(ablated.name, strategy, seed)) == 1
            if before is not None and after is not None and alone:
                old, new = (credit(each[before != UNKNOWN]) for each in (before, after.ranks))
                changes.append([(new[score] - old[score]).mean() for score in SCORES])
        return [len(changes), *(np.mean(changes, axis=0) if changes else [np.nan] * len(SCORES))]

    rows = (
        (ablated.name, strategy, scored.name, *change(ablated, strategy, scored))
        for ablated in results.answerable
        for strategy in results.strategies
        for scored in results.answerable
    )
    return _table(results, rows, "strategy", "scored_on", "seeds", *(f"change_in_{score}" for score in SCORES))


def curves(results: AblationResults) -> pd.DataFrame:
    """The dose and size curves, on the questions and the seeds that every point of a curve has."""
    rows: list[tuple[Any, ...]] = []
    design = results.design
    for relation in results.answerable:
        if doses := design.dose:
            points: list[_Point] = [(0.0, BASELINE, {}), *((dose, "remove", {"dose": dose}) for dose in doses)]
            rows += _curve(results, relation, "dose", [*points, (1.0, "remove", {})])
        if fractions := design.corpus_fraction:
            points = [
                (fraction, strategy, {"corpus_fraction": fraction} if fraction < 1 else {})
                for fraction in (*fractions, 1.0)
                for strategy in (BASELINE, *results.strategies)
            ]
            rows += _curve(results, relation, "corpus_fraction", points)
    columns = ["curve", "at", "strategy", "questions", "seeds", "score", "value", "baseline"]
    return _table(results, rows, *columns, *_ESTIMATE)


_Point = tuple[float, str, dict[str, float]]


def _curve(results: AblationResults, relation: Relation, name: str, points: list[_Point]) -> Iterator[tuple[Any, ...]]:
    """Each point is compared with the last baseline listed before it."""
    found = finished(
        [[results.ranks(relation, strategy, seed, **tags) for _, strategy, tags in points] for seed in results.seeds]
    )
    if found is None or not (answered := (found != UNKNOWN).all(axis=(0, 1))).any():
        return
    questions, sizes = results.questions(relation)[answered], (int(answered.sum()), found.shape[1])
    for score, values in credit(found[:, :, answered]).items():
        for (at, strategy, _), scores in zip(points, values, strict=True):
            if strategy == BASELINE:
                baseline = scores
            change = Estimate(0) if strategy == BASELINE else over_pairs_and_seeds(scores - baseline, questions)
            yield relation.name, name, at, strategy, *sizes, score, scores.mean(), baseline.mean(), *astuple(change)


def pairs(results: AblationResults) -> pd.DataFrame:
    """Each pair's frequencies, and how the questions that ask for it fared under the main strategy."""
    rows = []
    strategy = results.main_strategy
    for relation in results.answerable:
        counts, both = results.frequencies(relation), results.paired(relation, BASELINE, strategy)
        if counts is None or both is None:
            continue
        found = [results.get(results.answers, relation.name, relation, strategy, seed) for seed in results.seeds]
        instead = np.concatenate([np.where(each.ranks > 1, each.rivals, "")[None] for each in found if each])
        asked, occurrences = results.questions(relation)[:, 1], results.pair_counts(relation, counts)
        for index, pair in enumerate(relation.pairs):
            asking = (asked == index) & (both[0, 0] != UNKNOWN)
            outcome: list[Any] = [np.nan] * 4 + [""]
            if asking.any():
                own_ranks = both[:, :, asking].reshape(2, -1)
                medians = np.median(np.where(own_ranks > 0, own_ranks, np.inf), axis=1)
                wrong = Counter(filter(None, instead[:, asking].ravel().tolist())).most_common(3)
                outcome = [*np.where(np.isfinite(medians), medians, np.nan), *credit(own_ranks)[SCORE].mean(axis=1)]
                outcome.append(", ".join(word for word, _ in wrong))
            frequencies = *occurrences[index], counts.pairs[index]
            rows.append((relation.name, strategy, *pair, *frequencies, *outcome))
    counted = ("first", "second", "first_count", "second_count", "shared_sentences")
    fared = ("median_rank_before", "median_rank_after", "mrr_before", "mrr_after", "answers_instead")
    return _table(results, rows, "strategy", *counted, *fared)


def examples(results: AblationResults) -> pd.DataFrame:
    """A few of each pair's shared sentences."""
    rows = (
        (relation.name, *pair, *astuple(quote))
        for relation in results.answerable
        if (found := results.frequencies(relation))
        for pair, quotes in zip(relation.pairs, found.examples, strict=True)
        for quote in quotes
    )
    return _table(results, rows, "first", "second", "sentence", "text", "document", "source")


def tidy(results: AblationResults, holdout: Holdout, verdicts: Mapping[Relation, Verdict]) -> dict[str, pd.DataFrame]:
    """All of them, by file name."""
    judged = {"verdicts": verdict_table(results, verdicts), "holdout": holdout_table(results, holdout)}
    others = intervals, ranks, pairs, examples, shortfall, placebo, spillover, curves, packs
    return {"results": results.table} | judged | {make.__name__: make(results) for make in others}
