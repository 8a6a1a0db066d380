"""What every training method promises, on planted data."""

import os

import numpy as np
import pytest

import firth
from firth.trainers.methods import METHODS, Descent, configure
from firth.views.recipes import Ablated, Baseline
from firth.views.view import View
from tests.support import corpus_of, in_new_process, neighbour_overlap

TOPICS, WORDS = 12, 15


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    """Each sentence has seven words of one topic and a stray one. One rare word occurs only beside t0w0."""
    rng = np.random.default_rng(0)
    sentences = [
        [f"t{topic}w{rng.integers(WORDS)}" for topic in rng.permutation([main] * 7 + [stray])]
        for main, stray in rng.choice(TOPICS, (6000, 2))
    ]
    return corpus_of(sentences + [["rare", "t0w0", "t0w1"]] * 6, tmp_path_factory.mktemp("topics"))


@pytest.fixture(params=METHODS)
def method(request):
    return METHODS[request.param](dim=TOPICS)


def without_rare(corpus):
    return Ablated(baseline=Baseline(), pairs=[("rare", "t0w0")], strategy="remove", seed=1).expand(corpus)[0]


def test_neighbours_share_the_planted_topic(topics, method):
    vectors = method.train(topics)
    assert vectors.matrix.shape == (TOPICS * WORDS + 1, TOPICS)
    assert not vectors.matrix.flags.writeable
    for topic in range(1, TOPICS):
        assert {word.split("w")[0] for word, _ in vectors.neighbors(f"t{topic}w3")} == {f"t{topic}"}


def test_one_seed_gives_the_same_bytes_in_another_process(topics, method, tmp_path):
    in_new_process(
        "train", topics.path, "-o", tmp_path / "v.bin", "--method", method.name, "--dim", TOPICS, "--seed", 7
    )
    assert firth.load_vectors(tmp_path / "v.bin").matrix.tobytes() == method.train(topics, seed=7).matrix.tobytes()


def test_a_second_run_compiles_nothing(topics, method, tmp_path):
    method.train(topics)
    arguments = ("train", topics.path, "-o", tmp_path / "v.bin", "--method", method.name, "--dim", TOPICS)
    log = in_new_process(*arguments, env=os.environ | {"NUMBA_DEBUG_CACHE": "1"}).stdout
    assert "data loaded" in log
    assert "data saved" not in log


def test_a_view_keeps_the_baselines_vocabulary_but_no_vector_for_an_absent_word(topics, method):
    baseline, twin = method.train(topics), method.train(without_rare(topics))
    assert twin.words == baseline.words
    assert [word for word, present in zip(twin.words, twin.present, strict=True) if not present] == ["rare"]
    assert "rare" not in dict(twin.neighbors("t0w1", 500))


def test_a_view_that_changes_nothing_gives_the_baseline(topics, method):
    same = View.whole(topics).changed(np.zeros(topics.sentence_count, bool))
    assert method.train(same).matrix.tobytes() == method.train(topics).matrix.tobytes()


def test_twins_are_closer_than_seeds(topics, method):
    if not isinstance(method, Descent):
        pytest.skip("the seed decides only where the solver starts")
    baseline = method.train(topics)
    twins = neighbour_overlap(baseline, method.train(without_rare(topics)), top=5)
    assert twins > 0.9 > neighbour_overlap(baseline, method.train(topics, seed=2), top=5)
    assert baseline.training["losses"][-1] < baseline.training["losses"][0]


def test_an_empty_vocabulary_is_refused(topics, method):
    with pytest.raises(firth.SettingsError, match="Lower --min-count"):
        type(method)(min_count=10**6).train(topics)


def test_text_without_any_pair_is_refused(tmp_path, method):
    with pytest.raises(firth.SettingsError, match="two words"):
        method.train(corpus_of([[f"w{index % 30}"] for index in range(300)], tmp_path))


@pytest.mark.parametrize("kind", [kind for kind in METHODS.values() if issubclass(kind, Descent)])
@pytest.mark.parametrize("rate", [50, 1e30])
def test_divergence_is_an_error(topics, kind, rate):
    with pytest.raises(firth.SettingsError, match=r"diverged.*Lower --rate"):
        kind(dim=TOPICS, rate=rate).train(topics)


def test_unknown_and_impossible_options_are_refused(method):
    with pytest.raises(firth.SettingsError, match="Did you mean 'window'"):
        type(method)(windw=3)
    with pytest.raises(firth.SettingsError, match="dim=0"):
        configure([method.name], {"dim": 0})
