"""The control for a removal: the relation's words become as rare, but no shared sentence is lost."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.draws import Key, draws
from firth.jit import kernel
from firth.views.bans import MENTION, Ban


def placebo(
    ban: Ban, removed: NDArray[np.bool_], present: NDArray[np.bool_], key: Key
) -> tuple[NDArray[np.bool_], dict[str, Any]]:
    """Sentences with no banned co-occurrence that hold each word about as often as the `removed` ones do.

    They are visited in a random order, and one is taken if it lowers sum_w |taken_w - target_w| / target_w,
    so a rare word counts as much as a frequent one. Also returns the occurrences aimed at and taken.
    """
    target = np.bincount(ban.mentions(removed).word, minlength=len(ban.words))
    offered = ban.mentions(present & (ban.status == MENTION))
    starts = np.flatnonzero(np.diff(offered.sentence, prepend=-1, append=-1))
    sentences = offered.sentence[starts[:-1]]
    owed, taken = target.copy(), np.zeros(len(sentences), np.bool_)
    _take_greedily(np.argsort(draws(key, sentences)), starts, offered.word, 1 / np.maximum(target, 1), owed, taken)
    chosen = np.zeros(len(present), np.bool_)
    chosen[sentences[taken]] = True
    return chosen, {"words": ban.words, "target": target, "taken": target - owed}


def match(target: NDArray[np.int64], taken: NDArray[np.int64]) -> float:
    """1 - sum |taken - target| / sum target over the words: 1 is a perfect match, and 0 no match."""
    return max(0.0, 1 - float(abs(taken - target).sum() / max(target.sum(), 1)))


@kernel
def _take_greedily(
    order: NDArray[np.int64],
    starts: NDArray[np.int64],
    words: NDArray[np.int32],
    weights: NDArray[np.float64],
    owed: NDArray[np.int64],
    taken: NDArray[np.bool_],
) -> None:
    for sentence in order:
        own, gain = words[starts[sentence] : starts[sentence + 1]], 0.0
        for word in own:
            gain += weights[word] if owed[word] > 0 else -weights[word]
            owed[word] -= 1
        taken[sentence] = gain > 1e-12
        if not taken[sentence]:
            for word in own:
                owed[word] += 1
