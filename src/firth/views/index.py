"""Where each word of a large store stands. The index is made on first use, and kept in the user's cache."""

import itertools
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from firth.base.errors import FirthError
from firth.base.jit import kernel
from firth.base.keys import fingerprint
from firth.base.output import written
from firth.base.temporary import cached
from firth.corpus.store import Corpus

Ints = NDArray[np.int64]
FEWEST_TOKENS, TOKENS_FOR_A_USE = 20_000_000, 100
"""In a smaller store, or for more uses than one in so many tokens, a pass over the store is as quick."""
USES_AT_ONCE = 1 << 26
"""The index is written in parts of about this size, so that it need not fit in memory."""


def positions_of(corpus: Corpus, ids: Ints) -> list[Ints] | None:
    """For each of these words, ascending; None where there is no index, or it would not pay."""
    tokens, counts = corpus.tokens, corpus.counts
    if len(tokens) < FEWEST_TOKENS or counts[ids].sum() * TOKENS_FOR_A_USE > len(tokens):
        return None
    starts, kind = np.cumsum(counts) - counts, np.min_scalar_type(len(tokens))

    def read(path: Path) -> list[Ints] | None:
        """As many different places as the word has uses, and the word at each: no damage can pass that."""
        with suppress(OSError, ValueError, IndexError):
            index = np.memmap(path, kind, "r", shape=len(tokens))
            found = [np.array(index[starts[word] : starts[word] + counts[word]], np.int64) for word in ids]
            checks = zip(ids, found, strict=True)
            if all((np.diff(at, prepend=-1) > 0).all() and (tokens[at] == word).all() for word, at in checks):
                return found
        return None

    def make(path: Path) -> list[Ints] | None:
        bounds = np.unique([*np.searchsorted(starts, np.arange(0, len(tokens), USES_AT_ONCE)), len(starts)])
        with suppress(OSError, FirthError), written(path) as partial, partial.open("wb") as file:
            for first, last in itertools.pairwise(bounds.tolist()):
                part = np.empty(counts[first:last].sum(), kind)
                _place(tokens, first, starts[first:last] - starts[first], part)
                file.write(part.data)
        return read(path)

    return cached(fingerprint("index", corpus.digest), f"The index of {corpus.path}", read, make)


@kernel
def _place(tokens: NDArray[np.uint32], first: int, ends: Ints, index: NDArray[np.unsignedinteger]) -> None:
    for position in range(len(tokens)):
        word = np.int64(tokens[position]) - first
        if 0 <= word < len(ends):
            index[ends[word]] = position
            ends[word] += 1
