"""What an association study found, and what a reader must know before trusting it, in sentences."""

import math
import re
from collections.abc import Iterator

from firth.errors import some
from firth.report.blocks import counted, level, listed, number
from firth.stats.crossed import FEW_GROUPS
from firth.stats.intervals import ALPHA, Estimate
from firth.studies.association.results import AssociationResults, Measured, Test
from firth.studies.association.tables import is_rough, listed_words

TOLD = 5


def subject(own: Measured) -> str:
    names = [f"the list {each.name}" if each.named else f"“{each.name}”" for each in own.asked.lists]
    match own.asked.kind:
        case "pair":
            return f"the cosine of {names[0]} and {names[1]}"
        case "lean":
            return f"the lean of {names[2]} toward {names[0]} and away from {names[1]}"
        case "weat":
            return f"the WEAT effect size of {own.name}"
    return own.name


def with_interval(estimate: Estimate, form: str = ".2f", times: float = 1) -> str:
    value, low, high = (number(times * each, form) for each in (estimate.value, estimate.low, estimate.high))
    if times < 0:
        low, high = high, low
    return value if math.isnan(estimate.low) else f"{value} (95% interval {low} to {high})"


def findings(results: AssociationResults) -> Iterator[str]:
    for own in results.ranked[:TOLD]:
        text = _finding(own)
        yield text[0].upper() + text[1:] if own.asked.kind != "own" else text
    if len(results.ranked) > TOLD:
        found = sum(any(test.q_value < ALPHA for test in [*own.contrasts, *own.trends]) for own in results.ranked)
        text = f"Those are {TOLD} of {counted(len(results.ranked), 'number')}, which are all in results.csv."
        yield text + (f" {found:,} show a difference or a trend with q < {ALPHA}." if results.design.series else "")


def _finding(own: Measured) -> str:
    design, estimates = own.design, own.estimates[: len(own.design.slices)]
    values = [estimate.value for estimate in estimates if math.isfinite(estimate.value)]
    if not values:
        absent = [f"“{word}” does not occur" for word, counts in own.counts.items() if not any(counts.uses)]
        best = max(range(len(estimates)), key=own.uses)
        reason = f"even in “{design.slices[best].name}”, " * bool(design.series) + own.reason(best)
        where = " in any slice" if design.series else ""
        return f"{subject(own)} cannot be given{where}: {some(absent, 3, '; ') or reason}."
    if not design.series:
        text = f"{subject(own)} is {with_interval(estimates[0], '.3f')}"
        if found := own.number.partitions:
            kind = "divisions" if found.exact else "random divisions"
            text += f"; {found.larger:,} of {found.count:,} {kind} of its targets give more (p {level(found.p_value)})"
        return f"{text}; {own.reason(0)}." if own.reason(0) else f"{text}."
    within = f", within each value of {design.within}" if design.within else ""
    steps = [test for test in own.trends if len(test.slices) == 2 and test.series.unit == "slice"]
    if trend := _clearest([test for test in own.trends if test not in steps]):
        span = 10 if re.search(r"(?i)\byear\b", trend.series.unit) else 1
        per, sign = (
            "every ten years" if span > 1 else f"per {trend.series.unit}",
            math.copysign(1, trend.estimate.value),
        )
        first, last = (design.slices[index].name for index in (trend.slices[0], trend.slices[-1]))
        before, after = (number(estimates[index].value, ".2f") for index in (trend.slices[0], trend.slices[-1]))
        return (
            f"{subject(own)} {'rises' if sign > 0 else 'falls'} from “{first}” to “{last}”"
            f"{within or f', where it is {before} and {after}'}. On average it does so by "
            f"{with_interval(trend.estimate, '.2g', sign * span)} {per}, with q {level(trend.q_value)}.{_rough(trend)}"
        )
    if contrast := _clearest(own.contrasts) or _clearest(steps):
        sign = math.copysign(1, contrast.estimate.value)
        first, second = (design.slices[index].name for index in contrast.slices)
        return (
            f"{subject(own)} is {'higher' if sign > 0 else 'lower'} in “{second}” than in “{first}”{within}, by "
            f"{with_interval(contrast.estimate, '.2f', sign)}, with q {level(contrast.q_value)}.{_rough(contrast)}"
        )
    text = f"{subject(own)} is {number(min(values), '.2f')}"
    text += f" to {number(max(values), '.2f')} in the slices" if len(values) > 1 else " in the one slice that gives it"
    if not any(math.isfinite(test.q_value) for test in own.contrasts):
        return f"{text}, and cannot be compared: {own.contrasts[0].reason}."
    return f"{text}, with no difference or trend that passes the test{within}. It may differ all the same."


