"""Joining a table of metadata to the documents as they are read."""

import os
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path, PurePath, PurePosixPath

from firth.errors import InputError, some
from firth.files import COMPRESSED, File
from firth.tables.records import SUFFIXES, column_key, read_records
from firth.tables.rows import metadata_text

FILE_KEYS = ("file", "filename", "path", "filepath")
KEYS = (*FILE_KEYS, "id", "docid")
_INNER_SUFFIXES = (".tcf", ".tei", ".tei-p5")


class MetadataTable:
    """Rows by their key: the first of `KEYS` among the columns, or else the first column.

    A document that has a column of the key's name is matched by its value, and any other by its file's name.
    """

    def __init__(self, path: Path, notes: Counter[str]) -> None:
        self.file, self.notes = File(path), notes
        self.rows: dict[str, dict[str, str]] = {}
        self.key = ""
        self._read()
        self._by_name: defaultdict[str, list[tuple[tuple[str, ...], str]]] = defaultdict(list)
        for key in self.rows:
            named = PurePosixPath(key.replace("\\", "/"))
            self._by_name[named.name].append((named.parent.parts, key))
        self._used: set[str] = set()
        self._owners: dict[str, PurePath] = {}
        self._unmatched: list[str] = []

    def _read(self) -> None:
        format = SUFFIXES.get(self.file.plain_name.suffix.lower(), "csv")
        places: dict[str, str] = {}
        for place, values in read_records(self.file, format, self.notes, KEYS, remedy="Save it as UTF-8."):
            row = {name: metadata_text(value) for name, value in values.items()}
            if not self.key:
                usual = (name for key in KEYS for name in row if column_key(name) == key)
                self.key = next(usual, next(iter(row), ""))
            if not (key := _composed(row.get(self.key, ""))):
                self.notes["metadata rows with no key, skipped"] += 1
            elif key in places:
                raise InputError(
                    f"{self.file}, {place}: the key {key!r} in the column {self.key!r} is also at "
                    f"{places[key]}. Keep one row for each document, or name the key column 'file' or 'id'."
                )
            else:
                places[key], self.rows[key] = place, row
        if not self.rows:
            raise InputError(f"{self.file} has no row with a key. Give a header, and a row for each document.")

    def joined(self, document: dict[str, str], file: File | None) -> dict[str, str]:
        """The document's metadata with its row's. Where both have a value, the table's wins."""
        spelling = {column_key(name): name for name in document}
        by_file = column_key(self.key) in FILE_KEYS
        if column_key(self.key) in spelling and column_key(self.key) != "file":
            sought = _composed(document[spelling[column_key(self.key)]])
            key = sought if sought in self.rows else None
        elif file is not None and "file" not in spelling:
            sought, key = file.plain_name.name, self._row_of(PurePath(os.path.abspath(str(file))))  # noqa: PTH100
        else:
            sought = _composed(document.get(spelling.get("file", ""), ""))
            key = self._row_of(PurePath(sought)) if sought else None
        if key is None:
            self.notes["documents with no row in the metadata table"] += 1
            self._unmatched = [*self._unmatched, repr(sought)][:3]
            return document
        self._used.add(key)
        joined = dict(document)
        for column, value in self.rows[key].items():
            name = spelling.get(column_key(column), column)
            if not (by_file and column == self.key) and (value or name not in joined):
                if joined.get(name, "") not in ("", value):
                    self.notes[f"values of {name!r} replaced by the metadata table's"] += 1
                joined[name] = value
        return joined

    def _row_of(self, path: PurePath) -> str | None:
        """The key that names this file. Its folders must be the path's last; the most folders win."""
        parts = tuple(map(_composed, path.parent.parts))
        found = sorted(
            (-len(folders), key)
            for name in _short_names(_composed(path.name))
            for folders, key in self._by_name.get(name, ())
            if not folders or parts[-len(folders) :] == folders
        )
        if not found:
            return None
        if len(best := [key for depth, key in found if depth == found[0][0]]) > 1:
            raise InputError(f"{self.file}: the keys {some(best)} all name {path}. Keep one row for it.")
        if (owner := self._owners.setdefault(best[0], path)) != path:
            raise InputError(
                f"{self.file}: the key {best[0]!r} names both {owner} and {path}. Add folders or suffixes."
            )
        return best[0]

    def finish(self) -> None:
        if not self._used:
            raise InputError(
                f"{self.file}: no row matches a document. The key column {self.key!r} holds "
                f"{some(list(map(repr, self.rows)), 3)}, and the documents have {some(self._unmatched)}. "
                "Give file names in a column 'file', or values that the documents have in a column 'id'."
            )
        self.notes[f"metadata rows joined by the column {self.key!r}"] += len(self._used)
        self.notes["metadata rows that match no document"] += len(self.rows) - len(self._used)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _short_names(name: str) -> set[str]:
    """For a.vrt.xz also a.vrt and a, and the name under any other compression."""
    plain = File(Path(name)).plain_name
    stem = PurePath(plain.stem)
    shortest = stem.stem if stem.suffix.lower() in _INNER_SUFFIXES else stem.name
    return {name, plain.name, stem.name, shortest, *(plain.name + suffix for suffix in COMPRESSED)}
