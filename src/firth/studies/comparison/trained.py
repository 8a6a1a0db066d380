"""The jobs under measure=vectors: for each contrast the observed grouping and its regroupings, and the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.base.errors import SettingsError, some
from firth.base.progress import counting
from firth.base.settings import Ints, Packed
from firth.base.workers import memory_limit
from firth.engine.jobs import Evaluation, Job, TrainingRecord, Workspace
from firth.engine.planning import Inputs, Plan, Results, uncollected
from firth.methods.method import Method
from firth.methods.svd_ppmi import Projected, SvdPpmi
from firth.methods.training import gigabytes
from firth.stats.agreement import agreement
from firth.stats.change import FEWEST_WORDS, Floats, against_chance, cosine_change
from firth.stats.intervals import ALPHA
from firth.studies.comparison.design import NEIGHBOURS, SHOWN_WORDS, Design, Occurrence, side_names, uses_by_slice
from firth.studies.slicing import Cut
from firth.studies.spaces import SEED
from firth.vectors.vectors import Vectors
from firth.views.recipes import Recipe
from firth.views.slices import Contrast, Slice, Slices
from firth.views.view import View, documents_in

EXAMPLES = 3


class _Sides:
    """The two models of a grouping, each word's counts in them, and the words that can be compared."""

    def __init__(self, work: Workspace, first: Recipe) -> None:
        assert isinstance(first, Slice)
        self._work, self._recipes = work, (first, first.other)
        views = [work.expanded(recipe)[0] for recipe in self._recipes]
        ids = work.method.vocabulary(views[0]).ids
        self.counts = np.array([view.word_counts[ids] for view in views])
        self.frequent = (self.counts >= work.method.min_count).all(axis=0)

    @cached_property
    def models(self) -> list[Vectors]:
        return [self._work.vectors_of(recipe, self._work.job.seed) for recipe in self._recipes]

    @cached_property
    def tested(self) -> NDArray[np.bool_]:
        return np.asarray(self.frequent & self.models[0].present & self.models[1].present)

    def neighbourhoods(self) -> list[Vectors]:
        """Only the tested words have a vector, so that no neighbour is gained or lost for being rare on one side."""
        return [Vectors(model.words, model.matrix * self.tested[:, None], copy=False) for model in self.models]


@dataclass(frozen=True)
class Grouping:
    change: Packed
    """NaN for a word that was not tested."""
    counts: Packed


def stacked(groupings: Sequence[Grouping]) -> tuple[Floats, Floats]:
    """Their changes and counts, as `against_chance` takes them."""
    counts = np.array([each.counts for each in groupings], float).reshape(len(groupings), 2, -1)
    return np.array([each.change for each in groupings], float), counts


@dataclass(frozen=True)
class Change(Evaluation[Grouping]):
    filed_as = "Change"

    def take(self, work: Workspace) -> Grouping:
        sides = _Sides(work, work.job.recipe)
        change = np.full(sides.frequent.shape, np.nan)
        if sides.frequent.any():  # A regrouping may leave one side next to no text.
            before, after = (model.unit[sides.tested].astype(float) for model in sides.models)
            change[sides.tested] = cosine_change(before, after, align=not isinstance(work.method, Projected))
        return Grouping(change, sides.counts)


@dataclass(frozen=True)
class Compared:
    words: list[str]
    counts: Ints
    overlap: list[float]


@dataclass(frozen=True)
class Words(Evaluation[Compared]):
    """The vocabulary, its exact counts on both sides, and the share of its nearest neighbours that both have."""

    filed_as = "Words"

    top: int

    def take(self, work: Workspace) -> Compared:
        sides = _Sides(work, work.job.recipe)
        rows, overlap = np.flatnonzero(sides.tested), np.zeros(len(sides.tested))
        nearest = np.array([model.nearest(rows, self.top)[0] for model in sides.neighbourhoods()])
        overlap[rows] = agreement(nearest)["reliability"]
        return Compared(list(sides.models[0].words), sides.counts, overlap.tolist())


@dataclass(frozen=True)
class WordByWord:
    words: list[str]
    neighbours: list[dict[str, list[list[str]]]]
    """For each contrast and word, on both sides."""
    uses: list[list[Occurrence]]
    """For each word and slice."""


@dataclass(frozen=True)
class Evidence(Evaluation[WordByWord]):
    """For the words asked for and those with the highest scores: neighbours, sources and examples."""

    filed_as, quotes = "Evidence", True

    observed: tuple[Slice, ...]
    words: tuple[str, ...]
    top: int

    def take(self, work: Workspace) -> WordByWord:
        words = list(self.words)
        neighbours = [self._neighbours(_Sides(work, recipe), words) for recipe in self.observed]
        text = work.view.reference
        slices = self.observed[0].slicing.cut(work.corpus, documents_in(text))
        return WordByWord(words, neighbours, uses_by_slice(text, slices, words, EXAMPLES) if words else [])

    def _neighbours(self, sides: _Sides, words: list[str]) -> dict[str, list[list[str]]]:
        models = sides.neighbourhoods()
        compared = [word for word in words if sides.tested[models[0].rows(word, exact=True)].any()]
        return {word: [[near for near, _ in model.neighbors(word, self.top)] for model in models] for word in compared}


