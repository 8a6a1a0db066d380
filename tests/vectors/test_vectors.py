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
    vectors = firth.Vectors(
        ["twin", "query", "zero", "long", "far"], [[1, 0], [1, 0], [0, 0], [300, 400], [-1, 0]]
    )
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
