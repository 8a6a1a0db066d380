"""Vectors that were trained elsewhere, in the place of a method's runs."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from firth.errors import FirthWarning, InputError
from firth.files import sha256
from firth.vectors.reading import load_vectors
from firth.vectors.vectors import Vectors


@dataclass(frozen=True)
class VectorFiles:
    """Run n is the n-th file, cut down to the words that have a vector in all of them."""

    places: tuple[str, ...] = field(compare=False)
    paths: tuple[str, ...]
    """Where the files lay when the study folder first saw them, which its results are filed under."""
    digests: tuple[str, ...]
    limit: int | None
    sizes: tuple[int, ...]
    words: tuple[str, ...]
    """In the first file's order."""
    name: str = "vectors"
    version: int = 1

    @classmethod
    def read(cls, paths: Sequence[Path], limit: int | None) -> "VectorFiles":
        shared: list[str] = []
        sizes: list[int] = []
        for path in paths:
            vectors = load_vectors(path, limit=limit)
            own = dict.fromkeys(vectors._present_words())
            shared = [word for word in shared if word in own] if sizes else list(own)
            sizes.append(len(vectors))
            if not shared:
                raise InputError(f"No word has a vector both in {path} and in the files before it. Check the files.")
        places = tuple(str(path.resolve()) for path in paths)
        return cls(places, places, tuple(map(sha256, paths)), limit, tuple(sizes), tuple(shared))

    def load(self, run: int) -> Vectors:
        path = Path(self.places[run - 1])
        if sha256(path) != self.digests[run - 1]:
            raise InputError(f"{path} was replaced while the study ran. Run the study again.")
        with warnings.catch_warnings(action="ignore", category=FirthWarning):  # They were given at the first reading.
            vectors = load_vectors(path, limit=self.limit)
        return Vectors(self.words, vectors._over(self.words).matrix, copy=False)
