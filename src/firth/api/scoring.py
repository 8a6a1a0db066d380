"""Scoring vectors on benchmarks."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import pandas as pd

from firth.files import PathLike
from firth.options import options_of, takes
from firth.probes.analogy import Analogies
from firth.probes.scoring import Scoring
from firth.relations.loading import RelationSource, load_relations
from firth.vectors.reading import load_vectors
from firth.vectors.vectors import Vectors


@takes(options_of(Scoring))
def analogies(
    vectors: Vectors | PathLike,
    relations: RelationSource | Sequence[RelationSource] = "builtin",
    *,
    only: str | Sequence[str] = (),
    exact_case: bool = False,
    **scoring: Any,
) -> pd.DataFrame:
    """A row for each relation: its questions, how many were answered, and the scores over those (NaN for none).

    Letter case is ignored, as in gensim. With `exact_case`, a word is only the row that is spelled just as it is.
    """
    protocol = Scoring(**scoring)
    vectors = vectors if isinstance(vectors, Vectors) else load_vectors(vectors)
    rows = [
        {"relation": relation.name, "dataset": relation.dataset}
        | Analogies((relation.respelled(_joined),), protocol, exact_case)(vectors)
        for relation in load_relations(relations, only)
    ]
    return pd.DataFrame(rows)


def _joined(entries: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFC", entry).replace(" ", "_") for entry in entries]
