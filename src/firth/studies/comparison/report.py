"""The comparison report: which words changed more than chance explains, and the evidence for each."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from firth.engine.results import Results
from firth.errors import some
from firth.report.blocks import (
    NO_VALUE,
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
from firth.report.figures import COLOURS, GREY, short
from firth.stats.intervals import ALPHA
from firth.studies.comparison.measures import Uses
from firth.studies.comparison.plan import Design
from firth.studies.comparison.results import ComparisonResults

RANKED, LABELLED, OPEN_WORDS = 25, 8, 3
FREQUENCY_SHIFT = 2
ONE_SOURCE = 0.5
"""A word with this share of a slice's uses in one document gets a warning."""


def chapter(plans: Sequence[Results[Design]]) -> Chapter:
    methods = list(map(ComparisonResults, plans))
    measured = [results for results in methods if results.table.score.notna().any()]
    blocks: list[Block] = []
    for results in measured:
        if len(methods) > 1:
            blocks.append(Heading(results.method, 1))
        blocks += [_scores_figure(results), _ranking(results, RANKED), *_evidence(results), *_drift(results)]
    return Chapter(
        findings=[finding for results in measured for finding in _findings(results)],
        conditions=list(_conditions(methods)),
        blocks=[*blocks, Heading("The slices"), methods[0].design.table()],
        summaries=[_ranking(results, LABELLED, brief=True) for results in measured],
        files={
            "results": pd.concat(results.table for results in methods),
            "drift": pd.concat(results.drift for results in methods),
        },
    )


def _between(first: str, second: str) -> str:
    return f"“{first}” and “{second}”"


def _findings(results: ComparisonResults) -> Iterator[str]:
    table, contrasts = results.table.dropna(subset="score"), results.design.contrasts
    where = f"between {_between(*contrasts[0])}" if len(contrasts) == 1 else f"in {len(contrasts)} comparisons"
    flagged = list(table.word[table.q_value < ALPHA].unique())
    text = f"{results.method}: of {counted(table.word.nunique(), 'word')} compared {where}, "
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


def _flagged_with_another_frequency(results: ComparisonResults) -> list[str]:
    table = results.table
    totals = table.groupby(["first", "second"])[["count_first", "count_second"]].transform("sum")
    ratio = (table.count_first / totals.count_first) / (table.count_second / totals.count_second)
    shifted = (ratio >= FREQUENCY_SHIFT) | (ratio <= 1 / FREQUENCY_SHIFT)
    return list(table.word[shifted & (table.q_value < ALPHA)].unique())


def _scores_figure(results: ComparisonResults) -> Figure:
    table = results.table.dropna(subset="score").drop_duplicates("word")
    counts = np.minimum(table.count_first, table.count_second).to_numpy(float)
    flagged = (table.q_value < ALPHA).to_numpy()
    named = (np.arange(len(table)) < LABELLED) | table.word.isin(results.design.words).to_numpy()

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.scatter(counts, table.score, s=5, color=GREY, alpha=0.35, linewidths=0, rasterized=True)
        axes.scatter(counts[named], table.score[named], s=12, color=COLOURS[0], linewidths=0)
        axes.scatter(counts[flagged], table.score[flagged], s=24, color=COLOURS[1], label=f"q < {ALPHA}")
        axes.set(xscale="log", xlabel="Occurrences on the rarer side", ylabel="Score")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        axes.margins(y=0.1)
        axes.grid(axis="y")
        if flagged.any():
            axes.legend(loc="upper right")
        canvas.draw_without_rendering()
        placed: list[Any] = []
        for word, count, score in zip(table.word[named], counts[named], table.score[named], strict=True):
            label = axes.annotate(short(word, 20), (count, score), (4, 2), textcoords="offset points")
            if (box := label.get_window_extent()).count_overlaps(placed):
                label.remove()
            else:
                placed.append(box)

    caption = "Each word's highest score against its frequency. By chance, scores have mean 0 and a spread near 1."
    return Figure(f"scores-{results.method}", caption, (7, 3.4), draw)


