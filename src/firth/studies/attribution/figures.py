"""The units that matter most, beside the check."""

from typing import Any

import numpy as np

from firth.report.blocks import Canvas, Figure
from firth.report.figures import COLOURS, GREY, short
from firth.studies.attribution.results import AttributionResults, Explained
from firth.studies.attribution.sets import BOTTOM, TOP

_COLOURS = {TOP: COLOURS[0], BOTTOM: COLOURS[1]}


def overview(results: AttributionResults, own: Explained) -> Figure:
    def draw(canvas: Canvas) -> None:
        panels = canvas.subplots(1, 1 + bool(own.chosen), squeeze=False)[0]
        _ranking(panels[0], results, own)
        if own.chosen:
            _check(panels[1], own)
        canvas.suptitle(short(own.name, 90))

    caption = f"The {own.design.noun} that raise {own.name} most (blue) and lower it most (red)."
    if own.chosen:
        caption += " Beside them is the check: the change without several at once, as predicted and as retrained."
        caption += " The grey band spans the random sets."
    if own.design.seeds > 1:
        caption += " Dots are single seeds" + (", and bars 95% intervals over them." if own.chosen else ".")
    return Figure(f"effects-{results.method}-{own.name}", caption, (10 if own.chosen else 6.5, 4.2), draw)


def _ranking(axes: Any, results: AttributionResults, own: Explained) -> None:
    places = np.concatenate([own.raising, own.lowering[::-1]])
    rows, effects = np.arange(len(places)), own.effects[places]
    axes.barh(rows, effects, color=[_COLOURS[TOP if effect < 0 else BOTTOM] for effect in effects])
    for seed in own.by_seed if own.design.seeds > 1 else ():
        axes.plot(seed[places], rows, ".", color="black", markersize=2)
    axes.set_yticks(rows, [short(results.label(int(unit)), 36) for unit in own.units[places]], fontsize=8)
    axes.set(xlabel="Predicted change without it", ylim=(len(places) - 0.4, -0.6))
    axes.axvline(0, color=GREY, linewidth=0.7)
    axes.locator_params(axis="x", nbins=6)
    axes.grid(axis="x")


def _check(axes: Any, own: Explained) -> None:
    sizes = sorted({each.size for each in own.measured})
    if own.band:
        low, high = np.array(list(own.band.values())).T
        axes.fill_between(list(own.band), low, high, color=GREY, alpha=0.25, linewidth=0, label="random sets")
        axes.vlines(list(own.band), low, high, color=GREY, linewidth=1)
    for kind, colour in _COLOURS.items():
        rows = [
            (c.size, c.predicted, c.measured.value, c.measured.low, c.measured.high)
            for c in own.chosen
            if c.removed.kind == kind
        ]
        if rows:
            size, predicted, measured, low, high = np.array(rows).T
            axes.plot(size, measured, "o-", color=colour, markersize=5, label=f"{kind}, retrained")
            axes.vlines(size, low, high, color=colour, linewidth=1)
            axes.plot(
                size, predicted, "o--", color=colour, markerfacecolor="white", markersize=5, label=f"{kind}, predicted"
            )
    bottom, top = axes.get_ylim()
    for share, name in ((0.5, "halved"), (1, "cancelled")):
        if bottom < -share * own.value < top:
            axes.axhline(-share * own.value, color="black", linewidth=0.6, linestyle=":")
            axes.text(0.01, -share * own.value, name, transform=axes.get_yaxis_transform(), va="bottom", fontsize=8)
    axes.set(xscale="log", xlabel=short(f"Removed {own.design.noun}", 50), ylabel="Change")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.axhline(0, color=GREY, linewidth=0.7)
    axes.legend(fontsize=8)
    axes.grid(axis="y")
