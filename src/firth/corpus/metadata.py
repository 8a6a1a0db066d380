"""Joining metadata from tables and from files' names to the documents as they are read."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from firth.base.errors import InputError, some, warn
from firth.base.files import COMPRESSED, File, readable_path, shallow
from firth.base.records import SUFFIXES, metadata_row, read_records
from firth.base.wording import column_key, listed
from firth.corpus.listing import Listing, missing_in
from firth.corpus.options import IngestOptions, NamePattern

FILE_KEYS = ("file", "filename", "path", "filepath")
KEYS = (*FILE_KEYS, "id", "docid")
_INNER_SUFFIXES = (".tcf", ".tei", ".tei-p5")


Rows = list[tuple[str, dict[str, str]]]
"""Each row's file and place, and its values."""


class Metadata:
    """A file's name outranks a document's own columns, and each table outranks what came before it.

    Tables with the same columns, such as one for each year, are parts of one.
    """

    def __init__(self, options: IngestOptions, listing: Listing, notes: Counter[str]) -> None:
        self.notes, files = notes, listing.texts
        self.named: dict[File, dict[str, str]] = {}
        if options.name_pattern and files:
            self.named = NamePattern(options.name_pattern).values([file for _, file in files], notes)
        alike: defaultdict[frozenset[str], dict[Path, Rows]] = defaultdict(dict)
        for table in listing.tables:
            rows = _read(table, options.keep_na, notes)
            alike[frozenset(column_key(name) for _, row in rows for name in row)][table.path] = rows
        self.parts, self._files = list(alike.values()), files
        self._tables: list[ByKey | ByColumns] = []

    def joined(self, document: dict[str, str], file: File | None) -> dict[str, str]:
        if file in self.named:
            document = _overlaid(document, self.named[file], "the file name's", self.notes)
        for index, parts in enumerate(self.parts):
            if index == len(self._tables):
                self._tables.append(self._table(parts, document))
            document = self._tables[index].joined(document, file)
        return document

    def _table(self, parts: Mapping[Path, Rows], first: Mapping[str, str]) -> "ByKey | ByColumns":
        """The columns of the first document, and of the files' names, show how it can be joined."""
        rows = [row for part in parts.values() for _, row in part]
        key, has = _key_column(rows), set(map(column_key, [*first, *next(iter(self.named.values()), ())]))
        shared = [name for name in (rows[0] if rows else ()) if column_key(name) in has]
        keys = Counter(filter(None, (row.get(key) for row in rows)))
        which = "" if len(self.parts) == 1 else f" ({some([path.name for path in parts], 3)})"
        if shared not in ([], [key]) and column_key(key) not in FILE_KEYS:
            names = {name for _, file in self._files for name in _short_names(file.full_name.name)}
            names_files = "file" in has or any(readable_path(each).name in names for each in keys)
            is_key = column_key(key) in KEYS if key in shared else names_files  # A first column is unique by luck.
            if not is_key or keys.total() > len(keys):
                return ByColumns(parts, shared, self.notes, which)
        return ByKey(parts, key, self._files, self.notes, which)

    def finish(self) -> None:
        for table in self._tables:
            table.finish()


def _read(file: File, keep_na: bool, notes: Counter[str]) -> Rows:
    format = SUFFIXES.get(file.plain_name.suffix.lower(), "csv")
    records = read_records(file, format, notes, KEYS, remedy="Save it as UTF-8.")
    with shallow(file):
        return [
            (f"{file}, {place}", metadata_row(values, notes, keep_na, missing_in(file))) for place, values in records
        ]


def _overlaid(document: dict[str, str], values: Mapping[str, str], whose: str, notes: Counter[str]) -> dict[str, str]:
    """A blank replaces nothing."""
    spelling = {column_key(name): name for name in document}
    joined = dict(document)
    for column, value in values.items():
        name = spelling.get(column_key(column), column)
        if value or name not in joined:
            if joined.get(name, "") not in ("", value):
                notes[f"values of {name!r} replaced by {whose}"] += 1
            joined[name] = value
    return joined


