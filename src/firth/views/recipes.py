"""Recipes: small values that name a view, and that any worker expands to the same one."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.corpus.store import Corpus
from firth.draws import chosen, key_of
from firth.settings import Settings
from firth.views.bans import BANNED, Ban
from firth.views.placebo import placebo
from firth.views.replacement import replacements
from firth.views.view import View

VERSION = 1
"""Raised whenever a recipe would give another view, so that old results are not reused."""
Facts = dict[str, Any]
"""What was learned while a view was built, for the report."""


class Recipe(Settings):
    @abstractmethod
    def expand(self, corpus: Corpus) -> tuple[View, Facts]: ...


class Baseline(Recipe):
    """A sample of the corpus without the pool. Both are drawn once, the same for all seeds; samples are nested."""

    pool: float = 0.0
    corpus_fraction: float = 1.0

    def _sample(self, corpus: Corpus) -> NDArray[np.bool_]:
        return chosen(key_of("sample"), corpus.sentence_count, self.corpus_fraction)

    def held_out(self, corpus: Corpus) -> NDArray[np.bool_]:
        return self._sample(corpus) & chosen(key_of("pool"), corpus.sentence_count, self.pool)

    def expand(self, corpus: Corpus) -> tuple[View, Facts]:
        return View(corpus, (self._sample(corpus) & ~self.held_out(corpus)).view(np.uint8)), {}


class Ablated(Recipe):
    """The baseline after one strategy of Chiang et al. (2020, section 3.2), or after its placebo."""

    baseline: Baseline
    pairs: tuple[tuple[str, str], ...]
    strategy: str
    seed: int
    dose: float = 1.0
    """The share of the banned sentences that is removed. Under one seed, doses are nested."""

    def expand(self, corpus: Corpus) -> tuple[View, Facts]:
        baseline, _ = self.baseline.expand(corpus)
        ban = Ban(corpus, self.pairs, any_two=self.strategy.endswith("+"))
        removed = (ban.status == BANNED) & (baseline.repeats > 0)
        if self.dose < 1:
            removed &= chosen(key_of(self.seed, "dose"), corpus.sentence_count, self.dose)
        if self.strategy.startswith("placebo"):
            others, occurrences = placebo(ban, removed, baseline, key_of(self.seed, "placebo"))
            return baseline.changed(others), {"placebo": occurrences}
        if self.strategy.startswith("replace"):
            key = key_of(self.seed, "replacement")
            added, shortfall = replacements(ban, removed, self.baseline.held_out(corpus), key)
            return baseline.changed(removed, added), {"shortfall": shortfall}
        return baseline.changed(removed), {}
