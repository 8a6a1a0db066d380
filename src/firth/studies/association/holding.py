"""Which words a probe can use, and why not the others."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from firth.probes.association import OfCosines, WordList
from firth.report.blocks import counted
from firth.stats.crossed import FOR_A_VALUE, FOR_AN_INTERVAL
from firth.studies.association.design import Counts

NO_INTERVAL = "no interval: "
"""Begins a reason that leaves the value standing."""


def too_rare(uses: int, groups: int, min_count: int, group: str | None) -> str:
    """What follows the word in a sentence; empty if it is used enough."""
    sources = f"{counted(groups, 'value')} of {group}" if group else counted(groups, "document")
    if not uses:
        return "does not occur"
    if uses < min_count:
        return f"has only {counted(uses, 'use')}, and min_count is {min_count}"
    if groups < FOR_A_VALUE:
        return f"occurs in only {sources}, and a value needs {FOR_A_VALUE}"
    if groups < FOR_AN_INTERVAL:
        return f"{NO_INTERVAL}occurs in only {sources}, and an interval needs {FOR_AN_INTERVAL}"
    return ""


def gives_value(lack: str) -> bool:
    return not lack or lack.startswith(NO_INTERVAL)


def held(probe: OfCosines, counts: Mapping[str, Counts]) -> OfCosines:
    """On the same words in all cells, since a list that changes would pass for a change in the text."""
    return probe.over(_held(each, counts) for each in probe.lists)


def _held(listed: WordList, counts: Mapping[str, Counts]) -> WordList:
    """The words that serve in all cells. The poorest cells are given up until half of those that serve in any do."""
    lacks = [counts[word].lacks for word in listed.words]
    serves = np.array([[not lack for lack in own] for own in lacks])
    if not serves.any():
        serves = np.array([list(map(gives_value, own)) for own in lacks])
    if not serves.any():
        return listed
    cells = np.argsort(-serves.sum(axis=0), kind="stable")
    common = np.logical_and.accumulate(serves[:, cells], axis=1)
    enough = 2 * common.sum(axis=0) >= serves.any(axis=1).sum()
    kept = common[:, max(enough.sum() - 1, 0)]
    return replace(listed, words=tuple(word for word, stays in zip(listed.words, kept, strict=True) if stays))
