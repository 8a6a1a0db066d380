"""Finding the columns that show which documents come from one source, by what they hold."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from firth.corpus.store import Corpus
from firth.errors import SettingsError
from firth.stats.crossed import FEW_GROUPS
from firth.tables.records import column_key
from firth.views.cuts import Column
from firth.views.scales import Dates
from firth.views.slices import Slices, Slicing

LEAST_SHARED, MOSTLY = 0.1, 0.9
_TRIED_VALUES = 50
_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")


def suggest_groups(corpus: Corpus, slicing: Slicing, slices: Slices) -> Iterator[str]:
    """A source, such as an author, has several documents, and there are many sources or each keeps to one slice.

    Dates and years are no sources, and other numbers only if they keep to their slices, as ids do and lengths do not.
    """
    if slicing.group is not None:
        return
    cut = {column_key(name.partition(":")[0]) for name in [*slicing.column_names(corpus), slicing.within or ""]}
    inside, found, single = slices.of_document >= 0, dict[bytes, tuple[bool, int, str]](), list[str]()
    for name in [name for name in corpus.description["columns"] if column_key(name) not in cut]:
        values, codes = corpus.column(name)
        known = inside & (codes >= 0)
        _, firsts, codes, sizes = np.unique(codes[known], return_index=True, return_inverse=True, return_counts=True)
        if len(sizes) < 2 or sizes[sizes > 1].sum() < LEAST_SHARED * inside.sum():
            continue
        kind, homely = _kind(corpus, name, values), _in_one_slice(codes, slices.of_document[known])[sizes > 1].mean()
        nested = len(slices.names) > 1 and homely >= (MOSTLY if kind == "numbers" else 0.5)
        if kind == "dates":
            continue
        if len(sizes) <= len(slices.names):
            single += [name] if homely == 1 and kind == "text" else []
        elif nested or (kind == "text" and len(sizes) >= FEW_GROUPS):
            found.setdefault(firsts[codes].tobytes(), (kind != "text", -len(sizes), name))
    if names := [name for *_, name in sorted(found.values())[:3]]:
        others = f" So might {' or '.join(names[1:])}." if names[1:] else ""
        yield (
            f"Some documents share their {names[0]}. If that is their source, such as an author, its style can pass "
            f"for a finding, and --group {names[0]} makes them count as one.{others}"
        )
    for name in single[:1]:
        yield (
            f"No {name} has documents in two slices, and there are no more of them than slices. If that is the "
            "documents' source, its style and topics cannot be told from a difference between the slices."
        )


def _kind(corpus: Corpus, name: str, values: list[str]) -> str:
    tried = Column(name, values[:_TRIED_VALUES], np.empty(0, int), Dates(), corpus.description["options"]["language"])
    try:
        scale = tried.scale_if_any()
    except SettingsError:  # Dates that can be read in two ways.
        return "dates"
    if scale is None:
        return "text"
    return "numbers" if scale.kind == "numbers" and not all(map(_YEAR.fullmatch, tried.values)) else "dates"


def _in_one_slice(codes: NDArray[np.int64], slices: NDArray[np.int64]) -> NDArray[np.bool_]:
    count = slices.max() + 1
    return np.asarray(np.bincount(np.unique(codes * count + slices) // count) == 1)
