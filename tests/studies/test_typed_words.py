"""Wildcards and opposites, from what a user types to what is measured."""

import numpy as np
import pytest

import firth
from tests.support import QUICK, corpus_of

WORDS = ["tax", "taxes", "taxation", "syntax", "wage", "wages", "king", "rich", "poor", "dear", "cheap", "posh"]
pytestmark = pytest.mark.filterwarnings("ignore::firth.FirthWarning")


@pytest.fixture
def vectors(tmp_path):
    made = firth.Vectors([*WORDS, "tax_cut", "w*ge"], np.random.default_rng(0).normal(size=(len(WORDS) + 2, 8)))
    made.save(tmp_path / "vectors.txt")
    return firth.load_vectors(tmp_path / "vectors.txt")


@pytest.fixture
def corpus(tmp_path):
    drawn = np.random.default_rng(0).choice(WORDS, (300, 5)).tolist()
    return corpus_of([*drawn, ["taxi", "king"]], tmp_path, format="text", documents="lines")


def fixed(tmp_path, **options):
    return firth.associate(None, tmp_path / "out", vectors=tmp_path / "vectors.txt", report=False, **options)


def test_a_wildcard_stands_for_its_words_and_says_which(tmp_path, vectors):
    result = fixed(tmp_path, lists={"money": ["tax*", "wag?s", "econom*"]}, pairs="money:king,w*ge:king")
    money = ["tax", "taxes", "taxation", "wages"]
    expected = [np.mean([vectors.cosine(word, "king") for word in words]) for words in (money, ["w*ge"])]
    assert result.table.value.tolist() == pytest.approx(expected, abs=1e-6)
    assert "tax* stands for tax, taxes, taxation; wag?s stands for wages." in result.warnings
    assert "No word matches econom*." in result.warnings


def test_on_an_axis_a_wildcard_gives_its_mean_and_each_word(tmp_path, vectors):
    names = fixed(tmp_path, axis="rich:poor", words="wage*").table.probe
    assert [name.split()[0] for name in names] == ["wage*", "wage", "wages"]


@pytest.mark.parametrize("half", ["", "king,\n", ",king\n", "NA,king\n"])
def test_a_pair_of_opposites_counts_whole_or_not_at_all(tmp_path, vectors, half):
    (tmp_path / "wealth.csv").write_text(f"rich,poor\n{half}dear,cheap\nposh,skint\n")
    result = fixed(tmp_path, lists=tmp_path / "wealth.csv", axis="rich:poor", words="king")
    rich, poor, dear, cheap = (vectors.cosine("king", word) for word in ("rich", "poor", "dear", "cheap"))
    assert result.table.value.item() == pytest.approx((rich - poor + dear - cheap) / 2, abs=1e-6)
    assert any("posh:skint" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("study", "options"),
    [
        (firth.associate, {"pairs": "Tax*:king", "dim": 4, "report": False}),
        (firth.attribute, {"pairs": "Tax*:king", "check": False, "dim": 4, "report": False}),
        (firth.ablate, {"pairs": "Tax*:king", "strategies": "remove", "seeds": 1, **QUICK}),
        (firth.reliability, {"words": "Tax*", "runs": 2, "top": 3, "resample": "none", **QUICK, "dim": 4}),
    ],
)
def test_studies_expand_wildcards_to_the_words_that_they_can_use(tmp_path, corpus, study, options):
    (note,) = [each for each in study(corpus, tmp_path / "out", **options).warnings if "stands for" in each]
    assert set(note.removeprefix("Tax* stands for ").rstrip(".").split(", ")) == {"tax", "taxes", "taxation"}


def test_sentences_hold_any_word_of_each_wildcard(corpus):
    sentences = [set(corpus.sentence(index)) for index in range(corpus.sentence_count)]
    expected = [n for n, words in enumerate(sentences) if "king" in words and words & {*WORDS[:3], "taxi"}]
    found = firth.sentences(corpus, ["tax*", "king?"], limit=None)
    assert found.sentence.tolist() == expected
    assert sorted(found.attrs["matched"]["tax*"]) == ["tax", "taxation", "taxes", "taxi"]


def test_a_star_is_never_just_dropped(corpus):
    assert corpus.normalize(["King*", "*tax"]) == ["king*", "*tax"]
