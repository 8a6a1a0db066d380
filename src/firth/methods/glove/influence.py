"""A word's GloVe vector without some of its uses, after Brunet, Alkalay-Houlihan, Anderson and Zemel (2019).

With the other side held fixed, a vector and its bias have a weighted least-squares loss of their own, and take one
damped Newton step. AdaGrad's steps shrink as it goes, so the vector and the bias each have their own summed rate.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sparse

from firth.methods.counts.row import Row
from firth.methods.influence import Damped, Floats, gram
from firth.methods.simd import Matrix


class Fitted(NamedTuple):
    """The words, or the contexts."""

    vectors: Matrix
    """With a last column of ones, which stands for the other side's bias."""
    biases: Matrix
    rates: Matrix
    """For each word, the sum over the epochs of its vector's rate, and of its bias's."""


class Refit:
    def __init__(self, own: Fitted, other: Fitted, word: int, row: Row, weigh: Callable[[Floats], Floats]) -> None:
        self._row, self._weigh, self._others = row, weigh, other.vectors
        fitted = other.vectors @ np.append(own.vectors[word, :-1], own.biases[word]) + other.biases
        self._errors, self._weights = fitted[row.contexts] - np.log(row.counts), weigh(row.counts)
        self._roots = np.sqrt(np.repeat(own.rates[word], [own.vectors.shape[1] - 1, 1]))
        self._step = Damped(gram(other.vectors, row.contexts, self._weights) * np.outer(self._roots, self._roots))

    def moves(self, shares: sparse.csr_array) -> Floats:
        cells, left = shares.indices, 1 - shares.data
        weights = np.where(left > 0, self._weigh(left * self._row.counts[cells]), 0)
        errors = self._errors[cells] - np.log(np.where(left > 0, left, 1))
        slopes = (self._weights[cells] * self._errors[cells] - weights * errors).astype(np.float32)
        pulls = sparse.csr_array(
            (slopes, self._row.contexts[cells], shares.indptr), (shares.shape[0], len(self._others))
        )
        lost = sparse.csr_array((self._weights[cells] - weights, cells, shares.indptr), shares.shape).sum(axis=1)
        steps = self._step(pulls @ self._others * self._roots, lost / self._weights.sum())
        return np.asarray((steps * self._roots)[:, :-1])
