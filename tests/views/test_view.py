import numpy as np
import pytest

import firth
from firth import SettingsError, View


@pytest.fixture
def corpus(tmp_path):
    return firth.ingest([["a", ",", "b"], ["a", "c"]], tmp_path / "store")


def test_a_baseline_from_another_corpus_is_refused(corpus, tmp_path):
    other = firth.ingest([["x", "x"], ["y"]], tmp_path / "other")
    with pytest.raises(SettingsError, match="one corpus"):
        View(corpus, np.ones(2, np.uint8), View.whole(other))
    reopened = View.whole(firth.Corpus(corpus.path))
    assert View(corpus, np.array([0, 1], np.uint8), reopened).word_counts.sum() == 2


@pytest.mark.parametrize("removed", [np.array([1, 0], np.uint8), np.array([True])])
def test_removed_sentences_are_marked_by_a_truth_value_each(corpus, removed):
    with pytest.raises(SettingsError, match="truth value"):
        View.whole(corpus).changed(removed)


def test_a_lone_comma_does_not_select_every_sentence(corpus):
    with pytest.raises(SettingsError, match="names no word"):
        firth.remove_sentences(corpus, holding=",")
    assert firth.remove_sentences(corpus, holding=[","]).repeats.tolist() == [0, 1]


def test_sentences_are_found_in_a_view_and_other_things_are_named(corpus):
    found = firth.sentences(firth.remove_sentences(corpus, holding="b"), "a")
    assert found.sentence.tolist() == [1] and found.attrs["total"] == 1
    with pytest.raises(SettingsError, match="needs a corpus store, not a list"):
        firth.sentences([["a"]], "a")
