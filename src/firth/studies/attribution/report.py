"""The attribution report: whether to trust it, the units that matter, their sentences, and the check."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd

from firth.base.errors import some
from firth.base.wording import NO_VALUE, number
from firth.engine.planning import Results
from firth.engine.study import Study
from firth.report.blocks import Block, Canvas, Chapter, Column, Figure, Fold, Heading, Table, Text, joined, labels
from firth.report.estimates import COLOURS, GREY, short
from firth.studies import spaces
from firth.studies.attribution import findings
from firth.studies.attribution.analysis import (
    FACTOR,
    LEAST_EXPLAINED,
    LISTED,
    MINOR,
    SMALL,
    UNMEASURED,
    AttributionResults,
    Explained,
    Fit,
)
from firth.studies.attribution.design import BOTTOM, SENTENCES, TOP, Design
from firth.studies.attribution.findings import change
from firth.studies.attribution.study import Attribution, plan
from firth.studies.attribution.tables import sums, tables
from firth.studies.quotes import LONGEST_QUOTE
from firth.views.uses import Ints

_COLOURS = {TOP: COLOURS[0], BOTTOM: COLOURS[1]}


def overview(results: AttributionResults, probe: Explained) -> Figure:
    def draw(canvas: Canvas) -> None:
        panels = canvas.subplots(1, 1 + bool(probe.chosen), squeeze=False)[0]
        _ranking(panels[0], results, probe)
        if probe.chosen:
            _check(panels[1], probe)
        canvas.suptitle(short(probe.name, 90))

    caption = f"The {probe.design.noun} that raise {probe.name} most (blue) and lower it most (red)."
    if probe.chosen:
        caption += " Beside them is the check: the change without several at once, as predicted and as "
        caption += f"{probe.design.retrain}ed. The grey band spans the random sets."
    if probe.design.seeds > 1:
        caption += " Dots are single seeds" + (", and bars 95% intervals over them." if probe.chosen else ".")
    return Figure(f"effects-{results.method}-{probe.name}", caption, (10 if probe.chosen else 6.5, 4.2), draw)


def _ranking(axes: Any, results: AttributionResults, explained: Explained) -> None:
    places = np.concatenate([explained.raising, explained.lowering[::-1]])
    rows, effects = np.arange(len(places)), explained.effects[places]
    axes.barh(rows, effects, color=[_COLOURS[TOP if effect < 0 else BOTTOM] for effect in effects])
    for seed in explained.by_seed if explained.design.seeds > 1 else ():
        axes.plot(seed[places], rows, ".", color="black", markersize=2)
    axes.set_yticks(rows, [short(results.label(int(unit)), 36) for unit in explained.units[places]], fontsize=8)
    axes.set(xlabel="Predicted change without it", ylim=(len(places) - 0.4, -0.6))
    axes.axvline(0, color=GREY, linewidth=0.7)
    axes.locator_params(axis="x", nbins=6)
    axes.grid(axis="x")


def _check(axes: Any, probe: Explained) -> None:
    sizes = sorted({each.size for each in probe.measured})
    if probe.band:
        low, high = np.array(list(probe.band.values())).T
        axes.fill_between(list(probe.band), low, high, color=GREY, alpha=0.25, linewidth=0, label="random sets")
        axes.vlines(list(probe.band), low, high, color=GREY, linewidth=1)
    for kind, colour in _COLOURS.items():
        if checks := [each for each in probe.chosen if each.removed.kind == kind]:
            size, predicted = [each.size for each in checks], [each.predicted for each in checks]
            measured, low, high, _ = np.array([astuple(each.measured) for each in checks]).T
            axes.plot(size, measured, "o-", color=colour, markersize=5, label=f"{kind}, {probe.design.retrain}ed")
            axes.vlines(size, low, high, color=colour, linewidth=1)
            axes.plot(
                size, predicted, "o--", color=colour, markerfacecolor="white", markersize=5, label=f"{kind}, predicted"
            )
    bottom, top = axes.get_ylim()
    for share, name in ((0.5, "halved"), (1, "cancelled")):
        if bottom < -share * probe.value < top:
            axes.axhline(-share * probe.value, color="black", linewidth=0.6, linestyle=":")
            axes.text(0.01, -share * probe.value, name, transform=axes.get_yaxis_transform(), va="bottom", fontsize=8)
    axes.set(xscale="log", xlabel=short(f"Removed {probe.design.noun}", 50), ylabel="Change")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.axhline(0, color=GREY, linewidth=0.7)
    axes.legend(fontsize=8)
    axes.grid(axis="y")


OPEN, DETAILED, WORDS, COLUMNS, LONGEST_VALUE, SUMS = 3, 20, 3, 8, 60, 40


def chapter(plans: Sequence[Results[Design]]) -> Chapter:
    methods = list(map(AttributionResults, plans))
    whole = joined({results.method: _chapter(plan, results) for plan, results in zip(plans, methods, strict=True)})
    whole.findings[:0] = joined({results.method: _doubts(results) for results in methods}).findings
    return whole


def _doubts(results: AttributionResults) -> Chapter:
    return Chapter(list(findings.doubts(results)) if results.sources and results.numbers else [])


def _chapter(plan: Results[Design], results: AttributionResults) -> Chapter:
    files = tables(results)
    if results.sources is None or not results.numbers:
        return Chapter(warnings=list(findings.warnings(results)) if results.sources else [], files=files)
    return Chapter(
        findings=[text for probe in results.numbers[:OPEN] for text in findings.findings(results, probe)],
        conditions=list(findings.conditions(results)),
        warnings=list(findings.warnings(results)),
        figures=[overview(results, results.numbers[0])],
        blocks=list(_probes(results, files["probes"])),
        methods=[*[spaces.methods(plan)] * bool(results.design.witnesses), *findings.methods(results)],
        summaries=[_summary(results, probe) for probe in results.numbers[:OPEN]],
        files=files,
    )


def _summary(results: AttributionResults, explained: Explained) -> Table:
    places = [*explained.raising[:5], *explained.lowering[:5][::-1]]
    units, columns = explained.units[places].tolist(), [*labels("Without"), Column("Predicted change")]
    rows = [[results.label(unit), change(explained.effects[place])] for unit, place in zip(units, places, strict=True)]
    if explained.design.unit == SENTENCES and results.quotes:
        columns += labels("Sentence")
        for row, unit in zip(rows, units, strict=True):
            row.append(_excerpt(results.quotes[unit].text, _acting(explained, unit), LONGEST_VALUE))
    return Table("", explained.name, columns, rows)


def _acting(explained: Explained, unit: int) -> list[str]:
    """The probe's words, from the one through which this unit does most."""
    parts = explained.by_word.get(unit, {})
    return sorted(parts, key=lambda word: -abs(parts[word]))


