"""Which models an ablation trains, which relations share one, and what is measured on each."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from firth.base.draws import draws, key_of
from firth.base.progress import counting
from firth.engine.jobs import Difference, Evaluation, Job, Probed, Setup, TrainingRecord
from firth.engine.planning import Inputs
from firth.methods.lm import LanguageModel
from firth.probes.association import OfCosines
from firth.relations.relation import Relation
from firth.studies.ablation.design import (
    BASELINE,
    Closeness,
    Design,
    Frequencies,
    Meetings,
    Packing,
    Plane,
    Prompted,
    Ranks,
    Untrained,
    tags_of,
)
from firth.views.bans import BANNED, Ban, Pairs
from firth.views.recipes import Baseline
from firth.views.strategies import Ablated, strategy_named
from firth.views.view import View

MOST_SHARED = MOST_LOST = 0.05
"""Of a relation's words, the share that its companions may have too; and of their occurrences, that they may take."""
MOST_WORDS, TRIES = 5000, 50


def pack(baseline: View, relations: Mapping[str, Pairs], any_two: bool, seeds: range, min_count: int) -> Packing:
    """Each seed gets the fewest groups that first fit finds in a few random orders of its own."""
    overlaps, names = _Overlaps(baseline, relations, any_two, min_count), list(relations)
    groups, lost = [], []
    for seed in counting(seeds, "Packing the relations"):
        orders = (np.argsort(draws(key_of(seed, "packs", turn), np.arange(len(names)))) for turn in range(TRIES))
        fewest = min((overlaps.first_fit(order.tolist()) for order in orders), key=len)
        best = sorted(sorted(group) for group in fewest)
        groups.append([[names[member] for member in group] for group in best])
        lost.append({names[m]: float(x) for group in best for m, x in zip(group, overlaps.lost(group), strict=True)})
    return Packing(any_two, groups, dict(zip(names, overlaps.sentences, strict=True)), lost)


class _Overlaps:
    """Each table has a row for the relation that bears something, and a column for the one that causes it."""

    def __init__(self, baseline: View, relations: Mapping[str, Pairs], any_two: bool, min_count: int) -> None:
        corpus, counts = baseline.corpus, baseline.word_counts
        words = [{word for pair in pairs for word in pair} for pairs in relations.values()]
        unordered = [set(map(frozenset, pairs)) for pairs in relations.values()]
        ids = [
            found[(found >= 0) & (counts[found] >= min_count)] for found in (corpus.ids(sorted(each)) for each in words)
        ]
        self._sizes = np.array(list(map(len, words)))
        self._shared = np.array([[len(word_set & other) / len(word_set) for other in words] for word_set in words])
        # One pair in common counts as sharing every word.
        self._shared += [[not pair_set.isdisjoint(other) for other in unordered] for pair_set in unordered]
        self.sentences: list[int] = []
        self._taken = np.zeros((2, len(words), len(words)))
        """As a share of all the occurrences, and as the mean of each word's share, which rare words decide."""
        for cause, pairs in enumerate(counting(list(relations.values()), "Finding the shared sentences")):
            banned = (Ban(corpus, pairs, any_two).status == BANNED) & (baseline.repeats > 0)
            taken = counts - baseline.changed(banned).word_counts
            self.sentences.append(int(banned.sum()))
            for bearer, rows in enumerate(ids):
                self._taken[0, bearer, cause] = taken[rows].sum() / counts[rows].sum()
                self._taken[1, bearer, cause] = np.mean(taken[rows] / counts[rows])
        for table in (self._shared, *self._taken):
            np.fill_diagonal(table, 0)

    def lost(self, group: list[int]) -> np.ndarray:
        return np.asarray(self._taken[:, group][:, :, group].sum(axis=2).max(axis=0))

    def _fits(self, group: list[int]) -> bool:
        shared, words = self._shared[group][:, group].sum(axis=1).max(), self._sizes[group].sum()
        return bool(shared <= MOST_SHARED and words <= MOST_WORDS and self.lost(group).max() <= MOST_LOST)

    def first_fit(self, order: list[int]) -> list[list[int]]:
        groups: list[list[int]] = []
        for relation in order:
            if group := next((group for group in groups if self._fits([*group, relation])), None):
                group.append(relation)
            else:
                groups.append([relation])
        return groups


Point = dict[str, float]
"""A place on the dose or size curve, or none for the study itself."""


def meetings(probe: OfCosines) -> tuple[tuple[str, str], ...]:
    """Each word of one side with each of the other. A user's own probe has all its words on both."""
    return tuple(dict.fromkeys((min(a, b), max(a, b)) for a, b in itertools.product(*probe.sides) if a != b))


def points(design: Design, strategies: Sequence[str]) -> Iterator[tuple[str, Point]]:
    yield from ((strategy, {}) for strategy in strategies)
    yield from (("remove", {"dose": dose}) for dose in design.dose)
    yield from ((strategy, {"corpus_fraction": share}) for share in design.corpus_fraction for strategy in strategies)


