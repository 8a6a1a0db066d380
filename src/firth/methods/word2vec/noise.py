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
from firth.methods.simd import prefetch_row

_ONE = 2**32 - 1
_STAY, _ALIAS, _KEEP = 0, 1, 2


class Noise(NamedTuple):
    baseline: NDArray[np.uint32]
    """Walker's alias table for p. For each word: the chance to stay, the alias, and the chance to keep either.

    They stand side by side so that a draw costs one cache miss.
    """
    excess: NDArray[np.uint32]
    """The alias table for max(q - p, 0)."""


def noise_tables(baseline_counts: NDArray[np.int64], counts: NDArray[np.int64], exponent: float) -> Noise:
    p, q = ((each > 0) * np.maximum(each, 1.0) ** exponent for each in (baseline_counts, counts))
    p, q = p / p.sum(), q / q.sum()
    excess = np.maximum(q - p, 0)
    table, keep = _alias_table(p), chances(q / p)
    return Noise(np.column_stack([table, keep, keep[table[:, _ALIAS]]]), _alias_table(excess if excess.any() else q))


def chances(probabilities: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Probabilities as thresholds for `happens`."""
    return (np.minimum(probabilities, 1) * _ONE).astype(np.uint32)


@step
def happens(bits: Key, chance: np.uint32) -> bool:
    """Decided by a draw's lower half. A chance of 0 never happens, and one of 1 always does."""
    return bool(min(np.uint32(bits), np.uint32(_ONE - 1)) < chance)


@step
def expect_draw(noise: Noise, key: Key) -> None:
    """Ask the cache for what `draw_noise` will read under this key."""
    prefetch_row(noise.baseline, below(key, len(noise.baseline)))


@step
def draw_noise(noise: Noise, key: Key) -> int:
    word, slot, aliased = _from_table(noise.baseline, key)
    if happens(draw(key, 0), noise.baseline[slot, _KEEP + aliased]):
        return word
    return _from_table(noise.excess, draw(key, 1))[0]


@step
def _from_table(table: NDArray[np.uint32], bits: Key) -> tuple[int, int, bool]:
    """A word, the slot that gave it, and whether it is that slot's alias."""
    slot = below(bits, len(table))
    alias, aliased = int(np.int64(table[slot, _ALIAS])), not happens(bits, table[slot, _STAY])
    return alias if aliased else slot, slot, aliased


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
