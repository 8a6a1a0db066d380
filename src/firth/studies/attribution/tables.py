"""The tidy tables of an attribution study."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from firth.stats.intervals import ALPHA
from firth.studies.attribution.analysis import AttributionResults, Explained
from firth.studies.attribution.design import DOCUMENTS, SENTENCES

NO_WORD, EVERY_USE = "holds no word of the probe", "the probe has no value without it"
_COLUMNS = {
    "results": "probe document effect",
    "checks": "probe set number units documents predicted summed measured low high",
    "probes": "probe value low high top bottom halved_by cancelled_by seed_correlation seed_overlap",
    "sets": "probe set number unit",
    "words": "probe unit word effect",
    "sentences": "probe unit sentence document effect text",
}
_RESERVED = "method corpus probe unit sentence document documents effect low high seeds_agreeing remark"


def tables(results: AttributionResults) -> dict[str, pd.DataFrame]:
    rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in _COLUMNS}
    numbers = results.numbers if results.sources else []
    for probe in numbers:
        agreement = probe.seed_agreement() if probe.design.seeds > 1 else (np.nan, np.nan)
        fewest = [check.size if check else np.nan for check in (probe.fewest(0.5), probe.fewest(1))]
        value, ends = probe.over_seeds, [probe.verdicts.get(end, "unchecked") for end in ("top", "bottom")]
        rows["probes"].append((probe.name, value.value, value.low, value.high, *ends, *fewest, *agreement))
        for index, check in enumerate(probe.checks, 1):
            head, measured = (probe.name, check.removed.kind, index), check.measured
            sizes, predicted = (check.size, check.removed.documents), (check.predicted, check.summed)
            rows["checks"].append((*head, *sizes, *predicted, measured.value, measured.low, measured.high))
            rows["sets"] += [(*head, results.name(unit)) for unit in check.removed.units]
        for unit, words in probe.by_word.items():
            rows["words"] += [(probe.name, results.name(unit), *item) for item in words.items() if item[1]]
            for sentence, effect in probe.weightiest[unit]:
                if quote := results.quotes.get(sentence):
                    rows["sentences"].append(
                        (probe.name, results.name(unit), sentence, quote.document, effect, quote.text)
                    )
    found = {name: pd.DataFrame(rows[name], columns=columns.split()) for name, columns in _COLUMNS.items()}
    if numbers:
        found["results"] = pd.concat([effects(results, number) for number in numbers], ignore_index=True)
        if results.design.grouped:
            found["members"] = _members(results)
        if results.design.by:
            found["sums"] = pd.concat([sums(results, number) for number in numbers], ignore_index=True)
    return {name: table.assign(method=results.method) for name, table in found.items()}


def _members(results: AttributionResults) -> pd.DataFrame:
    """Each document's unit, where that is a column's value."""
    assert results.sources is not None
    names = {unit: results.name(unit) for unit in results.unit_metadata.index}
    return pd.DataFrame(
        {"unit": [names[unit] for unit in results.sources.units], "document": results.sources.documents}
    )


def _all_units(results: AttributionResults, probe: Explained) -> pd.DataFrame:
    """By the units' numbers, with those that raise the probe most first. Sentences without its words are too many."""
    table, seeds = pd.DataFrame({"effect": probe.effects}, index=probe.units), results.design.seeds
    margin = (
        probe.by_seed.std(axis=0, ddof=1) / np.sqrt(seeds) * -stdtrit(seeds - 1, ALPHA / 2) if seeds > 1 else np.nan
    )
    table = table.assign(low=probe.effects - margin, high=probe.effects + margin)
    table["seeds_agreeing"] = np.where(np.isfinite(probe.effects) & (seeds > 1), probe.agreeing, np.nan)
    table["remark"] = np.where(np.isfinite(probe.effects), "", EVERY_USE)
    if results.design.unit != SENTENCES:
        table = table.reindex(results.unit_metadata.index)
        table.loc[table.remark.isna(), ["effect", "remark"]] = 0.0, NO_WORD
    return table.sort_values("effect", kind="stable")


def effects(results: AttributionResults, explained: Explained) -> pd.DataFrame:
    assert results.sources is not None
    table, unit = _all_units(results, explained), results.design.unit
    numbers = table.index.to_numpy()
    documents = results.first_documents(numbers)
    metadata = results.unit_metadata.loc[documents].reset_index(drop=True)
    head: dict[str, Any] = {"probe": explained.name, "document": documents}
    if unit == SENTENCES:
        head["sentence"] = numbers
    elif unit != DOCUMENTS:
        sizes = np.bincount(results.sources.units)[numbers]
        head |= {"document": pd.Series(numbers, dtype="Int64").where(sizes == 1), "documents": sizes}
        head["unit"] = list(map(results.name, numbers))
    metadata.columns = pd.Index([_free(name, list(metadata)) for name in metadata])
    return pd.concat([pd.DataFrame(head), table.reset_index(drop=True), metadata], axis=1)


def _free(name: str, columns: list[str]) -> str:
    """A metadata column's name, changed if the table has one like it."""
    free = name
    while free in _RESERVED.split() or (free != name and free in columns):
        free = f"metadata_{free}"
    return free


def sums(results: AttributionResults, probe: Explained) -> pd.DataFrame:
    """Over the units that hold a word of the probe and have an effect."""
    values = results.unit_metadata[results.design.by].loc[results.first_documents(probe.units)].to_numpy()
    table = (
        pd.Series(probe.effects).groupby(values).agg(units="count", effect="sum").sort_values("effect", kind="stable")
    )
    table = table.query("units > 0").rename_axis("value").reset_index()
    return table.assign(probe=probe.name, column=results.design.by)[["probe", "column", "value", "units", "effect"]]
