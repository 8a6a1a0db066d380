"""The reliability report, after Hellrich and Hahn (2017)."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, groupby

import numpy as np
import pandas as pd

from firth.base.wording import chance, number, percent
from firth.engine.planning import Results
from firth.engine.study import Study
from firth.report.blocks import Block, Canvas, Chapter, Column, Figure, Heading, Table, folded, labels
from firth.report.estimates import COLOURS, MARKERS, in_cells, in_points, in_sentence
from firth.stats.intervals import Estimate
from firth.studies.reliability.analysis import Design, ReliabilityResults, differences
from firth.studies.reliability.study import Reliability, plan

Methods = Sequence[ReliabilityResults]
_RESAMPLING = {
    "none": "Runs on the same text show only the methods' own randomness, as in Hellrich and Hahn (2017). A method "
    "that repeats exactly still depends on which texts were collected.",
    "documents": "A run on another sample drew its own documents, with replacement, which adds the luck of the "
    "collection.",
    "sentences": "A run on another sample drew its own sentences, with replacement, which adds the luck of the sample.",
}
_FREQUENCY_BINS = 10


def chapter(plans: Sequence[Results[Design]]) -> Chapter:
    both = len({plan.design.resample for plan in plans}) > 1
    methods = [ReliabilityResults(plan, both) for plan in plans]
    compared = differences(methods)
    measured = [results for results in methods if results.measured]
    summary = _summary(methods, intervals=False)
    return Chapter(
        findings=[_finding(list(group)) for _, group in groupby(measured, lambda results: results.method)],
        conditions=list(_conditions(methods)),
        methods=[sentence for results in methods for sentence in _methods(results)],
        blocks=list(_blocks(measured, _summary(methods, intervals=True), compared)) if measured else [],
        summaries=[Table("", "Agreement of the runs, in percent", summary.columns, summary.rows)],
        files={
            "results": pd.concat(results.table for results in methods),
            "words": pd.concat(results.word_table for results in methods),
            "consensus": pd.concat(results.consensus for results in methods),
            "differences": compared,
        },
    )


def _finding(kinds: Methods) -> str:
    """Of one method. Where there are other samples too, they stand beside the same text."""
    results = kinds[0]
    accuracy, answered = results.accuracy
    widest, nearest = (results.score("reliability", top) for top in (results.top, 1))
    text = (
        f"{results.method}: {_on_what(results.design)}all {len(results.runs)} runs agree on "
        f"{in_sentence(widest, '.1%')} of a word's {results.top} nearest neighbours, and on the very nearest for "
        f"{percent(nearest.value)}% of the words."
    )
    for other in kinds[1:]:
        widest, nearest = (other.score("reliability", top) for top in (other.top, 1))
        text += f" {(lead := _on_what(other.design))[0].upper()}{lead[1:]}that is {in_sentence(widest, '.1%')}"
        text += f", and {percent(nearest.value)}% for the nearest."
    return text + (f" It answers {percent(accuracy)}% of {answered:,} analogies." if answered > 0 else "")


def _on_what(design: Design) -> str:
    if design.resample == "none":
        return "" if design.files else "on the same text, "
    return f"on other samples of the {f'values of {design.group}' if design.group else design.resample}, "


def _resampling(design: Design) -> str:
    if design.group is None:
        return _RESAMPLING[design.resample]
    return (
        "A run on another sample drew its own groups of documents, with replacement, which adds the luck of the "
        f"collection. A group is all the documents with one {design.group}, or one document that has none."
    )


def _conditions(methods: Methods) -> Iterator[str]:
    design = methods[0].design
    if files := design.files:
        runs = "; ".join(f"{run}: {path}" for run, path in enumerate(files, 1))
        which = "listed words" if design.listed else "shared words that come first in the first file"
        yield f"The anchors are the {design.anchors:,} {which}. The runs are files. {runs}"
    else:
        kind = "listed" if design.listed else "most frequent"
        tag = f" tagged {design.pos}" if design.pos else ""
        yield f"The anchors are the {design.anchors:,} {kind} words{tag}."
        yield from (_resampling(results.design) for results in methods)
    if any(len(results.runs) == 2 for results in methods):
        yield "With two runs, an interval covers the choice of anchors, and not how another two runs might differ."
    else:
        yield "An interval covers the choice of anchors, and how the same number of new runs might differ."
    for results in methods:
        if results.vanished:
            yield f"{results.label}: {results.vanished:,} anchors lack a vector in some run: reliability 0."
        if results.accuracy[1] == 0:
            yield "No analogy question has all four words in the vocabulary, so there is no accuracy."
    if np.isnan(methods[0].accuracy[1]):
        yield "An undertrained model can be very stable. Add --relations to see whether each method is also accurate."


def _methods(results: ReliabilityResults) -> Iterator[str]:
    design = results.design
    drawn = f"groups of documents that share one {design.group}" if design.group else design.resample
    text = "on the same text" if design.resample == "none" else f"each on its own {drawn}, drawn with replacement"
    runs = f"{len(design.files)} sets of vectors" if design.files else f"{design.runs} runs of each method, {text}"
    anchors = "listed words" if design.listed else f"most frequent words{f' tagged {design.pos}' if design.pos else ''}"
    yield (
        f"Following Hellrich and Hahn (2017), we compared {runs}. For each of the {design.anchors:,} {anchors}, we "
        f"took the share of its {design.top} nearest neighbours by cosine on which all runs agree."
    )
    yield f"The 95% intervals cover the choice of words{' and a jackknife over the runs' if design.runs > 2 else ''}."


def _summary(methods: Methods, intervals: bool) -> Table:
    top = methods[0].top
    scores = {f"Reliability@{n}": ("reliability", n) for n in sorted({1, methods[0].curve_top, top})}
    scores |= {f"Jaccard@{top}": ("jaccard", top), f"Two runs@{top}": ("pairwise_overlap", top)}
    columns = [*labels("Method"), *map(Column, ["Runs", *scores])]
    rows = [[results.label, str(len(results.runs))] for results in methods]
    for row, results in zip(rows, methods, strict=True):
        found = [results.score(*score) for score in scores.values()]
        row += [in_points(estimate, ".1f") if intervals else percent(estimate.value) for estimate in found]
    caption = (
        "In percent, as means over the anchors with 95% intervals. Reliability@n is the share of the n nearest "
        "neighbours that all runs have."
        " Jaccard divides those by all that any run has. Two runs is the mean overlap of a pair of runs, "
        "which does not shrink as runs are added."
    )
    if any(results.accuracy[1] > 0 for results in methods):
        columns.append(Column("Accuracy"))
        rows = [[*row, percent(results.accuracy[0])] for row, results in zip(rows, methods, strict=True)]
        caption += " Accuracy is recall@1 on the analogies."
    return Table("reliability", caption, columns, rows)


def _blocks(methods: Methods, summary: Table, compared: pd.DataFrame) -> Iterator[Block]:
    first = methods[0]
    yield _curves(
        "reliability-by-n",
        "Reliability against the size of the neighbourhood (Hellrich and Hahn 2017, Figure 1), with 95% intervals.",
        "Nearest neighbours compared",
        methods,
        lambda results: results.table[results.table.anchors == results.anchors].set_index("top_n"),
    )
    yield summary
    if len(rows := compared[(compared.anchors == first.anchors) & (compared.top_n == first.top)]):
        yield _differences(rows, first.top)
    yield Heading("Neighbours to cite")
    strictest = [results for results in methods if results.design.resample != "none"] or methods
    yield from folded(
        ((word, [_consensus_table(strictest, word), _run_table(methods, word)]) for word in first.design.shown), 1
    )
    yield Heading("Which words are reliable?")
    yield _curves(
        "reliability-by-anchors",
        f"Reliability@{first.curve_top} against the number of anchors, most frequent first (Hellrich and Hahn 2017, "
        "Figure 2).",
        "Anchor words",
        methods,
        lambda results: results.table[results.table.top_n == results.curve_top].set_index("anchors"),
    )
    if first.word_table["count"].notna().all():
        caption = (
            f"Reliability@{first.top} against frequency, for the anchors and for words from all over the vocabulary, "
            f"in up to {_FREQUENCY_BINS} bands. words.csv has each word."
        )
        yield _curves("reliability-by-frequency", caption, "Occurrences of the word", methods, _by_frequency, log=True)


def _differences(table: pd.DataFrame, top: int) -> Table:
    rows = [
        [
            *(row.first, row.second, "the same" if row.resample == "none" else "other samples"),
            *(*in_cells(Estimate(row.difference, row.low, row.high).times(100), "+.1f"), chance(row.p_holm)),
        ]
        for row in table.itertuples()
    ]
    columns = [*labels("First", "Second", "Text"), *map(Column, ("Difference", "95% interval", "Holm-adjusted p"))]
    caption = f"The second method's reliability@{top} minus the first's, in points, paired by anchor and by run."
    return Table("differences", caption, columns, rows)


def _by_frequency(results: ReliabilityResults) -> pd.DataFrame:
    words = results.word_table.assign(log=np.log(results.word_table["count"].astype(float)))
    bands = words.groupby(pd.cut(words.log, _FREQUENCY_BINS), observed=True)[["log", "reliability"]].mean()
    return bands.set_index(np.exp(bands.log.to_numpy()))


def _curves(
    name: str,
    caption: str,
    across: str,
    methods: Methods,
    curve: Callable[[ReliabilityResults], pd.DataFrame],
    log: bool = False,
) -> Figure:
    def draw(canvas: Canvas) -> None:
        from matplotlib.ticker import MaxNLocator

        axes = canvas.subplots()
        for results, colour, marker in zip(methods, cycle(COLOURS), cycle(MARKERS)):
            points = 100 * curve(results).filter(like="reliability").sort_index()
            axes.plot(points.reliability, color=colour, marker=marker, markersize=4, label=results.label)
            if "reliability_low" in points:
                ends = points.reliability_low, points.reliability_high
                axes.fill_between(points.index, *ends, color=colour, alpha=0.15, linewidth=0)
        axes.set(xlabel=across, ylabel="Reliability in %", ylim=(0, 103))
        if log:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:,.0f}")
            axes.xaxis.set_minor_formatter("")
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y")
        canvas.legend(loc="outside right upper")

    return Figure(name, caption, (7, 3.2), draw)


def _run_table(methods: Methods, word: str) -> Table:
    top = methods[0].top
    rows = [
        [results.label, str(run), *(lists[results.design.words.index(word)] + [""] * top)[:top]]
        for results in methods
        if word in results.design.words
        for run, lists in results.runs.items()
    ]
    caption = f"The nearest neighbours of “{word}” in each run (Hellrich and Hahn 2017, Table 1)."
    return Table(f"runs-{word}", caption, labels("Method", "Run", *map(str, range(1, top + 1))), rows)


def _consensus_table(methods: Methods, word: str) -> Table:
    top = methods[0].top
    columns: list[Column] = []
    rows: list[list[str]] = [[] for _ in range(top)]
    for results in methods:
        name = results.label
        columns += [Column("Neighbour", name, numeric=False), Column("Cosine", name), Column("Runs", name)]
        cells = [
            [
                each.neighbour,
                f"{number(each.mean_cosine, '.3f')} ± {number(each.sd_cosine, '.3f')}",
                f"{each.share_of_runs:.0%}",
            ]
            for each in results.consensus[results.consensus.word == word].itertuples()
        ]
        for row, more in zip(rows, cells + [[""] * 3] * top, strict=False):
            row += more
    caption = (
        f"Consensus neighbours of “{word}”: the mean and standard deviation of the cosine over all runs, and the share "
        f"of runs that have the word in their top {top}. consensus.csv has them for every anchor."
    )
    return Table(f"consensus-{word}", caption, columns, rows)


STUDY = Study("Would another run give the same neighbours?", Reliability, plan, Design, chapter)
