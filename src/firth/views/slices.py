"""Parts of a corpus, chosen by its documents' metadata, and random regroupings of those documents."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import comb

from firth.corpus.store import Corpus
from firth.draws import draws, key_of
from firth.errors import SettingsError, some, suggest
from firth.settings import Settings
from firth.views.recipes import Facts, Recipe
from firth.views.scales import Dates, NoScale, Scale, scale_of
from firth.views.selection import documents_in
from firth.views.view import View

BLANK, UNLISTED, UNSELECTED = -1, -2, -3
MOST_SLICES = 30
Contrast = tuple[tuple[int, ...], tuple[int, ...]]
"""The slices on each side of a comparison."""


@dataclass(frozen=True)
class Slices:
    names: list[str]
    ordered: bool
    of_document: NDArray[np.int64]
    """Each document's slice, or BLANK, UNLISTED or UNSELECTED."""
    groups: NDArray[np.int64]
    """Documents with the same number move together."""
    scale: Scale | None = None

    @property
    def contrasts(self) -> list[Contrast]:
        """Consecutive pairs, or the rest against each slice where there is no order."""
        every = range(len(self.names))
        if self.ordered or len(every) == 2:
            return [((first,), (second,)) for first, second in itertools.pairwise(every)]
        return [(tuple(other for other in every if other != own), (own,)) for own in every]

    def sides(self, contrast: Contrast, permutation: int = 0) -> NDArray[np.int64]:
        """0 or 1 for each document, and -1 outside the contrast. Permutation 0 is the grouping as observed.

        Groups that lie on one side exchange their sides. A group that spans both exchanges its documents'.
        """
        sides = np.select([np.isin(self.of_document, side) for side in contrast], [0, 1], -1)
        if permutation:
            inside, group, sizes, later = self._tally(sides)
            keys = [key_of("regrouping", purpose, permutation, str(contrast)) for purpose in ("groups", "within")]
            whole = np.flatnonzero((later == 0) | (later == sizes))
            moved = np.full(len(sizes), -1)
            moved[whole] = (later > 0)[whole[np.argsort(draws(keys[0], whole))]]
            within = np.empty(len(inside), np.int64)
            within[np.lexsort([draws(keys[1], inside), group])] = sides[inside][np.argsort(group, kind="stable")]
            sides[inside] = np.where(moved[group] < 0, within, moved[group])
        return sides

    def ways(self, contrast: Contrast) -> float:
        """How many different divisions the regroupings can reach. One and its mirror image count once."""
        _, _, sizes, later = self._tally(self.sides(contrast))
        spans = (later > 0) & (later < sizes)
        among, chosen = np.append(sizes[spans], (~spans).sum()), np.append(later[spans], (later == sizes).sum())
        with np.errstate(over="ignore"):
            return float(np.prod(comb(among, chosen)).round()) / (2 if (among == 2 * chosen).all() else 1)

    def _tally(self, sides: NDArray[np.int64]) -> tuple[NDArray[np.int64], ...]:
        """The documents in the contrast, their groups, and each group's documents in all and on the second side."""
        inside = np.flatnonzero(sides >= 0)
        _, group, sizes = np.unique(self.groups[inside], return_inverse=True, return_counts=True)
        return inside, group, sizes, np.bincount(group[sides[inside] == 1], minlength=len(sizes))


class Slicing(Settings):
    _added_later = ("dates",)

    by: str
    split: tuple[str, ...] = ()
    slices: tuple[str, ...] = ()
    group: str | None = None
    dates: Dates | None = None
    """Left out for numbers, ISO dates and plain values, whose results have been filed without it."""

    def cut(self, corpus: Corpus, among: NDArray[np.bool_] | bool = True) -> Slices:
        """Of the documents that are `among` those marked."""
        values, codes = corpus.column(self.by)
        used = np.unique(codes[(codes >= 0) & among])
        if not len(used):
            raise SettingsError(f"No document has a value for {self.by!r}. Choose another column for --by.")
        values, scale = [values[code] for code in used], None
        try:
            if not self.slices:
                language = corpus.description["options"]["language"]
                scale = scale_of(self.by, tuple(values), self.split, self.dates or Dates(), language)
        except NoScale:
            if self.split:
                raise
        names, of_value = self._by_cuts(values, scale) if scale and self.split else self._by_values(values, scale)
        if len(names) < 2:
            raise SettingsError(f"{self.by!r} gives only the slice {names[0]!r}, and a comparison needs two.")
        if len(names) > MOST_SLICES:
            raise SettingsError(
                f"{self.by!r} gives {len(names):,} slices, and at most {MOST_SLICES} are compared. Cut numbers or "
                "dates with --split, or name a few values with --slices."
            )
        groups = np.arange(corpus.document_count)
        if self.group is not None:
            named = corpus.column(self.group)[1]
            groups = np.where(named < 0, groups, corpus.document_count + named)
        of_code = np.full(codes.max() + 2, BLANK)
        of_code[used] = of_value
        of_document = np.where(among, of_code[codes], UNSELECTED)
        return Slices(names, bool(scale or self.slices), of_document, groups, scale)

    def _by_values(self, values: list[str], scale: Scale | None) -> tuple[list[str], Sequence[int]]:
        for name in self.slices:
            if name not in values:
                raise SettingsError(f"No document has {self.by} = {name!r}. {suggest(name, values)}")
        names = [values[i] for i in np.argsort(scale.values, kind="stable")] if scale else list(self.slices or values)
        places = {name: place for place, name in enumerate(names)}
        return names, [places.get(value, UNLISTED) for value in values]

    def _by_cuts(self, values: list[str], scale: Scale) -> tuple[list[str], Sequence[int]]:
        cuts, order = np.unique(scale.firsts, return_index=True)
        bounds, places = [self.split[i] for i in order], scale.values
        between = (f"{low} to before {high}" for low, high in itertools.pairwise(bounds))
        names = [f"before {bounds[0]}", *between, f"from {bounds[-1]}"]
        of_value = np.searchsorted(cuts, places, "right").tolist()
        if empty := [repr(names[index]) for index in sorted(set(range(len(names))) - set(of_value))]:
            raise SettingsError(
                f"No document falls in the slice {some(empty)}: {self.by} runs from {values[places.argmin()]} to "
                f"{values[places.argmax()]}. Move --split."
            )
        return names, of_value


class Slice(Recipe):
    """One side of a contrast. Its baseline is all the documents that lie in some slice."""

    stands_alone = True

    slicing: Slicing
    contrast: Contrast
    side: int = 0
    permutation: int = 0

    @property
    def other(self) -> "Slice":
        return self.model_copy(update={"side": 1 - self.side})

    def regrouped(self, permutation: int) -> "Slice":
        return self.model_copy(update={"permutation": permutation})

    def apply(self, parent: View, facts: Facts) -> tuple[View, Facts]:
        corpus, reference = parent.corpus, parent.reference
        # The slices are numbered as the plan saw them, whatever the parent has lost since.
        slices, lengths = (
            self.slicing.cut(corpus, documents_in(facts.start or reference)),
            np.diff(corpus.document_offsets),
        )
        slices.of_document[~documents_in(reference)] = UNSELECTED
        baseline = View(corpus, reference.repeats * np.repeat(slices.of_document >= 0, lengths))
        own = np.repeat(slices.sides(self.contrast, self.permutation) == self.side, lengths)
        description = f"{self.slicing.by}: {', '.join(slices.names[index] for index in self.contrast[self.side])}"
        if self.permutation:
            description = f"regrouping {self.permutation} in the place of {description}"
        return View(corpus, parent.repeats * own, baseline), Facts(description)
