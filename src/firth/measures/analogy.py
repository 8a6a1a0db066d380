"""Analogy completion: a is to b as c is to what? (Chiang et al. 2020, section 3.1)"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.measures.ranking import rank_answers
from firth.relations.relation import Relation
from firth.vectors.vectors import Vectors

CUTOFFS = (1, 10, 50)
UNKNOWN, ANSWER_IS_INPUT, NO_VECTOR = 0, -1, -2
"""In place of a rank. A question with an unknown word is not answered; the other two are answered and missed."""
STATUS = {UNKNOWN: "unknown word", ANSWER_IS_INPUT: "answer is an input", NO_VECTOR: "word has no vector"}


@dataclass(frozen=True)
class Answers:
    ranks: NDArray[np.int64]
    """For each question: 1 for a right answer, more for a wrong one, or a key of `STATUS`."""
    rivals: list[str]
    """The best-scoring wrong word, or "" where there is none."""


def answer(vectors: Vectors, relation: Relation, exact: bool = False) -> Answers:
    """Rank each question's answer among all words but the three inputs.

    Unless `exact`, letter case is ignored as gensim ignores it: an input is the first row that spells
    it, and all its spellings are excluded; any spelling of the answer is right.
    """
    left, right = (_rows(vectors, [[pair[side]] for pair in relation.pairs], exact) for side in (0, 1))
    given, asked = relation.questions.T
    inputs = np.stack([left[given, 0], right[given, 0], left[asked, 0]], axis=1)
    excluded = np.hstack([left[given], right[given], left[asked]])
    answers = right[asked]
    known = (inputs >= 0).all(axis=1) & (answers[:, 0] >= 0)
    answers = np.where((answers[:, :, None] == excluded[:, None, :]).any(axis=2), -1, answers)
    ranks = np.where(known, ANSWER_IS_INPUT, UNKNOWN)
    open_ = known & (answers >= 0).any(axis=1)
    ranks[open_] = NO_VECTOR
    answers = np.where(vectors.present[answers], answers, -1)
    open_ &= vectors.present[inputs].all(axis=1) & (answers >= 0).any(axis=1)
    rivals = np.full(len(ranks), -1)
    if open_.any():
        ranks[open_], rivals[open_] = rank_answers(vectors, inputs[open_], answers[open_], excluded[open_])
    return Answers(ranks, [vectors.words[row] if row >= 0 else "" for row in rivals])


def _rows(vectors: Vectors, entries: Sequence[Sequence[str]], exact: bool) -> NDArray[np.int64]:
    """For each entry the rows of all its words, padded with -1."""
    found = [[row for word in words for row in vectors.rows(word, exact)] for words in entries]
    table = np.full((len(found), max(1, *map(len, found))), -1)
    for index, rows in enumerate(found):
        table[index, : len(rows)] = rows
    return table


def credit(ranks: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
    """What each question adds to each score."""
    reciprocal = np.where(ranks > 0, 1 / np.maximum(ranks, 1), 0)
    recalls = {f"recall_at_{k}": ((ranks > 0) & (ranks <= k)).astype(float) for k in CUTOFFS}
    return recalls | {"mean_reciprocal_rank": reciprocal}


def scores(ranks: NDArray[np.int64]) -> dict[str, float | None]:
    """Counts, and scores as fractions of the answered questions. With none answered there is no score."""
    answered = ranks[ranks != UNKNOWN]
    counts: dict[str, float | None] = {
        "questions": len(ranks),
        "answered": len(answered),
        "answer_is_input": int((ranks == ANSWER_IS_INPUT).sum()),
        "no_vector": int((ranks == NO_VECTOR).sum()),
    }
    return counts | {
        name: float(each.mean()) if len(each) else None for name, each in credit(answered).items()
    }


def overall(vectors: Vectors, relations: Sequence[Relation]) -> dict[str, float | None]:
    """The scores over all the relations' questions together."""
    return scores(np.concatenate([answer(vectors, relation).ranks for relation in relations]))
