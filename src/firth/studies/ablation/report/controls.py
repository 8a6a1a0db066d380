"""What the paper lacks: the placebo, intervals, curves, spill-over, holdout and mere closeness."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from firth.base.errors import some
from firth.base.wording import chance, number, percent
from firth.probes.analogy import CUTOFFS
from firth.relations.relation import Relation
from firth.report.blocks import Block, Canvas, Column, Figure, Fold, Table, Text, labels
from firth.report.estimates import COLOURS, GREY, dots, in_points, short
from firth.stats.intervals import Estimate
from firth.studies.ablation.analysis import SCORE, AblationResults
from firth.studies.ablation.design import BASELINE
from firth.studies.ablation.report.paper import pack_note
from firth.studies.ablation.tables import placebo_facts
from firth.studies.ablation.verdicts import REMOVED, SMALL_SHARE, WEAK_MATCH, Holdout, Verdict
from firth.views.strategies import STRATEGIES

SCORE_NAMES = (*(f"Recall@{k}" for k in CUTOFFS), "Mean reciprocal rank")


def effect_figure(results: AblationResults) -> Iterator[Figure]:
    strategies = [
        each for each in dict.fromkeys([results.main_strategy, results.contrast[1]]) if each in results.strategies
    ]
    changes = {
        strategy: [results.change(relation, SCORE, BASELINE, strategy) for relation in results.answerable]
        for strategy in strategies
    }
    if any(map(any, changes.values())):
        caption = f"Each relation's change from the baseline, {results.method}, with its 95% interval."
        if STRATEGIES[results.main_strategy].halves:
            caption += " It is over all questions, in the model that lost the first half of the pairs."
        if len(strategies) > 1:
            caption += " The placebo makes the words as rare, but keeps their shared sentences."
        points = {name: [(each or Estimate(np.nan)).times(100) for each in series] for name, series in changes.items()}
        axis = "Change in mean reciprocal rank, in percentage points"
        yield dots(
            f"effects-{results.method}", caption, axis, [relation.name for relation in results.answerable], points
        )


def verdict_table(results: AblationResults, verdicts: Mapping[Relation, Verdict]) -> Table:
    if all(verdict.only_holdout for verdict in verdicts.values()):
        rows = [
            [relation.name, percent(verdict.evidence.baseline), verdict.explained(": ")]
            for relation, verdict in verdicts.items()
        ]
        columns = [*labels("Relation"), Column("Baseline"), *labels("Verdict")]
        return Table(f"verdicts-{results.method}", f"Mean reciprocal rank in percent, {results.method}.", columns, rows)
    removal, control = results.contrast
    rows = [
        [
            relation.name,
            percent(verdict.evidence.baseline),
            in_points(results.change(relation, SCORE, BASELINE, removal)),
            in_points(results.change(relation, SCORE, BASELINE, control)),
            in_points(verdict.evidence.effect),
            chance(verdict.p_holm),
            percent(verdict.evidence.match, ".0f"),
            verdict.explained(": "),
        ]
        for relation, verdict in verdicts.items()
    ]
    changes = [
        Column(name, "Change in mean reciprocal rank")
        for name in ("Whole drop", "Words rarer", "Shared sentences lost")
    ]
    caption = (
        f"Mean reciprocal rank in percent, {results.method}, with 95% intervals. The whole drop ({removal} minus "
        f"default) splits into the words becoming rarer ({control} minus default) and the loss of the sentences that "
        f"hold both words ({removal} minus {control}). The verdict and its Holm-adjusted p-value concern the last. "
        f"An effect is small if its interval lies within {SMALL_SHARE:.0%} of the baseline."
    )
    columns = [*labels("Relation"), Column("Baseline"), *changes, Column("p"), Column("Match %"), *labels("Verdict")]
    return Table(f"verdicts-{results.method}", caption, columns, rows)


def interval_table(results: AblationResults, intervals: pd.DataFrame) -> Table:
    rows = [
        [*map(str, key), *(in_points(Estimate(row.change, row.low, row.high)) for row in group.itertuples())]
        for key, group in intervals.groupby(["relation", "strategy", "against"], sort=False)
    ]
    columns = labels("Relation", "Strategy", "Against") + list(map(Column, SCORE_NAMES))
    return Table(f"intervals-{results.method}", "Changes in percentage points, with 95% intervals.", columns, rows)


def match_table(results: AblationResults, placebo: pd.DataFrame) -> Iterator[Table]:
    rows = []
    relations = {relation.name: relation for relation in results.relations}
    first = placebo[placebo.seed == results.design.seed]
    for (name, strategy), words in first.groupby(["relation", "strategy"], sort=False):
        matched = results.mean(relations[name], strategy, "placebo_match")
        lacking = words[words.taken < WEAK_MATCH * words.target].sort_values("target", ascending=False)
        listed = [f"{row.word} {row.taken:,}/{row.target:,}" for row in lacking.itertuples()]
        counts = map(number, (words.target.sum(), words.taken.sum()))
        ratio, *shared = placebo_facts(results, relations[name], strategy)
        verdict = "weak control" if matched < WEAK_MATCH else "good"
        row = [name, strategy, *counts, percent(matched, ".0f"), verdict, number(ratio, ".1f"), *map(percent, shared)]
        rows.append([*row, f"{len(listed)} of {len(words)}", some(listed, 6)])
    columns = [
        *labels("Relation", "Strategy"),
        *(Column(name, "Occurrences") for name in ("To remove", "Removed", "Match %")),
        *labels("Control"),
        Column("Times the sentences"),
        *(Column(name, "% in shared sentences") for name in ("Before", "After")),
        Column("Words short"),
        *labels("The largest of them"),
    ]
    caption = (
        "How well each placebo matched its removal. The match is a mean over the seeds, and weighs each word by the "
        f"share of it that is to be removed; under {WEAK_MATCH:.0%} the control is weak. The counts are the first "
        f"seed's, and a word is short under {WEAK_MATCH:.0%} of its own. placebo.csv has every word. A shared "
        "sentence holds two of the words and most others one, so a placebo takes more sentences than its removal. It "
        "also keeps every shared one, which raises their share of the words' occurrences."
    )
    if rows:
        yield Table(f"placebo-{results.method}", caption + pack_note(results), columns, rows)


def spillover_blocks(results: AblationResults, spillover: pd.DataFrame) -> Iterator[Block]:
    if len(results.answerable) > 1:
        for strategy in sorted(results.strategies, key=lambda each: each != results.main_strategy):
            figure = _heat_map(results, spillover[spillover.strategy == strategy], strategy)
            yield (figure if strategy == results.main_strategy else Fold(f"The same under {strategy}", [figure]))


def _heat_map(results: AblationResults, table: pd.DataFrame, strategy: str) -> Figure:
    names = [short(relation.name, 24) for relation in results.answerable]
    changes = 100 * table[f"change_in_{SCORE}"].to_numpy(float).reshape(len(names), -1)
    reach = max(np.abs(np.nan_to_num(changes)).max(), 1)
    unmeasured = bool(np.isnan(changes).any())

    def draw(canvas: Canvas) -> None:
        from matplotlib import colormaps
        from matplotlib.patches import Patch

        axes = canvas.subplots()
        cells = axes.pcolormesh(changes, cmap=colormaps["RdBu"].with_extremes(bad="#bbbbbb"), vmin=-reach, vmax=reach)
        for (row, column), value in np.ndenumerate(changes):
            if abs(value) >= 1 or len(names) <= 10:
                colour = "white" if abs(value) > 0.6 * reach else "black"
                label = number(value, ".1f" if len(names) <= 10 else ".0f")
                axes.text(column + 0.5, row + 0.5, label, ha="center", va="center", fontsize=7.5, color=colour)
        axes.set_xticks(np.arange(len(names)) + 0.5, names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(np.arange(len(names)) + 0.5, names)
        axes.set(xlabel="Scored on", ylabel="Ablated", ylim=(len(names), 0))
        canvas.colorbar(cells, label="Change, in points", shrink=0.8)
        if unmeasured:
            canvas.legend(handles=[Patch(color="#bbbbbb", label="not measured")], loc="outside upper right")

    caption = f"The change in mean reciprocal rank on each relation, under {strategy} of each relation."
    if unmeasured:
        caption += (
            " Grey is not measured: that model lost several relations at once, or was discarded before the relation "
            "was added, or is not done."
        )
    side = 0.27 * len(names)
    return Figure(f"spillover-{results.method}-{strategy}", caption, (4.6 + side, 2.6 + side), draw)


def curve_blocks(results: AblationResults, curves: pd.DataFrame, kind: str) -> Iterator[Block]:
    table = curves[(curves.curve == kind) & (curves.score == SCORE)]
    by_relation = dict(list(table.groupby("relation", sort=False)))
    across = min(3, len(by_relation))
    down = -(-len(by_relation) // max(across, 1))
    axis = "Share of the shared sentences removed" if kind == "dose" else "Share of the corpus"

    def draw(canvas: Canvas) -> None:
        for index, (name, points) in enumerate(by_relation.items(), 1):
            axes = canvas.add_subplot(down, across, index)
            lines = points.assign(strategy="remove") if kind == "dose" else points
            colours = [COLOURS[1]] if kind == "dose" else [GREY, COLOURS[1], COLOURS[0], *COLOURS[2:]]
            for (strategy, line), colour in zip(lines.groupby("strategy", sort=False), itertools.cycle(colours)):
                label = strategy if index == 1 else None
                axes.plot(line["at"], 100 * line.value, "o-", markersize=3.5, color=colour, label=label)
                band = (100 * (line.baseline + line[end].fillna(0)).clip(0, 1) for end in ("low", "high"))
                axes.fill_between(line["at"], *band, color=colour, alpha=0.15, linewidth=0)
            axes.set(
                title=f"{short(name, 24)} ({points.questions.iloc[0]:,} questions)", xlim=(-0.03, 1.03), ylim=(0, None)
            )
        canvas.supxlabel(axis, fontsize=9)
        canvas.supylabel("Mean reciprocal rank in %", fontsize=9)
        canvas.legend(loc="outside right upper")

    if by_relation:
        caption = (
            f"{axis}, in nested samples, scored on the questions that are answerable at every point. A band is the 95% "
            "interval of the change from the baseline. curves.csv has the recalls too."
        )
        yield Figure(f"{kind}-{results.method}", caption, (2.2 + 2.9 * across, 0.7 + 2.3 * down), draw)
    if missing := [relation.name for relation in results.answerable if relation.name not in by_relation]:
        yield Text(f"No curve, since no question is answered at every point: {some(missing)}.", "note")


def closeness_table(results: AblationResults, verdicts: Mapping[Relation, Verdict]) -> Iterator[Table]:
    strategies = [BASELINE, *results.strategies]
    rows = [
        [relation.name, percent(verdict.evidence.baseline), in_points(verdict.evidence.offset)]
        + [percent(results.mean(relation, strategy, f"nearest_{SCORE}")) for strategy in strategies]
        for relation, verdict in verdicts.items()
        if verdict.evidence.offset
    ]
    columns = [*labels("Relation"), Column("Baseline"), Column("The offset adds")]
    columns += [Column(strategy, "Nearest to c") for strategy in strategies]
    caption = (
        "Mean reciprocal rank in percent. A question is “a is to b as c is to what?”, and the offset is the step from "
        "a to b. Nearest to c ignores it, and names the words closest to c. Where that does as well, the score shows "
        "only that each pair's words are close."
    )
    if rows:
        yield Table(f"closeness-{results.method}", caption, columns, rows)


def holdout_table(results: AblationResults, holdout: Holdout) -> Iterator[Table]:
    rows = []
    for relation, carried in holdout.carried.items():
        changes = [in_points(holdout.changes[kind].get(relation)) for kind in REMOVED]
        scores = map(percent, (carried.before, carried.before + carried.change.value, carried.guessed))
        rows.append([relation.name, *changes, *scores, in_points(carried.kept if carried.before else None, ".0f")])
    columns = [*labels("Relation"), *(Column(kind.capitalize(), "Change, by the pair removed") for kind in REMOVED)]
    columns += [Column(name, "Asked pair removed") for name in ("Before", "After", "Guessing", "Kept %")]
    caption = (
        "Mean reciprocal rank in percent, with 95% intervals. One model loses the sentences of a random half of the "
        "pairs, and its twin those of the other half. Each question has an example pair and an asked pair, and is "
        "filed by which of them was removed. A relation carries over if removed pairs are still answered better than "
        "by guessing among their answers. It does not if they lose over half of their score, and of any lead over "
        "guessing."
    )
    if rows:
        yield Table(f"holdout-{results.method}", caption, columns, rows)
