"""What a reliability study's jobs record, and its numbers, gathered from those files alone."""

import itertools
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from firth.engine.jobs import Evaluation, Workspace
from firth.engine.planning import Results
from firth.probes.analogy import Analogies
from firth.probes.custom import read
from firth.relations.relation import Relation
from firth.stats.agreement import agreement, agreement_difference, mean_agreement, tally
from firth.stats.intervals import Estimate, holm
from firth.vectors.vectors import Vectors
from firth.views.recipes import Recipe


@dataclass(frozen=True)
class Design:
    words: list[str]
    counts: list[int | None]
    anchors: int
    """The first so many of the words."""
    shown: list[str]
    listed: bool
    runs: int
    resample: str
    pos: str | None
    top: int
    files: dict[str, str] | None = None
    """The digest of each vector file."""
    group: str | None = None


@dataclass(frozen=True)
class Nearest:
    neighbours: list[list[str]]


@dataclass(frozen=True)
class Neighbours(Evaluation[Nearest]):
    filed_as = "Neighbours"

    words: tuple[str, ...]
    top: int

    def rows(self, vectors: Vectors) -> NDArray[np.int64]:
        return np.array([vectors.rows(word, exact=True)[0] for word in self.words])

    def take(self, work: Workspace) -> Nearest:
        vectors = work.vectors
        nearest, _ = vectors.nearest(self.rows(vectors), self.top)
        return Nearest([[vectors.words[row] for row in rows if row >= 0] for rows in nearest])


@dataclass(frozen=True)
class Recall:
    answered: int
    recall_at_1: float | None


@dataclass(frozen=True)
class Accuracy(Evaluation[Recall]):
    filed_as = "Accuracy"

    relations: tuple[Relation, ...]

    def take(self, work: Workspace) -> Recall:
        scores = read(Analogies(self.relations), work.vectors).numbers
        return Recall(int(scores["answered"]), scores["recall_at_1"])


@dataclass(frozen=True)
class Shared:
    """A row for each word and neighbour."""

    word: list[str]
    neighbour: list[str]
    share_of_runs: list[float]
    mean_cosine: list[float | None]
    sd_cosine: list[float | None]


@dataclass(frozen=True)
class Consensus(Evaluation[Shared]):
    """Every word that is in some run's top n, with its cosine in all the runs, not only in those."""

    filed_as = "Consensus"

    neighbours: Neighbours
    runs: tuple[tuple[Recipe, int], ...]
    """Each run's view and seed. Their models are read one at a time, twice."""

    def take(self, work: Workspace) -> Shared:
        lists = []
        for run in self.runs:
            vectors = work.vectors_of(*run)
            rows = self.neighbours.rows(vectors)
            lists.append(vectors.nearest(rows, self.neighbours.top)[0])
        word, neighbour, times = tally(np.array(lists))
        cosines = np.ma.masked_invalid([_cosines(work.vectors_of(*run), rows[word], neighbour) for run in self.runs])
        return Shared(
            word=[self.neighbours.words[index] for index in word],
            neighbour=[vectors.words[row] for row in neighbour],
            share_of_runs=(times / len(self.runs)).tolist(),
            mean_cosine=cosines.mean(axis=0).round(6).tolist(),
            sd_cosine=cosines.std(axis=0, ddof=1).round(6).tolist(),
        )


def _cosines(vectors: Vectors, first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.float64]:
    """NaN where a word has no vector."""
    cosines = np.einsum("ij,ij->i", vectors.unit[first], vectors.unit[second], dtype=float)
    return np.where(vectors.present[first] & vectors.present[second], cosines, np.nan)


SCORES = ["reliability", "jaccard", "pairwise_overlap"]
ANCHOR_STEP, ANCHOR_CURVE_TOP = 100, 5


