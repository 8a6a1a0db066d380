"""An ablation's numbers, gathered from its result files alone."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike, NDArray

from firth.base.errors import SettingsError, some
from firth.corpus.store import Corpus
from firth.engine.jobs import Changes, Difference, Evaluation, TrainingRecord
from firth.engine.planning import Results
from firth.probes.analogy import SCORES, UNKNOWN, Answers, by_chance, candidates, credit, questions_of, scores
from firth.relations.relation import KNOWN, PLAIN, Relation, opening_words
from firth.stats.intervals import Estimate, Scored, over_relations
from firth.studies.ablation.design import (
    BASELINE,
    Closeness,
    Counts,
    Design,
    Frequencies,
    Prompted,
    Prompting,
    Ranks,
    tags_of,
)
from firth.views.strategies import STRATEGIES, strategy_named

RANK_CAP = 51


def h_ind(word_counts: ArrayLike) -> NDArray[np.float64]:
    """Formula 1: the harmonic mean of the counts of a question's four words."""
    return np.asarray(scipy.stats.hmean(word_counts, axis=-1))


def h_pair(word_counts: ArrayLike, pair_counts: ArrayLike) -> NDArray[np.float64]:
    """Formula 2: H_co / H_ind, where H_co is the harmonic mean of the two pairs' numbers of shared sentences.

    The paper's prose has the ratio the other way up; its formula and its worked example have it this way.
    """
    return np.asarray(scipy.stats.hmean(pair_counts, axis=-1) / h_ind(word_counts))


def capped(ranks: NDArray[np.int64]) -> NDArray[np.int64]:
    """Ranks beyond 50, and answers that have no rank, count as 51."""
    return np.where(ranks > 0, np.minimum(ranks, RANK_CAP), RANK_CAP)


def pearson(x: NDArray[np.floating], y: NDArray[np.floating]) -> float | None:
    """None where it is undefined: under three points, or one side constant."""
    if len(x) < 3 or np.allclose(x, x[0], rtol=1e-12, atol=0) or np.allclose(y, y[0], rtol=1e-12, atol=0):
        return None
    return float(np.corrcoef(x, y)[0, 1])


R = TypeVar("R")
SCORE = "mean_reciprocal_rank"
"""The one that verdicts rest on."""
SIZES = [field.name for field in fields(Changes) if field.type is int]
COLUMNS = [
    *("method", "dataset", "relation", "strategy", "seed", "pool"),
    *SIZES,
    *("shortfall", "placebo_match", "words_without_vector"),
    *scores(np.zeros(0, np.int64)),
    *(f"nearest_{score}" for score in SCORES),
    "relations_in_model",
]


def finished(by_seed: list[list[NDArray[np.int64] | None]]) -> NDArray[np.int64] | None:
    """Of the shape (models, seeds, questions), over the seeds that have every model's ranks."""
    complete = [each for each in by_seed if all(ranks is not None for ranks in each)]
    return np.array(complete).swapaxes(0, 1) if complete else None


