"""Vectors that were trained elsewhere, in the place of a method's runs."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from firth.errors import FirthWarning, InputError
from firth.files import sha256
from firth.vectors.reading import load_vectors
from firth.vectors.vectors import Vectors


@dataclass(frozen=True)
class VectorFiles:
    """Run n is the n-th file, cut down to the words that have a vector in all of them."""

    name: ClassVar[str] = "vectors"
    version: ClassVar[int] = 1

    paths: tuple[str, ...]
    digests: tuple[str, ...]
    limit: int | None
    sizes: tuple[int, ...]
    words: tuple[str, ...]
    """In the first file's order."""

    @classmethod
    def read(cls, paths: Sequence[Path], limit: int | None) -> "VectorFiles":
        shared: list[str] = []
        sizes: list[int] = []
        for path in paths:
            vectors = load_vectors(path, limit=limit)
            own = dict.fromkeys(word for word, has in zip(vectors.words, vectors.present, strict=True) if has)
            shared = [word for word in shared if word in own] if sizes else list(own)
            sizes.append(len(vectors))
            if not shared:
                raise InputError(f"No word has a vector both in {path} and in the files before it. Check the files.")
        resolved = tuple(str(path.resolve()) for path in paths)
        return cls(resolved, tuple(map(sha256, paths)), limit, tuple(sizes), tuple(shared))

    def load(self, run: int) -> Vectors:
        path = Path(self.paths[run - 1])
        if sha256(path) != self.digests[run - 1]:
            raise InputError(f"{path} was replaced while the study ran. Run the study again.")
        with warnings.catch_warnings(action="ignore", category=FirthWarning):  # They were given at the first reading.
            vectors = load_vectors(path, limit=self.limit)
        rows = [vectors.rows(word, exact=True)[0] for word in self.words]
        return Vectors(self.words, vectors.matrix[rows], copy=False)
