from dataclasses import dataclass

import numpy as np
import pytest

import firth
from firth.probes.analogy import Analogies
from tests.support import corpus_of, random_sentences

METHOD = firth.Cbow(dim=8, epochs=1)


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    return firth.remove_sentences(corpus_of(random_sentences(600), tmp_path_factory.mktemp("twins")), holding="w20")


@dataclass(frozen=True)
class Rows:
    words = ("W20", "w1")

    def __call__(self, vectors):
        return np.prod(vectors.unit[[vectors.rows(word)[0] for word in self.words]], axis=0).sum()


@pytest.mark.parametrize(
    "measure",
    [
        lambda vectors: vectors.cosine("W20", "w1"),
        lambda vectors: vectors.cosine("W20", "w1") > vectors.cosine("w20", "w2"),
        lambda vectors: vectors.neighbors("W20")[0][1],
        Rows(),
    ],
)
def test_a_removed_word_gives_no_number(view, measure):
    with pytest.warns(firth.FirthWarning, match="no vector for W20"):
        (row,) = firth.run_twins(view, measure, METHOD, jobs=1).itertuples()
    assert np.isfinite(row.baseline) and np.isnan([row.view, row.change, row.low]).all()


def test_an_unknown_word_is_an_error(view):
    with pytest.raises(firth.InputError, match="'w2o' is not among"):
        firth.run_twins(view, lambda vectors: vectors.cosine("w2o", "w1"), METHOD, jobs=1)


def test_a_method_without_seed_noise_gets_no_interval(view):
    with pytest.warns(firth.FirthWarning, match="svd-ppmi has no seed noise"):
        table = firth.run_twins(view, lambda vectors: vectors.cosine("w1", "w2"), firth.SvdPpmi(dim=8), jobs=1)
    assert table.change[0] == pytest.approx(table.view[0] - table.baseline[0]) and table.change[0] != 0
    assert table[["low", "high"]].isna().all(axis=None)


def test_analogies_are_a_probe(view):
    relation = firth.Relation("r", [("w20", "w21"), ("w22", "w23"), ("w24", "w25")])
    table = firth.run_twins(view, Analogies((relation,)), METHOD, seeds=1, jobs=1).set_index("measure")
    expected = firth.analogies(METHOD.train(view), relation).iloc[0]
    assert table.view.to_dict() == expected[table.index].to_dict() and table.view["no_vector"] == 4
