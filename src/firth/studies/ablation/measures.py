"""What an ablation job records."""

from dataclasses import dataclass

import numpy as np

from firth.measures.analogy import answer
from firth.measures.geometry import principal_plane
from firth.measures.scoring import Scoring
from firth.relations.relation import Relation
from firth.studies.folder import Result
from firth.studies.jobs import Measure, Trial
from firth.studies.quotes import sample_quotes
from firth.views.bans import BANNED, Ban


@dataclass(frozen=True)
class Ranks(Measure):
    relation: Relation
    scoring: Scoring

    def take(self, trial: Trial) -> Result:
        answers = answer(trial.vectors, self.relation, self.scoring, exact=True)
        return {"ranks": answers.ranks, "rivals": answers.rivals}


@dataclass(frozen=True)
class Plane(Measure):
    """The relation's words in the plane of their first two principal components."""

    relation: Relation

    def take(self, trial: Trial) -> Result:
        vectors = trial.vectors
        rows = [row for word in self.relation.words for row in vectors.rows(word, exact=True) if vectors.present[row]]
        points = principal_plane(vectors.unit[rows]).round(5)
        return {vectors.words[row]: point for row, point in zip(rows, points, strict=True)}


@dataclass(frozen=True)
class Frequencies(Measure):
    """How often each word occurs in the view, and in how many sentences each pair does, with a few of them."""

    relation: Relation
    any_answer: bool

    def take(self, trial: Trial) -> Result:
        ban = Ban(trial.corpus, self.relation.banned_pairs(self.any_answer))
        mentions = ban.mentions((trial.view.repeats > 0) & (ban.status == BANNED))
        shared = [
            np.unique(np.concatenate([ban.sentences_with(mentions, first, word) for word in answers]))
            for (first, _), answers in zip(self.relation.pairs, self.relation.answers(self.any_answer), strict=True)
        ]
        counts = ban.counts_in(trial.view.word_counts).tolist()
        return {
            "words": dict(zip(ban.words, counts, strict=True)),
            "pairs": list(map(len, shared)),
            "examples": sample_quotes(trial.corpus, shared, 3),
        }


@dataclass(frozen=True)
class Difference(Measure):
    """What the view removed and added."""

    def take(self, trial: Trial) -> Result:
        return trial.view.difference() | trial.facts
