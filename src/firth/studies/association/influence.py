"""What a finding rests on: each witness's effect on it, and how few of them it cannot do without."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

import numpy as np

from firth.base.progress import counting
from firth.contexts.adjusted import Summed
from firth.contexts.space import MOST_GROUPS, Space
from firth.corpus.store import Corpus
from firth.engine.jobs import Workspace
from firth.probes.association import Floats, OfCosines
from firth.stats import reference
from firth.stats.crossed import FOR_A_VALUE, Sums, groups_of
from firth.stats.intervals import Estimate
from firth.stats.jackknife import jackknifed
from firth.studies.association.jobs import InCells, crossed_cosines
from firth.studies.quotes import source_of
from firth.studies.spaces import InSlices
from firth.views.slices import Slices
from firth.views.uses import Ints


@dataclass(frozen=True)
class Finding:
    filed_as = "Finding"

    probe: OfCosines
    number: str
    test: int
    """Its place among the number's tests."""
    weights: tuple[tuple[int, float], ...]
    """Of the cells' values."""
    reference: tuple[float, float]
    """The comparable probes' median and its variance, which stay as they are."""


@dataclass(frozen=True)
class Rests:
    number: str
    test: int
    count: int
    """Of the witnesses that bear on it, or 0 where only some are named."""
    witnesses: list[str]
    """First those without which it would shrink most."""
    effects: list[float]
    """The change without each alone."""
    to_doubt: int
    """Without so many of the first, its interval reaches 0; or 0."""
    doubtful: Estimate
    to_cancel: int
    """Without so many, it is gone or has turned round; or 0."""
    withstood: int
    """It still holds without so many. At most half are tried, and only while enough are left for an interval."""


@dataclass(frozen=True)
class Influences(InSlices[list[Rests]]):
    filed_as, quotes = "Influences", True

    findings: tuple[Finding, ...]

    def take(self, work: Workspace) -> list[Rests]:
        space, slices = self._opened(work)
        slices = _few_enough(space, slices, list({word: 0 for each in self.findings for word in each.probe.words}))
        names = _names(work.corpus, np.unique(slices.groups[slices.of_document >= 0]), self.slicing.group)
        cells, found = InCells(space, slices), list[Rests]()
        centres = cells.centres()
        for probe, findings in groupby(counting(self.findings, "Leaving out witnesses"), lambda each: each.probe):
            summed = {word: cells.summed(uses) for word, uses in space.uses(probe.words).items()}
            found += [_rests(finding, cells, centres, summed, names) for finding in findings]
        return found


def _few_enough(space: Space, slices: Slices, words: list[str]) -> Slices:
    """Of very many groups, those that use the words most stay apart. The rest are bundled, under negative numbers."""
    groups = slices.groups
    if len(np.unique(groups[slices.of_document >= 0])) <= MOST_GROUPS:
        return slices
    uses = sum(np.bincount(groups[each.documents], minlength=groups.max() + 1) for each in space.stream(words))
    apart = np.isin(groups, np.argsort(-np.asarray(uses), kind="stable")[: MOST_GROUPS // 2])
    return replace(slices, groups=np.where(apart, groups, -1 - groups % (MOST_GROUPS // 2)))


def _names(corpus: Corpus, groups: Ints, column: str | None) -> list[str]:
    """Empty for a bundle."""
    count, values = corpus.document_count, corpus.column(column)[0] if column else []
    documents = corpus.metadata_of(groups[(groups >= 0) & (groups < count)].tolist())
    named = {
        number: f"document {number} ({source_of(known)})".removesuffix(" ()") for number, known in documents.items()
    }
    return [values[group - count] if group >= count else named.get(group, "") for group in groups.tolist()]


def _rests(
    finding: Finding, cells: InCells, centres: list[Sums], summed: dict[str, list[Summed]], names: list[str]
) -> Rests:
    def measured(without: Sequence[int]) -> list[tuple[Floats, Ints]]:
        """In each of its cells: the value and then the same without each group, and those groups."""
        about, found = cells.centres(without) if without else centres, []
        centred = {word: cells.centred(each, about, without) for word, each in summed.items()}
        for cell, _ in finding.weights:
            sums = {word: each[cell] for word, each in centred.items()}
            groups, values = groups_of(*(each.word for each in sums.values())), None
            if all(np.count_nonzero(each.word.weights) >= FOR_A_VALUE for each in sums.values()):
                values = finding.probe.scores(crossed_cosines(finding.probe, sums, groups)).get(finding.number)
            found.append((np.full(1 + len(groups), np.nan) if values is None else values, groups))
        return found

    weights, effects, bearing = dict(enumerate(w for _, w in finding.weights)), np.zeros(len(names)), set[int]()
    for weight, (values, groups) in zip(weights.values(), measured(()), strict=True):
        effects[groups] += weight * (values[1:] - values[0])
        bearing.update(groups.tolist())

    @cache
    def without(count: int) -> Estimate:
        spread = jackknifed(measured(order[:count] if count else ()))
        return reference.net(spread.combined(weights), spread.combined(weights, *finding.reference))

    sign = math.copysign(1, without(0).value)
    order = sorted((group for group in bearing if names[group]), key=lambda group: (sign * effects[group], group))
    most = len(order) // 2
    doubt = _fewest(lambda count: not without(count).times(sign).low > 0, most)
    cancel = _fewest(lambda count: not sign * without(count).value > 0, most)
    withstood, doubtful = doubt - 1 if doubt else most, without(doubt) if doubt else Estimate(math.nan)
    if math.isnan(doubtful.low):  # Too few were left, which does not show it to be chance.
        doubt, doubtful = 0, Estimate(math.nan)
    cancel *= math.isfinite(without(cancel).value)
    count, listed = len(order) * (len(order) == len(bearing)), [names[group] for group in order]
    return Rests(
        finding.number, finding.test, count, listed, effects[order].tolist(), doubt, doubtful, cancel, withstood
    )


def _fewest(suffice: Callable[[int], bool], most: int) -> int:
    """By doubling and then halving, so a smaller count might do too. 0 if none up to `most` does."""
    low, high = 0, 1
    while not suffice(high := min(high, most)):
        if high == most:
            return 0
        low, high = high, 2 * high
    return bisect_left(range(high + 1), True, low + 1, high, key=suffice)
