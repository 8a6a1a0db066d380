"""Reading word2vec's text and binary formats."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from firth.errors import InputError
from firth.files import File, PathLike, undecodable
from firth.vectors.vectors import Vectors

Rows = Iterator[tuple[bytes, NDArray[np.float32]]]


def load_vectors(path: PathLike) -> Vectors:
    """Read a word2vec file: binary if its name ends in .bin, else text."""
    file = File(Path(path))
    with file.binary() as stream:
        header = stream.readline(100).split()
        if len(header) != 2 or not all(field.isdigit() for field in header):
            raise InputError(
                f"{file} does not start with a word2vec header, the numbers of rows and dimensions."
            )
        count, dim = map(int, header)
        read = _binary_rows if file.plain_name.suffix.lower() == ".bin" else _text_rows
        rows = list(read(stream, dim, file))
    if len(rows) != count or not rows:
        raise InputError(
            f"{file} has {len(rows):,} rows, but its header says {count:,}. Copy or write it again."
        )
    try:
        words = [word.decode() for word, _ in rows]
    except UnicodeError as error:
        raise undecodable(file, "utf-8", error) from None
    return Vectors(words, [vector for _, vector in rows])


def _text_rows(stream: IO[bytes], dim: int, file: File) -> Rows:
    for number, line in enumerate(stream, 2):
        if fields := line.split():
            try:
                yield fields[0], np.array(fields[1:], np.float32).reshape(dim)
            except ValueError:
                raise InputError(f"{file}, line {number}: expected a word and {dim} numbers.") from None


def _binary_rows(stream: IO[bytes], dim: int, file: File) -> Rows:
    data, start = stream.read(), 0
    while (space := data.find(b" ", start)) >= 0 and space + 1 + 4 * dim <= len(data):
        yield data[start:space].lstrip(b"\n"), np.frombuffer(data, "<f4", dim, space + 1)
        start = space + 1 + 4 * dim
