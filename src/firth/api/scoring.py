"""Scoring vectors on benchmarks."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from firth.files import PathLike
from firth.measures.analogy import SCORES, answer, scores
from firth.measures.scoring import Scoring
from firth.relations.loading import RelationSource, load_relations
from firth.vectors.reading import load_vectors
from firth.vectors.vectors import Vectors


def analogies(
    vectors: Vectors | PathLike,
    relations: RelationSource | Sequence[RelationSource] = "builtin",
    *,
    only: str | Sequence[str] = (),
    **scoring: Any,
) -> pd.DataFrame:
    """A row for each relation: its questions, how many were answered, and the scores over those (NaN for none).

    `scoring` may set solver, keep_inputs and any_answer, as for an `Ablation`.
    """
    protocol = Scoring(**scoring)
    vectors = vectors if isinstance(vectors, Vectors) else load_vectors(vectors)
    rows = [
        {"relation": relation.name, "dataset": relation.dataset}
        | scores(answer(vectors, relation.respelled(_joined), protocol).ranks)
        for relation in load_relations(relations, only)
    ]
    return pd.DataFrame(rows).astype(dict.fromkeys(SCORES, float))


def _joined(entries: Sequence[str]) -> list[str]:
    return [entry.replace(" ", "_") for entry in entries]
