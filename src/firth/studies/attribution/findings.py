"""What an attribution study found, in sentences. Whether it can be trusted comes first."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from firth.base.errors import some
from firth.base.wording import listed, number
from firth.studies.attribution.analysis import (
    BORNE_OUT,
    CHANCE,
    CONTRADICTED,
    LISTED,
    NOISE,
    SMALL,
    UNMEASURED,
    AttributionResults,
    Check,
    Explained,
    Fit,
)
from firth.studies.attribution.design import BOTTOM, RANDOM, TOP

_QUANTITIES = {"pair": "The cosine", "lean": "The lean of", "weat": "The effect size of", "margin": "The margin of"}
LOW_AGREEMENT = 0.5
_BY_VECTORS = (
    "the model is trained again",
    "Only the vectors of the probe's own words are moved, which foretells the largest effects well and small ones "
    "poorly.",
)
_BY_CONTEXTS = (
    "the contexts are summed again, in the same space",
    "The result is the one that associate gives for this text as one slice, and has its interval there.",
)


def change(value: float) -> str:
    """With three decimals, or as many more as two digits need."""
    decimals = 3 if not 0 < abs(value) < 0.01 else min(8, 1 - math.floor(math.log10(abs(value))))
    return number(value, f"+.{decimals}f")


def doubts(results: AttributionResults) -> Iterator[str]:
    """The opening lines."""
    retrain = results.design.retrain
    if not results.design.check:
        yield (
            f"This ranking is unchecked: it is a prediction, and nothing was {retrain}ed. Check it before you cite it."
        )
        return
    if wrong := [probe for probe in results.numbers if CONTRADICTED in probe.verdicts.values()]:
        how = (
            f": {_disagreement(wrong[0])}" if len(wrong) == 1 else f", since {retrain}ing disagrees with the prediction"
        )
        yield f"The ranking for {some([probe.name for probe in wrong])} is not to be trusted{how}."
    if noisy := [probe.name for probe in results.numbers if NOISE in probe.verdicts.values() and probe not in wrong]:
        yield (
            f"The ranking for {some(noisy)} is not to be trusted yet: at one end or both, retraining changed the "
            "result no more than the seeds do. Try more --seeds or larger --sizes."
        )
    for end in (TOP, BOTTOM):
        if weak := [probe.name for probe in results.numbers if probe.verdicts.get(end) == CHANCE]:
            yield f"The {end} end of the ranking for {some(weak)} is not to be trusted, since random sets did as much."
        if blank := [probe.name for probe in results.numbers if probe.verdicts.get(end) == UNMEASURED]:
            yield f"The {end} end of the ranking for {some(blank)} is unchecked, since its sets left no value."
    if unchecked := [probe.name for probe in results.numbers if not probe.retrained]:
        yield f"The ranking for {some(unchecked)} is unchecked, since its sets have not all been {retrain}ed."


def _disagreement(probe: Explained) -> str:
    wrong = [each for each in probe.chosen if probe.verdicts[each.removed.kind] == CONTRADICTED]
    worst = max(wrong, key=lambda each: abs(each.measured.value - each.predicted))
    text = (
        f"without {_named(probe, worst)} a change of {change(worst.predicted)} was predicted, and "
        f"{probe.design.retrain}ing gave {change(worst.measured.value)}"
    )
    right = [end for end, verdict in probe.verdicts.items() if verdict == BORNE_OUT]
    return text + (f". Only its {right[0]} end is borne out" if right else "")


def _named(explained: Explained, check: Check) -> str:
    design, kind = explained.design, check.removed.kind
    units = design.counted(check.size)
    text = f"a random set of {units}" if kind == RANDOM else f"the {kind} {units.removeprefix('1 ')}"
    several = design.grouped and check.removed.documents > check.size
    return text + (f" ({check.removed.documents:,} documents)" if several else "")


def findings(results: AttributionResults, probe: Explained) -> Iterator[str]:
    first, *second = probe.name.split(":")
    name = f"of “{first}” and “{second[0]}”" if probe.asked.kind == "pair" and len(second) == 1 else probe.name
    text = f"{_QUANTITIES.get(probe.asked.kind, 'The probe')} {name} is {number(probe.value, '.3f')}"
    text += f", as the mean of {probe.design.seeds} seeds." if probe.design.seeds > 1 else "."
    for verb, places in (("raises", probe.raising), ("lowers", probe.lowering)):
        if len(places):
            unit, effect = results.label(int(probe.units[places[0]])), change(probe.effects[places[0]])
            text += f" What {verb} it most is {unit}: without it, the predicted change is {effect}."
            if verb == "raises" and len(places) > 2:
                text += f" Next come {listed(results.label(int(probe.units[place])) for place in places[1:3])}."
    yield text if len(probe.listed) else f"{text} No unit is predicted to change it."
    if probe.verdicts and probe.measured:
        yield " ".join([*_agreement(probe), *_fragility(probe)])


def _agreement(probe: Explained) -> Iterator[str]:
    if {CONTRADICTED, NOISE, CHANCE, UNMEASURED}.isdisjoint(probe.verdicts.values()):
        fit = Fit.of([each for each in probe.chosen if probe.verdicts[each.removed.kind] == BORNE_OUT])
        yield (
            f"{probe.design.retrain.title()}ing bears this ranking out: the measured changes are {fit.slope:.2f} times "
            "the predicted ones."
        )
        for end in [end for end, verdict in probe.verdicts.items() if verdict == SMALL]:
            yield f"The {probe.design.noun} that {'raise' if end == TOP else 'lower'} it do too little to be judged."


def _fragility(probe: Explained) -> Iterator[str]:
    halves, cancels = probe.fewest(0.5), probe.fewest(1)
    shown = cancels or halves or max(probe.measured, key=probe.undone)

    def left(check: Check) -> str:
        found = check.measured
        value, ends = number(probe.value + found.value, ".3f"), f"{change(found.low)} to {change(found.high)}"
        text = f"Without {_named(probe, check)}, of {probe.design.units:,}, it was measured at {value}"
        return text + (f" (95% interval of the change: {ends})" if probe.design.seeds > 1 else "")

    if halves and (cancels is None or halves.size < cancels.size):
        yield f"{left(halves)}, so at least half of it is gone."
    if cancels:
        yield f"{left(cancels)}, which cancels it."
    elif halves:
        yield "No checked set cancelled it."
    else:
        yield f"No checked set halved or cancelled it. {left(shown)}, the nearest to 0 that any came."
    if halves and shown.size > 1:
        yield "Only a few sizes were checked, so fewer may do as much."
    if size := min((size for size in probe.band if size >= shown.size), default=0):
        low, high = map(change, probe.band[size])
        yield f"Random sets of {size:,} changed it by between {low} and {high}."


def conditions(results: AttributionResults) -> Iterator[str]:
    design = results.design
    how, limit = _BY_CONTEXTS if design.witnesses else _BY_VECTORS
    yield (
        f"An effect is the predicted change in the result if one unit is removed and {how}. So a unit that raises the "
        f"result has a negative effect, and the top {design.noun} are those that raise it most. {limit}"
    )
    if design.check:
        yield (
            "A set that is chosen for its effect always moves a result more than a random one. That shows how few "
            "texts the result rests on, and not that it is wrong, or that those texts do not belong in the corpus."
        )
    if design.witnesses:
        yield from design.witnesses.left_out()
    elif not design.noisy:
        yield (
            f"{results.method} has no seed noise, so one seed is used and there are no intervals. The measured changes "
            "are exact for this corpus."
        )
    elif design.seeds == 1:
        yield f"With one seed, nothing shows how much of this is the seed noise of {results.method}. Use --seeds 3."
    if any(probe.asked.kind == "margin" for probe in results.numbers):
        yield (
            "A relation's margin is how far the right answer to an analogy question leads the best of the relation's "
            "other answers, on average. Below 0, a wrong one tends to win."
        )


def methods(results: AttributionResults) -> Iterator[str]:
    design = results.design
    seeds = f", as the mean of {design.seeds} seeds" if design.seeds > 1 else ""
    how = f"in a model trained without it{seeds}, by moving only the vectors of the words measured"
    if design.witnesses:
        how = "without its uses of the words measured, in the same space"
        yield from design.witnesses.methods()
    yield (
        f"For each of {design.counted(design.units)}, we predicted how "
        f"{some([probe.name for probe in design.probes], 12)} would change {how}."
    )
    again = "measuring again" if design.witnesses else "training again"
    sizes = sorted({each.size for probe in results.numbers for each in probe.measured if each.removed.kind != RANDOM})
    if sizes:
        yield (
            f"We checked the prediction by {again} without the {design.noun} at each end of the ranking, in "
            f"sets of {listed(map(number, sizes))}, and for comparison without random sets of them."
        )
    else:
        yield f"The prediction was not checked by {again}."


def warnings(results: AttributionResults) -> Iterator[str]:
    if results.blank:
        yield f"There is no value to explain for {some(results.blank)}: a word has no vector, or the probe gives none."
    if wider := {
        probe.asked.name: None for probe in results.numbers if any(each.reads_others for each in probe.predictions)
    }:
        yield (
            f"The effects for {some([*wider])} are incomplete, and even a 0 may be wrong: the probe reads words that "
            "are not among its `words`, and what a unit does through those is not predicted. Add them."
        )
    several = [probe for probe in results.numbers if probe.design.seeds > 1]
    if unsure := [probe.name for probe in several if probe.seed_agreement()[0] < LOW_AGREEMENT]:
        yield f"The seeds agree little on the effects for {some(unsure)}. More --seeds would steady the ranking."
    if near := [probe.name for probe in several if probe.over_seeds.low <= 0 <= probe.over_seeds.high]:
        yield f"The value of {some(near)} is within seed noise of 0, so halving or cancelling it shows little."
    for probe in results.numbers[:LISTED]:
        if lost := len(probe.checks) - len(probe.measured):
            yield (
                f"{probe.name} has no value without {lost} of its {len(probe.checks)} checked sets, as when a word is "
                "left with no vector. They are blank in checks.csv, and count toward no verdict."
            )
        if len(needed := probe.units[np.isnan(probe.effects)]):
            yield (
                f"{probe.name} has no value without {_some_units(results, needed.tolist())}, as when one unit holds "
                "every use of a word. Such a unit has a blank effect and is in no set, though it may matter most."
            )


def _some_units(results: AttributionResults, units: Sequence[int]) -> str:
    return " or ".join(map(results.label, units[:3])) + (f" or {len(units) - 3:,} others" if len(units) > 3 else "")
