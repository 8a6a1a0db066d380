"""The ablation report: the finding, one figure, the table, and then the detail."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from firth.engine.results import Results
from firth.report.blocks import Block, Chapter, Fold, Heading
from firth.studies.ablation import tables as tidy
from firth.studies.ablation.plan import Design
from firth.studies.ablation.report import controls, figures, tables
from firth.studies.ablation.report.evidence import evidence
from firth.studies.ablation.report.findings import conditions, findings
from firth.studies.ablation.results import AblationResults
from firth.studies.ablation.verdicts import verdicts

_TIDY = (
    tidy.intervals,
    tidy.ranks,
    tidy.pairs,
    tidy.examples,
    tidy.shortfall,
    tidy.placebo,
    tidy.spillover,
    tidy.curves,
)


def chapter(plans: Sequence[Results[Design]]) -> Chapter:
    whole, detail, files = Chapter(), list[Block](), []
    for results in map(AblationResults, plans):
        judged = verdicts(results)
        own = {"results": results.table, "verdicts": tidy.verdict_table(results, judged)}
        files.append(own | {make.__name__: make(results) for make in _TIDY})
        prefix = f"{results.method}: " if len(plans) > 1 else ""
        whole.findings += [prefix + finding for finding in findings(results, judged)]
        whole.conditions += conditions(results)
        whole.summaries.append(tables.summary_table(results))
        whole.blocks += [*controls.effect_figure(results), controls.verdict_table(results, judged)]
        for title, blocks in _sections(results, files[-1]):
            if content := list(blocks):
                detail += [Heading(prefix + title), *content]
    whole.blocks += detail
    joined = {name: pd.concat(each[name] for each in files) for name in files[0]}
    whole.files = {name: table for name, table in joined.items() if len(table) or name == "results"}
    return whole


def _sections(results: AblationResults, files: dict[str, pd.DataFrame]) -> Iterator[tuple[str, Iterable[Block]]]:
    yield "Recall under each strategy", _strategies(results, files)
    if results.design.dose:
        yield "Dose", controls.curve_blocks(results, files["curves"], "dose")
    if results.design.corpus_fraction:
        yield "Corpus size", controls.curve_blocks(results, files["curves"], "corpus_fraction")
    yield "Does removing one relation harm another?", controls.spillover_blocks(results, files["spillover"])
    yield "Does frequency explain the loss?", _frequency(results)
    yield "Relation by relation", _relations(results, files)


def _strategies(results: AblationResults, files: dict[str, pd.DataFrame]) -> Iterator[Block]:
    yield tables.recall_table(results)
    yield Fold("Intervals for every change", [controls.interval_table(results, files["intervals"])])
    yield from _folded("How well the placebo matched", controls.match_table(results, files["placebo"]))
    yield Fold(
        "Sentences removed and added, and the pool's shortfall", [tables.change_table(results, files["shortfall"])]
    )
    for strategy in results.strategies:
        yield from _folded(f"The relative drop under {strategy}", figures.drop_figure(results, strategy))


def _frequency(results: AblationResults) -> Iterator[Block]:
    first = "replace" if "replace" in results.strategies else results.main_strategy
    yield tables.frequency_table(results, first)
    for strategy in results.strategies:
        if strategy != first:
            yield Fold(f"The same under {strategy}", [tables.frequency_table(results, strategy)])


def _relations(results: AblationResults, files: dict[str, pd.DataFrame]) -> Iterator[Block]:
    yield tables.relation_table(results)
    for relation in results.answerable:
        blocks = [*figures.plane_figure(results, relation), *evidence(relation.name, files["pairs"], files["examples"])]
        yield from _folded(relation.name, blocks)


def _folded(summary: str, blocks: Iterable[Block]) -> Iterator[Fold]:
    if content := list(blocks):
        yield Fold(summary, content)
