"""The parts of the report that both measures share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from firth.report.blocks import NO_VALUE, Block, Canvas, Column, Figure, Heading, Table, counted, labels, number
from firth.report.figures import COLOURS, GREY, short
from firth.stats.intervals import ALPHA
from firth.studies.comparison.design import Design

RANKED, LABELLED, OPEN_WORDS = 25, 8, 3


def how_many(method: str, design: Design, table: pd.DataFrame) -> str:
    """The start of the first finding. It names the method if one is given."""
    (first, second), count = design.contrasts[0], len(design.contrasts)
    where = f"between “{first}” and “{second}”" if count == 1 else f"in {count} comparisons"
    return f"{method + ': of' if method else 'Of'} {counted(table.word.nunique(), 'word')} compared {where}, "


def too_few_ways(design: Design, needed: float) -> Iterator[str]:
    """For a study that flags nothing. One word alone is flagged only if there are `needed` different regroupings."""
    few = [(ways, sides) for sides, ways in zip(design.contrasts, design.ways, strict=False) if ways < needed]
    if few:
        ways, (first, second) = min(few)
        others = f" So it is in {counted(len(few) - 1, 'other comparison')}." if few[1:] else ""
        divided = f"can be divided in only {ways:,.0f} ways" if ways >= 2 else "cannot be regrouped"
        yield (
            f"There are too few documents to find a single changed word between {first!r} and {second!r}: they "
            f"{divided}, and q < {ALPHA} needs {needed:,.0f} regroupings.{others} {design.remedy}"
        )


def against_frequency(method: str, design: Design, table: pd.DataFrame) -> Figure:
    """Of what the table is ranked by."""
    by = "change" if design.measure == "contexts" else "score"
    table = table.dropna(subset=[by, "p_value"]).drop_duplicates("word")
    counts, values = np.minimum(table.count_first, table.count_second).to_numpy(float), table[by].to_numpy()
    flagged = (table.q_value < ALPHA).to_numpy()
    named = (np.arange(len(table)) < LABELLED) | table.word.isin(design.words).to_numpy()
    if by == "change":
        values = values.clip(-0.5, 1.5)

    def draw(canvas: Canvas) -> None:
        axes, size = canvas.subplots(), 24 if flagged.sum() < 100 else 6
        axes.scatter(counts, values, s=5, color=GREY, alpha=0.35, linewidths=0, rasterized=True)
        marked: dict[str, Any] = {
            "color": COLOURS[1],
            "linewidths": 0,
            "label": f"q < {ALPHA}",
            "rasterized": size < 24,
        }
        axes.scatter(counts[named & ~flagged], values[named & ~flagged], s=12, color=COLOURS[0], linewidths=0)
        axes.scatter(counts[flagged], values[flagged], s=size, **marked)
        axes.set(xscale="log", xlabel="Occurrences on the rarer side", ylabel=by.title())
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        axes.margins(y=0.1)
        axes.grid(axis="y")
        if flagged.any():
            canvas.legend(loc="outside upper right")
        canvas.draw_without_rendering()
        placed: list[Any] = []
        for word, count, value in zip(table.word[named], counts[named], values[named], strict=True):
            label = axes.annotate(short(word, 20), (count, value), (4, 2), textcoords="offset points")
            if (box := label.get_window_extent()).count_overlaps(placed):
                label.remove()
            else:
                placed.append(box)

    caption = "Each word's highest score against its frequency. By chance, scores have mean 0 and a spread near 1."
    if by == "change":
        caption = "Each word's change against its frequency. Rare words scatter, and are drawn within -0.5 and 1.5."
    return Figure(f"{by}s-{method}", caption, (7, 3.4), draw)


def neighbours(word: str, found: Iterable[tuple[Sequence[str], list[list[str]]]], caption: str) -> Table:
    """From the names of two sides, and the neighbours on each."""
    rows = []
    for sides, (before, after) in found:
        lost, gained = [each for each in before if each not in after], [each for each in after if each not in before]
        kept = [each for each in after if each in before]
        rows.append([*sides, *(", ".join(words) or NO_VALUE for words in (lost, kept, gained))])
    return Table(f"neighbours-{word}", caption, labels("From", "To", "Lost", "Kept", "Gained"), rows)


def drift(method: str, table: pd.DataFrame) -> Iterator[Block]:
    yield Heading("Drift of the whole vocabulary")
    rows = [
        [
            row.first,
            row.second,
            *map(number, (row.words, row.regroupings)),
            *(number(value, ".3f") for value in (row.median_change, row.null_mean, row.p_value)),
        ]
        for row in table.itertuples()
    ]
    columns = [*labels("From", "To"), *map(Column, ("Words", "Regroupings", "Median change", "Chance", "p"))]
    caption = (
        "A word's score leaves out what all words share, so that is tested here. p is the share of groupings, the "
        "observed one included, whose median word moved as far."
    )
    yield Table(f"drift-{method}", caption, columns, rows)
