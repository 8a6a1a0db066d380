"""The share of recall that a removal costs, over corpus size and training length, and a projection to a larger corpus.

It reads the folders of the studies `examples/replication/chiang2020-size-*.toml`, and trains nothing. A share is of the
relations' mean recall@1, on the questions that every size can answer. Intervals come from resampling pairs and seeds.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from harness import show

from firth.engine.folder import StudyFolder
from firth.engine.planning import Results
from firth.probes.analogy import UNKNOWN
from firth.report.blocks import Canvas, Figure
from firth.report.estimates import COLOURS, GREY
from firth.report.writing import render
from firth.studies.ablation.analysis import AblationResults
from firth.studies.ablation.design import Design

STRATEGIES = ("default", "remove", "placebo")
PAPER_TOKENS, PAPER_SHARE = 2e9, 1 - (48.1 + 12.6 + 73.3) / (66.8 + 19.7 + 78.1)
"""Of capital-world, city-in-state and family, in the paper's Table 3."""
RESAMPLES, BANDS = 2000, (0, 30, 100, 300, 1000, np.inf)


def opened(path: Path) -> tuple[int, AblationResults]:
    manifest = StudyFolder(path).manifest()
    return manifest.settings["cbow"]["epochs"], AblationResults(Results(StudyFolder(path), manifest.parts[0], Design))


def recalls(studies: list[AblationResults], rng: np.random.Generator) -> np.ndarray:
    """In the shape (resamples, studies, sizes, strategies). The first resample is the questions as they are."""
    first, found = studies[0], []
    sizes = [*({"corpus_fraction": share} for share in first.design.corpus_fraction), {}]
    seeds = np.vstack([np.ones(len(first.seeds)), resampled(len(first.seeds), rng)])
    for relation in first.answerable:
        ranks = np.array(
            [
                [
                    [[own.ranks(relation, way, seed, **size) for seed in own.seeds] for way in STRATEGIES]
                    for size in sizes
                ]
                for own in studies
            ]
        )
        answered = (ranks != UNKNOWN).all(axis=(0, 1, 2, 3))
        pairs = np.vstack([np.ones(len(relation.pairs)), resampled(len(relation.pairs), rng)])
        weights = pairs[:, first.questions(relation)[answered]].prod(axis=2)
        right = np.einsum("...sq,rq->r...s", 1.0 * (ranks[..., answered] == 1), weights, optimize=True)
        found.append(np.einsum("r...s,rs,r->r...", right, seeds / len(first.seeds), 1 / weights.sum(axis=1)))
    return np.mean(found, axis=0)


def resampled(count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.multinomial(count, np.full(count, 1 / count), RESAMPLES)


def with_interval(values: np.ndarray) -> list[float]:
    return (100 * np.array([values[0], *np.quantile(values[1:], [0.025, 0.975])])).round(1).tolist()


def line(tokens: np.ndarray, values: np.ndarray, at: float) -> tuple[np.ndarray, np.ndarray]:
    """For each resample, the change in a doubling and the value `at` so many tokens, by a straight line."""
    slope, level = np.polyfit(np.log2(tokens / at), values.T, 1)
    return slope, level


def by_frequency(path: Path) -> None:
    """On the whole corpus and all its questions, by the count of the asked pair's rarer word."""
    ranks, pairs = pd.read_csv(path / "ranks.csv"), pd.read_csv(path / "pairs.csv")
    pairs["band"] = pd.cut(np.minimum(pairs.first_count, pairs.second_count), BANDS, right=False)
    asked = ranks[ranks.status != "unknown word"].merge(
        pairs, left_on=["relation", "c", "d"], right_on=["relation", "first", "second"]
    )
    for (relation, band), rows in asked.groupby(["relation", "band"], observed=True):
        recall = (rows["rank"] == 1).groupby(rows.strategy_x).mean()
        lost = 1 - recall["remove"] / recall["default"] if recall["default"] else np.nan
        show(relation=relation, uses=str(band), pairs=rows.c.nunique(), recall=recall["default"], lost=lost)


def figure(tokens: np.ndarray, epochs: list[int], lost: np.ndarray) -> Figure:
    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for index, count in enumerate(epochs):
            value, low, high = np.transpose([with_interval(size) for size in lost[:, index].T])
            places, colour = tokens * 1.06 ** (2 * index - 1), COLOURS[index]
            axes.errorbar(places, value, [value - low, high - value], fmt="o-", color=colour, label=f"{count} epochs")
            ends = [100 * line(tokens, lost[:1, index], at)[1][0] for at in (tokens[-1], PAPER_TOKENS)]
            axes.plot([tokens[-1], PAPER_TOKENS], ends, ":", color=colour)
        axes.plot([], ":", color=GREY, label="Projected")
        axes.plot(PAPER_TOKENS, 100 * PAPER_SHARE, "k*", markersize=11, label="The paper")
        axes.set(xscale="log", xlabel="Tokens", ylabel="Recall@1 lost by remove, in %", ylim=(0, None))
        axes.set_xticks([5e6, 2e7, 1e8, 5e8, 2e9], ["5M", "20M", "100M", "500M", "2,000M"])
        axes.grid(axis="y")
        canvas.legend(loc="outside right upper")

    return Figure("gap", "", (7, 3.2), draw)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folders", type=Path, nargs="+", help="from the fewest epochs to the most")
    arguments.add_argument("--figure", type=Path, help="an SVG file to write")
    given = arguments.parse_args()
    epochs, studies = map(list, zip(*map(opened, given.folders), strict=True))
    whole = studies[0].mean(studies[0].answerable[0], "default", "baseline_tokens")
    tokens = whole * np.array([*studies[0].design.corpus_fraction, 1])
    default, removed, placebo = np.moveaxis(recalls(studies, np.random.default_rng(0)), -1, 0)
    lost = 1 - removed / default
    for index, count in enumerate(epochs):
        for size, amount in enumerate(tokens):
            shares = {"remove": lost, "placebo": 1 - placebo / default, "recall": default}
            show(epochs=count, tokens=round(amount), **{k: with_interval(v[:, index, size]) for k, v in shares.items()})
        slope, projected = line(tokens, lost[:, index], PAPER_TOKENS)
        power_law = np.exp(line(tokens, np.log(lost[:, index].clip(0.01)), PAPER_TOKENS)[1])
        show(
            epochs=count, a_doubling=with_interval(slope), line=with_interval(projected), power=with_interval(power_law)
        )
    show(paper=100 * PAPER_SHARE, longer_training=[with_interval(own) for own in (lost[:, -1] - lost[:, 0]).T])
    by_frequency(given.folders[-1])
    if given.figure:
        given.figure.write_bytes(render(figure(tokens, epochs, lost))[0])


if __name__ == "__main__":
    main()