UNEQUAL = 1.2
_BYTES_A_VALUE = 92
"""The report holds each word's change in every grouping of a contrast."""


def plan_trained(design: Design, inputs: Inputs, name: str, cut: Cut, method: Method) -> Plan:
    text, slicing, slices, words = cut.text, cut.slicing, cut.slices, design.words
    method = Projected(**method.model_dump()) if isinstance(method, SvdPpmi) else method
    observed = [Slice(slicing=slicing, contrast=sides, tokens=_amount(cut, sides)) for sides in slices.contrasts]
    design = replace(design, thinned=any(recipe.tokens for recipe in observed))
    warnings = [each for recipe in observed for each in _check_words(design, text, method, slices, recipe)]
    warnings += design.too_few_ways(len(observed))
    if design.permutations < (needed := round(len(observed) / ALPHA)):
        warnings.append(
            f"{design.permutations} permutations are too few to flag a single word: q < {ALPHA} needs at least "
            f"{needed}. Raise --permutations; those that are done are reused."
        )

    strata = [slices.strata.of_document.tolist()] if slicing.within else []
    setup = inputs.setup(name, method, metadata=(slicing, slices.of_document.tolist(), slices.groups.tolist(), *strata))
    change: list[Evaluation[Any]] = [Change()]
    whole = [*change, Words(NEIGHBOURS), TrainingRecord()]
    jobs = []
    with uncollected():
        for permutation in counting(range(design.permutations + 1), "Planning the regroupings"):
            for index, recipe in enumerate(observed, 1):
                regrouped, tags = recipe.regrouped(permutation), {"contrast": index, "regrouping": permutation}
                job = partial(Job, setup, regrouped, SEED, tags, companions=(regrouped.other,))
                jobs.append(job(change, alike=index) if permutation else job(whole, keep_model=True))

    def evidence(leading: list[str]) -> list[Job]:
        shown = Evidence(tuple(observed), tuple(dict.fromkeys([*words, *leading])), NEIGHBOURS)
        return [Job(setup, observed[0], SEED, {"step": "evidence"}, [shown], trains=False)]

    needed = _BYTES_A_VALUE * design.permutations * len(method.vocabulary(text))
    if needed > memory_limit():
        warnings.append(
            f"The report will need about {gigabytes(needed)} of memory, and the limit is {gigabytes(memory_limit())}. "
            "Raise --min-count, lower --permutations, or finish the study on a larger machine."
        )
    return Plan(design, jobs, warnings, [lambda results: evidence(_leading(results))])


def _amount(cut: Cut, contrast: Contrast) -> int | None:
    """The smaller side's tokens, if the other has clearly more. Less text gives noisier vectors, which move further."""
    corpus, labels = cut.text.corpus, cut.slices.labels(contrast)
    sizes = np.bincount(labels + 1, np.diff(corpus.offsets[corpus.document_offsets]), 3)[1:]
    return int(sizes.min()) if sizes.max() > UNEQUAL * sizes.min() else None


def groupings(results: Results[Design], contrast: int) -> list[Grouping]:
    """Those that are done, the observed one first; none without that."""
    found = [results.get(Change, contrast=contrast, regrouping=n) for n in range(results.design.permutations + 1)]
    results.forget()
    return [each for each in found if each] if found[0] else []


def _leading(results: Results[Design]) -> list[str]:
    """The words with the highest score in any contrast."""
    contrasts = range(1, len(results.design.contrasts) + 1)
    best = np.fmax.reduce([against_chance(*stacked(groupings(results, index))).score for index in contrasts])
    compared = results.get(Words, contrast=1, regrouping=0)
    assert compared is not None
    best[~results.design.ranks(compared.words)] = np.nan
    return [compared.words[row] for row in np.argsort(-best, kind="stable")[:SHOWN_WORDS] if np.isfinite(best[row])]


def _check_words(design: Design, text: View, method: Method, slices: Slices, recipe: Slice) -> Iterator[str]:
    views = [side.expand(text)[0] for side in (recipe, recipe.other)]
    vocabulary = method.vocabulary(views[0])
    enough = np.minimum(*(view.word_counts[vocabulary.ids] for view in views)) >= method.min_count
    between = " and ".join(map(repr, side_names(slices, recipe.contrast)))
    if enough.sum() < FEWEST_WORDS:
        raise SettingsError(
            f"Only {enough.sum()} word(s) occur {method.min_count} times in both {between}, and the test needs "
            f"{FEWEST_WORDS}. Lower --min-count, or use larger slices."
        )
    if not isinstance(method, Projected) and enough.sum() < 2 * method.dim:
        yield (
            f"Only {enough.sum():,} words align the {method.dim} dimensions of {between}, so the rotation can hide "
            "a change. Lower --dim, or use svd-ppmi."
        )
    compared = {word for word, met in zip(vocabulary.words, enough, strict=True) if met}
    if rare := [word for word in design.words if word not in compared and word not in design.absent]:
        yield f"Too rare to compare between {between} ({design.bar}): {some(rare)}."