class ByColumns:
    """Rows by all the columns that the documents have too, such as country and year."""

    def __init__(self, parts: Mapping[Path, Rows], columns: Sequence[str], notes: Counter[str], which: str) -> None:
        self.name, self.columns, self.notes, self._which = some(list(parts), 3), columns, notes, which
        self.rows: dict[tuple[str, ...], dict[str, str]] = {}
        self._used, self._matched = set[tuple[str, ...]](), 0
        self._unmatched: list[tuple[str, ...]] = []
        places, ambiguous, shared = defaultdict(list), {}, set(map(column_key, columns))
        for place, row in (each for rows in parts.values() for each in rows):
            key, values = self._key(row), {name: text for name, text in row.items() if column_key(name) not in shared}
            if not any(key):
                notes["metadata rows with no key, skipped"] += 1
                continue
            places[key].append(place.removeprefix(f"{self.name}, "))
            if self.rows.setdefault(key, values) != values:
                ambiguous[key] = " ".join(row.get(name, "") for name in columns)
        if ambiguous:
            found = [f"{shown} at {listed(places[key])}" for key, shown in ambiguous.items()]
            raise InputError(
                f"{self.name} is joined by {listed(columns)}, which the documents have too. These have rows that "
                f"differ: {some(found, 30, '; ')}. Keep one row for each."
            )

    def _key(self, row: Mapping[str, str]) -> tuple[str, ...]:
        """A spreadsheet drops the zero of 01."""
        cells = {column_key(name): value.strip().casefold() for name, value in row.items()}
        values = (cells.get(column_key(name), "") for name in self.columns)
        return tuple(value.lstrip("0") or "0" if value.isdecimal() else value for value in values)

    def joined(self, document: dict[str, str], file: File | None) -> dict[str, str]:
        if (key := self._key(document)) not in self.rows:
            self._unmatched.append(key)
            return document
        self._used.add(key)
        self._matched += 1
        return _overlaid(document, self.rows[key], "the metadata table's", self.notes)

    def finish(self) -> None:
        if len(self._unmatched) > self._matched:
            problem = (
                f"{self.name}: {'most documents match no row' if self._matched else 'no row matches a document'} by "
                f"{listed(self.columns)}. A row has {', '.join(next(iter(self.rows), ()))}, and a document has "
                f"{', '.join(self._unmatched[0])}. {self._remedy()}"
            )
            if not self._matched:
                raise InputError(problem)
            warn(problem)
        self.notes[f"metadata rows joined by {listed(map(repr, self.columns))}{self._which}"] += len(self._used)
        self.notes[f"metadata rows that match no document{self._which}"] += len(self.rows) - len(self._used)
        self.notes[f"documents with no row in the metadata table{self._which}"] += len(self._unmatched)

    def _remedy(self) -> str:
        """A table often has countries both by name and by code."""
        for place, column in enumerate(self.columns):
            sought = {key[place] for key in self._unmatched} - {key[place] for key in self.rows} - {""}
            found = Counter(name for row in self.rows.values() for name in row if row[name].casefold() in sought)
            if found:
                return f"The documents' {column} is in {found.most_common()[0][0]!r}. Swap the two columns' names."
        return "Write them alike, or rename a column that is no key."