def _probes(results: AttributionResults, table: pd.DataFrame) -> Iterator[Block]:
    if len(results.numbers) > 1:
        rows = [
            [row.probe, number(row.value, ".3f"), row.top, row.bottom, number(row.halved_by), number(row.cancelled_by)]
            for _, row in table.iterrows()
        ]
        columns = [*labels("Probe"), Column("Value"), *(Column(end, "The check", False) for end in ("Top", "Bottom"))]
        columns += [Column(label, "Smallest checked set that") for label in ("Halved it", "Cancelled it")]
        yield Heading("All the probes")
        yield Table(f"probes-{results.method}", "probes.csv has more.", columns, rows)
    for index, probe in enumerate(results.numbers[:DETAILED]):
        blocks: list[Block] = [Text(text, "finding") for text in findings.findings(results, probe) if index >= OPEN]
        blocks += [overview(results, probe)] if index else []
        blocks += [_note(probe), *_end(results, probe, "raise", probe.raising)]
        blocks += [*_end(results, probe, "lower", probe.lowering), *_sums(results, probe), *_checks(probe)]
        yield from [Heading(probe.name), *blocks] if index < OPEN else [Fold(probe.name, blocks)]
    if len(results.numbers) > DETAILED:
        yield Text(f"The other {len(results.numbers) - DETAILED:,} are in the CSV files.", "note")


def _note(probe: Explained) -> Text:
    text = f"Of {probe.design.counted(probe.design.units)}, {len(probe.units):,} hold a word of this probe."
    if probe.asked.left_out:
        text += f" These words are left out of it: {some(probe.asked.left_out, 20)}."
    if probe.design.seeds > 1:
        correlation, shared = probe.seed_agreement()
        text += (
            f" Its value is {number(probe.values.min(), '.3f')} to {number(probe.values.max(), '.3f')} by seed. The "
            f"effects under two seeds correlate at {number(correlation, '.2f')} on average, and two seeds share "
            f"{shared:.0%} of the {LISTED} units at each end."
        )
    return Text(text)


