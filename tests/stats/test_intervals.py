"""Intervals and verdicts on simulated questions whose true effect is known."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from firth.stats.intervals import Estimate, holm, over_pairs_and_seeds, over_seeds
from firth.studies.ablation.verdicts import DEPENDS, INCONCLUSIVE, SMALL, Evidence, judge


def simulate(rng, pairs, effect, seed_noise, seeds=3):
    """Changes in recall@1. Both pairs of a question have their own level and their own share of the effect."""
    questions = np.argwhere(~np.eye(pairs, dtype=bool))
    level = rng.normal(0, 0.7, pairs)[questions].sum(axis=1)
    scores = []
    for shift in (0, effect):
        own = rng.normal(0, 0.5, pairs)[questions].sum(axis=1) + rng.normal(0, seed_noise, (seeds, 1))
        scores.append(rng.random((seeds, len(questions))) < expit(level + own + shift))
    return scores[1].astype(float) - scores[0], questions


@pytest.mark.parametrize("pairs", [23, 116])
@pytest.mark.parametrize(("effect", "seed_noise"), [(0, 0), (-1, 0.05), (-1, 0.5)])
def test_intervals_cover_the_true_change(pairs, effect, seed_noise):
    rng = np.random.default_rng(pairs)
    spread = np.sqrt(2 * 0.7**2 + 2 * 0.5**2 + seed_noise**2)
    truth = stats.norm(effect, spread).expect(expit) - 0.5
    found = [over_pairs_and_seeds(*simulate(rng, pairs, effect, seed_noise)) for _ in range(300)]
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.9
    scatter = np.std([each.value for each in found])
    assert np.median([each.high - each.value for each in found]) < 2 * 1.96 * scatter


def test_false_findings_stay_under_the_stated_rate_and_true_ones_are_found():
    rng = np.random.default_rng(0)

    def study(*effects):
        found = [over_pairs_and_seeds(*simulate(rng, 23, effect, 0.1)) for effect in effects]
        return [verdict.text for verdict in judge([Evidence(23, 506, 0.5, 1, each) for each in found])]

    texts = np.array([study(-2.5, 0, 0, 0, 0, 0) for _ in range(200)])
    assert (texts[:, 1:] == DEPENDS).any(axis=1).mean() <= 0.05
    assert (texts[:, 0] == DEPENDS).mean() > 0.9


def test_many_relations_keep_the_stated_rate_under_heavy_seed_noise():
    rng = np.random.default_rng(0)
    studies = [[over_pairs_and_seeds(*simulate(rng, 23, 0, 1)) for _ in range(26)] for _ in range(60)]
    texts = np.array([[each.text for each in judge([Evidence(23, 506, 0.5, 1, e) for e in s])] for s in studies])
    assert (texts == DEPENDS).any(axis=1).mean() <= 0.05


@pytest.mark.parametrize("seeds", [3, 5])
def test_many_relations_need_more_seeds_and_the_verdict_says_so(seeds):
    rng = np.random.default_rng(0)
    found = [over_pairs_and_seeds(*simulate(rng, 50, -1.2, 0.1, seeds)) for _ in range(26)]
    missed = [each for each in judge([Evidence(50, 2450, 0.5, 1, e) for e in found]) if each.text != DEPENDS]
    assert bool(missed) == (seeds == 3)
    assert all(("add seeds" in each.reason) == (each.evidence.effect.high < 0) for each in missed)


def test_between_seeds_it_is_students_interval():
    values = np.array([-0.3, -0.1, -0.25])
    expected = stats.ttest_1samp(values, 0)
    questions = np.argwhere(~np.eye(5, dtype=bool))
    for found in (over_seeds(values), over_pairs_and_seeds(np.repeat(values[:, None], 20, axis=1), questions)):
        assert (found.low, found.high, found.p_value) == pytest.approx(
            (*expected.confidence_interval(), expected.pvalue)
        )
    assert np.isnan(over_seeds(values[:1]).low)


def test_a_question_with_one_pair_weighs_that_pairs_count():
    values = np.random.default_rng(0).normal(size=50)
    found = over_pairs_and_seeds(values[None], np.column_stack([np.full(50, -1), np.arange(50)]))
    assert (found.low, found.high) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()), abs=0.02)


def test_holm():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03, 0.5])) == pytest.approx(
        [0.09, np.nan, 0.04, 0.09, 0.5], nan_ok=True
    )


DROP = Estimate(-0.2, -0.3, -0.1, 0.001)


@pytest.mark.parametrize(
    ("evidence", "text", "reason"),
    [
        (Evidence(20, 380, 0.5, 0.9, DROP), DEPENDS, ""),
        (Evidence(20, 380, 0.5, 0.9, Estimate(-0.02, -0.049, 0.01, 0.2)), SMALL, ""),
        (Evidence(20, 380, 0.5, 0.9, Estimate(-0.02, -0.051, 0.01, 0.2)), INCONCLUSIVE, "allow both"),
        (Evidence(20, 380, 0.5, 0.9, Estimate(0.2, 0.1, 0.3, 0.001)), INCONCLUSIVE, "higher"),
        (Evidence(4, 12, 0.5, 0.9, DROP), INCONCLUSIVE, "few answerable"),
        (Evidence(20, 380, 0.01, 0.9, DROP), INCONCLUSIVE, "near zero"),
        (Evidence(20, 380, 0.5, 0.4, DROP), INCONCLUSIVE, "weak"),
        (Evidence(20, 380, 0.5, np.nan, None, ("placebo",)), INCONCLUSIVE, "no placebo"),
        (Evidence(0, 0, np.nan, np.nan, None, ("default",)), INCONCLUSIVE, "baseline has no result"),
    ],
)
def test_verdicts(evidence, text, reason):
    (verdict,) = judge([evidence])
    assert verdict.text == text and reason in verdict.reason
