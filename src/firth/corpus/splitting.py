"""Sentences cut into strings, each distinct one numbered: the only pass that looks at every byte of the text."""

import string
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firth.corpus.tokens import ASCII_GAPS, INNER_MARKS
from firth.jit import kernel, step

FIRST_SLOTS = 1 << 18
_SPACE = ord(" ")
_APOSTROPHE, _GRAVE, _QUOTE = INNER_MARKS.encode()


class _Table(NamedTuple):
    """A hash table of strings that lie end to end. String n is text[ends[n] : ends[n + 1]]."""

    text: NDArray[np.uint8]
    ends: NDArray[np.int64]
    codes: NDArray[np.int32]
    slots: NDArray[np.int32]
    """n + 1, or 0 where free. A power of two long, and no longer than need be, so that it stays in the cache."""


class Splitter:
    """Cuts at ASCII white space, and numbers the strings as they first come. Both options touch ASCII only.

    An apostrophe or quotation mark between two characters beyond ASCII stays, for the token rule to judge.
    """

    def __init__(self, at_punctuation: bool = False, lower: bool = False) -> None:
        gaps = (ASCII_GAPS if at_punctuation else string.whitespace).encode()
        mapping = bytes.maketrans(gaps, b" " * len(gaps))
        self._mapping = np.frombuffer(mapping.lower() if lower else mapping, np.uint8)
        self._table = _Table(
            np.empty(0, np.uint8), np.zeros(1, np.int64), np.empty(0, np.int32), np.zeros(FIRST_SLOTS, np.int32)
        )
        self.count = 0

    def strings(self) -> pa.Array:
        return pa.LargeStringArray.from_buffers(
            self.count, pa.py_buffer(self._table.ends), pa.py_buffer(self._table.text)
        )

    def split(self, sentences: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The number of each string in these large strings, and where each sentence starts among those."""
        bounds = np.frombuffer(sentences.buffers()[1], np.int64)[sentences.offset :][: len(sentences) + 1]
        text = np.frombuffer(sentences.buffers()[2], np.uint8)
        occurrences = np.empty((len(text) + len(sentences)) // 2 + 1, np.int32)
        offsets = np.zeros(len(sentences) + 1, np.int64)
        while True:
            spelled, ends, codes, slots = self._table
            full, used = len(slots) // 2, int(ends[self.count])
            self._table = _Table(
                _with_room(spelled, used, used + len(text)),
                _with_room(ends, self.count + 1, full + 1),
                _with_room(codes, self.count, full),
                slots,
            )
            self.count = _split(text, bounds, self._mapping, self._table, self.count, occurrences, offsets)
            if self.count < full:
                return occurrences[: offsets[-1]], offsets
            self._table = self._table._replace(slots=np.zeros(2 * len(slots), np.int32))
            _enter_all(self._table, self.count)


def _with_room(values: NDArray[Any], used: int, size: int) -> NDArray[Any]:
    if size <= len(values):
        return values
    larger = np.empty(max(size, 2 * len(values)), values.dtype)
    larger[:used] = values[:used]
    return larger


@kernel
def _split(
    text: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    mapping: NDArray[np.uint8],
    table: _Table,
    count: int,
    occurrences: NDArray[np.int32],
    offsets: NDArray[np.int64],
) -> int:
    """Each string is written after the known ones, and stays there if it is new.

    Returns their number. Stops early when the table is half full.
    """
    found, one = 0, np.uint64(1)  # Unsigned places spare each byte the test for a negative index.
    for sentence in range(len(bounds) - 1):
        place, stop = np.uint64(bounds[sentence]), np.uint64(bounds[sentence + 1])
        while place < stop:
            start = end = np.uint64(table.ends[count])
            code = np.uint64(0)
            while place < stop:
                byte = mapping[text[place]]
                if byte == _SPACE:
                    if end == start or table.text[end - one] < 128 or not _is_inner_mark(text, place, stop):
                        break
                    byte = text[place]
                table.text[end] = byte
                code = (code + np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
                place, end = place + one, end + one
            place += one
            if end > start:
                table.ends[count + 1], table.codes[count] = end, code >> np.uint64(33)
                number = _number(table, count)
                occurrences[found] = number
                count, found = count + (number == count), found + 1
                if 2 * count == len(table.slots):
                    return count
        offsets[sentence + 1] = found
    return count


@step
def _is_inner_mark(text: NDArray[np.uint8], place: np.uint64, stop: np.uint64) -> bool:
    byte, after = text[place], place + np.uint64(1)
    return bool(after < stop and text[after] >= 128 and (byte == _APOSTROPHE) | (byte == _GRAVE) | (byte == _QUOTE))


@kernel
def _enter_all(table: _Table, count: int) -> None:
    for number in range(count):
        _number(table, number)


@step
def _number(table: _Table, new: int) -> int:
    """The number of the string that equals string `new`, which is entered if there is none."""
    text, ends, codes, slots = table
    length, slot = ends[new + 1] - ends[new], np.int64(codes[new])
    while slots[slot & (len(slots) - 1)]:
        other = slots[slot & (len(slots) - 1)] - 1
        if codes[other] == codes[new] and ends[other + 1] - ends[other] == length:
            same = 0
            while same < length and text[np.uint64(ends[other] + same)] == text[np.uint64(ends[new] + same)]:
                same += 1
            if same == length:
                return int(np.int64(other))
        slot += 1
    slots[slot & (len(slots) - 1)] = new + 1
    return new
