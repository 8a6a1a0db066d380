"""The report's part on when words changed, for three or more slices in order."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from firth.errors import some
from firth.report.blocks import NO_VALUE, Block, Canvas, Column, Figure, Heading, Table, chance, labels, number
from firth.report.figures import COLOURS, GREY, MARKERS, short
from firth.stats.intervals import ALPHA
from firth.studies.comparison.contexts.results import ContextResults
from firth.studies.comparison.shown import RANKED

_TESTS = ("score", "score_high", "p_value", "q_value")


def files(results: ContextResults) -> dict[str, pd.DataFrame]:
    drift, cut = ([f"{kind}_{name}" for name in _TESTS] for kind in ("drift", "cut"))
    columns = ["method", "series", "word", "change", *drift, "last_before", "first_after", *cut]
    return {"timeline": results.timeline.drop(columns="part"), "turns": results.turns[columns]}


def findings(results: ContextResults) -> Iterator[str]:
    if len(turns := results.turns):
        steady, sudden = (list(turns.word[turns[f"{kind}_q_value"] < ALPHA].unique()) for kind in ("drift", "cut"))
        either = list(turns.word[turns.word.isin([*steady, *sudden])].unique())
        text = f"Over all the slices in order, {len(steady):,} of {turns.word.nunique():,} words drift one way, and "
        text += f"{len(sudden):,} differ across some cut (q < {ALPHA})"
        yield f"{text}: {some(either, 12)}." if either else f"{text}."


def ranking(results: ContextResults) -> Iterator[Block]:
    if len(results.turns):
        yield Heading("When")
        caption = (
            "Change is the furthest that a word gets from the first slice, where that size is not vague. "
            "Drift tests for movement one way over all the slices, which a single step also gives. The cut is where "
            "the slices before and after differ most. Each regrouping is searched in the same way, so its p allows for "
            "the search. turns.csv has every word."
        )
        yield _turns(results.turns[:RANKED], f"turns-{results.method}", caption)


def _turns(table: pd.DataFrame, name: str, caption: str) -> Table:
    named = bool(table.series.astype(bool).any())

    def test(row: dict[str, float], kind: str) -> list[str]:
        score, high, *levels = (row[f"{kind}_{name}"] for name in _TESTS)
        return [number(score, ".1f"), number(high, ".1f"), *map(chance, levels)]

    rows = [
        [
            row["word"],
            *([row["series"]] if named else []),
            number(row["change"], ".2f"),
            *test(row, "drift"),
            row["first_after"] or NO_VALUE,
            *test(row, "cut"),
        ]
        for row in table.to_dict("records")
    ]
    drift, cut = ([Column(label, kind) for label in ("Score", "By chance", "p", "q")] for kind in ("Drift", "Cut"))
    columns = [
        *(labels("Word", "Within") if named else labels("Word")),
        Column("Change"),
        *drift,
        Column("First after", "Cut", False),
        *cut,
    ]
    return Table(name, caption, columns, rows)


def of_word(results: ContextResults, word: str) -> Iterator[Block]:
    line, turns = results.timeline[results.timeline.word == word], results.turns[results.turns.word == word]
    if line.empty:
        return
    series = {part: results.design.series[part - len(results.design.contrasts)] for part in line.part}
    series = {part: own for part, own in series.items() if own.column == series[max(series)].column}

    def draw(canvas: Canvas) -> None:
        axes, ticks = canvas.subplots(), dict[float, str]()
        for (part, own), colour, marker in zip(series.items(), COLOURS, MARKERS, strict=False):
            rows, places = line[line.part == part], np.array(own.places)
            value, low, high = (rows[end].mask(rows["first"] == rows.slice, 0) for end in ("change", "low", "high"))
            axes.fill_between(places, low, high, color=colour, alpha=0.13, linewidth=0)
            axes.vlines(places, low, high, color=colour, linewidth=1)
            axes.plot(places, value, color=colour, marker=marker, markersize=5, label=short(own.name))
            for cut in turns.cut[(turns.part == part) & (turns.cut_q_value < ALPHA)]:
                axes.axvline(places[cut : cut + 2].mean(), color=colour, linestyle=":")
            ticks |= dict(zip(places, own.labels, strict=True))
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.set_xticks(list(ticks), [short(label, 22) for label in ticks.values()], rotation=40, ha="right")
        bottom, top = axes.get_ylim()
        axes.set(ylabel="Change from the first slice", ylim=(max(bottom, -0.5), min(top, max(1.5, line.change.max()))))
        if len(series) > 1:
            canvas.legend(loc="outside right upper")

    caption = (
        f"How far the contexts of “{word}” lie from those in the first slice that has enough of it, with 95% "
        "intervals. A dotted line marks a cut that passes the test."
    )
    yield Figure(f"time-line-{word}", caption, (7, 3), draw)
    yield _turns(turns, "", f"When “{word}” changed.")