class AblationResults:
    answers: type[Evaluation[Answers]] = Ranks

    def __init__(self, results: Results[Design]) -> None:
        self._results, self.method, self.design = results, results.method, results.design
        self.relations, self.strategies = self.design.relations, self.design.strategies
        self.scoring, self.seeds = self.design.scoring, self.design.each_seed
        self.text = "all the selected text" if results.entry.selection else "the whole corpus"
        self.answerable = [relation for relation in self.relations if relation.name in self.design.answerable]
        self.controls = {name: strategy.control for name, strategy in STRATEGIES.items() if strategy.control}
        chosen = {strategy_named(name).name for name in self.strategies}
        self.contrast = max(self.controls.items(), key=lambda pair: (pair[0] in chosen, chosen.issuperset(pair)))
        """The removal that verdicts are about, and its control."""
        self.main_strategy = self.contrast[0] if self.contrast[0] in chosen else self.strategies[0]
        self._changes: dict[tuple[str, str, str], dict[Relation, Estimate]] = {}

    def questions(self, relation: Relation) -> NDArray[np.int64]:
        return questions_of(relation, self.scoring)

    def get(
        self, kind: type[Evaluation[R]], about: str, relation: Relation, strategy: str, seed: int = 0, **tags: object
    ) -> R | None:
        """An evaluation of the model that had this relation ablated, or of the baseline. Seed 0 is the first."""
        seed = seed or self.design.seed
        if strategy != BASELINE:
            tags |= tags_of(self.design.group_of(relation.name, strategy, seed))
        return self._results.get(kind, about, strategy=strategy, seed=seed, **tags)

    def ranks(self, relation: Relation, strategy: str, seed: int, **tags: object) -> NDArray[np.int64] | None:
        found = self.get(self.answers, relation.name, relation, strategy, seed, **tags)
        return found.ranks if found else None

    def paired(self, relation: Relation, *strategies: str) -> NDArray[np.int64] | None:
        """Ranks of shape (strategies, seeds, questions), over the seeds that all these strategies have finished."""
        return finished([[self.ranks(relation, strategy, seed) for strategy in strategies] for seed in self.seeds])

    def without_and_with_offset(self, relation: Relation) -> NDArray[np.int64] | None:
        """The same for the baseline, by nearness to c and by the solver."""
        return finished([[self.nearest(relation, BASELINE, s), self.ranks(relation, BASELINE, s)] for s in self.seeds])

    def change(self, relation: Relation, score: str, before: str, after: str) -> Estimate | None:
        """From one strategy to another, paired by seed and by question."""
        if (key := (score, before, after)) not in self._changes:
            self._changes[key] = self.differences(
                {relation: self.paired(relation, before, after) for relation in self.relations}, score
            )
        return self._changes[key].get(relation)

    def differences(self, found: Mapping[Relation, NDArray[np.int64] | None], score: str) -> dict[Relation, Estimate]:
        """From the first to the second ranks of each relation, in the shape (2, seeds, questions)."""
        scored = {}
        for relation, ranks in found.items():
            if ranks is not None and (answered := ranks[0, 0] != UNKNOWN).any():
                old, new = credit(ranks[:, :, answered])[score]
                scored[relation] = Scored(new - old, self.questions(relation)[answered])
        return dict(zip(scored, over_relations(list(scored.values())), strict=True))

    def over_chance(self) -> dict[Relation, Estimate]:
        """The baseline's lead over guessing, where that is not next to 0."""
        return {}

    def nearest(self, relation: Relation, strategy: str, seed: int, **tags: object) -> NDArray[np.int64] | None:
        """The ranks by nearness to c alone."""
        found = self.get(Closeness, relation.name, relation, strategy, seed, **tags)
        return found.ranks if found else None

    def changes(self, relation: Relation, strategy: str, seed: int) -> Changes | None:
        """The sizes are the model's. What concerns single words is cut down to this relation's."""
        found = self.get(Difference, "", relation, strategy, seed)
        if found is None or not self.design.packings:
            return found
        words = {word for pair in relation.banned_pairs(self.scoring.any_answer) for word in pair}
        short = {word: count for word, count in (found.shortfall or {}).items() if word in words}
        return replace(found, shortfall=short, placebo=found.placebo.of(words) if found.placebo else None)

    def frequencies(self, relation: Relation) -> Counts | None:
        return self.get(Frequencies, relation.name, relation, BASELINE)

    def removes(self, relation: Relation) -> bool:
        """Whether the removal that is judged takes any sentence for this relation's own sake, as far as is known."""
        removal, counts = self.contrast[0], self.frequencies(relation)
        if packing := self.design.packing(removal):
            return packing.sentences.get(relation.name) != 0
        if strategy_named(removal).any_two or counts is None:
            return self.mean(relation, removal, "sentences_removed") != 0
        return any(counts.pairs)

    def pair_counts(self, relation: Relation, frequencies: Counts) -> NDArray[np.int64]:
        """For each pair, the occurrences of its first word, and of all the answers that count."""
        counts, answers = frequencies.words, relation.answers(self.scoring.any_answer)
        listed = zip(relation.pairs, answers, strict=True)
        return np.array([(counts[pair[0]], sum(counts[word] for word in set(words))) for pair, words in listed])

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each relation, strategy and seed that is done. Unanswerable relations have only the baseline's."""
        rows = []
        for relation, strategy, seed in itertools.product(self.relations, (BASELINE, *self.strategies), self.seeds):
            ranks = self.ranks(relation, strategy, seed)
            changes, nearest = self.changes(relation, strategy, seed), self.nearest(relation, strategy, seed)
            trained = self.get(TrainingRecord, "", relation, strategy, seed)
            if ranks is not None and changes and trained:
                labels = self.method, relation.dataset, relation.name, strategy, seed, self.design.pool
                matched = changes.placebo.match(trained.min_count) if changes.placebo else np.nan
                quality = sum((changes.shortfall or {}).values()), matched, trained.words_without_vector
                rows.append([*labels, *(getattr(changes, size) for size in SIZES), *quality, *scores(ranks).values()])
                rows[-1] += [np.nan if nearest is None else scores(nearest)[score] for score in SCORES]
                rows[-1].append(0 if strategy == BASELINE else len(self.design.group_of(relation.name, strategy, seed)))
        return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys([*SCORES, "placebo_match"], float))

    @cached_property
    def _means(self) -> dict[tuple[str, str], dict[str, float]]:
        numbers = self.table.drop(columns=["method", "dataset"]).groupby(["relation", "strategy"]).mean()
        return dict(numbers.to_dict("index"))

    def mean(self, relation: Relation, strategy: str, column: str) -> float:
        """Over the finished seeds; NaN if there is none, or no score."""
        return self._means.get((relation.name, strategy), {}).get(column, np.nan)

    def before_and_after(self, relation: Relation, strategy: str, score: str) -> tuple[float, float]:
        """The baseline's score and the strategy's, over the same seeds."""
        ranks = self.paired(relation, BASELINE, strategy)
        if ranks is None:
            return np.nan, np.nan
        before, after = np.array([scores(each.ravel())[score] for each in ranks], float)
        return before, after

    def drop(self, relation: Relation, strategy: str, score: str) -> float:
        """The decrease as a fraction of the baseline's score; NaN if that is 0."""
        before, after = self.before_and_after(relation, strategy, score)
        return 1 - after / before if before > 0 else np.nan

    def frequency_row(self, relation: Relation, strategy: str) -> dict[str, Any] | None:
        """A row of the paper's Table 4. A positive change in rank is a worse one."""
        ranks, counts = self.paired(relation, BASELINE, strategy), self.frequencies(relation)
        if ranks is None or counts is None:
            return None
        answered = ranks[0, 0] != UNKNOWN
        questions = self.questions(relation)[answered]
        questions = np.where(questions < 0, questions[:, ::-1], questions)  # A lone pair stands for both.
        words = self.pair_counts(relation, counts)[questions].reshape(-1, 4)
        pairs = np.array(counts.pairs)[questions]
        change = (capped(ranks[1]) - capped(ranks[0])).mean(axis=0)[answered]
        alone, together = h_ind(words), h_pair(words, pairs)
        return {
            "h_ind": alone.mean(),
            "h_co": scipy.stats.hmean(pairs, axis=-1).mean(),
            "h_pair": together.mean(),
            "drop": self.drop(relation, strategy, "recall_at_1"),
            "r_h_ind": pearson(alone, change),
            "r_h_pair": pearson(together, change),
        }


