"""The rank of an answer among all words, for thousands of questions over a few hundred input words.

One product of the input words with the vocabulary gives every cosine that any question needs.
"""

import numpy as np
from numpy.typing import NDArray

from firth.jit import kernel, step
from firth.vectors.vectors import Vectors

TIE = np.float32(1e-6)
"""Scores this close are tied, and a tie counts against the answer."""
_COLUMNS = 2048
_NOTHING = np.float32(-1e30)


def rank_answers(
    vectors: Vectors,
    inputs: NDArray[np.int64],
    answers: NDArray[np.int64],
    excluded: NDArray[np.int64],
    multiply: bool = False,
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each question, the rank of its best answer and the best of the words that are no answer, or -1.

    `inputs` holds the rows of a, b and c. `answers` and `excluded` hold any number of rows, padded
    with -1; every question has an answer. A word w scores cos(w, b) - cos(w, a) + cos(w, c), which
    orders words as their cosine with b - a + c does; with `multiply`, 3CosMul's product.
    """
    unit = vectors.unit
    words, local = np.unique(inputs, return_inverse=True)
    local, queries = local.reshape(inputs.shape), unit[words]
    answer_words, columns = np.unique(answers, return_inverse=True)
    targets = np.empty(len(inputs), np.float32)
    _best_answers(queries @ unit[answer_words].T, local, np.where(answers < 0, -1, columns), multiply, targets)

    ranks, rivals = np.ones(len(inputs), np.int64), np.full(len(inputs), -1)
    rival_scores = np.full(len(inputs), _NOTHING / 2, np.float32)
    skipped, scratch = np.hstack([answers, excluded]), np.empty(_COLUMNS, np.float32)
    for first in range(0, len(unit), _COLUMNS):
        block = slice(first, first + _COLUMNS)
        cosines, present = queries @ unit[block].T, vectors.present[block]
        _count_rivals(cosines, present, first, local, skipped, multiply, targets, scratch, ranks, rivals, rival_scores)
    return ranks, rivals


@step
def _score(a: np.float32, b: np.float32, c: np.float32, multiply: bool) -> np.float32:
    """3CosAdd, or 3CosMul on cosines shifted to [0, 1] with epsilon 0.001 (Levy and Goldberg 2014)."""
    one, half = np.float32(1), np.float32(0.5)
    return (b + one) * half * (c + one) * half / ((a + one) * half + np.float32(1e-3)) if multiply else b - a + c


@kernel
def _best_answers(
    cosines: NDArray[np.float32],
    inputs: NDArray[np.int64],
    answers: NDArray[np.int64],
    multiply: bool,
    targets: NDArray[np.float32],
) -> None:
    for question in range(len(inputs)):
        a, b, c = cosines[inputs[question, 0]], cosines[inputs[question, 1]], cosines[inputs[question, 2]]
        targets[question] = _NOTHING
        for word in answers[question]:
            if word >= 0:
                targets[question] = max(targets[question], _score(a[word], b[word], c[word], multiply))


@kernel
def _count_rivals(
    cosines: NDArray[np.float32],
    present: NDArray[np.bool_],
    first: int,
    inputs: NDArray[np.int64],
    skipped: NDArray[np.int64],
    multiply: bool,
    targets: NDArray[np.float32],
    scores: NDArray[np.float32],
    ranks: NDArray[np.int64],
    rivals: NDArray[np.int64],
    rival_scores: NDArray[np.float32],
) -> None:
    size = len(present)
    for question in range(len(inputs)):
        a, b, c = cosines[inputs[question, 0]], cosines[inputs[question, 1]], cosines[inputs[question, 2]]
        for word in range(size):
            score = _score(a[word], b[word], c[word], multiply)
            scores[word] = score if present[word] else _NOTHING
        for word in skipped[question]:
            if first <= word < first + size:
                scores[word - first] = _NOTHING
        target, best = targets[question] - TIE, rival_scores[question]
        ahead = better = 0
        for word in range(size):
            ahead += scores[word] >= target
            better += scores[word] > best
        ranks[question] += ahead
        for word in range(size if better else 0):
            if scores[word] > best:
                best = rival_scores[question] = scores[word]
                rivals[question] = first + word