def _end(results: AttributionResults, probe: Explained, verb: str, places: Ints) -> Iterator[Block]:
    design, rows, quoted = probe.design, [], []
    for place in places:
        unit, effect = int(probe.units[place]), probe.effects[place]
        parts, words = probe.by_word.get(unit, {}), _acting(probe, unit)
        weighty = [word for word in words[:WORDS] if abs(parts[word]) > abs(effect) / 20]
        through = ", ".join(f"{word} ({change(parts[word])})" for word in weighty)
        seeds = [f"{probe.agreeing[place]} of {design.seeds}"] if design.seeds > 1 else []
        rows.append([results.label(unit), change(effect), *seeds, through or NO_VALUE, _metadata(results, unit)])
        for sentence, weight in probe.weightiest.get(unit, ()):
            if quote := results.quotes.get(sentence):
                source = [quote.source or f"document {quote.document}"] if design.grouped else []
                quoted.append([results.label(unit), change(weight), _excerpt(quote.text, words), *source])
    if not rows:
        yield Text(f"No unit is predicted to {verb} it.")
        return
    yield Heading(f"The {design.noun} that {verb} it most", 3)
    columns = [*labels("Unit"), Column("Effect"), *([Column("Seeds that agree")] if design.seeds > 1 else [])]
    caption = "The predicted change without each, and the change if only one of the probe's words moved."
    yield Table(f"{verb}-{results.method}-{probe.name}", caption, [*columns, *labels("Through", "Metadata")], rows)
    if quoted:
        columns = [*labels("Unit"), Column("Effect"), *labels("Sentence", "Document")][: len(quoted[0])]
        yield Table("", "Their weightiest sentences, each with the predicted change without it alone.", columns, quoted)


def _excerpt(text: str, words: Sequence[str], most: int = LONGEST_QUOTE) -> str:
    """A long sentence is cut around the first of these words that it holds."""
    if len(text) <= most:
        return text
    patterns = (r"\b" + r"\W+".join(map(re.escape, word.split("_"))) + r"\b" for word in words)
    middle = next((found.start() for each in patterns if (found := re.search(each, text, re.IGNORECASE))), 0)
    start = max(0, min(middle - most // 2, len(text) - most))
    stop = start + most
    return ("…" if start else "") + text[start:stop] + ("…" if stop < len(text) else "")


def _metadata(results: AttributionResults, unit: int) -> str:
    values = [(name, value) for name, value in results.described(unit).items() if name in results.varying]
    shown = [
        f"{name}: {value}" for name, value in values if 0 < len(value) <= LONGEST_VALUE and name != results.design.unit
    ]
    return "; ".join(shown[:COLUMNS]) or NO_VALUE


def _sums(results: AttributionResults, probe: Explained) -> Iterator[Block]:
    if by := probe.design.by:
        table = sums(results, probe)
        caption = (
            f"The summed effects of the {probe.design.noun} that hold the probe's words and have an effect. A sum is "
            f"not checked, and is only a rough guide to the loss of all at once. "
            f"--unit {by} predicts that and checks it."
        )
        if len(table) > SUMS:
            caption += f" These are the {SUMS} at the two ends; sums.csv has all {len(table):,}."
            table = pd.concat([table.head(SUMS // 2), table.tail(SUMS // 2)])
        rows = [[row.value or "(blank)", number(row.units), change(row.effect)] for _, row in table.iterrows()]
        yield Heading(f"By {by}", 3)
        yield Table(
            f"sums-{results.method}-{probe.name}", caption, [*labels(by), Column("Units"), Column("Effect")], rows
        )


def _checks(probe: Explained) -> Iterator[Block]:
    rows = []
    for each in probe.chosen:
        measured, band = each.measured, probe.band.get(each.size)
        ends = NO_VALUE if math.isnan(measured.low) else f"{change(measured.low)} to {change(measured.high)}"
        sizes = number(each.size), number(each.removed.documents)
        random = " to ".join(map(change, band)) if band else NO_VALUE
        rows.append([each.removed.kind, *sizes, change(each.predicted), change(measured.value), ends, random])
    if rows:
        columns = [
            *labels("Set"),
            *map(Column, ["Units", "Documents", "Predicted", "Measured", "95% interval", "Random sets"]),
        ]
        yield Heading("The check", 3)
        caption = (
            "The change without each set, and without random sets of as many units that hold the probe's words. A set "
            "is smaller than --sizes asks if its end of the ranking has no more units."
        )
        yield Table(f"checks-{probe.results.method}-{probe.name}", caption, columns, rows)
    for end, verdict in probe.verdicts.items():
        if verdict == UNMEASURED:
            continue
        fit = Fit.of([each for each in probe.chosen if each.removed.kind == end])
        why = (
            f"It moves the result less than {MINOR:.0%} as far as the other end does."
            if verdict == SMALL
            else f"Its measured changes are {number(fit.slope, '.2f')} times the predicted ones, which account for "
            f"{number(fit.explained, '.0%')} of them. An end is borne out if the two lie within a factor of {FACTOR}, "
            f"that share is at least {LEAST_EXPLAINED:.0%}, and one of its sets does more than every random one."
        )
        yield Text(f"The {end} end is {verdict}. {why}", "note")


STUDY = Study("Which texts made it so?", Attribution, plan, Design, chapter)
