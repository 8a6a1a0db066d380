"""Scoring vectors on similarity ratings."""

import os
from collections.abc import Sequence

import pandas as pd

from firth.errors import warn
from firth.files import PathLike
from firth.probes.similarity import FEWEST_PAIRS, correlations
from firth.relations.ratings import Ratings, load_ratings
from firth.vectors.reading import load_vectors
from firth.vectors.vectors import Vectors


def similarity(vectors: Vectors | PathLike, sources: PathLike | Sequence[PathLike]) -> pd.DataFrame:
    """A row for each file: pairs, covered, coverage, spearman and pearson (NaN for no score)."""
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    return score_ratings(vectors if isinstance(vectors, Vectors) else load_vectors(vectors), load_ratings(paths))


def score_ratings(vectors: Vectors, datasets: Sequence[Ratings]) -> pd.DataFrame:
    table = pd.DataFrame([{"dataset": each.name, **correlations(vectors, each)} for each in datasets])
    for row in table[table.spearman.isna()].itertuples():
        warn(
            f"{row.dataset} has no score: the vectors cover {row.covered:,} of its {row.pairs:,} pairs, "
            f"and a correlation needs {FEWEST_PAIRS} whose ratings and cosines vary."
        )
    return table.astype({"spearman": float, "pearson": float})
