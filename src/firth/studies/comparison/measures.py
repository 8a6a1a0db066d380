"""What a comparison job records. It trains both sides of one grouping of the documents."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.errors import FirthError
from firth.measures.agreement import agreement
from firth.measures.change import Floats, against_chance, among, cosine_change
from firth.studies.folder import Result
from firth.studies.jobs import Measure, Trial
from firth.studies.quotes import sample_quotes, source_of
from firth.trainers.methods import Method, Projected
from firth.vectors.vectors import Vectors
from firth.views.bans import Ban
from firth.views.slices import Slice

EXAMPLES = 3


def _packed(values: NDArray[Any]) -> str:
    """A report holds every regrouping at once, and lists of Python floats would take eight times the memory."""
    return base64.b64encode(values.astype("<f4").tobytes()).decode()


def stacked(results: Sequence[Result]) -> tuple[Floats, Floats]:
    """The changes and counts of several `Change` results, as `against_chance` takes them."""
    changes, counts = (
        np.array([np.frombuffer(base64.b64decode(result[name]), "<f4") for result in results], float)
        for name in ("change", "counts")
    )
    return changes, counts.reshape(len(results), 2, -1)


class _Sides:
    """The two models of a grouping, each word's counts in them, and the words that can be compared."""

    def __init__(self, trial: Trial, first: Any) -> None:
        method = trial.job.method
        assert isinstance(first, Slice) and isinstance(method, Method)
        self._trial, self._recipes = trial, (first, first.other)
        views = [trial.expanded(recipe)[0] for recipe in self._recipes]
        ids = method._vocabulary(views[0]).ids
        self.counts = np.array([view.word_counts[ids] for view in views])
        self.frequent = (self.counts >= method.min_count).all(axis=0)

    @cached_property
    def models(self) -> list[Vectors]:
        return [self._trial.model(recipe, self._trial.job.seed) for recipe in self._recipes]

    @cached_property
    def tested(self) -> NDArray[np.bool_]:
        return np.asarray(self.frequent & self.models[0].present & self.models[1].present)

    def neighbourhoods(self) -> list[Vectors]:
        return [among(model, self.tested) for model in self.models]


@dataclass(frozen=True)
class Change(Measure):
    def take(self, trial: Trial) -> Result:
        sides = _Sides(trial, trial.job.recipe)
        align = not isinstance(trial.job.method, Projected)
        change = np.full(sides.frequent.shape, np.nan)
        if sides.frequent.any():  # A regrouping may leave one side next to no text.
            change = cosine_change(sides.models[0], sides.models[1], sides.tested, align)
        return {"change": _packed(change), "counts": _packed(sides.counts)}


@dataclass(frozen=True)
class Words(Measure):
    """The vocabulary, its exact counts on both sides, and the share of its nearest neighbours that both have."""

    top: int

    def take(self, trial: Trial) -> Result:
        sides = _Sides(trial, trial.job.recipe)
        rows, overlap = np.flatnonzero(sides.tested), np.zeros(len(sides.tested))
        nearest = np.array([model.nearest(rows, self.top)[0] for model in sides.neighbourhoods()])
        overlap[rows] = agreement(nearest)["reliability"]
        return {"words": sides.models[0].words, "counts": sides.counts, "overlap": overlap}


@dataclass(frozen=True)
class Evidence(Measure):
    """For the words with the highest scores and those asked for: neighbours, frequencies, sources and examples."""

    observed: tuple[Slice, ...]
    permutations: int
    change: str
    """The name of the measure that the regroupings' jobs took."""
    words: tuple[str, ...]
    shown: int
    top: int

    def take(self, trial: Trial) -> Result:
        best = np.fmax.reduce([self._scores(trial, recipe) for recipe in self.observed])
        vocabulary = trial.vectors.words
        leading = [vocabulary[row] for row in np.argsort(-best, kind="stable")[: self.shown] if np.isfinite(best[row])]
        words = list(dict.fromkeys([*self.words, *leading]))
        neighbours = [self._neighbours(_Sides(trial, recipe), words) for recipe in self.observed]
        return {"words": words, "neighbours": neighbours, "uses": self._uses(trial, words) if words else []}

    def _scores(self, trial: Trial, recipe: Slice) -> Floats:
        keys = [trial.job.model_key(recipe.regrouped(n), trial.job.seed) for n in range(self.permutations + 1)]
        results = [result for key in keys if (result := trial.folder.read(key, self.change))]
        if len(results) < len(keys):
            raise FirthError("Which words to show is known only when all the regroupings are done.")
        return against_chance(*stacked(results)).score

    def _neighbours(self, sides: _Sides, words: list[str]) -> dict[str, list[list[str]]]:
        models = sides.neighbourhoods()
        compared = [word for word in words if sides.tested[models[0].rows(word, exact=True)].any()]
        return {word: [[near for near, _ in model.neighbors(word, self.top)] for model in models] for word in compared}

    def _uses(self, trial: Trial, words: list[str]) -> list[list[dict[str, Any]]]:
        """For each word and slice."""
        corpus = trial.corpus
        slices = self.observed[0].slicing.cut(corpus)
        mentions = Ban(corpus, [(word, word) for word in words]).mentions(trial.view.reference.repeats > 0)
        documents = np.searchsorted(corpus.document_offsets, mentions.sentence, "right") - 1
        uses, sentences = [], []
        for word in range(len(words)):
            own = np.flatnonzero(mentions.word == word)
            for index in range(len(slices.names)):
                here = own[slices.of_document[documents[own]] == index]
                sources, times = np.unique(documents[here], return_counts=True)
                largest = int(sources[times.argmax()]) if len(here) else 0
                most = int(times.max(initial=0))
                uses.append({"count": len(here), "documents": len(sources), "document": largest, "most": most})
                sentences.append(np.unique(mentions.sentence[here]))
        metadata = corpus.metadata_of([use["document"] for use in uses])
        described = [
            use | {"source": source_of(metadata[use["document"]]), "examples": examples}
            for use, examples in zip(uses, sample_quotes(corpus, sentences, EXAMPLES), strict=True)
        ]
        return [described[first : first + len(slices.names)] for first in range(0, len(uses), len(slices.names))]
