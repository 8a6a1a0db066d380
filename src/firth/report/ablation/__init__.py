"""The ablation report: the finding, one figure, the table, and then the detail."""

from collections.abc import Iterator, Sequence

import pandas as pd

from firth.report.ablation import figures, tables
from firth.report.ablation.findings import conditions, findings
from firth.report.blocks import Block, Chapter, Fold, Heading
from firth.studies.ablation.results import AblationResults
from firth.studies.folder import Part


def chapter(parts: Sequence[Part]) -> Chapter:
    whole = Chapter()
    methods = [AblationResults(part) for part in parts]
    for results in methods:
        prefix = f"{results.part.method}, " if len(parts) > 1 else ""
        whole.findings += [prefix + finding for finding in findings(results)]
        whole.conditions += conditions(results)
        whole.summaries.append(tables.summary_table(results))
        whole.blocks += _overview(results)
    for results in methods:
        whole.blocks += _detail(results, f", {results.part.method}" if len(parts) > 1 else "")
    whole.files = {
        "results": pd.concat(results.table for results in methods),
        "ranks": pd.concat(results.question_table() for results in methods),
        "shortfall": pd.concat(results.shortfall_table() for results in methods),
    }
    return whole


def _overview(results: AblationResults) -> Iterator[Block]:
    yield from figures.drop_figure(results, results.main_strategy)
    yield tables.recall_table(results)


def _detail(results: AblationResults, suffix: str) -> Iterator[Block]:
    others = [strategy for strategy in results.strategies if strategy != results.main_strategy]
    yield Heading(f"The relations{suffix}")
    yield tables.relation_table(results)

    yield Heading(f"The strategies{suffix}")
    yield Fold("Sentences removed and added, and the pool's shortfall", [tables.change_table(results)])
    for strategy in others:
        yield from _folded(f"The drop under {strategy}", list(figures.drop_figure(results, strategy)))

    yield Heading(f"Does frequency explain the loss?{suffix}")
    first = "replace" if "replace" in results.strategies else results.main_strategy
    yield tables.frequency_table(results, first)
    for strategy in results.strategies:
        if strategy != first:
            yield Fold(f"The same under {strategy}", [tables.frequency_table(results, strategy)])

    yield Heading(f"Relation by relation{suffix}")
    for relation in results.relations:
        yield from _folded(relation.name, list(figures.plane_figure(results, relation)))


def _folded(summary: str, blocks: Sequence[Block]) -> Iterator[Fold]:
    if blocks:
        yield Fold(summary, blocks)