class ReliabilityResults:
    """Over the runs that are done. With fewer than two, the tables are empty."""

    def __init__(self, results: Results[Design], both: bool) -> None:
        """`both` says that the study has the same text beside other samples."""
        self._results, self.method, self.design = results, results.method, results.design
        self.label = self.method + both * (", same text" if self.design.resample == "none" else ", other samples")
        self.top, self.anchors = self.design.top, self.design.anchors
        self.curve_top = min(ANCHOR_CURVE_TOP, self.top)
        found = {run: results.get(Neighbours, run=run) for run in range(1, self.design.runs + 1)}
        self.runs = {run: each.neighbours for run, each in found.items() if each}
        self.measured = len(self.runs) > 1
        self._means: dict[tuple[int, int], dict[str, Estimate]] = {}

    @cached_property
    def neighbours(self) -> NDArray[np.int64]:
        codes: dict[str, int] = {}
        table = np.full((len(self.runs), len(self.design.words), self.top), -1)
        for run, lists in zip(table, self.runs.values(), strict=True):
            for row, words in zip(run, lists, strict=True):
                row[: len(words)] = [codes.setdefault(word, len(codes)) for word in words]
        return table

    @cached_property
    def vanished(self) -> int:
        """Anchors that have no vector in some run. The runs agree on none of their neighbours."""
        return int((self.neighbours[:, : self.anchors, 0] < 0).any(axis=0).sum())

    @cached_property
    def accuracy(self) -> tuple[float, float]:
        """The mean recall@1 over the runs, and the number of questions answered; NaN without relations."""
        found = [each for run in self.runs if (each := self._results.get(Accuracy, run=run))]
        if not found:
            return np.nan, np.nan
        return float(np.array([each.recall_at_1 for each in found], float).mean()), found[0].answered

    @cached_property
    def table(self) -> pd.DataFrame:
        """All anchors at each n, and then the most frequent 100, 200 and so on at n = 5."""
        cells = [(self.anchors, n) for n in range(1, self.top + 1)]
        cells += [(size, self.curve_top) for size in range(ANCHOR_STEP, self.anchors, ANCHOR_STEP)]
        labels, rows = [self.method, self.design.resample, self.design.group, len(self.runs)], []
        for size, n in cells if self.measured else []:
            means = [self.mean(size, n)[score] for score in SCORES]
            rows.append([*labels, size, n, *(end for mean in means for end in astuple(mean)[:3]), self.accuracy[0]])
        scores = [score + end for score in SCORES for end in ("", "_low", "_high")]
        return pd.DataFrame(
            rows, columns=["method", "resample", "group", "runs", "anchors", "top_n", *scores, "accuracy"]
        )

    def mean(self, anchors: int, top: int) -> dict[str, Estimate]:
        if (anchors, top) not in self._means:
            self._means[anchors, top] = mean_agreement(self.neighbours[:, :anchors, :top])
        return self._means[anchors, top]

    def score(self, name: str, top: int) -> Estimate:
        return self.mean(self.anchors, top)[name] if self.measured else Estimate(np.nan)

    @cached_property
    def word_table(self) -> pd.DataFrame:
        words = self.design.words
        table = {
            "method": self.method,
            "resample": self.design.resample,
            "word": words,
            "count": pd.array(self.design.counts, "Int64"),
        }
        table |= {"anchor": np.arange(len(words)) < self.anchors, "top_n": self.top}
        table |= agreement(self.neighbours) if self.measured else dict.fromkeys(SCORES, np.nan)
        return pd.DataFrame(table)

    @cached_property
    def consensus(self) -> pd.DataFrame:
        """Each word's neighbours by the share of runs that list them, and then by mean cosine."""
        table = pd.DataFrame(vars(self._results.get(Consensus, run="consensus") or Shared([], [], [], [], [])))
        order = np.lexsort([-table.mean_cosine, -table.share_of_runs, pd.factorize(table.word)[0]])
        return table.iloc[order].assign(method=self.method, resample=self.design.resample)[
            ["method", "resample", *table]
        ]


def differences(methods: Sequence[ReliabilityResults]) -> pd.DataFrame:
    """Between each two methods that had the same anchors and the same texts, in each cell of their tables."""
    rows = []
    for one, other in itertools.combinations([method for method in methods if method.measured], 2):
        first, second = (
            (side.design.resample, side.design.words[: side.anchors], [*side.runs]) for side in (one, other)
        )
        for size, n in zip(one.table.anchors, one.table.top_n, strict=True) if first == second else ():
            found = agreement_difference(*(side.neighbours[:, :size, :n] for side in (one, other)))
            rows.append([one.method, other.method, one.design.resample, size, n, *astuple(found)])
    table = pd.DataFrame(
        rows, columns=["first", "second", "resample", "anchors", "top_n", "difference", "low", "high", "p_value"]
    )
    cells = table.groupby(["resample", "anchors", "top_n"]).p_value
    return table.assign(p_holm=cells.transform(lambda p_values: holm(p_values.to_numpy(float))))