def ablations(design: Design, seed: int) -> Iterator[tuple[list[str], str, Point]]:
    """The relations, the strategy and the point of each model that loses relations."""
    cells = [(group, s, point) for s, point in points(design, design.strategies) for group in design.groups(s, seed)]
    for group, strategy, point in sorted(cells, key=lambda cell: design.answerable.index(cell[0][0])):
        yield group, strategy, point
        if strategy_named(strategy).halves and not point:
            yield group, strategy, {"half": 1}


class Grid:
    """`measurable` names, for each share of the corpus, the probes whose words are all in its vocabulary."""

    def __init__(
        self,
        design: Design,
        probes: Sequence[OfCosines],
        measurable: Mapping[float, list[str]],
        setup: Setup,
        inputs: Inputs,
    ) -> None:
        self.design, self.measurable, self.setup = design, measurable, setup
        any_answer = design.scoring.any_answer
        filed = {relation.name: inputs.filed(relation) for relation in design.relations}
        self.pairs = {name: relation.banned_pairs(any_answer) for name, relation in filed.items()}
        self.ranks: dict[str, list[Evaluation[Any]]] = {
            name: [Ranks(relation, design.scoring, about=name)] for name, relation in filed.items()
        }
        self.closeness = {name: Closeness(filed[name], design.scoring, about=name) for name in design.answerable}
        self.planes = {name: Plane(filed[name], about=name) for name in design.answerable}
        self.frequencies = [Frequencies(relation, any_answer, about=name) for name, relation in filed.items()]
        self.probed = {probe.name: Probed(probe, about=probe.name) for probe in probes}
        self.meetings = {probe.name: Meetings(meetings(probe), about=probe.name) for probe in probes}
        self.always: list[Evaluation[Any]] = [TrainingRecord(), Difference()]
        self.untrained: list[Evaluation[Any]] = []
        if isinstance(setup.method, LanguageModel):
            self._add_prompts(filed, setup.method)

    def _add_prompts(self, relations: Mapping[str, Relation], method: LanguageModel) -> None:
        scoring, prompting, prompted = self.design.scoring, self.design.prompting, []
        for name, relation in relations.items():
            prompts = tuple(prompting[name].prompts) if name in prompting else ()
            prompted.append(Prompted(relation, prompts, scoring.any_answer, about=name))
            self.ranks[name] += prompted[-1:] if prompts else []
        if method.checkpoint:
            self.untrained.append(Untrained(tuple(prompted), scoring, tuple(self.probed.values())))

    def jobs(self, seed: int) -> Iterator[Job]:
        design = self.design
        yield self._baseline(seed, {})
        yield from (self._baseline(seed, {"corpus_fraction": share}) for share in design.corpus_fraction)
        yield from (self._ablated(group, strategy, seed, point) for group, strategy, point in ablations(design, seed))
        for name, (strategy, point) in itertools.product(self.probed, points(design, design.probe_strategies())):
            if name in self._probes_at(point):
                recipe = self._recipe([self.meetings[name].pairs], strategy, seed, point)
                tags: dict[str, str | float] = {"probe": name, "strategy": strategy, "seed": seed, **point}
                yield Job(self.setup, recipe, seed, tags, [*self.always, self.probed[name]])

    def _ranks(self, relations: Iterable[str]) -> list[Evaluation[Any]]:
        return [ranks for name in relations for ranks in self.ranks[name]]

    def _probes_at(self, point: Point) -> list[str]:
        return self.measurable[point.get("corpus_fraction", 1.0)]

    def _parent(self, point: Point) -> Baseline:
        return Baseline(pool=self.design.pool, corpus_fraction=point.get("corpus_fraction", 1.0))

    def _recipe(self, pairs: list[tuple[tuple[str, str], ...]], strategy: str, seed: int, point: Point) -> Ablated:
        return Ablated(
            parent=self._parent(point),
            pairs=pairs[0],
            strategy=strategy_named(strategy),
            seed=seed,
            dose=point.get("dose", 1.0),
            half=int(point.get("half", 0)),
            others=tuple(pairs[1:]),
        )

    def _baseline(self, seed: int, point: Point) -> Job:
        evaluations = [*self.always, *self._ranks(self.ranks), *(self.probed[name] for name in self._probes_at(point))]
        if seed == self.design.seed and not point:
            evaluations += [*self.planes.values(), *self.frequencies, *self.meetings.values(), *self.untrained]
        tags: dict[str, str | float] = {"strategy": BASELINE, "seed": seed, **point}
        extras = [] if point else list(self.closeness.values())
        return Job(self.setup, self._parent(point), seed, tags, evaluations, extras, keep_model=True)

    def _ablated(self, group: list[str], strategy: str, seed: int, point: Point) -> Job:
        """A point on a curve gets only its own ranks. What a pack does to other relations has no one cause."""
        evaluations, extras = [*self.always, *self._ranks(group)], list[Evaluation[Any]]()
        if seed == self.design.seed and not point:
            evaluations += [self.planes[name] for name in group]
        if not point or "half" in point:
            extras += [self.closeness[name] for name in group]
        if not point and len(group) == 1:
            extras += self._ranks(name for name in self.ranks if name not in group)
        recipe = self._recipe([self.pairs[name] for name in group], strategy, seed, point)
        tags: dict[str, str | float] = {"strategy": strategy, "seed": seed, **point}
        return Job(self.setup, recipe, seed, tags_of(group) | tags, evaluations, extras)
