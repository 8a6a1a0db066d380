"""Where a word's uses come from, slice by slice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from firth.report.blocks import NO_VALUE, Block, Column, Table, Text, labels, number
from firth.studies.comparison.design import Design
from firth.studies.quotes import Quote, sample_quotes, source_of
from firth.views.slices import Slices
from firth.views.uses import find_uses
from firth.views.view import View

ONE_SOURCE, FEWEST_USES = 0.5, 3
"""A word with this share of a slice's uses in one document, and at least so many, gets a warning."""


@dataclass(frozen=True)
class Uses:
    """Of one word in one slice."""

    count: int
    documents: int
    most: int
    """In one document, which is `source`."""
    source: str
    examples: list[Quote]


def uses_by_slice(text: View, slices: Slices, words: Sequence[str], examples: int) -> list[list[Uses]]:
    """For each word and slice."""
    sizes, largest, sentences, count = [], [], [], len(slices.names)
    for own in find_uses(text, words).values():
        for here in (own[slices.of_document[own.documents] == index] for index in range(count)):
            sources, times = np.unique(here.documents, return_counts=True)
            sizes.append((len(here), len(sources), int(times.max(initial=0))))
            largest.append(int(sources[times.argmax()]) if len(here) else 0)
            sentences.append(np.unique(here.sentences))
    metadata, quoted = text.corpus.metadata_of(largest), sample_quotes(text.corpus, sentences, examples)
    uses = [
        Uses(*size, source_of(metadata[document]), quotes)
        for size, document, quotes in zip(sizes, largest, quoted, strict=True)
    ]
    return [uses[first : first + count] for first in range(0, len(uses), count)]


def where_it_occurs(design: Design, word: str, uses: list[Uses]) -> Iterator[Block]:
    slices = list(zip(design.slices, uses, strict=True))
    for part, use in slices:
        if use.most >= max(ONE_SOURCE * use.count, FEWEST_USES) and part.documents > 1:
            share = use.most / use.count
            yield Text(f"In “{part.name}”, {share:.0%} of its uses come from one document: {use.source}.", "warning")
    rows = [
        [
            part.name,
            number(use.count),
            number(1e6 * use.count / part.tokens, ",.1f"),
            number(use.documents),
            *([f"{use.most / use.count:.0%}", use.source] if use.count else [NO_VALUE] * 2),
        ]
        for part, use in slices
    ]
    columns = [*labels("Slice"), *map(Column, ("Occurrences", "Per million", "Documents"))]
    columns += [Column("Share", "Largest source"), Column("Document", "Largest source", numeric=False)]
    yield Table(f"frequency-{word}", f"Where “{word}” occurs.", columns, rows)
    if examples := [[part.name, each.text, each.source] for part, use in slices for each in use.examples]:
        yield Table("", "Examples, drawn at random.", labels("Slice", "Sentence", "Document"), examples)
