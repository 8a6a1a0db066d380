"""Scoring vectors on benchmarks."""

from collections.abc import Sequence

import pandas as pd

from firth.measures.analogy import answer, scores
from firth.relations.loading import RelationSource, load_relations
from firth.vectors.vectors import Vectors


def analogies(
    vectors: Vectors,
    relations: RelationSource | Sequence[RelationSource] = "builtin",
    *,
    only: str | Sequence[str] = (),
) -> pd.DataFrame:
    """A row for each relation: its questions, how many were answered, and the scores over those (NaN for none)."""
    rows = [
        {"relation": relation.name, "dataset": relation.dataset, **scores(answer(vectors, relation).ranks)}
        for relation in load_relations(relations, only)
    ]
    table = pd.DataFrame(rows)
    return table.astype(dict.fromkeys(table.columns[-4:], float))
