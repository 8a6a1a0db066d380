"""Negative samples that follow a view's own counts exactly, yet nearly always equal its twin's.

A draw from the baseline's distribution p is kept with probability min(1, q/p), and is otherwise replaced
by a draw from max(q - p, 0), normalised. The result has the view's distribution q, and differs from the
baseline's draw as rarely as it can.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth.draws import Key, below, draw
from firth.jit import kernel, step

_ONE = 2**32 - 1


class Noise(NamedTuple):
    baseline: NDArray[np.uint32]
    """Walker's alias table for p. For each word: the chance to stay, and the alias."""
    keep: NDArray[np.uint32]
    excess: NDArray[np.uint32]
    """The alias table for max(q - p, 0)."""


def noise_tables(baseline_counts: NDArray[np.int64], counts: NDArray[np.int64], exponent: float) -> Noise:
    p, q = ((each > 0) * np.maximum(each, 1.0) ** exponent for each in (baseline_counts, counts))
    p, q = p / p.sum(), q / q.sum()
    excess = np.maximum(q - p, 0)
    return Noise(_alias_table(p), chances(q / p), _alias_table(excess if excess.any() else q))


def chances(probabilities: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Probabilities as thresholds for `happens`."""
    return (np.minimum(probabilities, 1) * _ONE).astype(np.uint32)


@step
def happens(bits: Key, chance: np.uint32) -> bool:
    """Decided by a draw's lower half. A chance of 0 never happens, and one of 1 always does."""
    return bool(min(np.uint32(bits), np.uint32(_ONE - 1)) < chance)


@step
def draw_noise(noise: Noise, key: Key) -> int:
    word = _from_table(noise.baseline, key)
    return word if happens(draw(key, 0), noise.keep[word]) else _from_table(noise.excess, draw(key, 1))


@step
def _from_table(table: NDArray[np.uint32], bits: Key) -> int:
    word = below(bits, len(table))
    alias = int(np.int64(table[word, 1]))
    return word if happens(bits, table[word, 0]) else alias


def _alias_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]:
    stay = weights * (len(weights) / weights.sum())
    alias = np.arange(len(weights))
    _pair_up(stay, alias, np.flatnonzero(stay < 1), np.flatnonzero(stay >= 1))
    return np.stack([chances(stay), alias.astype(np.uint32)], axis=1)


@kernel
def _pair_up(
    stay: NDArray[np.float64], alias: NDArray[np.int64], light: NDArray[np.int64], heavy: NDArray[np.int64]
) -> None:
    """Fill each light word's slot from a heavy word. One that turns light is filled from the next."""
    giver = 0
    for word in light[: len(light) if len(heavy) else 0]:
        alias[word] = heavy[giver]
        stay[heavy[giver]] -= 1 - stay[word]
        while stay[heavy[giver]] < 1 and giver + 1 < len(heavy):
            alias[heavy[giver]] = heavy[giver + 1]
            stay[heavy[giver + 1]] -= 1 - stay[heavy[giver]]
            giver += 1