def _ranking(results: ComparisonResults, most: int, brief: bool = False) -> Table:
    table = results.table
    shown = table[(np.arange(len(table)) < most) | table.word.isin(results.design.words)]
    caption = f"The highest scores under {results.method}"
    if len(shown) > most:
        caption += ", and the words asked for"
    if not brief:
        caption += (
            ". Change is 1 - cosine, and chance its mean and standard deviation over the regroupings. Neighbours kept "
            f"is the share of the {results.design.top} nearest that both sides have. results.csv has every word."
        )
    return _numbers(results, shown, f"ranking-{results.method}", caption)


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
            f"{number(row.null_mean, '.3f')} ± {number(row.null_sd, '.3f')}",
            percent(row.neighbour_overlap, ".0f") + "%",
            f"{row.count_first:,} → {row.count_second:,}",
        ]
        for row in table.itertuples()
    ]
    numeric = map(Column, ("Score", "p", "q", "Change", "Chance", "Neighbours kept", "Occurrences"))
    named = labels("Word", "From", "To") if several else labels("Word")
    return Table(name, caption, [Column("Rank"), *named, *numeric], rows)


def _evidence(results: ComparisonResults) -> Iterator[Block]:
    if not results.evidence or not results.evidence.words:
        return
    yield Heading("Word by word")
    for index, (word, uses) in enumerate(zip(results.evidence.words, results.evidence.uses, strict=True)):
        blocks = list(_word(results, word, uses))
        yield from [Heading(word, 3), *blocks] if index < OPEN_WORDS else [Fold(word, blocks)]


def _word(results: ComparisonResults, word: str, uses: list[Uses]) -> Iterator[Block]:
    design, own = results.design, results.table[results.table.word == word]
    slices = list(zip(design.slices, uses, strict=True))
    if own.empty:
        yield Text(f"“{word}” is too rare to compare: {design.bar}.")
    else:
        yield _numbers(results, own, "", f"The change of “{word}”.")
        if design.ordered and len(slices) > 2:
            yield _time_line(results, word, own)
        yield _neighbours(results, word)
    for part, use in slices:
        if use.most >= ONE_SOURCE * use.count > 0 and part.documents > 1:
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
    examples = [[part.name, each.text, each.source] for part, use in slices for each in use.examples]
    if examples:
        yield Table("", "Examples, drawn at random.", labels("Slice", "Sentence", "Document"), examples)


def _neighbours(results: ComparisonResults, word: str) -> Table:
    assert results.evidence is not None
    rows = []
    for sides, found in zip(results.design.contrasts, results.evidence.neighbours, strict=True):
        if word in found:
            before, after = found[word]
            lost, gained = (
                [each for each in before if each not in after],
                [each for each in after if each not in before],
            )
            kept = [each for each in after if each in before]
            rows.append([*sides, *(", ".join(words) or NO_VALUE for words in (lost, kept, gained))])
    caption = f"The {results.design.top} nearest neighbours of “{word}” among the words compared."
    return Table(f"neighbours-{word}", caption, labels("From", "To", "Lost", "Kept", "Gained"), rows)


def _time_line(results: ComparisonResults, word: str, own: pd.DataFrame) -> Figure:
    contrasts = results.design.contrasts
    steps = own.set_index("first").reindex([first for first, _ in contrasts])

    def draw(canvas: Canvas) -> None:
        axes, places = canvas.subplots(), np.arange(len(contrasts))
        axes.bar(places, steps.null_high - steps.null_low, 1, steps.null_low, color="#dde3e8", label="Chance, 95%")
        axes.plot(places, steps.change, color=COLOURS[0], marker="o", label="Observed")
        axes.plot(places, steps.change.where(steps.q_value < ALPHA), "o", color=COLOURS[1], label=f"q < {ALPHA}")
        names = [f"{short(first, 22)}\n→ {short(second, 22)}" for first, second in contrasts]
        axes.set_xticks(places, names, rotation=90 if len(names) > 4 else 0)
        axes.set(ylabel="Change (1 - cosine)", ylim=(0, 1.08 * steps[["change", "null_high"]].max(axis=None)))
        canvas.legend(loc="outside right upper")

    caption = f"The change of “{word}” from each slice to the next, and what regrouping gives at the same counts."
    return Figure(f"time-line-{word}", caption, (7, 3.8 if len(contrasts) > 4 else 2.6), draw)


def _drift(results: ComparisonResults) -> Iterator[Block]:
    yield Heading("Drift of the whole vocabulary")
    rows = [
        [
            row.first,
            row.second,
            *map(number, (row.words, row.regroupings)),
            *(number(value, ".3f") for value in (row.median_change, row.null_mean, row.p_value)),
        ]
        for row in results.drift.itertuples()
    ]
    columns = [*labels("From", "To"), *map(Column, ("Words", "Regroupings", "Median change", "Chance", "p"))]
    caption = (
        "Scores leave out what all words of a frequency share, so that is tested here. p is the share of groupings, "
        "the observed one included, whose median word moved as far."
    )
    yield Table(f"drift-{results.method}", caption, columns, rows)
