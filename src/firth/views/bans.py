"""Finding the sentences that hold a relation's words, alone and together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.corpus.store import Corpus
from firth.jit import kernel

Pairs = Sequence[tuple[str, str]]
UNRELATED, MENTION, BANNED = 0, 1, 2
"""A sentence holds no word of the ban, holds some in no banned co-occurrence, or holds one."""


@dataclass(frozen=True)
class Mentions:
    """Every occurrence of a ban's words in some sentences, in corpus order."""

    sentence: NDArray[np.int64]
    word: NDArray[np.int32]
    """An index into the ban's words."""
    banned: NDArray[np.bool_]
    """Whether it takes part in a banned co-occurrence."""

    def sentences_of(self, word: int) -> NDArray[np.int64]:
        return np.unique(self.sentence[self.word == word])


class Ban:
    """Words that may not share a sentence: those of each pair, or with `any_two` any two different ones.

    A word paired with itself may not occur twice in a sentence. `others` are further relations, each banned within
    itself.
    """

    def __init__(self, corpus: Corpus, pairs: Pairs, any_two: bool = False, others: Sequence[Pairs] = ()) -> None:
        self.corpus, relations = corpus, [pairs, *others]
        pairs = [pair for own in relations for pair in own]
        self.words = list(dict.fromkeys(word for pair in pairs for word in pair))
        self.ids = corpus.ids(self.words)
        self.index = {word: index for index, word in enumerate(self.words)}
        self._forbidden = np.zeros((len(self.words),) * 2, np.bool_)
        for own in relations if any_two else ():
            places = [self.index[word] for pair in own for word in pair]
            self._forbidden[np.ix_(places, places)] = True
        np.fill_diagonal(self._forbidden, False)
        for left, right in pairs:
            self._forbidden[self.index[left], self.index[right]] = True
        self._forbidden |= self._forbidden.T
        self._lookup = np.full(corpus.description["words"], -1, np.int32)
        self._lookup[self.ids[self.ids >= 0]] = np.flatnonzero(self.ids >= 0)
        self.status = np.zeros(corpus.sentence_count, np.uint8)
        """UNRELATED, MENTION or BANNED for each sentence of the store."""
        seen = np.full(len(self.words), -1)
        _classify(corpus.tokens, corpus.offsets, self._lookup, self._forbidden, seen, seen.copy(), self.status)

    def mentions(self, selected: NDArray[np.bool_]) -> Mentions:
        """The occurrences in the selected sentences."""
        corpus = self.corpus
        sentences = np.flatnonzero(selected & (self.status != UNRELATED))
        most = int(corpus.counts[self.ids[self.ids >= 0]].sum())  # Pages that are never written cost nothing.
        arrays = np.empty(most, np.int64), np.empty(most, np.int32), np.empty(most, np.bool_)
        scratch = np.zeros((2, len(self.words)), np.int64)
        size = _gather(corpus.tokens, corpus.offsets, self._lookup, self._forbidden, sentences, scratch, *arrays)
        return Mentions(arrays[0][:size], arrays[1][:size], arrays[2][:size])

    def counts_in(self, word_counts: NDArray[np.int64]) -> NDArray[np.int64]:
        """The ban's words' entries in a table over the store's words."""
        return np.where(self.ids >= 0, word_counts[self.ids], 0)

    def sentences_with(self, mentions: Mentions, left: str, right: str) -> NDArray[np.int64]:
        """The sentences among `mentions` that hold both words."""
        if left != right:
            return np.intersect1d(mentions.sentences_of(self.index[left]), mentions.sentences_of(self.index[right]))
        sentences, times = np.unique(mentions.sentence[mentions.word == self.index[left]], return_counts=True)
        return sentences[times > 1]


@kernel
def _classify(
    tokens: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    lookup: NDArray[np.int32],
    forbidden: NDArray[np.bool_],
    last_seen: NDArray[np.int64],
    held: NDArray[np.int64],
    status: NDArray[np.uint8],
) -> None:
    """One pass over the tokens; sentence ends are looked at only when a word of the ban turns up."""
    sentence = distinct = 0
    for position in range(len(tokens)):
        word = lookup[tokens[position]]
        if word < 0:
            continue
        while offsets[sentence + 1] <= position:
            sentence += 1
        if status[sentence] == UNRELATED:
            status[sentence], distinct = MENTION, 0
        for other in held[:distinct]:
            if forbidden[word, other]:
                status[sentence] = BANNED
        if last_seen[word] != sentence:
            last_seen[word], held[distinct] = sentence, word
            distinct += 1


@kernel
def _gather(
    tokens: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    lookup: NDArray[np.int32],
    forbidden: NDArray[np.bool_],
    sentences: NDArray[np.int64],
    scratch: NDArray[np.int64],
    out_sentence: NDArray[np.int64],
    out_word: NDArray[np.int32],
    out_banned: NDArray[np.bool_],
) -> int:
    times, held = scratch[0], scratch[1]
    size = 0
    for sentence in sentences:
        first, distinct = size, 0
        for position in range(offsets[sentence], offsets[sentence + 1]):
            word = lookup[tokens[position]]
            if word >= 0:
                out_sentence[size], out_word[size], out_banned[size] = sentence, word, False
                size += 1
                if times[word] == 0:
                    held[distinct] = word
                    distinct += 1
                times[word] += 1
        for mention in range(first, size):
            word = out_word[mention]
            for other in held[:distinct]:
                if forbidden[word, other] and (other != word or times[word] > 1):
                    out_banned[mention] = True
        for other in held[:distinct]:
            times[other] = 0
    return size
