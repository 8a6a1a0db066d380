"""What a reliability job records."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.measures.agreement import tally
from firth.measures.analogy import overall
from firth.relations.relation import Relation
from firth.studies.folder import Result
from firth.studies.jobs import Measure, Trial
from firth.vectors.vectors import Vectors
from firth.views.recipes import Recipe


@dataclass(frozen=True)
class Neighbours(Measure):
    words: tuple[str, ...]
    top: int

    def rows(self, vectors: Vectors) -> NDArray[np.int64]:
        return np.array([vectors.rows(word, exact=True)[0] for word in self.words])

    def take(self, trial: Trial) -> Result:
        vectors = trial.vectors
        nearest, _ = vectors.nearest(self.rows(vectors), self.top)
        return {"neighbours": [[vectors.words[row] for row in rows if row >= 0] for rows in nearest]}


@dataclass(frozen=True)
class Accuracy(Measure):
    relations: tuple[Relation, ...]

    def take(self, trial: Trial) -> Result:
        return dict(overall(trial.vectors, self.relations))


@dataclass(frozen=True)
class Consensus(Measure):
    """Every word that is in some run's top n, with its cosine in all the runs, not only in those."""

    neighbours: Neighbours
    runs: tuple[tuple[Recipe, int], ...]
    """Each run's view and seed. Their models are read one at a time, twice."""

    def take(self, trial: Trial) -> Result:
        lists = []
        for run in self.runs:
            vectors = trial.model(*run)
            rows = self.neighbours.rows(vectors)
            lists.append(vectors.nearest(rows, self.neighbours.top)[0])
        word, neighbour, times = tally(np.array(lists))
        cosines = np.ma.masked_invalid([_cosines(trial.model(*run), rows[word], neighbour) for run in self.runs])
        return {
            "word": [self.neighbours.words[index] for index in word],
            "neighbour": [vectors.words[row] for row in neighbour],
            "mean_cosine": cosines.mean(axis=0).round(6),
            "sd_cosine": cosines.std(axis=0, ddof=1).round(6),
            "share_of_runs": times / len(self.runs),
        }


def _cosines(vectors: Vectors, first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.float64]:
    """NaN where a word has no vector."""
    cosines = np.einsum("ij,ij->i", vectors.unit[first], vectors.unit[second], dtype=float)
    return np.where(vectors.present[first] & vectors.present[second], cosines, np.nan)
