"""Writing word2vec's text and binary formats."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xopen import xopen

from firth.errors import InputError, SettingsError
from firth.files import File, PathLike
from firth.output import written


def is_binary(path: PathLike) -> bool:
    """Which format a name asks for."""
    suffix = File(Path(path)).plain_name.suffix.lower()
    if suffix not in (".bin", ".txt", ".vec"):
        raise SettingsError(f"{path} names no vector format. End it in .bin (binary), .txt or .vec (text).")
    return suffix == ".bin"


def write_vectors(path: PathLike, words: Sequence[str], matrix: NDArray[np.float32]) -> None:
    binary = is_binary(path)
    try:
        encoded = [word.encode() for word in words]
    except UnicodeEncodeError as error:
        raise InputError(f"The word {error.object!r} is not valid Unicode. Rename or remove it.") from None
    for word in encoded:
        if word.split() != [word] or b"\0" in word:
            raise InputError(
                f"The word {word.decode()!r} is empty or holds white space or NUL, which word2vec's formats "
                "cannot store. Replace that character with '_'."
            )
    numbers = b" ".join([b"%.9g"] * matrix.shape[1])  # Nine digits bring every float32 back exactly.
    with written(path) as partial, xopen(partial, "wb", threads=0) as out:
        out.write(b"%d %d\n" % matrix.shape)
        for word, row in zip(encoded, matrix.astype("<f4", copy=False), strict=True):
            out.write(b"%b %b\n" % (word, row.tobytes() if binary else numbers % tuple(row.tolist())))
