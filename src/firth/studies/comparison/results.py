"""A comparison's numbers, gathered from its result files alone."""

import dataclasses

import numpy as np
import pandas as pd

from firth.measures.change import against_chance, benjamini_hochberg, median_drift
from firth.studies.comparison.measures import stacked
from firth.studies.folder import Part

COLUMNS = [
    *("method", "first", "second", "word", "change", "null_mean", "null_sd", "null_low", "null_high"),
    *("score", "p_value", "q_value", "count_first", "count_second", "neighbour_overlap", "regroupings"),
]
DRIFT_COLUMNS = ["method", "first", "second", "words", "regroupings", "median_change", "null_mean", "p_value"]


class ComparisonResults:
    """Over the regroupings that are done.

    `table` has a row for each word and contrast, highest score first. Its q-values are adjusted over all the rows.
    """

    def __init__(self, part: Part) -> None:
        self.part, self.design = part, part.design
        self.evidence = part.result("evidence", step="evidence")
        tables, drifts = [], []
        for index, (first, second) in enumerate(self.design["contrasts"], 1):
            found = [
                part.result("change", contrast=index, regrouping=n) for n in range(self.design["permutations"] + 1)
            ]
            if found[0] is None or (words := part.result("words", contrast=index, regrouping=0)) is None:
                continue
            changes, counts = stacked([result for result in found if result])
            table = pd.DataFrame(dataclasses.asdict(against_chance(changes, counts))).assign(
                method=part.method,
                first=first,
                second=second,
                word=words["words"],
                count_first=words["counts"][0],
                count_second=words["counts"][1],
                neighbour_overlap=words["overlap"],
            )
            tables.append(table[np.isfinite(changes[0])])
            drifts.append([part.method, first, second, len(tables[-1]), len(changes) - 1, *median_drift(changes)])
        self.drift = pd.DataFrame(drifts, columns=DRIFT_COLUMNS)
        self.regroupings = int(self.drift.regroupings.min()) if drifts else 0
        self.table = pd.DataFrame(columns=COLUMNS)
        if tables:
            table = pd.concat(tables).sort_values("score", ascending=False, kind="stable", ignore_index=True)
            self.table = table.assign(q_value=benjamini_hochberg(table.p_value.to_numpy()))[COLUMNS]
