"""The control for a removal: the relation's words become as rare, but no shared sentence is lost."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.draws import Key, draws
from firth.jit import kernel
from firth.records import Ints
from firth.views.bans import MENTION, Ban
from firth.views.view import View

_PASSES = 4


@dataclass(frozen=True)
class Occurrences:
    """For each word: its count in the baseline, what the removal takes of it, and what the placebo took."""

    words: list[str]
    count: Ints
    target: Ints
    taken: Ints

    def of(self, words: Collection[str]) -> "Occurrences":
        kept = np.array([word in words for word in self.words], np.bool_)
        own = [word for word in self.words if word in words]
        return Occurrences(own, self.count[kept], self.target[kept], self.taken[kept])

    def shared(self) -> tuple[float, float]:
        """The share of the occurrences that stand in shared sentences, in the baseline and after the placebo."""
        before, after = (max(1, int(each.sum())) for each in (self.count, self.count - self.taken))
        return int(self.target.sum()) / before, int(self.target.sum()) / after

    def match(self, min_count: int) -> float:
        """1 - sum (|taken - target| / count) / sum (target / count): 1 is a perfect match, and 0 none.

        The sums are over the words that can have a vector. A word weighs the share of it that the removal takes,
        so that a few frequent words cannot hide many rare ones.
        """
        count, target, taken = (each[self.count >= min_count] for each in (self.count, self.target, self.taken))
        missed, aimed = (float((each / count).sum()) for each in (abs(taken - target), target))
        return max(0.0, 1 - missed / aimed) if aimed else float(not missed)


def placebo(ban: Ban, removed: NDArray[np.bool_], baseline: View, key: Key) -> tuple[NDArray[np.bool_], Occurrences]:
    """Sentences with no banned co-occurrence that hold each word about as often as the `removed` ones do.

    They are visited in a random order, a few times over. One is taken or put back if that lowers
    sum_w |taken_w - target_w| / target_w, so a rare word counts as much as a frequent one.
    """
    target = np.bincount(ban.mentions(removed).word, minlength=len(ban.words))
    offered = ban.mentions((baseline.repeats > 0) & (ban.status == MENTION))
    starts = np.flatnonzero(np.diff(offered.sentence, prepend=-1, append=-1))
    sentences = offered.sentence[starts[:-1]]
    order, owed, taken = np.argsort(draws(key, sentences)), target.copy(), np.zeros(len(sentences), np.bool_)
    for _ in range(_PASSES):
        _improve(order, starts, offered.word, 1 / np.maximum(target, 1), owed, taken)
    chosen = np.zeros(len(removed), np.bool_)
    chosen[sentences[taken]] = True
    return chosen, Occurrences(ban.words, ban.counts_in(baseline.word_counts), target, target - owed)


@kernel
def _improve(
    order: NDArray[np.int64],
    starts: NDArray[np.int64],
    words: NDArray[np.int32],
    weights: NDArray[np.float64],
    owed: NDArray[np.int64],
    taken: NDArray[np.bool_],
) -> None:
    for sentence in order:
        own, gain = words[starts[sentence] : starts[sentence + 1]], 0.0
        change = 1 if taken[sentence] else -1
        for word in own:
            gain += weights[word] * (abs(owed[word]) - abs(owed[word] + change))
            owed[word] += change
        if gain > 1e-12:
            taken[sentence] = not taken[sentence]
        else:
            for word in own:
                owed[word] -= change