def _clearest(tests: list[Test]) -> Test | None:
    return min((test for test in tests if test.q_value < ALPHA), key=lambda test: test.estimate.p_value, default=None)


def _rough(test: Test) -> str:
    return f" It rests on few sources, in one slice only {test.groups}." if is_rough(test.estimate, test.groups) else ""


def conditions(results: AssociationResults) -> Iterator[str]:
    design = results.design
    unit = f"sources (by {design.group})" if design.group else "documents"
    if design.measure == "fixed":
        yield (
            f"These are the plain cosines of {design.file}, with no corpus, and so they have no intervals. A WEAT's "
            "p-value covers the choice of words and not the choice of texts: other text, or another run, could give "
            "other vectors."
        )
    elif design.measure == "contexts":
        yield (
            "A cosine here says how alike two words' uses are. It is corrected for the amount of text, so with few "
            f"uses it may stray past 1. Intervals show how much it might differ with other, similar {unit}."
        )
    else:
        yield (
            f"Each slice has a model of its own. Intervals come from {design.resamples} more, each trained on a "
            f"resample of its {unit}. They hold for models of that much text, and not for the language at large. "
            "They are also too narrow: in trials on small slices, 95% intervals of this kind covered about 85% of the "
            "time. Those of the default measure cover as they should."
        )
    if design.within:
        yield (
            f"Differences and trends are taken within each value of {design.within}. A slice's own value, as in the "
            "figure, mixes them all, and may differ from another's by more, by less or in the other direction."
        )
    yield from design.left_out()


def methods(results: AssociationResults, of_uses: str) -> Iterator[str]:
    design = results.design
    named = [subject(own) for own in results.measured]
    subjects = listed(named) if len(named) <= TOLD else some(named, TOLD)
    sources = "sources" if design.group else "documents"
    if design.measure == "fixed":
        yield f"In the vectors of {design.file}, we measured {subjects}."
    else:
        yield from design.methods()
        yield f"{'In each slice, we' if design.series else 'We'} measured {subjects}."
    if design.measure == "contexts":
        yield of_uses
        yield (
            f"We compared only uses from different {sources}, which keeps a cosine from depending on the amount of "
            f"text. The 95% intervals come from a jackknife over the {sources}."
        )
    if design.measure == "vectors":
        yield f"Each slice had its own model, with a 95% interval from {design.resamples} resamples of its {sources}."
    if design.series:
        yield (
            "Differences and linear trends were tested with Student's t, among the slices that had enough text for an "
            "interval. The false discovery rate was controlled by Benjamini and Hochberg's procedure."
        )
    if _rough_cells(results):
        yield f"Some intervals rest on fewer than {FEW_GROUPS} {sources}, and are rough."
    if any(own.kind == "weat" for own in design.probes):
        yield "The WEAT follows Caliskan, Bryson and Narayanan (2017)."


def _rough_cells(results: AssociationResults) -> list[int]:
    cells = range(len(results.design.cells))
    return [c for c in cells if any(is_rough(own.estimates[c], own.groups(c)) for own in results.measured)]


def warnings(results: AssociationResults) -> Iterator[str]:
    design, cells = results.design, range(len(results.design.cells))
    dropped: dict[str, list[str]] = {}
    for name, word, kept in listed_words(results):
        dropped.setdefault(name, []).extend([] if kept else [word])
    if named := [f"{some(words, 6)} from {name}" for name, words in dropped.items() if words]:
        why = "They have no vector." if design.measure == "fixed" else "Some slice has too little of them."
        yield f"Left out everywhere: {some(named, 6, '; ')}. {why} words.csv has each one's reason."
    if design.measure == "fixed":
        return
    blank = [cell for cell in cells if any(own.reason(cell) for own in results.measured)]
    if blank:
        own = next(own for own in results.measured if own.reason(blank[0]))
        yield (
            f"A value or its interval is blank in {some([f'“{design.cell_name(cell)}”' for cell in blank], 6)}, for "
            f"want of text. For {own.name} in the first of them: {own.reason(blank[0])}."
        )
    if rough := _rough_cells(results):
        yield (
            f"Few sources stand behind {some([f'“{design.cell_name(cell)}”' for cell in rough], 6)}: a word is used "
            f"by fewer than {design.groups(FEW_GROUPS)} there. Such intervals are rough, and may be too narrow. "
            "Fewer and larger slices would each have more sources."
        )
