"""The .npz file in which a study keeps a model: its matrix, and as JSON its words and how it was trained."""

import json
from pathlib import Path

import numpy as np

from firth.errors import InputError
from firth.files import UNREADABLE
from firth.output import written
from firth.vectors.vectors import Vectors


def write_archive(vectors: Vectors, path: Path) -> None:
    text = json.dumps([vectors.words, vectors.training]).encode()
    with written(path) as partial:
        np.savez(partial, matrix=vectors.matrix, json=np.frombuffer(text, np.uint8))


def read_archive(path: Path, limit: int | None = None) -> Vectors:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            words, training = json.loads(stored["json"].tobytes())
            return Vectors(words[:limit], stored["matrix"][:limit], training)
    except (*UNREADABLE, TypeError):
        raise InputError(
            f"{path} is not a whole model kept by a study. For arrays of your own, use firth.Vectors(words, matrix)."
        ) from None
