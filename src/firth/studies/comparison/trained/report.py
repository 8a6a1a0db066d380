"""The report on trained vectors: which words changed more than chance explains, and the evidence for each."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from firth.engine.results import Results
from firth.errors import some
from firth.report.blocks import (
    Block,
    Canvas,
    Chapter,
    Column,
    Figure,
    Fold,
    Heading,
    Table,
    Text,
    chance,
    counted,
    labels,
    number,
    percent,
)
from firth.report.figures import COLOURS, short
from firth.stats.intervals import ALPHA
from firth.studies.comparison import shown
from firth.studies.comparison.design import Design
from firth.studies.comparison.sources import Uses, where_it_occurs
from firth.studies.comparison.trained.results import ComparisonResults

FREQUENCY_SHIFT = 2


def chapter(plans: Sequence[Results[Design]]) -> Chapter:
    methods = list(map(ComparisonResults, plans))
    measured = [results for results in methods if results.table.score.notna().any()]
    blocks: list[Block] = []
    for results in measured:
        if len(methods) > 1:
            blocks.append(Heading(results.method, 1))
        blocks += [
            shown.against_frequency(results.method, results.design, results.table),
            _ranking(results, shown.RANKED),
        ]
        blocks += [*_evidence(results), *shown.drift(results.method, results.drift)]
    return Chapter(
        findings=[finding for results in measured for finding in _findings(results)],
        conditions=list(_conditions(methods)),
        methods=[*methods[0].design.methods(), _method(methods[0].design)],
        warnings=[warning for results in methods for warning in _warnings(results)],
        blocks=[*blocks, Heading("The slices"), methods[0].design.table()],
        summaries=[_ranking(results, shown.LABELLED, brief=True) for results in measured],
        files={
            "results": pd.concat(results.table for results in methods),
            "drift": pd.concat(results.drift for results in methods),
        },
    )


def _method(design: Design) -> str:
    return (
        "A word's change is 1 minus the cosine between its vectors on the two sides, in a common space. With the "
        f"effect of frequency taken out, it was tested against {design.permutations:,} random regroupings of the "
        f"{'sources' if design.group else 'documents'}. Words with a false discovery rate (q) under {ALPHA} count "
        "as changed."
    )


def _findings(results: ComparisonResults) -> Iterator[str]:
    table, contrasts = results.table.dropna(subset="score"), results.design.contrasts
    flagged = list(table.word[table.q_value < ALPHA].unique())
    text = shown.how_many(results.method, results.design, table)
    if flagged:
        yield text + f"{len(flagged):,} changed more than chance explains (q < {ALPHA}): {some(flagged, 12)}."
    elif results.regroupings < results.design.permutations:
        yield text + f"none stands out so far, after {counted(results.regroupings, 'regrouping')}."
    else:
        yield text + f"none changed more than chance explains (q < {ALPHA}). That does not show that none changed."
    if len(contrasts) == 1:
        drift = next(results.drift.itertuples())
        yield (
            f"The median word moved by {drift.median_change:.3f}, against {drift.null_mean:.3f} when the documents "
            f"are regrouped at random (p = {drift.p_value:.2g})."
        )


def _conditions(methods: Sequence[ComparisonResults]) -> Iterator[str]:
    design = methods[0].design
    moved = f", each {design.group}'s together" if design.group else ""
    done = counted(min(results.regroupings for results in methods), "random regrouping")
    yield (
        f"Chance is {done} of whole documents{moved}. A high score says that a "
        "word changed more than others of its frequency. A new topic or genre does that as well as a new meaning."
    )
    yield from design.left_out()
    for results in methods:
        if shifted := _flagged_with_another_frequency(results):
            yield (
                f"{results.method}: flagged, but also at least {FREQUENCY_SHIFT} times as frequent on one side: "
                f"{some(shifted, 12)}. The score allows for that only as far as other words show its effect."
            )
        if unscored := int(results.table.score.isna().sum()):
            yield f"{results.method}: {counted(unscored, 'word')} had too few different regroupings to score."


def _warnings(results: ComparisonResults) -> Iterator[str]:
    """One changed word has a q-value of at least 1 in the different regroupings. Several can be flagged with fewer."""
    design = results.design
    needed = round(len(design.contrasts) / ALPHA)
    if (results.table.q_value < ALPHA).any():
        return
    yield from shown.too_few_ways(design, needed)
    if design.permutations < needed:
        yield (
            f"{design.permutations} permutations are too few to find a single changed word: q < {ALPHA} needs "
            f"at least {needed}. Raise --permutations; those that are done are reused."
        )


def _flagged_with_another_frequency(results: ComparisonResults) -> list[str]:
    table = results.table
    totals = table.groupby(["first", "second"])[["count_first", "count_second"]].transform("sum")
    ratio = (table.count_first / totals.count_first) / (table.count_second / totals.count_second)
    shifted = (ratio >= FREQUENCY_SHIFT) | (ratio <= 1 / FREQUENCY_SHIFT)
    return list(table.word[shifted & (table.q_value < ALPHA)].unique())


def _ranking(results: ComparisonResults, most: int, brief: bool = False) -> Table:
    table = results.table
    rows = table[(np.arange(len(table)) < most) | table.word.isin(results.design.words)]
    caption = f"The highest scores under {results.method}"
    if len(rows) > most:
        caption += ", and the words asked for"
    if not brief:
        caption += (
            ". Change is 1 - cosine. Chance is what p is taken against: the change that regrouping typically gives a "
            "word with these counts, and that which it passes one time in twenty. Neighbours kept is the "
            f"share of the {results.design.top} nearest that both sides have. results.csv has every word."
        )
    return _numbers(results, rows, f"ranking-{results.method}", caption)


def _numbers(results: ComparisonResults, table: pd.DataFrame, name: str, caption: str) -> Table:
    several = len(results.design.contrasts) > 1
    rows = [
        [
            f"{row.Index + 1:,}",
            row.word,
            *([row.first, row.second] if several else []),
            number(row.score, ".2f"),
            chance(row.p_value),
            chance(row.q_value),
            number(row.change, ".3f"),
            number(row.chance_median, ".3f"),
            number(row.chance_high, ".3f"),
            percent(row.neighbour_overlap, ".0f") + "%",
            f"{row.count_first:,} → {row.count_second:,}",
        ]
        for row in table.itertuples()
    ]
    numeric = [*map(Column, ("Score", "p", "q", "Change")), Column("Typical", "Chance"), Column("1 in 20", "Chance")]
    numeric += map(Column, ("Neighbours kept", "Occurrences"))
    named = labels("Word", "From", "To") if several else labels("Word")
    return Table(name, caption, [Column("Rank"), *named, *numeric], rows)


def _evidence(results: ComparisonResults) -> Iterator[Block]:
    if not results.evidence or not results.evidence.words:
        return
    yield Heading("Word by word")
    for index, (word, uses) in enumerate(zip(results.evidence.words, results.evidence.uses, strict=True)):
        blocks = list(_word(results, word, uses))
        yield from [Heading(word, 3), *blocks] if index < shown.OPEN_WORDS else [Fold(word, blocks)]


def _word(results: ComparisonResults, word: str, uses: list[Uses]) -> Iterator[Block]:
    design, own = results.design, results.table[results.table.word == word]
    if own.empty:
        yield Text(f"“{word}” is too rare to compare: {design.bar}.")
    else:
        yield _numbers(results, own, "", f"The change of “{word}”.")
        if design.ordered and len(uses) > 2:
            yield _time_line(results, word, own)
        assert results.evidence is not None
        found = zip(design.contrasts, results.evidence.neighbours, strict=True)
        caption = f"The {design.top} nearest neighbours of “{word}” among the words compared."
        yield shown.neighbours(word, [(sides, near[word]) for sides, near in found if word in near], caption)
    yield from where_it_occurs(design, word, uses)


def _time_line(results: ComparisonResults, word: str, own: pd.DataFrame) -> Figure:
    contrasts = results.design.contrasts
    steps = own.set_index("first").reindex([first for first, _ in contrasts])

    def draw(canvas: Canvas) -> None:
        axes, places = canvas.subplots(), np.arange(len(contrasts))
        axes.bar(places, steps.chance_high, 1, color="#dde3e8", label="Chance, 19 in 20")
        axes.plot(places, steps.change, color=COLOURS[0], marker="o", label="Observed")
        axes.plot(places, steps.change.where(steps.q_value < ALPHA), "o", color=COLOURS[1], label=f"q < {ALPHA}")
        names = [f"{short(first, 22)}\n→ {short(second, 22)}" for first, second in contrasts]
        axes.set_xticks(places, names, rotation=90 if len(names) > 4 else 0)
        axes.set(ylabel="Change (1 - cosine)", ylim=(0, 1.08 * steps[["change", "chance_high"]].max(axis=None)))
        canvas.legend(loc="outside right upper")

    caption = f"The change of “{word}” from each slice to the next, and what regrouping gives at the same counts."
    return Figure(f"time-line-{word}", caption, (7, 3.8 if len(contrasts) > 4 else 2.6), draw)
