"""Word vectors, to be asked and saved."""

import json
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xopen import xopen

from firth.base.errors import FirthError, InputError, NoVector, SettingsError, check_positive, some, warn
from firth.base.files import UNREADABLE, File, PathLike
from firth.base.output import written
from firth.corpus.tokens import fold

_TURKISH_SHARE = 0.02
"""Far more of a Turkish vocabulary has a dotless i, and far less of any that only quotes Turkish names."""
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in (0x0133, *range(0xFB00, 0xFB07))}
_TYPOGRAPHY = _LIGATURES | {0x2019: "'", 0x02BC: "'", 0x05F3: "'", 0x05F4: '"', 0x0640: ""}
"""Ligatures, apostrophes, Hebrew's geresh and gershayim, and Arabic's tatweel."""
_DOTLESS, _DOTTED = "\u0131", "i\u0307"


class Spellings:
    """A file of vectors does not say its language, so its words show whether I is the capital of a dotless i."""

    def __init__(self, words: Sequence[str]) -> None:
        self._turkish = sum(_DOTLESS in word for word in words) > _TURKISH_SHARE * len(words)
        self._rows: dict[str, list[int]] = {}
        for row, word in enumerate(words):
            self._rows.setdefault(self._lower(word), []).append(row)

    def rows(self, word: str) -> list[int]:
        """The rows that differ only in letter case; failing those, the ones that differ in typography too."""
        key = self._lower(word)
        if self._turkish and "I" in word and key != fold(word) and fold(word) in self._rows:
            warn(f"The vectors look Turkish, so {word!r} is read as {key!r}. For {fold(word)!r}, write that.")
        return self._rows.get(key) or self._rows.get(_plain(key)) or self._ornate.get(_plain(key), [])

    def _lower(self, word: str) -> str:
        if self._turkish:
            return fold(unicodedata.normalize("NFC", word).replace("I", _DOTLESS)).replace(_DOTTED, "i")
        return fold(word)

    @cached_property
    def _ornate(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for key, rows in self._rows.items():
            if not key.isascii() and (plain := _plain(key)) != key:
                found.setdefault(plain, rows)
        return found


def _plain(key: str) -> str:
    return key.translate(_TYPOGRAPHY).replace(_DOTTED, "i") or key


def is_binary(path: PathLike) -> bool:
    """Which format a name asks for."""
    suffix = File(Path(path)).plain_name.suffix.lower()
    if suffix not in (".bin", ".txt", ".vec"):
        raise SettingsError(f"{path} names no vector format. End it in .bin (binary), .txt or .vec (text).")
    return suffix == ".bin"


_SCORES_AT_ONCE = 1 << 24


def highest(scores: NDArray[np.float32], top: int) -> NDArray[np.int64]:
    """The places of so many, the highest first. Ties go to the earlier place, and -inf is no score."""
    last = len(scores) - min(top, len(scores))
    best = np.flatnonzero(scores >= max(np.partition(scores, last)[last], np.finfo(np.float32).min))
    return best[np.argsort(-scores[best], kind="stable")[:top]]


class Vectors:
    """One float32 row for each word.

    A row of zeros means that the word has no vector: it is nobody's neighbour, and has none.
    `training` records how the vectors were made: the settings, the seed, the loss per epoch.
    With `copy=False`, a float32 matrix is taken over and made read-only instead of being copied.
    """

    def __init__(
        self, words: Sequence[str], matrix: ArrayLike, training: Mapping[str, Any] | None = None, *, copy: bool = True
    ) -> None:
        self.words = tuple(words)
        self.matrix: NDArray[np.float32] = np.array(matrix, np.float32, order="C", copy=copy or None)
        self.matrix.flags.writeable = False
        self.training = dict(training or {})
        self._rows = {word: row for row, word in enumerate(self.words)}
        if self.matrix.ndim != 2 or not len(self.matrix) == len(self.words) == len(self._rows):
            raise InputError(
                f"{len(self.words)} words, {len(self._rows)} of them distinct, do not fit a matrix of shape "
                f"{self.matrix.shape}. Give one row for each word, and each word once."
            )
        sums = np.einsum("ij->i", self.matrix, dtype=np.float64)  # Spares a mask as large as the matrix.
        if len(broken := np.flatnonzero(~np.isfinite(sums))):
            raise InputError(f"The vector of {self.words[broken[0]]!r} holds NaN or infinity. Remove that row.")

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._rows or bool(self.rows(word))

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        return np.asarray(self.matrix[self.row(word)])

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.matrix.shape[1]} dimensions>"

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        """Which words have a vector."""
        return np.asarray(self.matrix.any(axis=1))

    @cached_property
    def unit(self) -> NDArray[np.float32]:
        """The rows scaled to length 1."""
        lengths = np.sqrt(np.einsum("ij,ij->i", self.matrix, self.matrix, dtype=np.float64))
        unit = np.empty_like(self.matrix)
        np.divide(self.matrix, np.where(self.present, lengths, 1)[:, None], out=unit, casting="same_kind")
        unit.flags.writeable = False
        return unit

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.words)

    def rows(self, word: str, exact: bool = False) -> list[int]:
        """The rows that spell this word in any letter case, or else in any typography, in file order; or exactly."""
        if exact:
            return [self._rows[word]] if word in self._rows else []
        return self._spellings.rows(word)

    def present_words(self) -> list[str]:
        return [self.words[row] for row in np.flatnonzero(self.present)]

    def over(self, words: Sequence[str]) -> "Vectors":
        """The rows of these words, with zeros for those that are not here."""
        rows = np.array([self._rows.get(word, -1) for word in words], np.int64)
        matrix = np.zeros((len(rows), self.matrix.shape[1]), np.float32)
        matrix[rows >= 0] = self.matrix[rows[rows >= 0]]
        return Vectors(words, matrix, self.training, copy=False)

    def _move(self, rows: NDArray[np.integer], values: NDArray[np.floating]) -> None:
        """Change these rows in place, in a copy that nobody else holds. None may be zero, before or after."""
        units = values / np.linalg.norm(values, axis=-1, keepdims=True)
        for matrix, new in ((self.unit, units), (self.matrix, values)):
            matrix.flags.writeable = True
            matrix[rows] = new
            matrix.flags.writeable = False

    def row(self, word: str) -> int:
        rows = self.rows(word, exact=True) or self.rows(word)
        if not rows:
            raise InputError(
                f"{word!r} is not among the {len(self):,} words. Check its spelling and any --limit, or "
                "train with a lower --min-count."
            )
        if not self.present[rows[0]]:
            raise NoVector(word)
        return rows[0]

    def cosine(self, first: str, second: str) -> float:
        """How alike two words' vectors are."""
        cosine = float(self.unit[self.row(first)] @ self.unit[self.row(second)])
        return max(-1.0, min(cosine, 1.0))  # Rounding can carry it just past either.

    def neighbors(self, word: str, top: int = 10) -> list[tuple[str, float]]:
        """The nearest words by cosine, without the word itself. Ties go to the earlier row.

        The word is looked up as spelled, and failing that as the first row that differs only in letter case.
        """
        check_positive(top=top)
        rows, cosines = self.nearest([self.row(word)], min(top, len(self)))
        return [(self.words[row], float(cosine)) for row, cosine in zip(rows[0], cosines[0], strict=True) if row >= 0]

    def most_similar(
        self, positive: str | Sequence[str] = (), negative: str | Sequence[str] = (), topn: int = 10
    ) -> list[tuple[str, float]]:
        """The words nearest to the sum of some words' unit vectors less that of others, as gensim gives them.

        `most_similar(["king", "woman"], ["man"])` answers "man is to king as woman is to what?". The given words are
        left out.
        """
        check_positive(topn=topn)
        added, taken = (
            [self.row(w) for w in ([side] if isinstance(side, str) else side)] for side in (positive, negative)
        )
        query = self.unit[added].sum(axis=0) - self.unit[taken].sum(axis=0)
        if not query.any():
            raise SettingsError("These words give no direction. Give at least one, and none on both sides.")
        cosines = (self.unit @ (query / np.linalg.norm(query))).clip(-1, 1)
        cosines[~self.present] = cosines[added + taken] = -np.inf
        return [(self.words[row], float(cosines[row])) for row in highest(cosines, topn)]

    def nearest(
        self, rows: Sequence[int] | NDArray[np.integer], top: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """For each row, its `top` nearest rows and their cosines; -1 and NaN where there are too few."""
        queries = np.asarray(rows, np.int64)
        nearest = np.full((len(queries), top), -1)
        cosines = np.full((len(queries), top), np.nan, np.float32)
        size = max(1, _SCORES_AT_ONCE // len(self))
        for first in range(0, len(queries), size):
            block = self.unit[queries[first : first + size]] @ self.unit.T
            block[:, ~self.present] = -np.inf
            for index, scores in enumerate(block, first):
                if self.present[queries[index]]:
                    scores[queries[index]] = -np.inf
                    best = highest(scores, top)
                    nearest[index, : len(best)] = best
                    cosines[index, : len(best)] = np.clip(scores[best], -1, 1)
        return nearest, cosines

    def save(self, path: PathLike) -> None:
        """Write word2vec's binary format to .bin, or its text to .txt or .vec; .gz or the like may follow."""
        binary = is_binary(path)
        try:
            encoded = [word.encode() for word in self.words]
        except UnicodeEncodeError as error:
            raise InputError(f"The word {error.object!r} is not valid Unicode. Rename or remove it.") from None
        for word in encoded:
            if word.split() != [word] or b"\0" in word:
                raise InputError(
                    f"The word {word.decode()!r} is empty or holds white space or NUL, which word2vec's formats "
                    "cannot store. Replace that character with '_'."
                )
        numbers = b" ".join([b"%.9g"] * self.matrix.shape[1])  # Nine digits bring every float32 back exactly.
        with written(path) as partial, xopen(partial, "wb", threads=0) as out:
            out.write(b"%d %d\n" % self.matrix.shape)
            for word, row in zip(encoded, self.matrix.astype("<f4", copy=False), strict=True):
                out.write(b"%b %b\n" % (word, row.tobytes() if binary else numbers % tuple(row.tolist())))

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors, without the words that have no vector: gensim gives those NaN."""
        try:
            from gensim.models import KeyedVectors
        except ImportError as error:
            raise FirthError(f"to_gensim needs gensim ({error}). Run: pip install gensim") from None
        if absent := [repr(self.words[row]) for row in np.flatnonzero(~self.present)]:
            warn(f"Words that have no vector are left out of the KeyedVectors: {some(absent)}.")
        keyed = KeyedVectors(self.matrix.shape[1])
        if len(rows := np.flatnonzero(self.present)):
            keyed.add_vectors([self.words[row] for row in rows], self.matrix[rows])
        return keyed

    @classmethod
    def from_gensim(cls, keyed_vectors: Any) -> Self:
        """A copy of gensim's KeyedVectors, in their order. Keys that are integers become their digits."""
        if not hasattr(keyed_vectors, "index_to_key"):
            raise InputError(f"from_gensim takes KeyedVectors, not a {type(keyed_vectors).__name__}. Give model.wv.")
        # gensim marks a row that it allocated and never filled with the key None.
        keys = {row: str(key) for row, key in enumerate(keyed_vectors.index_to_key) if key is not None}
        return cls(list(keys.values()), keyed_vectors.vectors[list(keys)], copy=False)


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
