import numpy as np
import pytest
from gensim.models import KeyedVectors

import firth


@pytest.mark.parametrize("name", ["v.bin", "v.txt", "v.vec", "v.bin.gz"])
def test_files_come_back_exactly_and_gensim_agrees(tmp_path, name):
    vectors = firth.Vectors(["a", "größe", "</s>"], np.random.default_rng(0).normal(size=(3, 7)) * 1e-3)
    vectors.save(tmp_path / name)
    ours = firth.load_vectors(tmp_path / name)
    theirs = KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name)
    assert ours.words == vectors.words == tuple(theirs.index_to_key)
    assert ours.matrix.tobytes() == vectors.matrix.tobytes() == theirs.vectors.tobytes()


def test_neighbours_leave_out_the_query_and_words_without_a_vector():
    vectors = firth.Vectors(["twin", "query", "zero", "long", "far"], [[1, 0], [1, 0], [0, 0], [300, 400], [-1, 0]])
    assert vectors.neighbors("query") == [("twin", 1), ("long", pytest.approx(0.6)), ("far", -1)]
    with pytest.raises(firth.InputError, match="no vector"):
        vectors.neighbors("zero")
    with pytest.raises(firth.InputError, match="'absent' is not among"):
        vectors.neighbors("absent")


def test_tied_neighbours_come_in_row_order():
    vectors = firth.Vectors([f"w{index}" for index in range(40)], np.ones((40, 2)))
    assert [word for word, _ in vectors.neighbors("w1", 3)] == ["w0", "w2", "w3"]


def test_a_query_is_looked_up_as_spelled_and_then_in_any_case():
    vectors = firth.Vectors(["Apple", "apple"], [[1, 0], [0, 1]])
    assert (vectors["apple"].tolist(), vectors["APPLE"].tolist()) == ([0, 1], [1, 0])


def test_a_word_with_a_space_is_refused_before_writing(tmp_path):
    with pytest.raises(firth.InputError, match="'new york'"):
        firth.Vectors(["new york"], [[1]]).save(tmp_path / "v.txt")
    assert not list(tmp_path.iterdir())


def test_scaling_a_row_changes_no_ranking():
    matrix, words = np.random.default_rng(0).normal(size=(20, 5)), [f"w{row}" for row in range(20)]
    plain = firth.Vectors(words, matrix)
    matrix[3] *= 100
    assert np.array_equal(plain.nearest(range(20), 19)[0], firth.Vectors(words, matrix).nearest(range(20), 19)[0])


def test_analogies_on_cased_vectors_equal_gensims(tmp_path):
    random = np.random.default_rng(0)
    stems = [f"word{letter}" for letter in "abcdefghijkl"]
    words = random.permutation([case(stem) for stem in stems for case in (str.lower, str.title, str.upper)])
    vectors = firth.Vectors(words[:30].tolist(), random.normal(size=(30, 4)))
    questions = {" ".join(random.choice(stems, 4, replace=False)).title() for _ in range(600)}
    (tmp_path / "q.txt").write_text(": cased\n" + "\n".join(sorted(questions)) + "\n")
    _, (section, _) = vectors.to_gensim().evaluate_word_analogies(tmp_path / "q.txt")
    (row,) = firth.analogies(vectors, tmp_path / "q.txt").itertuples()
    # gensim looks at five candidates only, so it can miss where more spellings of the inputs come first.
    assert row.answered == len(section["correct"]) + len(section["incorrect"])
    assert round(row.recall_at_1 * row.answered) == len(section["correct"]) > 20
