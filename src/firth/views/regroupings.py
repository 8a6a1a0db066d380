"""Random regroupings of documents.

A regrouping swaps the texts that could swap if the slices did not differ. A group that lies in one slice moves whole,
and swaps with the groups that have documents in the same strata. A group that spans slices swaps its own documents,
within each stratum.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from firth.base.draws import Key, below, draw, draws, key_of
from firth.base.jit import kernel

Ints = NDArray[np.int64]
MOST_UNITS, BUNDLED_UNITS = 1000, 500
"""A test's cost grows with the square of its units, so above the first number they are bundled to about the second."""


@dataclass(frozen=True)
class Exchange:
    """Units of text. The arrays after the first have an entry for each unit, and units of one group lie together."""

    of_document: Ints
    """Each document's unit, or -1."""
    labels: Ints
    blocks: Ints
    """Labels are permuted within these."""
    groups: Ints
    whole: NDArray[np.bool_]
    """Whether the unit is all of its group."""
    first_documents: Ints

    def shuffled(self, first: int, count: int) -> NDArray[np.uint8]:
        """The labels in the regroupings from number `first` on, in the shape (units, regroupings). 0 is as observed."""
        order = np.argsort(self.blocks, kind="stable")
        starts = np.searchsorted(self.blocks[order], self.blocks[order])
        labels = np.tile(self.labels.astype(np.uint8), (count, 1))
        _shuffle(key_of("regroupings"), first, order, starts, labels)
        return np.ascontiguousarray(labels.T)

    def bundled(self) -> "Exchange":
        """The same with few enough units. Its regroupings are some of this one's, so a test stays exact.

        Each block is cut at random into short runs, whatever their labels. Runs with the same labels are stacked, and
        all runs of a stack are permuted in step. A stack's units, the bundles, then count as whole groups.
        """
        if len(self.labels) <= MOST_UNITS:
            return self
        kinds = int(self.labels.max()) + 1
        length = 8 if kinds == 2 else 4 if kinds <= 4 else 2  # Longer runs would have too many patterns of labels.
        place = ranks(self.blocks, draws(key_of("runs"), np.arange(len(self.blocks))))
        runs = _numbered(self.blocks, place // length)
        slots = ranks(runs, self.labels)
        patterns = _numbered(np.bincount(runs, (self.labels + 1) * (kinds + 1) ** slots).astype(np.int64))
        stacks = -(-BUNDLED_UNITS * np.bincount(patterns) // len(self.labels))
        blocks = _numbered(patterns, ranks(patterns, np.arange(len(patterns))) % stacks[patterns])[runs]
        _, kept, bundles = np.unique(blocks * length + slots, return_index=True, return_inverse=True)
        return Exchange(
            of_document=np.append(bundles, -1)[self.of_document],
            labels=self.labels[kept],
            blocks=blocks[kept],
            groups=np.arange(len(kept)),
            whole=np.ones(len(kept), np.bool_),
            first_documents=self.first_documents[kept],
        )


def exchange(labels: Ints, groups: Ints, strata: Ints) -> Exchange:
    """From each document's label, group and stratum. Documents with the label -1 take no part."""
    inside = np.flatnonzero(labels >= 0)
    label, group, stratum = labels[inside], _numbered(groups[inside]), strata[inside]
    whole = (np.bincount(group[np.unique(_numbered(group, label), return_index=True)[1]]) == 1)[group]
    met = np.unique(_numbered(group, stratum), return_index=True)[1]
    signatures = np.zeros(group.max(initial=0) + 1, np.uint64)
    np.add.at(signatures, group[met], draws(key_of("strata"), stratum[met]))  # One number for each set of strata.
    blocks = _numbered(np.where(whole, 0, group + 1), np.where(whole, _numbered(signatures)[group], stratum))
    _, kept, units = np.unique(_numbered(group, np.where(whole, 0, inside + 1)), return_index=True, return_inverse=True)
    of_document = np.full(len(labels), -1)
    of_document[inside] = units
    return Exchange(of_document, label[kept], blocks[kept], group[kept], whole[kept], inside[kept])


def ranks(classes: Ints, keys: NDArray[np.integer]) -> Ints:
    """Each item's place within its class, in the order of the keys."""
    order = np.lexsort([keys, classes])
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    return places


def _numbered(first: NDArray[np.integer], second: NDArray[np.integer] | None = None) -> Ints:
    """The distinct values, or pairs of values that are not negative, as 0, 1, 2 and so on in their order."""
    return np.unique(first if second is None else first * (second.max(initial=0) + 1) + second, return_inverse=True)[1]


@kernel
def _shuffle(key: Key, first: int, order: Ints, starts: Ints, labels: NDArray[np.uint8]) -> None:
    """Fisher and Yates within each block. `order` lists the units by block, and `starts` where each one's begins."""
    for row in range(len(labels)):
        if first + row == 0:
            continue
        row_key = draw(key, first + row)
        for i in range(len(order)):
            one, other = order[i], order[starts[i] + below(draw(row_key, i), i - starts[i] + 1)]
            labels[row, one], labels[row, other] = labels[row, other], labels[row, one]
