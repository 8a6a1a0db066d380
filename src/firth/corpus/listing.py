"""Which files of a corpus hold its text, and which only lie beside it."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from firth.errors import InputError, some
from firth.files import COMPRESSED, File, files_under, sha256

_ABOUT = re.compile(
    r"(?i:[\d_-]*read[ _-]?me(?:[._-].*)?|.*[._-]readme(?:\.\w+)?|licen[cs]e(?:\.\w+)*)"
    r"|(?:LICEN[CS]ES?|COPYING)(?:[._-].*)?"
)
"""Not "License to Kill.txt" or "licence-1901.txt"."""
_SIDE_TABLE = re.compile(r"(.+)-meta(?:-en)?\.tsv")
_DESCRIBED = (".txt", ".conllu")


class Listing(NamedTuple):
    texts: list[tuple[str, File]]
    found: list[tuple[str, File]]
    """The texts, the files that were skipped for their names, and tables beside a text that was named alone."""
    tables: Sequence[Path]
    notes: Counter[str]

    def digests(self) -> list[dict[str, str]]:
        """The name and SHA-256 of each file as it lies on disk."""
        names = {file.path: file.path.name if file.member else name for name, file in self.found}
        tables = [{"file": table.name, "sha256": sha256(table), "role": "metadata"} for table in self.tables]
        return [{"file": name, "sha256": sha256(path)} for path, name in names.items()] + tables


def list_files(paths: Sequence[Path], tables: Sequence[Path] = ()) -> Listing:
    """Tables of metadata are not text, and nor is a README or a licence, unless it is itself among `paths`."""
    notes: Counter[str] = Counter()
    for table in tables:
        if not table.is_file():
            raise InputError(f"{table} does not exist or is not a file. Give --metadata a table.")
    not_text = set(map(_inode, tables))
    found, texts, about = [], [], {}
    for path in paths:
        for name, file in files_under(path, notes):
            if not (not_text and _inode(file.path) in not_text):
                found.append((name, file))
                if _ABOUT.fullmatch(file.plain_name.name) and file != File(path):
                    about[file] = name
                else:
                    texts.append((name, file))
    if skipped := [name for file, name in about.items() if file.member or file.path not in paths]:
        notes[f"README and licence files, skipped: {some(skipped, 3)} (name one itself to read it)"] += len(skipped)
    if paths and not texts:
        but = f" but {some(skipped, 3)}, which would be read only if named" if skipped else ""
        raise InputError(f"There is no file in {some(paths)}{but}. Give files or folders that hold text.")
    seen = Counter(File(file.path.resolve(), file.member) for _, file in texts)
    if twice := [file for file, count in seen.items() if count > 1]:
        raise InputError(f"Given twice, and so would count twice: {some(twice)}. Name each file once.")
    known = {path.absolute() for path in [*(file.path for _, file in found), *tables]}
    beside = filter(None, (table_beside(File(path)) for path in paths))
    found += [(table.path.name, table) for table in beside if table.path.absolute() not in known]
    return Listing(_without_side_tables(texts, notes), found, tables, notes)


def _inode(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _without_side_tables(files: list[tuple[str, File]], notes: Counter[str]) -> list[tuple[str, File]]:
    """In ParlaMint's layout, X-meta.tsv describes the speeches in X.txt or X.conllu."""

    def place(file: File, stem: str) -> PurePath:
        return file.full_name.parent / stem

    sides = {file: place(file, side[1]) for _, file in files if (side := _SIDE_TABLE.fullmatch(file.plain_name.name))}
    if not sides:
        return files
    described = {place(file, file.plain_name.stem) for _, file in files if file.plain_name.suffix in _DESCRIBED}
    kept = [(name, file) for name, file in files if sides.get(file) not in described]
    notes["-meta.tsv tables beside their texts, not read as text"] += len(files) - len(kept)
    return kept


def table_beside(file: File) -> File | None:
    """X-meta.tsv for X.txt, or else its English version, in the same folder or zip."""
    if (name := file.plain_name).suffix not in _DESCRIBED:
        return None
    endings = (table + packed for table in ("-meta.tsv", "-meta-en.tsv") for packed in ("", *COMPRESSED))
    return file.beside(name.stem + ending for ending in endings)
