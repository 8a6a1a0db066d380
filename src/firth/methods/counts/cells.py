"""How many cells the counts will have, without counting them all."""

import numpy as np
from numpy.typing import NDArray

from firth.jit import kernel
from firth.methods.vocabulary import Vocabulary
from firth.views.view import View

SAMPLED_ROWS = 200


def count_cells(view: View, vocabulary: Vocabulary, window: int) -> int:
    """About how many non-zero counts the view has: rows from all frequencies are counted, and the rest interpolated."""
    size, corpus = len(vocabulary), view.corpus
    sampled = np.unique(np.geomspace(1, size, SAMPLED_ROWS).round().astype(int)) - 1
    slots = np.full(size, -1, np.int32)
    slots[sampled] = np.arange(len(sampled))
    seen = np.zeros((len(sampled), size), np.bool_)
    words = np.empty(corpus.description["longest_sentence_length"], np.int32)
    _mark_contexts(corpus.tokens, corpus.offsets, view.repeats, vocabulary.rows, slots, window, words, seen)
    return int(np.interp(np.arange(size), sampled, np.count_nonzero(seen, axis=1)).sum())


@kernel
def _mark_contexts(
    tokens: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    repeats: NDArray[np.uint8],
    rows: NDArray[np.int32],
    slots: NDArray[np.int32],
    window: int,
    words: NDArray[np.int32],
    seen: NDArray[np.bool_],
) -> None:
    for sentence in range(len(repeats)):
        size = 0
        if repeats[sentence]:
            for position in range(offsets[sentence], offsets[sentence + 1]):
                word = rows[tokens[position]]
                if word >= 0:
                    words[size] = word
                    size += 1
        for i in range(size):
            slot = slots[words[i]]
            if slot >= 0:
                for j in range(max(0, i - window), min(size, i + window + 1)):
                    if j != i:
                        seen[slot, words[j]] = True
