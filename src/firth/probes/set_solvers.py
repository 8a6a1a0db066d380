"""Solvers that learn a relation from all its other pairs: 3CosAvg and LRCos (Drozd, Gladkova and Matsuoka 2016)."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from firth.draws import word_keys
from firth.probes.ranking import TIE
from firth.vectors.vectors import Vectors

_NEWTON_STEPS = 8


def rank_by_pair(
    vectors: Vectors,
    solver: str,
    pairs: NDArray[np.int64],
    asked: NDArray[np.int64],
    answers: NDArray[np.int64],
    excluded: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """`rank_answers` for the asked pairs, each left out of its own examples.

    `pairs` holds each pair's two rows, or -1. 3CosAvg scores a word by its cosine with c + mean(b) - mean(a).
    LRCos scores it by its cosine with c, times the probability that it is a b-word.
    """
    unit = vectors.unit
    usable = ((pairs >= 0) & vectors.present[pairs]).all(axis=1)
    background = _background(vectors, pairs) if solver == "lrcos" else np.zeros(0, np.int64)
    ranks, rivals = np.empty(len(asked), np.int64), np.empty(len(asked), np.int64)
    for question, pair in enumerate(asked):
        others = pairs[usable & (pairs != pairs[pair]).any(axis=1)]
        c = unit[pairs[pair, 0]]
        if solver == "3cosavg":
            scores = unit @ (c + unit[others[:, 1]].mean(axis=0) - unit[others[:, 0]].mean(axis=0))
        else:
            weights = logistic_regression(unit[others[:, 1]], unit[np.concatenate([others[:, 0], background])])
            scores = expit(unit @ weights[:-1].astype(np.float32) + weights[-1]) * (unit @ c)
        right, skipped = (rows[rows >= 0] for rows in (answers[question], excluded[question]))
        target = scores[right].max()
        scores[~vectors.present] = scores[right] = scores[skipped] = -np.inf
        ranks[question] = 1 + (scores >= target - TIE).sum()
        rivals[question] = scores.argmax() if scores.max() > -np.inf else -1
    return ranks, rivals


def _background(vectors: Vectors, pairs: NDArray[np.int64]) -> NDArray[np.int64]:
    """As many other words as there are pairs, chosen by their spelling so that twins get the same."""
    order = np.argsort(word_keys(vectors.words, "background"))
    return order[vectors.present[order] & ~np.isin(order, pairs)][: len(pairs)]


def logistic_regression(positive: NDArray[np.floating], negative: NDArray[np.floating]) -> NDArray[np.float64]:
    """Weights and, last, the bias that minimise |w|^2 / 2 plus the log loss, with the two classes weighing the same."""
    inputs = np.pad(np.vstack([positive, negative]).astype(float), ((0, 0), (0, 1)), constant_values=1)
    labels = np.arange(len(inputs)) < len(positive)
    balance = len(inputs) / (2 * np.where(labels, len(positive), len(negative)))
    weights = np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = expit(inputs @ weights)
        curvature = (inputs.T * (balance * chance * (1 - chance))) @ inputs + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, inputs.T @ (balance * (chance - labels)) + weights)
    return weights
