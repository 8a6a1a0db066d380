import numpy as np
import pytest

from firth.stats.change import against_chance, benjamini_hochberg, cosine_change, median_drift


def scaled(change, factor):
    """With its odds multiplied."""
    return factor * change / (1 - change + factor * change)


def simulated(seed, groupings=50, words=600):
    """Changes that depend on the counts and on the word, and on nothing else."""
    rng = np.random.default_rng(seed)
    counts = np.exp(rng.uniform(4, 9, words) + rng.normal(0, 0.2, (groupings, 2, words)))
    noise = rng.normal(0, 0.3, words) + rng.uniform(0.05, 0.2, words) * rng.standard_normal((groupings, words))
    return scaled(0.5, np.exp(noise) / np.sqrt(counts).mean(axis=1)), counts


def test_p_values_are_uniform_by_chance():
    p_values = np.concatenate([against_chance(*simulated(seed)).p_value for seed in range(10)])
    assert np.histogram(p_values, [0, 0.05, 0.5, 1])[0] / len(p_values) == pytest.approx([0.05, 0.45, 0.5], abs=0.015)


def test_a_changed_word_is_found_and_a_thinned_one_is_not():
    changes, counts = simulated(0)
    changes[0, 0] = scaled(changes[0, 0], 6)
    counts[0, :, 1], changes[0, 1] = counts[0, :, 1] / 9, scaled(changes[0, 1], 3)
    changes[:, 2], changes[2:, 3] = np.nan, np.nan
    test = against_chance(changes, counts)
    assert np.flatnonzero(benjamini_hochberg(test.p_value) < 0.05).tolist() == [0]
    assert np.isnan(test.score[2:4]).all() and test.regroupings[:4].tolist() == [49, 49, 0, 1]
    assert test.null_low[1] < test.change[1] < test.null_high[1] and test.change[0] > test.null_high[0]
    assert test.null_mean[0] == pytest.approx(changes[1:, 0].mean())


def test_a_replaced_word_is_found_though_it_also_became_rarer():
    changes, counts = simulated(0)
    changes = scaled(changes, 30)
    word = np.abs(changes.mean(axis=0) - 0.5).argmin()
    counts[0, :, word], changes[0, word] = counts[0, :, word] / 9, 0.95
    test = against_chance(changes, counts)
    assert test.score.argmax() == word and test.null_high[word] < 0.95


def test_groupings_that_are_in_effect_one_give_no_score():
    changes, counts = simulated(0)
    alike = changes[0] * (1 + 1e-5 * np.random.default_rng(0).standard_normal(changes.shape))
    assert np.isnan(against_chance(alike, np.broadcast_to(counts[0], counts.shape)).score).all()


def test_a_drift_of_all_words_shows_in_the_median_and_in_no_score():
    changes, counts = simulated(1)
    before = against_chance(changes, counts).score
    changes[0] = scaled(changes[0], 2)
    assert against_chance(changes, counts).score == pytest.approx(before)
    observed, chance, p_value = median_drift(changes)
    assert observed == pytest.approx(2 * chance, rel=0.1) and p_value == 1 / 50


def test_worked_q_values():
    assert benjamini_hochberg(np.array([0.01, np.nan, 0.04, 0.03])) == pytest.approx(
        [0.03, np.nan, 0.04, 0.04], nan_ok=True
    )


def test_alignment_undoes_a_rotation():
    matrix = np.random.default_rng(0).standard_normal((200, 5))
    turned = matrix @ np.linalg.qr(matrix[:5])[0]
    turned[0] *= -1
    change = cosine_change(*(rows / np.linalg.norm(rows, axis=1)[:, None] for rows in (matrix, turned)), align=True)
    assert change[0] == pytest.approx(2) and change[1:].max() < 1e-4