def prompts_of(relation: Relation, given: Sequence[str]) -> tuple[str, ...]:
    known = KNOWN.get(relation.name) if relation.dataset != "custom" else None
    return relation.prompts or tuple(given) or known or PLAIN


def prompt_words(prompt: str, corpus: Corpus) -> list[str]:
    return [word for side in opening_words(prompt, corpus) for word in side]


def with_prompts(
    design: Design, given: Sequence[str], corpus: Corpus, known: set[str], any_words: bool
) -> tuple[Design, list[str]]:
    """The design with each relation's prompts, and warnings. Only a checkpoint reads `any_words`."""
    prompting, warnings = dict[str, Prompting](), []
    for relation in design.relations:
        wanted = prompts_of(relation, given)
        lacking = {
            prompt: [] if any_words else [w for w in prompt_words(prompt, corpus) if w not in known]
            for prompt in wanted
        }
        usable = [prompt for prompt in wanted if not lacking[prompt]]
        missing = sorted({word for words in lacking.values() for word in words})
        if not candidates(relation, known, design.scoring.any_answer)[0]:
            continue
        if not usable:
            raise SettingsError(
                f"No prompt of {relation.name} can be read, since the vocabulary lacks {some(missing)}. Give --prompts "
                "in the corpus's own words."
            )
        if missing:
            warnings.append(
                f"{relation.name}: {len(wanted) - len(usable)} of {len(wanted)} prompts are left out, since the "
                f"vocabulary lacks {some(missing)}. --prompts gives others."
            )
        prompting[relation.name] = Prompting(usable, by_chance(relation, known, design.scoring.any_answer))
    return replace(design, prompting=prompting), warnings


class PromptResults(AblationResults):
    """The same models under a name of their own. Each pair is one question."""

    answers = Prompted

    def __init__(self, results: Results[Design]) -> None:
        super().__init__(results)
        self.method += "-prompts"
        self.relations = [relation for relation in self.relations if relation.name in self.design.prompting]
        self.answerable = [relation for relation in self.answerable if relation in self.relations]

    def questions(self, relation: Relation) -> NDArray[np.int64]:
        return relation.lone_pairs

    def nearest(self, relation: Relation, strategy: str, seed: int, **tags: object) -> None:
        return None

    def over_chance(self) -> dict[Relation, Estimate]:
        scored = {}
        for relation in self.relations:
            if (ranks := self.paired(relation, BASELINE)) is not None:
                answered, chance = ranks[0, 0] != UNKNOWN, self.design.prompting[relation.name].chance
                scored[relation] = Scored(credit(ranks[0][:, answered])[SCORE] - chance, relation.lone_pairs[answered])
        return dict(zip(scored, over_relations(list(scored.values())), strict=True))
