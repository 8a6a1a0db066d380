"""How well cosines agree with people's ratings of word pairs."""

import numpy as np
from scipy import stats

from firth.relations.ratings import Ratings
from firth.vectors.vectors import Vectors

FEWEST_PAIRS = 3
"""Any two points correlate perfectly."""
_ROUNDING = 1e-12


def correlations(vectors: Vectors, ratings: Ratings) -> dict[str, float | None]:
    """Spearman's and Pearson's correlation of cosine and rating, over the pairs that have both vectors.

    As in gensim's evaluate_word_pairs, a word is the first row that spells it in any letter case.
    There is no score for too few pairs, or where the cosines or the ratings do not vary.
    """
    rows = np.array([[_row(vectors, word) for word in pair] for pair in ratings.pairs]).reshape(-1, 2)
    covered = (rows >= 0).all(axis=1)
    first, second = vectors.matrix[rows[covered].T].astype(np.float64)
    cosines = (first * second).sum(axis=1) / np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
    scores = np.array(ratings.scores)[covered]
    defined = len(scores) >= FEWEST_PAIRS and np.ptp(scores) > 0 and np.ptp(cosines) > _ROUNDING
    return {
        "pairs": len(rows),
        "covered": len(scores),
        "coverage": len(scores) / len(rows),
        "spearman": float(stats.spearmanr(cosines, scores).statistic) if defined else None,
        "pearson": float(stats.pearsonr(cosines, scores).statistic) if defined else None,
    }


def _row(vectors: Vectors, word: str) -> int:
    rows = vectors.rows(word) or vectors.rows("_".join(word.split()))
    return rows[0] if rows and vectors.present[rows[0]] else -1
