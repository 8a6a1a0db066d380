"""The tables and figures of Chiang et al. (2020), and the pairs and sentences behind a relation's score."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import orthogonal_procrustes

from firth.base.errors import some
from firth.base.wording import number, percent
from firth.probes.analogy import CUTOFFS
from firth.relations.relation import Relation
from firth.report.blocks import Block, Canvas, Column, Figure, Fold, Table, labels
from firth.report.estimates import COLOURS, GREY, short
from firth.studies.ablation.analysis import AblationResults
from firth.studies.ablation.design import BASELINE, Plane, Prompted, Ranks
from firth.views.strategies import STRATEGIES

Form = Callable[[float], str]


def pack_note(results: AblationResults) -> str:
    """For a caption, since a table may be printed without its report."""
    note = " Relations were packed, so a count of sentences is that of all the relations in one model."
    return note if results.design.shares_models else ""


def with_averages(
    name: str, caption: str, columns: Sequence[tuple[Column, Form]], values: dict[Relation, Sequence[float | None]]
) -> Table:
    """Relations by data set, each set followed by its average.

    An average is over the relations that have every value that any of them has, so that its cells compare.
    """
    rows: list[list[str]] = []
    totals = []

    def add(dataset: str, label: str, numbers: Sequence[float]) -> None:
        rows.append([dataset, label, *(form(value) for (_, form), value in zip(columns, numbers, strict=True))])

    for dataset in dict.fromkeys(relation.dataset for relation in values):
        members = [relation for relation in values if relation.dataset == dataset]
        block = np.array([values[relation] for relation in members], float)
        for index, relation in enumerate(members):
            add("" if index else dataset, relation.name, list(block[index]))
        complete = block[(np.isfinite(block) == np.isfinite(block).any(axis=0)).all(axis=1)]
        if len(members) > 1 and len(complete):
            totals.append(len(rows))
            label = "Average" if len(complete) == len(members) else f"Average of {len(complete)}"
            add("", label, list(complete.mean(axis=0)))
    return Table(name, caption, labels("Data set", "Relation") + [column for column, _ in columns], rows, totals)


def relation_table(results: AblationResults) -> Table:
    rows = []
    for relation in results.relations:
        given, asked = relation.questions[len(relation.questions) // 3]
        sizes = [len(results.questions(relation)), len(relation.pairs), len(relation.words)]
        answered = [results.mean(relation, BASELINE, column) for column in ("answered", "answer_is_input")]
        example = ", ".join(relation.pairs[given] + relation.pairs[asked])
        rows.append([relation.dataset, relation.name, *map(number, sizes + answered), example])
    counts = ("Questions", "Pairs", "Distinct words", "Answered", "Answer is an input")
    return Table(
        f"relations-{results.method}",
        "The relations (Chiang et al. 2020, Table 1). A question is answered if all its words are in the vocabulary. "
        "One whose answer is among its inputs is answered and missed.",
        [*labels("Data set", "Relation"), *map(Column, counts), *labels("Example")],
        rows,
    )


def recall_table(results: AblationResults) -> Table:
    strategies = [BASELINE, *results.strategies]
    short = {BASELINE: "Def"} | {name: STRATEGIES[name].short for name in results.strategies}
    removals: dict[str, list[str]] = {}
    for strategy in results.strategies:
        removals.setdefault(STRATEGIES[strategy].removes_as or strategy, []).append(strategy)
    columns: list[tuple[Column, Form]] = [
        (Column("/".join(short[each] for each in same), "Sentences removed"), number) for same in removals.values()
    ]
    columns += [(Column(short[each], f"Recall@{k}"), percent) for k in CUTOFFS for each in strategies]
    values: dict[Relation, Sequence[float | None]] = {
        relation: [results.mean(relation, same[0], "sentences_removed") for same in removals.values()]
        + [results.mean(relation, each, f"recall_at_{k}") for k in CUTOFFS for each in strategies]
        for relation in results.relations
    }
    key = "; ".join(f"{short[each]}: {each}" for each in strategies)
    seeds = f", mean of {len(results.seeds)} seeds" if len(results.seeds) > 1 else ""
    caption = (
        f"Recall in percent of the answered questions, {results.method}{seeds} "
        f"(Chiang et al. 2020, Tables 2, 3, 5 and 6). {key}.{pack_note(results)}"
    )
    return with_averages(f"recall-{results.method}", caption, columns, values)


def summary_table(results: AblationResults) -> Table:
    """Narrow enough for a terminal."""
    strategies = [BASELINE, *results.strategies]
    rows = [
        [
            relation.name,
            f"{number(results.mean(relation, BASELINE, 'answered'))}/{len(results.questions(relation)):,}",
            *(percent(results.mean(relation, each, "recall_at_1")) for each in strategies),
        ]
        for relation in results.relations
    ]
    columns = [*labels("relation"), Column("answered"), *map(Column, strategies)]
    return Table("", f"Recall@1 in percent, {results.method}", columns, rows)


def frequency_table(results: AblationResults, strategy: str) -> Table:
    def signed(value: float) -> str:
        return number(value, "+.3f")

    columns: list[tuple[Column, Form]] = [
        (Column("H_ind", "Mean frequency"), number),
        (Column("H_co", "Mean frequency"), lambda value: number(value, ",.1f")),
        (Column("H_pair", "Mean frequency"), lambda value: number(value, ".3f")),
        (Column("Drop %"), percent),
        (Column("H_ind", "Correlation"), signed),
        (Column("H_pair", "Correlation"), signed),
    ]
    rows = {relation: results.frequency_row(relation, strategy) for relation in results.relations}
    return with_averages(
        f"frequency-{results.method}-{strategy}",
        f"Frequency against the loss under {strategy} (Chiang et al. 2020, Table 4). H_ind is the harmonic mean of a "
        "question's four word counts in the baseline, H_co that of its two pairs' shared sentences, and H_pair is "
        "H_co / H_ind. Drop is the relative fall in recall@1. Correlations are Pearson's, with the rank after "
        "minus the rank before, both capped at 51.",
        columns,
        {relation: list(row.values()) for relation, row in rows.items() if row},
    )


def change_table(results: AblationResults, shortfall: pd.DataFrame) -> Table:
    """What each view removed and added, and what it was short of."""
    shortfalls = shortfall[shortfall.seed == results.design.seed].sort_values("sentences_short", ascending=False)
    rows = []
    for relation in results.relations:
        for strategy in results.strategies:
            size = {name: results.mean(relation, strategy, name) for name in results.table.columns[6:]}
            short = shortfalls[(shortfalls.relation == relation.name) & (shortfalls.strategy == strategy)]
            words = [f"{word} {count:,}" for word, count in zip(short.word, short.sentences_short, strict=True)]
            if not np.isnan(size["sentences_removed"]):
                share = percent(size["tokens_removed"] / size["baseline_tokens"], ".2f")
                counts = [
                    number(size[name]) for name in ("sentences_added", "shortfall", "words_without_vector", "no_vector")
                ]
                rows.append([relation.name, strategy, number(size["sentences_removed"]), share, *counts, some(words)])
    columns = [
        *labels("Relation", "Strategy"),
        Column("Sentences", "Removed"),
        Column("% of tokens", "Removed"),
        Column("Added", "Pool sentences"),
        Column("Short", "Pool sentences"),
        Column("Words", "Left with no vector"),
        Column("Questions", "Left with no vector"),
        *labels("Short of sentences (first seed)"),
    ]
    fate = "but prompts still ask about it" if results.answers is Prompted else "and any question with it is missed"
    caption = (
        f"What each strategy did to the corpus. A word that is left with no occurrence has no vector, {fate}. The "
        "words are counted over the whole vocabulary. shortfall.csv lists every word that the pool could not fully "
        "supply."
    )
    return Table(f"changes-{results.method}", caption + pack_note(results), columns, rows)


def pack_table(results: AblationResults) -> Iterator[Table]:
    rows = []
    for packing in results.design.packings:
        strategies = ", ".join(each for each in results.strategies if results.design.packing(each) is packing)
        for seed, groups, lost in zip(results.seeds, packing.groups, packing.lost, strict=True):
            rows += [
                [strategies, str(seed), ", ".join(names), percent(max(lost[name] for name in names))]
                for names in groups
            ]
    caption = "The last column is the most that one relation's words lose to the others' removals. packs.csv has each."
    if rows:
        yield Table(
            f"packs-{results.method}", caption, [*labels("Strategies", "Seed", "Relations"), Column("Lost %")], rows
        )


def evidence(name: str, pairs: pd.DataFrame, examples: pd.DataFrame) -> Iterator[Block]:
    shown = pairs[pairs.relation == name]
    if shown.empty:
        return
    shown = shown.loc[(shown.mrr_after - shown.mrr_before).sort_values(kind="stable").index]
    numbers = ["first_count", "second_count", "shared_sentences", "median_rank_before", "median_rank_after"]
    rows = [
        [f"{row['first']} → {row['second']}", *(number(row[name], ",.10g") for name in numbers), row["answers_instead"]]
        for row in shown.to_dict("records")
    ]
    columns = [
        *labels("Pair"),
        *(Column(label, "Occurrences") for label in ("First", "Second")),
        Column("Shared sentences"),
        *(Column(label, "Median rank") for label in ("Before", "After")),
        *labels("Answers instead"),
    ]
    caption = (
        f"Each pair in the baseline, and the questions that ask for its second word, before and after "
        f"{shown.strategy.iloc[0]}. The largest losses come first."
    )
    yield Table(f"pairs-{shown.method.iloc[0]}-{name}", caption, columns, rows)
    quotes = [
        [f"{row['first']} → {row['second']}", row["text"], row["source"] or f"document {row['document']}"]
        for row in shown[["first", "second"]].merge(examples[examples.relation == name]).to_dict("records")
    ]
    if quotes:
        caption = "A few of the sentences that a removal drops. The command firth sentences prints more."
        yield Fold("Shared sentences", [Table("", caption, labels("Pair", "Sentence", "Document"), quotes)])


LABELLED_PAIRS = 14


def drop_figure(results: AblationResults, strategy: str) -> Iterator[Figure]:
    drops = {
        relation.name: [100 * results.drop(relation, strategy, f"recall_at_{k}") for k in CUTOFFS]
        for relation in results.relations
    }
    drops = {name: values for name, values in drops.items() if np.isfinite(values).any()}

    def draw(canvas: Canvas) -> None:
        axes, places = canvas.subplots(), np.arange(len(drops))
        for index, k in enumerate(CUTOFFS):
            widths = [values[index] for values in drops.values()]
            bars = axes.barh(places + 0.27 * (index - 1), widths, 0.27, color=COLOURS[index], label=f"Recall@{k}")
            axes.bar_label(bars, fmt="%.0f", padding=2, fontsize=7)
        axes.set_yticks(places, list(map(short, drops)))
        axes.set(ylim=(len(drops) - 0.5, -0.5), xlabel=f"Decrease under {strategy}, in % of the baseline's score")
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.grid(axis="x")
        canvas.legend(loc="outside upper center", ncols=3)

    if drops:
        figure = {"replace": 1, "remove": 3}.get(strategy)
        source = f" (Chiang et al. 2020, Figure {figure})" if figure else ""
        caption = (
            f"How much recall fell under {strategy}, {results.method}{source}. A negative bar is a rise; "
            "there is no bar where the baseline's score is 0."
        )
        yield Figure(f"drop-{results.method}-{strategy}", caption, (7.5, 1.1 + 0.45 * len(drops)), draw)


def plane_figure(results: AblationResults, relation: Relation) -> Iterator[Figure]:
    strategy = results.main_strategy
    before, after = (results.get(Plane, relation.name, relation, each) for each in (BASELINE, strategy))
    frequencies = results.frequencies(relation)
    if not before or not after or not frequencies or results.answers is not Ranks:
        return
    pairs = [pair for pair in relation.pairs if all(word in before and word in after for word in pair)]
    pairs.sort(key=lambda pair: -min(frequencies.words[word] for word in pair))
    if not pairs:
        return
    left, right = (np.array([[points[word] for word in pair] for pair in pairs]) for points in (before, after))
    right = right @ orthogonal_procrustes(right.reshape(-1, 2), left.reshape(-1, 2))[0]

    def draw(canvas: Canvas) -> None:
        panels = canvas.subplots(1, 2, sharex=True, sharey=True)
        for axes, points, title in zip(panels, (left, right), (BASELINE, strategy), strict=True):
            _draw_pairs(axes, points, pairs)
            axes.set(title=title, xticks=[], yticks=[])

    yield Figure(
        f"pca-{results.method}-{relation.name}",
        f"{relation.name} in the plane of its first two principal components (Chiang et al. 2020, Figures 2, 4 and 5), "
        "first seed. Dots are the pairs' first words and crosses their second; the most frequent pairs are named. "
        "Each model has its own components, and the right plane is turned to match the left.",
        (9.5, 4.4),
        draw,
    )


def _draw_pairs(axes: Any, points: NDArray[np.float64], pairs: list[tuple[str, str]]) -> None:
    from matplotlib.collections import LineCollection

    axes.add_collection(LineCollection(list(points), colors="#c8c8c8", linewidths=0.6, zorder=1))
    axes.scatter(points[:, 0, 0], points[:, 0, 1], s=14, color=COLOURS[0])
    axes.scatter(points[:, 1, 0], points[:, 1, 1], s=20, color=COLOURS[1], marker="x", linewidths=1)
    axes.margins(0.1)
    room = np.ptp(points.reshape(-1, 2), axis=0) * (0.16, 0.04)
    taken: list[NDArray[np.float64]] = []
    for pair, ends in zip(pairs, points, strict=True):
        if len(taken) < 2 * LABELLED_PAIRS and not any((abs(ends - other) < room).all(axis=1).any() for other in taken):
            taken += list(ends)
            for word, point in zip(pair, ends, strict=True):
                axes.annotate(short(word, 18), point, (0, 4), textcoords="offset points", ha="center", fontsize=7.5)
