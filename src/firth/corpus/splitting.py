"""Sentences cut into strings, each distinct one numbered: the only pass that looks at every byte of the text."""

import string
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firth.corpus.tokens import ASCII_GAPS
from firth.jit import kernel, step

_SPACE = ord(" ")


class Split(NamedTuple):
    strings: pa.Array
    """The distinct ones."""
    occurrences: NDArray[np.int32]
    """Indices into `strings`."""
    offsets: NDArray[np.int64]
    """Where each sentence starts in `occurrences`, and where the last ends."""


class _Distinct(NamedTuple):
    """A hash table of strings that lie end to end. String n is text[ends[n] : ends[n + 1]]."""

    text: NDArray[np.uint8]
    ends: NDArray[np.int64]
    slots: NDArray[np.int32]
    """n + 1, or 0 where free. A power of two long, and never more than half full."""


def split(sentences: pa.Array, at_punctuation: bool = False, lower: bool = False) -> Split:
    """Cut large strings at ASCII white space. Both options touch ASCII characters only."""
    gaps = (ASCII_GAPS if at_punctuation else string.whitespace).encode()
    mapping = bytes.maketrans(gaps, b" " * len(gaps))
    bounds = np.frombuffer(sentences.buffers()[1], np.int64)[sentences.offset :][: len(sentences) + 1]
    text = np.frombuffer(sentences.buffers()[2], np.uint8)
    most = (len(text) + len(sentences)) // 2 + 1
    distinct = _Distinct(np.empty_like(text), np.zeros(most + 1, np.int64), np.zeros(2 << most.bit_length(), np.int32))
    occurrences, offsets = np.empty(most, np.int32), np.zeros(len(sentences) + 1, np.int64)
    count = _split(
        text, bounds, np.frombuffer(mapping.lower() if lower else mapping, np.uint8), distinct, occurrences, offsets
    )
    strings = pa.LargeStringArray.from_buffers(count, pa.py_buffer(distinct.ends), pa.py_buffer(distinct.text))
    return Split(strings, occurrences[: offsets[-1]], offsets)


@kernel
def _split(
    text: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    mapping: NDArray[np.uint8],
    distinct: _Distinct,
    occurrences: NDArray[np.int32],
    offsets: NDArray[np.int64],
) -> int:
    """Each string is written after the distinct ones, and stays there if it is new. Returns their number."""
    count = found = 0
    for sentence in range(len(bounds) - 1):
        place, stop = bounds[sentence], bounds[sentence + 1]
        while place < stop:
            end, code = distinct.ends[count], np.uint64(0)
            while place < stop and mapping[text[place]] != _SPACE:
                byte = mapping[text[place]]
                distinct.text[end] = byte
                code = (code + np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
                place, end = place + 1, end + 1
            place += 1
            if end > distinct.ends[count]:
                distinct.ends[count + 1] = end
                number = _number(distinct, count, int(np.int64(code >> np.uint64(32))))
                occurrences[found] = number
                count, found = count + (number == count), found + 1
        offsets[sentence + 1] = found
    return count


@step
def _number(distinct: _Distinct, new: int, slot: int) -> int:
    """The number of the string that equals string `new`, which is entered if there is none."""
    text, ends, slots = distinct
    length = ends[new + 1] - ends[new]
    while slots[slot & (len(slots) - 1)]:
        other = slots[slot & (len(slots) - 1)] - 1
        if ends[other + 1] - ends[other] == length:
            same = 0
            while same < length and text[ends[other] + same] == text[ends[new] + same]:
                same += 1
            if same == length:
                return int(np.int64(other))
        slot += 1
    slots[slot & (len(slots) - 1)] = new + 1
    return new
