"""What the plan tells the report: the units of text, and the sets of them that are checked."""

import hashlib
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sparse

from firth.base.draws import draws, key_of
from firth.base.wording import counted
from firth.probes.association import Floats
from firth.studies.slicing import Described
from firth.views.recipes import Baseline, Without
from firth.views.uses import Ints, Uses
from firth.views.view import View, documents_in, values_in

DOCUMENTS, SENTENCES = "documents", "sentences"


class Units:
    """A unit is known by a number: a sentence's or a document's own, or that of the first document with its value."""

    def __init__(self, text: View, unit: str) -> None:
        self._corpus, self.unit = text.corpus, unit
        self.documents = np.flatnonzero(documents_in(text))
        groups, self.blank = self.documents, 0
        if unit not in (DOCUMENTS, SENTENCES):
            values = values_in(text.corpus, unit)[self.documents]
            groups, self.blank = np.where(values < 0, groups, -1 - values), int((values < 0).sum())
        _, firsts, places = np.unique(groups, return_index=True, return_inverse=True)
        self.of_document = np.full(text.corpus.document_count, -1)
        self.of_document[self.documents] = self.documents[firsts[places]]
        self.count = int(np.count_nonzero(text.repeats)) if unit == SENTENCES else len(firsts)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.of_document.tobytes()).hexdigest()[:24]

    def of(self, uses: Uses) -> Ints:
        return uses.sentences if self.unit == SENTENCES else self.of_document[uses.documents]

    def documents_of(self, units: Sequence[int]) -> Ints:
        if self.unit == SENTENCES:
            return np.unique(np.searchsorted(self._corpus.document_offsets, units, "right") - 1)
        return np.flatnonzero(np.isin(self.of_document, units))

    def without(self, units: Sequence[int]) -> Without:
        if self.unit == SENTENCES:
            return Without(parent=Baseline(), sentences=tuple(sorted(units)))
        return Without(parent=Baseline(), documents=tuple(self.documents_of(units).tolist()))


@dataclass(frozen=True)
class Asked:
    """A probe, as the report needs it."""

    name: str
    kind: str
    words: list[str]
    left_out: list[str]


@dataclass(frozen=True)
class Design:
    probes: list[Asked]
    unit: str
    units: int
    by: str | None
    seeds: int
    noisy: bool
    """Whether the method has seed noise."""
    check: bool
    witnesses: Described | None = None
    """Under measure=contexts."""

    @property
    def retrain(self) -> str:
        """The stem of the verb for what the check does."""
        return "remeasur" if self.witnesses else "retrain"

    @property
    def grouped(self) -> bool:
        """Whether the units are the values of a metadata column."""
        return self.unit not in (DOCUMENTS, SENTENCES)

    @property
    def noun(self) -> str:
        """In the plural."""
        return f"values of {self.unit}" if self.grouped else self.unit

    def counted(self, count: int) -> str:
        return f"{counted(count, 'value')} of {self.unit}" if self.grouped else counted(count, self.unit[:-1])


TOP, BOTTOM, RANDOM = "top", "bottom", "random"
LARGEST, MOST_TO_CANCEL = 30, 1000
_TO_SPARE = 1.1
"""A set that is to halve or cancel a result is predicted to do this much more."""
_NEAR = 1.3
"""A size that is planned anyway serves in the place of one that is smaller by up to this factor."""


def usual_sizes(holders: int) -> list[int]:
    """Predictions are for small losses, so no set takes over an eighth of the units that hold the probe's words."""
    largest = min(LARGEST, max(1, holders // 8))
    return sorted({math.ceil(largest / share) for share in (10, 3, 1)})


def smaller_sizes(undone: Mapping[int, float]) -> set[int]:
    """Sizes between the checked ones that should halve or cancel a result, from the share that each of those undid.

    Units do more or less together than their summed effects say, so the first guess can be several times too large.
    """
    points, found = [(0, 0.0), *sorted(undone.items())], set[int]()
    for share in (0.5, 1):
        for (low, less), (high, more) in itertools.pairwise(points):
            if more >= share:
                size = math.ceil(low + (high - low) * (share * _TO_SPARE - less) / (more - less))
                found |= {size} if size * _NEAR < high else set()
                break
    return found


class Chooser:
    """For one number. `uses` has a row for each of the `units`, which hold the probe's words, and a column a word."""

    def __init__(self, units: Ints, effects: Floats, uses: sparse.csr_array) -> None:
        self._units, self._effects, self._uses = units, effects, uses
        self._totals, self._usable = uses.sum(axis=0), np.flatnonzero(np.isfinite(effects))

    def sets(self, value: float, sizes: Sequence[int], random_sets: int) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Each set's kind and units. The top units raise the number, so their effects are the most negative."""
        sizes = list(sizes) or usual_sizes(len(self._usable))
        order = self._usable[np.argsort(self._effects[self._usable], kind="stable")]
        ends = {TOP: order[self._effects[order] < 0], BOTTOM: order[self._effects[order] > 0][::-1]}
        used = set[int]()
        for kind, end in ends.items():
            ranked = self._first(end, max(*sizes, min(MOST_TO_CANCEL, len(order) // 4)))
            wanted = {min(size, len(ranked)) for size in sizes} - {0}
            if (kind == TOP) == (value > 0):
                wanted |= self._to_undo(abs(value), ranked, wanted)
            used |= wanted
            yield from ((kind, tuple(self._units[ranked[:size]].tolist())) for size in sorted(wanted))
        for size in sorted(used):
            for number in range(random_sets):
                keys = draws(key_of("random set", size, number), self._units[self._usable])
                yield RANDOM, tuple(self._units[self._first(self._usable[np.argsort(keys)], size)].tolist())

    def _to_undo(self, value: float, ranked: Ints, planned: set[int]) -> set[int]:
        """The sizes at which the summed effects would halve the value, and cancel it."""
        summed = np.cumsum(np.abs(self._effects[ranked]))
        needed = (np.searchsorted(summed, np.array([0.5, 1]) * value * _TO_SPARE) + 1).tolist()
        return {
            size
            for size in needed
            if size <= len(ranked) and not any(size <= other <= size * _NEAR for other in planned)
        }

    def _first(self, places: Ints, most: int) -> Ints:
        """A unit is passed over if it would take a word's last use, since the probe would then give no number."""
        left, taken = self._totals.copy(), list[int]()
        for place in places:
            if len(taken) == most:
                break
            cells = slice(*self._uses.indptr[place : place + 2])
            words, counts = self._uses.indices[cells], self._uses.data[cells]
            if (left[words] > counts).all():
                left[words] -= counts
                taken.append(place)
        return np.array(taken, np.int64)
