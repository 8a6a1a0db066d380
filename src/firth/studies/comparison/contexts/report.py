"""The report on contexts: which words changed, by how much, in what, and when; and what could have been found."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from firth.contexts.carriers import Carrier
from firth.engine.results import Results
from firth.errors import some
from firth.report.blocks import (
    NO_VALUE,
    Block,
    Chapter,
    Column,
    Fold,
    Heading,
    Table,
    Text,
    chance,
    counted,
    labels,
    level,
    number,
)
from firth.stats.crossed import FEW_GROUPS
from firth.stats.intervals import ALPHA
from firth.studies import encoders, spaces
from firth.studies.comparison import shown
from firth.studies.comparison.contexts import power, timing
from firth.studies.comparison.contexts.evidence import Explained
from firth.studies.comparison.contexts.results import VAGUE, ContextResults
from firth.studies.comparison.design import Design
from firth.studies.comparison.sources import where_it_occurs

_OF_CONTEXTS = (
    "Change says how far the words around a word differ between the two sides: 0 if they are the same, and about 1 "
    "if they are unrelated."
)
_OF_AN_ENCODER = (
    "Change says how far a word's vectors differ between the two sides, and is 0 if they are the same. They always "
    "keep much of the word itself, so even a wholly new sense stays well under 1."
)
_SURENESS = (
    "The score, p and q say how sure that is: they set the difference against random regroupings of the same texts, "
    f"and q under {ALPHA} passes the test, with the number of words allowed for. A rare word can have a large change "
    "that is not sure, and a frequent one a sure change that is small."
)
_UNPLANTED = (
    "With an encoder, no changes are planted to see what could have been found, and no context words or neighbours "
    "are listed. A word that is not flagged may have changed all the same."
)
_CHANCE = (
    "“By chance” is the score that one in twenty of the word's own regroupings passes. Sources are the documents or "
    "groups that use the word. results.csv has every word."
)


def chapter(plans: Sequence[Results[Design]]) -> Chapter:
    methods, design = list(map(ContextResults, plans)), plans[0].design
    moved = f", with all those of one {design.group} together" if design.group else ""
    kept = f", and only within each value of {design.within}" if design.within else ""
    chance_is = f"Regroupings move whole documents{moved}{kept}. A new topic or genre counts as well as a new meaning."
    whole = Chapter(conditions=[f"{_OF_CONTEXTS} {_SURENESS}", chance_is, *design.left_out()])
    whole.methods = [*design.methods(), spaces.methods(plans[0]), *_methods(design)]
    if encoded := list(encoders.conditions(plans[0])):
        whole.conditions[:1] = [f"{_OF_AN_ENCODER} {_SURENESS}", *encoded, _UNPLANTED]
        whole.warnings += encoders.warnings(plans[0])
    for results in methods:
        whole.warnings += _warnings(results)
        if results.table.p_value.notna().any():
            whole.findings += [_finding(results, len(methods) > 1), *_asked(results)]
            whole.findings += [*timing.findings(results), *power.findings(results)]
            whole.blocks += [Heading(results.method, 1)] if len(methods) > 1 else []
            whole.blocks += [*_rankings(results, shown.RANKED), Text(_CHANCE, "note")]
            whole.blocks.append(shown.against_frequency(results.method, design, results.ranked))
            whole.blocks += [*timing.ranking(results), *_evidence(results), *power.section(results)]
            whole.blocks += shown.drift(results.method, results.drift) if results.at_large else []
            whole.summaries.append(_brief(results))
        elif results.is_finished:
            why = results.table.reason.mode()[0] if len(results.table) else "all that are frequent enough are ignored"
            whole.findings.append(f"{results.method}: no word could be tested. The commonest reason: {why}.")
    whole.blocks += [Heading("The slices"), design.table()]
    files = [
        {"results": own.table.drop(columns="part"), "power": own.power}
        | ({"drift": own.drift} if own.at_large else {})
        | (timing.files(own) if design.series else {})
        for own in methods
    ]
    whole.files = {name: pd.concat(own[name] for own in files) for name in files[0]}
    return whole


def _methods(design: Design) -> Iterator[str]:
    sources = "sources" if design.group else "documents"
    yield (
        f"For words with at least {design.min_count:,} uses on both sides, change is the distance between the two "
        f"sides' mean descriptions, taken between different {sources} only, with a 95% interval from a jackknife over "
        "them."
    )
    yield (
        f"Each word was tested against up to {design.permutations:,} random regroupings of the {sources}, and "
        f"borderline words against more. Words with a q-value (Benjamini and Hochberg) under {ALPHA} count as changed."
    )


def _finding(results: ContextResults, named: bool) -> str:
    table = results.ranked
    text = shown.how_many(results.method if named else "", results.design, table)
    if not results.is_finished and not (table.q_value < ALPHA).any():
        return f"{text}none stands out so far."
    if flagged := list(table.word[table.q_value < ALPHA].unique()):
        return f"{text}{len(flagged):,} changed more than chance explains (q < {ALPHA}): {some(flagged, 12)}."
    return f"{text}none changed more than chance explains (q < {ALPHA})."


def _asked(results: ContextResults) -> Iterator[str]:
    """The words that the user named, each where its change is surest."""
    for word in results.design.words[: shown.OPEN_WORDS]:
        for row in results.ranked[results.ranked.word == word].nsmallest(1, "p_value").itertuples():
            size, ends = _size(row)
            where = f" between “{row.first}” and “{row.second}”" if len(results.design.contrasts) > 1 else ""
            if row.q_value < ALPHA:
                outcome = "changed more than chance explains"
            elif row.p_value < ALPHA:
                outcome = "would pass as the only question asked, but not among this many comparisons"
            else:
                outcome = "shows no more change than chance gives"
            interval = "" if ends == NO_VALUE else f" (95% interval {ends})"
            sized = "" if size == NO_VALUE else f"its change is {size}{interval}, with "
            yield f"“{word}”{where} {outcome}: {sized}p {level(row.p_value)} and q {level(row.q_value)}."


def _warnings(results: ContextResults) -> Iterator[str]:
    design, table = results.design, results.table
    if untested := int(table.p_value.isna().sum()):
        yield (
            f"In {untested:,} of {counted(len(table), 'comparison')}, a word is frequent enough but cannot be tested, "
            "mostly because a single source uses it on one side. results.csv gives each one's reason."
        )
    if few := [f"“{part.name}”" for part in design.slices if part.groups < FEW_GROUPS]:
        yield f"With fewer than {design.groups(FEW_GROUPS)} in {some(few, 6)}, intervals are rough and tests are weak."
    if len(table) and not (table.q_value < ALPHA).any():
        yield from shown.too_few_ways(design, 1 / results.threshold())


def _rankings(results: ContextResults, most: int) -> Iterator[Table]:
    table, name = results.ranked, f"ranking-{results.method}"
    passed, asked = table.q_value < ALPHA, table.word.isin(results.design.words)
    if len(sized := table[passed & ~table.vague]):
        yield _numbers(results, sized[:most], name, "The words that pass the test, the largest change first.")
    if len(vague := table[table.vague]):
        caption = (
            f"Words that pass the test, but whose size is vague. Its interval is missing or wider than {VAGUE}, or the "
            "difference between the two sides as a whole would give over half of it, as for “the”, which stands "
            "anywhere."
        )
        yield _numbers(results, vague[: max(most - len(sized), most // 3)], f"vague-{results.method}", caption)
    if (room := most - passed.sum()) > 0 and not passed.all():
        caption = "The words that come nearest to passing the test, and do not."
        yield _numbers(results, table[~passed][:room], f"nearest-{results.method}" if passed.any() else name, caption)
    if asked.any():
        yield _numbers(results, table[asked], f"asked-{results.method}", "The words asked for.")


def _brief(results: ContextResults) -> Table:
    """For the terminal."""
    table, several = results.ranked[: shown.LABELLED], len(results.design.contrasts) > 1
    rows = [
        [row.word, *([row.first, row.second] if several else []), *_size(row), chance(row.p_value), chance(row.q_value)]
        for row in table.itertuples()
    ]
    named = labels("Word", "From", "To") if several else labels("Word")
    return Table("", "The first words", [*named, *map(Column, ("Change", "95% interval", "p", "q"))], rows)


def _size(row: Any) -> list[str]:
    form = ".3f" if row.high - row.low < 0.1 else ".2f"
    ends = NO_VALUE if np.isnan(row.low) else f"{number(row.low, form)} to {number(row.high, form)}"
    return [number(row.change, form), ends]


def _numbers(results: ContextResults, table: pd.DataFrame, name: str, caption: str) -> Table:
    several = len(results.design.contrasts) > 1
    rows = [
        [
            row.word,
            *([row.first, row.second] if several else []),
            *_size(row),
            *(number(value, ".1f") for value in (row.score, row.score_high)),
            *map(chance, (row.p_value, row.q_value)),
            f"{row.count_first:,} → {row.count_second:,}",
            f"{row.groups_first:,} → {row.groups_second:,}",
        ]
        for row in table.itertuples()
    ]
    columns = labels("Word", "From", "To") if several else labels("Word")
    columns += [Column(label, "How large") for label in ("Change", "95% interval")]
    columns += [Column(label, "How sure") for label in ("Score", "By chance", "p", "q")]
    return Table(name, caption, [*columns, Column("Uses"), Column("Sources")], rows)


def _evidence(results: ContextResults) -> Iterator[Block]:
    if results.evidence:
        yield Heading("Word by word")
    for index, explained in enumerate(results.evidence):
        word, blocks = explained.asked.word, list(_word(results, explained))
        yield from [Heading(word, 3), *blocks] if index < shown.OPEN_WORDS else [Fold(word, blocks)]


def _word(results: ContextResults, explained: Explained) -> Iterator[Block]:
    word, names, shift = explained.asked.word, explained.asked.names, explained.shift
    own = results.table[results.table.word == word].sort_values("part")
    if len(own):
        remarks = "".join(
            f" In “{row.first}” and “{row.second}”, {row.reason}." for row in own.itertuples() if row.reason
        )
        yield _numbers(results, own, "", f"The change of “{word}”.{remarks}")
    elif shift is None:
        yield Text(f"“{word}” is too rare to compare: {results.design.bar}.")
    yield from timing.of_word(results, word)
    if shift:

        def listed(carriers: list[Carrier]) -> str:
            return ", ".join(f"{each.word} ({each.counts[0]:,} → {each.counts[1]:,})" for each in carriers) or NO_VALUE

        before, after = (sum(explained.uses[index].count for index in side) for side in explained.asked.sides)
        uses = ", like for like" if results.design.within else f", since it has {before:,} uses and then {after:,}"
        caption = (
            f"The context words that carry most of the difference from “{names[0]}” to “{names[1]}”, with how often "
            f"they stand near “{word}” on each side. What counts is their rate for each use{uses}. "
            "Any word has some, so they are no evidence of a change."
        )
        if shift.lost or shift.gained:
            carried = [listed(shift.lost), listed(shift.gained)]
            yield Table(f"contexts-{word}", caption, labels("Lost", "Gained"), [carried])
        rows = [
            [name, each.text, each.source] for name, own in zip(names, shift.sentences, strict=True) for each in own
        ]
        caption = "The sentences on each side that lie furthest along the change. They are extreme, and not typical."
        yield Table("", caption, labels("Side", "Sentence", "Document"), rows)
        caption = f"The {results.design.top} words nearest to the contexts of “{word}”, among those of each side."
        if any(shift.neighbours):
            yield shown.neighbours(word, [(names, shift.neighbours)], caption)
    yield from where_it_occurs(results.design, word, explained.uses)
