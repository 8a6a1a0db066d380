import numpy as np
import pytest
from gensim.models import KeyedVectors

import firth
from firth.measures import frequency
from firth.measures.analogy import ANSWER_IS_INPUT, NO_VECTOR, UNKNOWN, answer, scores

PAIRS = firth.Relation("r", [(f"w{index}", f"w{4999 - 300 * index}") for index in range(9)])


@pytest.fixture(scope="module")
def noisy():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(5000, 12))
    matrix[4999 - 300 * np.arange(9)] = matrix[:9] + 1 + 0.5 * rng.normal(size=(9, 12))
    return firth.Vectors([f"w{index}" for index in range(5000)], matrix * rng.uniform(0.1, 100, (5000, 1)))


def test_ranks_equal_a_plain_sort(noisy):
    found, unit = answer(noisy, PAIRS), noisy.unit.astype(float)
    for (given, asked), rank, rival in zip(PAIRS.questions, found.ranks, found.rivals, strict=True):
        a, b, c, d = (int(word[1:]) for word in PAIRS.pairs[given] + PAIRS.pairs[asked])
        order = [
            row for row in np.argsort(-unit @ (unit[b] - unit[a] + unit[c])).tolist() if row not in (a, b, c)
        ]
        assert rank == order.index(d) + 1
        assert rival == f"w{next(row for row in order if row != d)}"
    assert 1 in found.ranks and found.ranks.max() > 1


def test_a_tie_counts_against_the_answer():
    vectors = firth.Vectors(
        ["a", "b", "c", "d", "copy"], [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [0, 3, 3]]
    )
    assert answer(vectors, firth.Relation("r", [("a", "b"), ("c", "d")])).ranks.tolist() == [2, 1]


def test_unknown_words_are_not_answered_and_the_other_special_cases_are_missed():
    vectors = firth.Vectors(
        ["a", "b", "c", "d", "zero"], [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1], [0, 0, 0]]
    )
    pairs = [("a", "b"), ("c", "d"), ("c", "b"), ("c", "zero"), ("c", "unknown")]
    ranks = answer(vectors, firth.Relation("r", pairs, listed=[(0, 1), (0, 2), (0, 3), (3, 0), (0, 4)])).ranks
    assert ranks.tolist() == [1, ANSWER_IS_INPUT, NO_VECTOR, NO_VECTOR, UNKNOWN]
    assert list(scores(ranks).values()) == [5, 4, 1, 2, 0.25, 0.25, 0.25, 0.25]


def test_recall_counts_ranks_up_to_and_including_the_cutoff():
    found = scores(np.array([1, 10, 11, 50, 51]))
    assert [found[f"recall_at_{k}"] for k in (1, 10, 50)] == [0.2, 0.4, 0.8]


def test_a_relation_with_no_answerable_question_has_no_score(noisy):
    table = firth.analogies(noisy, only="capital-of")
    assert (table.questions[0], table.answered[0]) == (870, 0)
    assert np.isnan(table.recall_at_1[0])


def test_things_color_has_428_answers_among_the_inputs(data):
    (relation,) = firth.load_relations(data / "benchmarks/BATS_3.0", only="things-color")
    vectors = firth.Vectors(relation.words, np.random.default_rng(0).normal(size=(len(relation.words), 5)))
    found = scores(answer(vectors, relation).ranks)
    assert (found["answered"], found["answer_is_input"]) == (2450, 428)


def test_recall_equals_gensims_evaluator(wikipedia, google, tmp_path):
    firth.Cbow(dim=50, min_count=30, epochs=8).train(wikipedia).save(tmp_path / "v.bin")
    _, sections = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True).evaluate_word_analogies(
        google
    )
    table = firth.analogies(firth.load_vectors(tmp_path / "v.bin"), google)
    right = (table.recall_at_1.fillna(0) * table.answered).round()
    assert table.answered.tolist() == [
        len(each["correct"]) + len(each["incorrect"]) for each in sections[:-1]
    ]
    assert right.tolist() == [len(each["correct"]) for each in sections[:-1]]
    assert right.sum() > 500


def test_the_papers_worked_frequencies():
    counts = [220_958, 52_262, 751_262, 296_915]
    assert frequency.h_ind(counts) == pytest.approx(141_048, abs=1)
    assert frequency.h_pair(counts, [5498, 36_189]) == pytest.approx(0.068, abs=0.0005)
    assert frequency.h_pair(counts, [0, 36_189]) == 0
    assert frequency.capped(np.array([1, 50, 900, ANSWER_IS_INPUT])).tolist() == [1, 50, 51, 51]
