"""The ablation report: the finding, one figure, the table, and then the detail."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from firth.base.errors import some
from firth.base.wording import number, percent
from firth.engine.planning import Results
from firth.engine.study import Study
from firth.methods.lm import LanguageModel
from firth.probes.analogy import SCORES, scores
from firth.relations.relation import Relation
from firth.report.blocks import Block, Chapter, Column, Fold, Heading, Table, folded, labels
from firth.report.estimates import in_points
from firth.studies.ablation import study, tables
from firth.studies.ablation.analysis import SCORE, AblationResults, PromptResults
from firth.studies.ablation.design import BASELINE, Before, Design, Prompted, Ranks, Untrained
from firth.studies.ablation.probes import ProbeResults
from firth.studies.ablation.report import controls, paper, probes
from firth.studies.ablation.report.findings import conditions, findings, methods
from firth.studies.ablation.verdicts import Holdout, Verdict, verdicts


def chapter(plans: Sequence[Results[Design]]) -> Chapter:
    whole, detail, files = Chapter(), list[Block](), list[dict[str, pd.DataFrame]]()
    for plan in plans:
        whole.methods += methods(plan.design)
        kinds = [PromptResults] * bool(plan.design.prompting) + [AblationResults] * bool(plan.design.relations)
        ways, front = [], len(whole.blocks)
        for results in (kind(plan) for kind in kinds):
            prefix = f"{results.method}: " if len(plans) > 1 or len(kinds) > 1 else ""
            holdout = Holdout(results)
            judged = verdicts(results, holdout)
            ways.append((results, judged))
            files.append(tables.tidy(results, holdout, judged))
            whole.findings += [prefix + finding for finding in findings(results, judged)]
            whole.conditions += conditions(results)
            whole.summaries.append(paper.summary_table(results))
            whole.blocks += [*controls.effect_figure(results), controls.verdict_table(results, judged)]
            learned = [*controls.holdout_table(results, holdout), *controls.closeness_table(results, judged)]
            for title, blocks in [("A relation, or pairs of close words?", learned), *_sections(results, files[-1])]:
                if content := list(blocks):
                    detail += [Heading(prefix + title), *content]
        if plan.method == LanguageModel.name:
            added = of_language_model(plan, ways)
            whole.methods += added.methods
            whole.conditions += added.conditions
            whole.findings += added.findings
            whole.blocks[front:front] = added.blocks
            files.append(added.files)
        if plan.design.probes:
            probed, prefix = ProbeResults(plan), f"{plan.method}: " if len(plans) > 1 else ""
            files.append({"probes": probed.table, "probe_changes": probed.changes})
            files[-1] |= {} if plan.design.relations else {"results": probed.table}
            whole.findings += [prefix + finding for finding in probes.findings(probed)]
            whole.conditions += probes.conditions(probed)
            whole.summaries.append(probes.summary(probed))
            whole.blocks += probes.blocks(probed)
    whole.blocks += detail
    names = dict.fromkeys(name for file in files for name in file)
    joined = {name: pd.concat(file[name] for file in files if name in file) for name in names}
    whole.files = {name: table for name, table in joined.items() if len(table) or name == "results"}
    return whole


def _sections(results: AblationResults, files: dict[str, pd.DataFrame]) -> Iterator[tuple[str, Iterable[Block]]]:
    yield "Recall under each strategy", _strategies(results, files)
    if results.design.dose:
        yield "Dose", controls.curve_blocks(results, files["curves"], "dose")
    if results.design.corpus_fraction:
        yield "Corpus size", controls.curve_blocks(results, files["curves"], "corpus_fraction")
    yield "Does removing one relation harm another?", controls.spillover_blocks(results, files["spillover"])
    yield "Does frequency explain the loss?", _frequency(results) if results.answers is Ranks else ()
    yield "Relation by relation", _relations(results, files)


def _strategies(results: AblationResults, files: dict[str, pd.DataFrame]) -> Iterator[Block]:
    yield paper.recall_table(results)
    yield from folded([("Which relations shared a model", paper.pack_table(results))])
    yield Fold("Intervals for every change", [controls.interval_table(results, files["intervals"])])
    yield from folded([("How well the placebo matched", controls.match_table(results, files["placebo"]))])
    yield Fold(
        "Sentences removed and added, and the pool's shortfall", [paper.change_table(results, files["shortfall"])]
    )
    for strategy in results.strategies:
        yield from folded([(f"The relative drop under {strategy}", paper.drop_figure(results, strategy))])


def _frequency(results: AblationResults) -> Iterator[Block]:
    first = "replace" if "replace" in results.strategies else results.main_strategy
    yield paper.frequency_table(results, first)
    for strategy in results.strategies:
        if strategy != first:
            yield Fold(f"The same under {strategy}", [paper.frequency_table(results, strategy)])


def _relations(results: AblationResults, files: dict[str, pd.DataFrame]) -> Iterator[Block]:
    yield paper.relation_table(results)
    for relation in results.answerable:
        blocks = [
            *paper.plane_figure(results, relation),
            *paper.evidence(relation.name, files["pairs"], files["examples"]),
        ]
        yield from folded([(relation.name, blocks)])


Judged = Sequence[tuple[AblationResults, Mapping[Relation, Verdict]]]


def of_language_model(plan: Results[Design], ways: Judged) -> Chapter:
    found = plan.get(Untrained, strategy=BASELINE, seed=plan.design.seed)
    before = _before(found, ways)
    whole = Chapter(files={"untrained": before})
    if ways:
        whole.conditions.append(
            "The language model is asked in two ways. Under lm-prompts it reads the start of a sentence, such as "
            "“Paris is the capital of”, and the relation's own answers are ranked by how much likelier each is there "
            "than after the relation's other words. Under lm it answers analogies with its input embeddings, among "
            "all words. So chance is far higher by prompts, and the two scores cannot be set against each other."
        )
        whole.blocks += _tables(ways, before)
    if found:
        prompted = before[before.method != plan.method]
        scored = zip(prompted.relation, map(percent, prompted.recall_at_1), strict=True)
        known = [f"a recall@1 by prompts of {recall}% on {name}" for name, recall in scored]
        known += [f"{number(value, '.3f')} for {name}" for name, value in found.probes.items()]
        whole.findings += [f"Before it read your corpus, the checkpoint already gave {some(known, 8)}."] * bool(known)
        whole.files["untrained_probes"] = pd.DataFrame(list(found.probes.items()), columns=["probe", "value"])
    elif ways:
        whole.methods.append("The language model's vocabulary also held the words of the relations and the prompts.")
    return whole


def _before(found: Before | None, ways: Judged) -> pd.DataFrame:
    rows = []
    if found:
        for results, _ in ways:
            answered = found.by_prompts if results.answers is Prompted else found.by_analogies
            rows += [
                [results.method, relation.name, *map(scores(answers.ranks).get, ("answered", *SCORES))]
                for relation, answers in zip(results.design.relations, answered, strict=True)
                if relation in results.answerable
            ]
    return pd.DataFrame(rows, columns=["method", "relation", "answered", *SCORES]).astype({"method": str})


def _tables(ways: Judged, before: pd.DataFrame) -> Iterator[Block]:
    first, untrained = ways[0][0], before.set_index(["method", "relation"])[SCORE]
    strategies, rows = [BASELINE, *first.strategies], []
    for relation in first.design.relations:
        for results, judged in [way for way in ways if relation in way[0].answerable]:
            prompted = results.answers is Prompted
            values = [results.design.prompting[relation.name].chance if prompted else np.nan]
            values += [untrained.get((results.method, relation.name))] * bool(len(before))
            values += [results.mean(relation, strategy, SCORE) for strategy in strategies]
            verdict = judged[relation]
            way = "prompts" if prompted else "analogies"
            rows.append(
                [relation.name, way, *map(percent, values), in_points(verdict.evidence.effect), verdict.parts[0]]
            )
    names = ["Chance", *["Before training"] * bool(len(before)), *strategies, " minus ".join(first.contrast)]
    caption = "Mean reciprocal rank in percent, with 95% intervals. For analogies, chance is next to 0."
    yield Table("asked-lm", caption, [*labels("Relation", "Asked by"), *map(Column, names), *labels("Verdict")], rows)
    prompts = [[name, prompt] for name, asking in first.design.prompting.items() for prompt in asking.prompts]
    caption = "{a} stands for a pair's first word, and {b} for the answer."
    yield Fold("The prompts", [Table("prompts", caption, labels("Relation", "Prompt"), prompts)])


STUDY = Study("Which text taught the model this?", study.Ablation, study.plan, Design, chapter)
