"""The .npz file in which a study keeps a model: its matrix, and as JSON its words and how it was trained."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from firth.errors import InputError
from firth.files import UNREADABLE, File
from firth.output import written
from firth.vectors.vectors import Vectors


def write_archive(vectors: Vectors, path: Path) -> None:
    text = json.dumps([vectors.words, vectors.training]).encode()
    write_arrays(path, {"matrix": vectors.matrix, "json": np.frombuffer(text, np.uint8)})


def write_arrays(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """As `np.savez`, which in NumPy 2.0 leaves its file open on a full disk, and prints a traceback later."""
    with written(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """All the arrays of an .npz file, or one of `UNREADABLE` if any byte that matters has changed.

    `np.load` reads only as much as an array's header asks for, and a zip compares its checksum only at the end.
    """
    arrays = {}
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                try:
                    arrays[name.removesuffix(".npy")] = np.lib.format.read_array(member)
                except (SyntaxError, TokenError, TypeError):
                    raise ValueError(f"The header of {name} is damaged.") from None
                if member.read(1):
                    raise ValueError(f"{name} is longer than its header says.")
        file.seek(-12, 2)  # The number of members, in the zip's last record.
        if int.from_bytes(file.read(2), "little") != len(arrays):
            raise ValueError("An array is missing.")
    return arrays


def read_archive(path: Path | File, limit: int | None = None) -> Vectors:
    try:
        stored = read_arrays(path.on_disk if isinstance(path, File) else path)
        words, training = json.loads(stored["json"].tobytes())
        return Vectors(words[:limit], stored["matrix"][:limit], training)
    except (*UNREADABLE, TypeError):
        raise InputError(
            f"{path} is not a whole model kept by a study. For arrays of your own, use firth.Vectors(words, matrix)."
        ) from None
