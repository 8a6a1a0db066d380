"""A comparison's numbers, gathered from its result files alone."""

import dataclasses

import numpy as np
import pandas as pd

from firth.engine.results import Results
from firth.stats.change import against_chance, benjamini_hochberg, median_drift
from firth.studies.comparison.measures import Evidence, Words, stacked
from firth.studies.comparison.plan import Design, groupings

COLUMNS = [
    *("method", "first", "second", "word", "change", "null_mean", "null_sd", "null_low", "null_high"),
    *("score", "p_value", "q_value", "count_first", "count_second", "neighbour_overlap", "regroupings"),
]
DRIFT_COLUMNS = ["method", "first", "second", "words", "regroupings", "median_change", "null_mean", "p_value"]


class ComparisonResults:
    """Over the regroupings that are done.

    `table` has a row for each word and contrast, highest score first. Its q-values are adjusted over all the rows.
    """

    def __init__(self, results: Results[Design]) -> None:
        self.method, self.design = results.method, results.design
        self.evidence = results.get(Evidence, step="evidence")
        tables, drifts = [], []
        for index, (first, second) in enumerate(self.design.contrasts, 1):
            done, compared = groupings(results, index), results.get(Words, contrast=index, regrouping=0)
            if not done or compared is None:
                continue
            changes, counts = stacked(done)
            table = pd.DataFrame(dataclasses.asdict(against_chance(changes, counts))).assign(
                method=self.method,
                first=first,
                second=second,
                word=compared.words,
                count_first=compared.counts[0],
                count_second=compared.counts[1],
                neighbour_overlap=compared.overlap,
            )
            tables.append(table[np.isfinite(changes[0])])
            drifts.append([self.method, first, second, len(tables[-1]), len(changes) - 1, *median_drift(changes)])
        self.drift = pd.DataFrame(drifts, columns=DRIFT_COLUMNS)
        self.regroupings = int(self.drift.regroupings.min()) if drifts else 0
        self.table = pd.DataFrame(columns=COLUMNS)
        if tables:
            table = pd.concat(tables).sort_values("score", ascending=False, kind="stable", ignore_index=True)
            self.table = table.assign(q_value=benjamini_hochberg(table.p_value.to_numpy()))[COLUMNS]
