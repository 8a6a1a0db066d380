"""Sentence replacement (Chiang et al. 2020, section 3.2.2)."""

import numpy as np
from numpy.typing import NDArray

from firth.draws import Key, draws
from firth.views.bans import MENTION, Ban


def replacements(
    ban: Ban, removed: NDArray[np.bool_], pool: NDArray[np.bool_], key: Key
) -> tuple[NDArray[np.int64], dict[str, int]]:
    """Pool sentences that stand in for the removed ones, and how many each word is short of.

    A removed sentence asks for one sentence for each distinct word in its banned co-occurrences.
    A pool sentence holds no banned co-occurrence and is used once, so the words with the least to
    spare choose first.
    """
    size = len(ban.words)
    lost = ban.mentions(removed)
    needed = np.bincount(np.unique((lost.sentence * size + lost.word)[lost.banned]) % size, minlength=size)
    offered = ban.mentions(pool & (ban.status == MENTION))
    spare = np.bincount(offered.word, minlength=size) / np.maximum(needed, 1)
    used = np.zeros(len(pool), np.bool_)
    shortfall = {}
    for word in sorted(np.flatnonzero(needed).tolist(), key=lambda word: (spare[word], ban.words[word])):
        free = offered.sentences_of(word)
        free = free[~used[free]]
        used[free[np.argsort(draws(key, free))[: needed[word]]]] = True
        if len(free) < needed[word]:
            shortfall[ban.words[word]] = int(needed[word] - len(free))
    return np.flatnonzero(used), shortfall
