"""Under measure=contexts: the number that `associate` gives, and what it would be without some uses.

The crossed products are sums over the witnesses, so a loss changes them in a closed form. The space stays as it is.
A prediction also keeps the centre, which a check does not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from firth.base.progress import counting
from firth.contexts.space import Floats, Parts, Space, WordSpace, all_text
from firth.engine.jobs import Evaluation, Probed, Workspace
from firth.probes.association import OfCosines
from firth.stats.crossed import groups_of
from firth.studies.association.jobs import Crossed, InCells, Reference, crossed_cosines
from firth.views.recipes import Without
from firth.views.slices import UNSELECTED, Slices, Slicing
from firth.views.uses import Ints, Uses
from firth.views.view import documents_in

Removals = Mapping[str, tuple[Uses, Ints]]
"""For each word, the uses that go, and for each use the number of the removal that takes it."""
FLOATS_AT_ONCE = 1 << 22
_Rows = tuple[Ints, Floats]
"""Some units, ascending, and for each a sum of contexts with its weight last."""
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Witnessed:
    """The whole text as one slice, with its witnesses and without its copies."""

    filed_as = "Witnessed"

    slicing: Slicing
    digest: str

    def opened(self, work: Workspace) -> tuple[Space, Slices]:
        return WordSpace.of(work.view, work.vectors), self.slicing.cut(work.corpus, documents_in(work.view))


class OfContexts:
    """Predicts as `jobs.Predictor` does."""

    def __init__(self, work: Workspace, text: Witnessed, words: Sequence[str]) -> None:
        (self._space, self._slices), self._text = text.opened(work), text
        self._min_count = work.job.setup.method.min_count
        self._groups = Parts.of(self._slices.of_document, self._slices.groups, 1).of_document
        self._centre = _rows(*all_text(self._space, self._groups))
        self.uses = {word: uses[self._groups[uses.documents] >= 0] for word, uses in self._space.uses(words).items()}

    def measured(self, probe: OfCosines) -> tuple[OfCosines, dict[str, float]]:
        """By `associate`'s own job, which holds a list to the words that serve."""
        job = Crossed(self._text.slicing, "", (probe,), self._min_count, Reference({}, 0))
        reading = job.read(self._space, self._slices).probes[probe.name]
        return probe.over(reading.lists), {number.name: number.spread.values[0] for number in reading.numbers}

    def changes(self, probe: OfCosines, removals: Removals, count: int) -> dict[str, Floats]:
        """A cell is what one removal takes from one witness."""
        witnesses = len(self._centre[0])
        whole = [*(_rows(*self._space.sums(self.uses[word], self._groups)) for word in probe.words), self._centre]
        keys = [removals[word][1] * witnesses + self._groups[removals[word][0].documents] for word in probe.words]
        cells = np.unique(np.concatenate(keys))
        taken = [self._by_cell(removals[word][0], cells, key) for word, key in zip(probe.words, keys, strict=True)]
        taken.append((cells[:0], self._centre[1][:0]))
        totals = np.array([rows.sum(axis=0) for _, rows in whole])[None]
        size = max(1, FLOATS_AT_ONCE // max(totals.size, 2 * len(whole) ** 2))
        own = sum(
            _products(_gathered(whole, chosen)).sum(axis=0, keepdims=True) for chosen in _parts(0, witnesses, size)
        )
        before = _scores(probe, _products(totals) - own)
        changes = {name: np.full(count, np.nan) for name in before}
        for numbers in counting(_parts(0, count, size), "Predicting"):
            left, within = (np.repeat(each, len(numbers), axis=0) for each in (totals, own))
            first, last = np.searchsorted(cells // witnesses, [numbers[0], numbers[-1] + 1])
            for chosen in _parts(first, last, size):
                removal, group = np.divmod(cells[chosen], witnesses)
                had, lost = _gathered(whole, group), _gathered(taken, chosen)
                np.subtract.at(left, removal - numbers[0], lost)
                np.subtract.at(within, removal - numbers[0], _products(had) - _products(had - lost))
            left[left[:, :, -1] <= _ROUNDING * totals[:, :, -1]] = np.nan
            for name, after in _scores(probe, _products(left) - within, _products(left)[:, 1]).items():
                if name in before:
                    changes[name][numbers] = after - before[name]
        return changes

    def _by_cell(self, uses: Uses, cells: Ints, keys: Ints) -> _Rows:
        """Each use's cell stands in the place of its document."""
        rows = np.column_stack([uses.rows[:, :2], np.searchsorted(cells, keys)])
        return _rows(*self._space.sums(Uses(rows, uses.weights), np.arange(len(cells))))


def _rows(units: Ints, sums: Floats, weights: Floats) -> _Rows:
    return units, np.column_stack([sums, weights])


def _parts(first: int, last: int, size: int) -> list[Ints]:
    return [np.arange(start, min(start + size, last)) for start in range(first, last, size)]


def _gathered(words: Sequence[_Rows], wanted: Ints) -> Floats:
    """In the shape (units, words, dimensions + 1), with zeros where a word has no use."""
    found = np.zeros((len(wanted), len(words), words[0][1].shape[1]))
    for place, (units, rows) in enumerate(words):
        met = np.isin(wanted, units)
        found[met, place] = rows[np.searchsorted(units, wanted[met])]
    return found


def _products(rows: Floats) -> Floats:
    """Of each two words' sums, and then of their weights, in the shape (units, 2, words, words)."""
    return np.stack([each @ each.swapaxes(1, 2) for each in (rows[:, :, :-1], rows[:, :, -1:])], axis=1)


def _scores(probe: OfCosines, pairs: Floats, all_weights: Floats | float = 0) -> dict[str, Floats]:
    """From the products between different witnesses, in which the last word is the centre."""
    crossed = pairs[:, 0] / np.where(pairs[:, 1] > _ROUNDING * all_weights, pairs[:, 1], np.nan)
    centred = crossed - crossed[:, -1:] - crossed[:, :, -1:] + crossed[:, -1:, -1:]
    squares = centred.diagonal(axis1=1, axis2=2)
    lengths = np.sqrt(np.where(squares > 0, squares, np.nan))
    rows, columns = ([probe.words.index(word) for word in side] for side in probe.sides)
    return probe.scores((centred / lengths[:, None] / lengths[:, :, None])[:, rows][:, :, columns])


@dataclass(frozen=True)
class Remeasured(Evaluation[dict[str, float]]):
    """A probe on what is left of the text. It is read in the place of `Probed` on a twin."""

    filed_as = "Remeasured"

    probe: OfCosines
    text: Witnessed
    without: Without

    @classmethod
    def role(cls, about: str = "") -> str:
        return Probed.role(about)

    def take(self, work: Workspace) -> dict[str, float]:
        (space, slices), view = self.text.opened(work), work.expanded(self.without)[0]
        space = space.over(view)
        cells = InCells(
            space, replace(slices, of_document=np.where(documents_in(view), slices.of_document, UNSELECTED))
        )
        centres = cells.centres()
        sums = {
            word: cells.centred(cells.summed(uses), centres)[0] for word, uses in space.uses(self.probe.words).items()
        }
        cosines = crossed_cosines(self.probe, sums, groups_of(*(each.word for each in sums.values())))[:1]
        scores = self.probe.scores(cosines) if np.isfinite(cosines).all() else {}
        return {name: float(values[0]) for name, values in scores.items()}
