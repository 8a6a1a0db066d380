"""The rows of a text or a binary vector file, a block at a time."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray

from firth.errors import InputError
from firth.files import File, undecodable

HEADER = re.compile(r"[ \t]*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t\r]*")
_FIELD = re.compile(r"[^ \t]+")  # str.split would also cut words at U+00A0, U+0085 and U+2028.
_BLOCK_ROWS = 1024
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Block:
    words: Sequence[str]
    matrix: NDArray[np.float32]
    unit: str
    """What `positions` count: "line" or "row"."""
    positions: Sequence[int]

    def place(self, index: int) -> str:
        return f"{self.unit} {self.positions[index]}"


def is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def text_rows(source: Iterable[str], file: File, encoding: str, limit: int | None) -> Iterator[Block]:
    """Lines of a word and its numbers. Without a header, the first line gives the dimension."""
    lines = _lines(source, file, encoding)
    if (first := next(lines, None)) is None:
        return
    if header := HEADER.fullmatch(first[1]):
        count, dim = map(int, header.groups())
    else:
        count, dim = None, len(list(itertools.takewhile(is_number, _FIELD.findall(first[1])[:0:-1])))
        lines = itertools.chain([first], lines)
    if not dim:
        raise InputError(
            f"{file}, line {first[0]}: {first[1][:40]!r} is neither a header (rows and dimensions) nor a "
            "word and its numbers. Give a word2vec, fastText .vec or GloVe file."
        )
    found, wanted = 0, itertools.islice(lines, _stop(count, limit))
    while batch := list(itertools.islice(wanted, _BLOCK_ROWS)):
        block = _text_block(batch, dim, file)
        if count is None and not found:
            _check_are_words(block.words, file)
        found += len(batch)
        yield block
    _check_count(file, found, count, limit)


def _lines(source: Iterable[str], file: File, encoding: str) -> Iterator[tuple[int, str]]:
    number = 1
    try:
        for number, line in enumerate(source, 1):
            if not line.isascii():
                line.encode(encoding, "surrogateescape").decode(encoding)
            if line := line.strip(" \t\n"):
                yield number, line
    except UnicodeError as error:
        raise undecodable(f"{file}, line {number},", encoding, error) from None


def _text_block(batch: Sequence[tuple[int, str]], dim: int, file: File) -> Block:
    try:
        words, numbers = zip(*(_split(line, dim) for _, line in batch), strict=True)
        with np.errstate(over="ignore"):
            matrix = np.loadtxt(numbers, np.float32, comments=None, ndmin=2).reshape(len(batch), dim)
    except ValueError:
        if len(batch) > 1:
            for one in batch:
                _text_block([one], dim, file)
        number, line = batch[0]
        raise InputError(
            f"{file}, line {number}: expected a word and {dim:,} numbers such as -0.25, but found "
            f"{len(_FIELD.findall(line)):,} fields starting {line[:40]!r}. Mend the line, copy the file "
            "again, or stop before it with --limit."
        ) from None
    return Block(words, matrix, "line", [number for number, _ in batch])


def _split(line: str, dim: int) -> tuple[str, str]:
    """The word, which may hold spaces, and the text of its numbers."""
    word, _, numbers = line.partition(" ")
    if numbers.count(" ") == dim - 1 and numbers and numbers.isascii() and "\t" not in line:
        return word, numbers
    fields = list(_FIELD.finditer(line))
    # A number among the word's later parts is more likely one too many, or a lost line break.
    if len(fields) <= dim or any(is_number(field[0]) for field in fields[1:-dim]):
        raise ValueError
    numbers = line[fields[-dim].start() :]
    if not all(field[0].split() == [field[0]] for field in fields[-dim:]):
        raise ValueError
    return line[: fields[-dim - 1].end()], numbers


def _check_are_words(words: Sequence[str], file: File) -> None:
    """With no header to vouch for it, a bare matrix or a list of rated pairs would pass for vectors."""
    if all(_FIELD.fullmatch(word) is None or ("." in word and is_number(word)) for word in words):
        raise InputError(
            f"{file} does not look like word vectors: its lines start with {words[0][:40]!r} and the like, "
            "not with one word. If these are the words, add a first line that gives rows and dimensions."
        )


def binary_rows(stream: IO[bytes], file: File, encoding: str, limit: int | None) -> Iterator[Block]:
    """Rows of a word, a space and little-endian float32s, with or without a newline after each."""
    count, dim = map(int, stream.readline().split())
    if not dim:
        raise InputError(f"{file}, line 1: the header says 0 dimensions. Copy or write the file again.")
    rows = itertools.islice(_records(stream, file, encoding, count, dim), _stop(count, limit))
    found = 0
    while batch := list(itertools.islice(rows, _BLOCK_ROWS)):
        words, values = zip(*batch, strict=True)
        matrix = np.frombuffer(b"".join(values), "<f4").astype(np.float32).reshape(len(batch), dim)
        yield Block(words, matrix, "row", range(found + 1, found + len(batch) + 1))
        found += len(batch)
    _check_count(file, found, count, limit)


def _records(stream: IO[bytes], file: File, encoding: str, count: int, dim: int) -> Iterator[tuple[str, bytearray]]:
    data = bytearray()
    for row in itertools.count(1):
        while (space := data.find(b" ")) < 0 or len(data) < space + 1 + 4 * dim:
            if chunk := stream.read(_CHUNK_BYTES):
                data += chunk
            elif data.strip(b"\r\n"):
                raise InputError(
                    f"{file} ends inside row {row:,}: it has {row - 1:,} whole rows of {dim:,} numbers, but "
                    f"its header says {count:,}. {_way_out(row - 1)}"
                )
            else:
                return
        word, end = data[:space].lstrip(b"\n"), space + 1 + 4 * dim
        if not word or b"\n" in word or b"\0" in word:
            raise InputError(
                f"{file}, row {row}: {bytes(word[:30])!r} is not a word. The header's {dim:,} dimensions are "
                "wrong, the word before holds a space, or the file is damaged. Export it again, as text."
            )
        try:
            text = word.decode(encoding)
        except UnicodeError as error:
            raise undecodable(f"{file}, row {row},", encoding, error) from None
        yield text, data[space + 1 : end]
        del data[:end]


def _stop(count: int | None, limit: int | None) -> int | None:
    """The rows to read. A limit beyond the header's count must not hide rows beyond that count."""
    return limit if count is None or (limit is not None and limit <= count) else None


def _check_count(file: File, found: int, count: int | None, limit: int | None) -> None:
    if count is not None and found not in (count, _stop(count, limit)):
        raise InputError(f"{file} has {found:,} rows, but its header says {count:,}. {_way_out(min(found, count))}")


def _way_out(rows: int) -> str:
    return "Copy or write it again" + (f", or read its first rows with --limit {rows}." if rows else ".")
