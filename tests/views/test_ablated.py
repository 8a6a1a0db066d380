import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.views.recipes import Baseline
from firth.views.strategies import STRATEGIES, Ablated
from tests.support import corpus_of, random_sentences

WORD = st.sampled_from("abcdefgh")
SENTENCES = st.lists(st.lists(WORD, min_size=1, max_size=5), min_size=1, max_size=60)
PAIRS = st.lists(st.tuples(st.sampled_from("abcdz"), st.sampled_from("cdefz")), min_size=1, max_size=3)


def offenders(sentence, pairs, strategy):
    """The words of a sentence that take part in a banned co-occurrence, by brute force."""
    banned = {*pairs, *(pair[::-1] for pair in pairs)}
    if strategy.endswith("+"):
        banned |= set(itertools.permutations({word for pair in pairs for word in pair}, 2))
    return {left for left, right in itertools.permutations(sentence, 2) if (left, right) in banned}


def ablate(corpus, pairs, strategy, pool=0.0, seed=1):
    return Ablated(parent=Baseline(pool=pool), pairs=pairs, strategy=STRATEGIES[strategy], seed=seed).expand(corpus)


@given(SENTENCES, PAIRS, st.sampled_from(["remove", "remove+"]), st.sampled_from([0, 0.4]))
def test_removal_equals_a_brute_force_filter(tmp_path, sentences, pairs, strategy, pool):
    corpus = corpus_of(sentences, tmp_path)
    view, _ = ablate(corpus, pairs, strategy, pool)
    held_out = Baseline(pool=pool).expand(corpus)[1].pool
    baseline = [words for words, out in zip(sentences, held_out, strict=True) if not out]
    kept = [words for words in baseline if not offenders(words, pairs, strategy)]
    assert [sentences[index] for index in np.flatnonzero(view.repeats)] == kept
    assert +Counter(dict(zip(corpus.words(), view.word_counts, strict=True))) == Counter(itertools.chain(*kept))
    assert view.difference() == {
        "baseline_tokens": sum(map(len, baseline)),
        "baseline_sentences": len(baseline),
        "tokens_removed": sum(map(len, baseline)) - sum(map(len, kept)),
        "sentences_removed": len(baseline) - len(kept),
        "tokens_added": 0,
        "sentences_added": 0,
    }


@given(SENTENCES, PAIRS, st.sampled_from(["replace", "replace+"]))
def test_replacement_adds_clean_pool_sentences_once_and_owns_up_to_the_rest(tmp_path, sentences, pairs, strategy):
    corpus = corpus_of(sentences, tmp_path)
    view, facts = ablate(corpus, pairs, strategy, pool=0.5)
    pool = Baseline(pool=0.5).expand(corpus)[1].pool
    removed, _ = ablate(corpus, pairs, strategy.replace("replace", "remove"), pool=0.5)
    assert (view.repeats[~pool] == removed.repeats[~pool]).all()
    assert view.repeats.max() <= 1

    needed = Counter(word for index in np.flatnonzero(~pool) for word in offenders(sentences[index], pairs, strategy))
    added = [sentences[index] for index in np.flatnonzero(pool & (view.repeats == 1))]
    unused = [sentences[index] for index in np.flatnonzero(pool & (view.repeats == 0))]
    assert not any(offenders(words, pairs, strategy) for words in added)
    assert len(added) + sum(facts.shortfall.values()) == needed.total()
    for word, count in needed.items():
        assert sum(word in words for words in added) >= count - facts.shortfall.get(word, 0)
    for word in facts.shortfall:
        assert not any(word in words and not offenders(words, pairs, strategy) for words in unused)


def test_the_pool_is_the_same_for_all_seeds_and_replacements_are_not(tmp_path):
    corpus = corpus_of(random_sentences(5000), tmp_path)
    one, again, two = (ablate(corpus, [("w30", "w31")], "replace", 0.2, seed)[0] for seed in (1, 1, 2))
    assert one.baseline.repeats.mean() == pytest.approx(0.8, abs=0.02)
    assert (one.baseline.repeats == two.baseline.repeats).all()
    assert (one.repeats == again.repeats).all()
    assert (one.repeats != two.repeats).any()


def test_possessives_and_hyphens_do_not_escape_removal(tmp_path):
    text = ["Portugal's capital, Lisbon.", "A Lisbon-based firm in Portugal.", "See Lisbon. See Portugal."]
    view, _ = ablate(corpus_of(text, tmp_path, format="text"), [("lisbon", "portugal")], "remove")
    assert view.repeats.tolist() == [0, 0, 1, 1]


@given(SENTENCES, PAIRS, st.sampled_from(["placebo", "placebo+"]))
def test_a_placebo_keeps_every_banned_sentence_and_reports_its_true_counts(tmp_path, sentences, pairs, strategy):
    view, facts = ablate(corpus_of(sentences, tmp_path), pairs, strategy, pool=0.3)
    baseline = [sentences[index] for index in np.flatnonzero(view.baseline.repeats)]
    removed = [sentences[index] for index in np.flatnonzero(view.repeats != view.baseline.repeats)]
    banned = [words for words in baseline if offenders(words, pairs, strategy)]
    assert not any(offenders(words, pairs, strategy) for words in removed)
    assert (view.repeats <= view.baseline.repeats).all()
    for word, count, target, taken in zip(*vars(facts.placebo).values(), strict=True):
        assert count == sum(words.count(word) for words in baseline)
        assert (target, taken) == tuple(sum(words.count(word) for words in each) for each in (banned, removed))


def test_a_placebo_makes_the_words_as_rare_and_is_drawn_anew_for_each_seed(tmp_path):
    corpus, pairs = corpus_of(random_sentences(5000), tmp_path), [("w30", "w31"), ("w10", "w45")]
    removal, one, two = (
        ablate(corpus, pairs, *each)[0] for each in [("remove",), ("placebo", 0, 1), ("placebo", 0, 2)]
    )
    ids = corpus.ids([word for pair in pairs for word in pair])
    lost = [corpus.counts[ids] - view.word_counts[ids] for view in (removal, one)]
    assert lost[1] == pytest.approx(lost[0], rel=0.1)
    assert (one.repeats != two.repeats).any()


def test_a_placebo_does_not_overshoot_a_word_that_comes_with_others(tmp_path):
    sentences = ["he she"] * 100 + ["a b"] * 50 + ["he"] * 300 + ["she"] * 300 + ["a a he", "b b he"] * 25
    found = ablate(corpus_of(sentences, tmp_path), [("he", "she"), ("a", "b")], "placebo")[1].placebo
    assert found.taken.tolist() == found.target.tolist() == [100, 100, 50, 50]


def test_doses_and_samples_are_nested(tmp_path):
    corpus, shares = corpus_of(random_sentences(5000), tmp_path), (0.25, 0.5, 1)
    common = {"parent": Baseline(), "pairs": [("w0", "w1")], "strategy": STRATEGIES["remove"], "seed": 1}
    doses = [Ablated(**common, dose=share).expand(corpus)[0].repeats == 0 for share in shares]
    samples = [Baseline(pool=0.2, corpus_fraction=share).expand(corpus)[0].repeats == 1 for share in shares]
    for small, middle, whole in (doses, samples):
        assert (small <= middle).all() and (middle <= whole).all()
        assert [small.sum() / whole.sum(), middle.sum() / whole.sum()] == pytest.approx(shares[:2], abs=0.03)