class ByKey:
    """Rows by their key: the first of `KEYS` among the columns, or else the first column that is in use.

    A document that has a column of the key's name is matched by its value, and any other by its file's name.
    """

    def __init__(
        self,
        parts: Mapping[Path, Rows],
        column: str,
        files: Sequence[tuple[str, File]],
        notes: Counter[str],
        which: str,
    ) -> None:
        self.name, self.key, self.notes, self._which = some(list(parts), 3), column, notes, which
        self.rows: dict[str, dict[str, str]] = {}
        self._places: dict[str, str] = {}
        self._by_name: defaultdict[str, list[tuple[tuple[str, ...], str]]] = defaultdict(list)
        known: dict[PurePath, PurePath] = {readable_path(name): file.full_name for name, file in files}
        known |= {file.full_name: file.full_name for _, file in files}
        for path, rows in parts.items():
            for place, row in rows:
                if key := self._add(place, row):
                    named = _located(key, path.parent, known)
                    self._by_name[named.name].append((named.parent.parts, key))
        if not self.rows:
            raise InputError(f"{self.name} has no row with a key. Give a header, and a row for each document.")
        self._by_path = {readable_path(key): key for key in self.rows} if column_key(self.key) in FILE_KEYS else {}
        self._used: set[str] = set()
        self._owners: dict[str, PurePath] = {}
        self._unmatched: list[str] = []

    def _add(self, place: str, row: dict[str, str]) -> str:
        column = self.key if self.key in row else next((n for n in row if column_key(n) == column_key(self.key)), "")
        if not (key := row.get(column, "")):
            self.notes["metadata rows with no key, skipped"] += 1
        elif key in self.rows:
            earlier = self._places[key].removeprefix(f"{place.rpartition(', ')[0]}, ")
            raise InputError(
                f"{place}: the key {key!r} in the column {self.key!r} is also at {earlier}. "
                "Keep one row for each document, or name the key column 'file' or 'id'. To join by several columns, "
                "the documents need them too, as from --name-pattern."
            )
        else:
            if column_key(column) in FILE_KEYS:
                del row[column]
            self._places[key], self.rows[key] = place, row
        return key

    def joined(self, document: dict[str, str], file: File | None) -> dict[str, str]:
        """The document's metadata with its row's. Where both have a value, the table's wins."""
        spelling = {column_key(name): name for name in document}
        column = column_key(self.key)
        if column in spelling and column != "file":
            sought = document[spelling[column]]
            key = sought if sought in self.rows else self._by_path.get(readable_path(sought))
        elif file is not None and "file" not in spelling:
            sought, key = file.plain_name.name, self._row_of(file.full_name)
        else:
            sought = document.get(spelling.get("file", ""), "")
            key = self._row_of(readable_path(sought)) if sought else None
        if key is None:
            self.notes[f"documents with no row in the metadata table{self._which}"] += 1
            self._unmatched = [*self._unmatched, repr(sought)][:3]
            return document
        self._used.add(key)
        return _overlaid(document, self.rows[key], "the metadata table's", self.notes)

    def _row_of(self, path: PurePath) -> str | None:
        """The key that names this file. Its folders must be the path's last; the most folders win."""
        parts = path.parent.parts
        found = sorted(
            (-len(folders), key)
            for name in _short_names(path.name)
            for folders, key in self._by_name.get(name, ())
            if not folders or parts[-len(folders) :] == folders
        )
        if not found:
            return None
        if len(best := [key for depth, key in found if depth == found[0][0]]) > 1:
            raise InputError(f"{self.name}: the keys {some(best)} all name {path}. Keep one row for it.")
        if (owner := self._owners.setdefault(best[0], path)) != path:
            raise InputError(
                f"{self.name}: the key {best[0]!r} names both {owner} and {path}. Add folders or suffixes."
            )
        return best[0]

    def finish(self) -> None:
        if not self._used:
            raise InputError(
                f"{self.name}: no row matches a document. The key column {self.key!r} holds "
                f"{some(list(map(repr, self.rows)), 3)}, and the documents have {some(self._unmatched)}. "
                "Give file names in a column 'file', or values that the documents have in a column 'id'."
            )
        self.notes[f"metadata rows joined by the column {self.key!r}{self._which}"] += len(self._used)
        self.notes[f"metadata rows that match no document{self._which}"] += len(self.rows) - len(self._used)


def _key_column(rows: Sequence[Mapping[str, str]]) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row))
    usual = (name for key in KEYS for name in names if column_key(name) == key)
    in_use = (name for name in names if any(row.get(name) for row in rows))
    return next(usual, "") or next(in_use, "")


def _located(key: str, folder: Path, known: Mapping[PurePath, PurePath]) -> PurePath:
    """A key such as ./a.txt is the very file there, seen from the table or from the corpus, if there is one."""
    named = readable_path(key)
    if not key.startswith(("./", ".\\", "../", "..\\")):
        return named
    from_table = File(folder / named).full_name
    return known.get(from_table) or known.get(named) or readable_path("/".join(p for p in named.parts if p != ".."))


def _short_names(name: str) -> set[str]:
    """For a.vrt.xz also a.vrt and a, and the name under any other compression."""
    plain = File(Path(name)).plain_name
    stem = PurePath(plain.stem)
    shortest = stem.stem if stem.suffix.lower() in _INNER_SUFFIXES else stem.name
    return {name, plain.name, stem.name, shortest, *(plain.name + suffix for suffix in COMPRESSED)}
