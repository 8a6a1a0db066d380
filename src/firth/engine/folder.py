"""A study folder: the manifest, and one file for each measure of each model."""

import gzip
import json
import platform
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from llvmlite.binding import get_host_cpu_name
from pydantic import ValidationError

from firth.errors import InputError
from firth.files import MARKER, UNREADABLE
from firth.output import read_marker, write_json, written
from firth.records import from_plain, to_plain
from firth.vectors.archive import read_archive
from firth.vectors.vectors import Vectors
from firth.version import __version__

KIND, FORMAT_VERSION = "study", 2
"""Format 1 lacks the fields that have a default below, and each result's `made_with`."""
FAILURES = "failures.log"
_WRITTEN = ".written.json"
_REPORT_FILES = ("report.html", "*.csv", "figures/*.pdf", "tables/*.tex")


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numba", "numpy", "scipy", "sentencex")}
    return {"firth": __version__, "python": platform.python_version(), **libraries, "cpu": get_host_cpu_name()}


@dataclass(frozen=True)
class JobEntry:
    key: str
    label: str
    tags: dict[str, Any]
    measures: dict[str, str]
    """For each role, the name of its result's file."""
    required: list[str]
    models: list[str]


@dataclass(frozen=True)
class PlanEntry:
    corpus: str
    method: str
    design: dict[str, Any]
    warnings: list[str]
    jobs: list[JobEntry]
    rounds_left: int = 0
    selection: str = ""


@dataclass(frozen=True)
class Manifest:
    """What the last run planned. Until a first run has planned, it names only the study."""

    study: str
    settings: dict[str, Any] = field(default_factory=dict)
    """As in study.toml."""
    versions: dict[str, str] = field(default_factory=dict)
    """Never overwritten. They stand for the results of format 1, which have no record of their own."""
    corpora: dict[str, dict[str, Any]] = field(default_factory=dict)
    parts: list[PlanEntry] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    first_names: dict[str, Any] = field(default_factory=dict)
    """See `Inputs.first_name`."""


@dataclass(frozen=True)
class ResultFile:
    of: tuple[str, str]
    result: Any
    made_with: dict[str, str] | None = None


@dataclass(frozen=True)
class StudyFolder:
    """Files are renamed into place and carry a checksum. A damaged one counts as missing."""

    path: Path

    @property
    def corpora(self) -> Path:
        """Where the stores made from raw text lie."""
        return self.path / "corpora"

    def result_path(self, key: str, measure: str) -> Path:
        return self.path / "results" / key / f"{measure}.json.gz"

    def model_path(self, key: str) -> Path:
        return self.path / "models" / f"{key}.npz"

    def read(self, key: str, measure: str) -> ResultFile | None:
        try:
            stored = from_plain(ResultFile, json.loads(gzip.decompress(self.result_path(key, measure).read_bytes())))
        except UNREADABLE:
            return None
        return stored if stored.of == (key, measure) else None

    def write(self, key: str, measure: str, result: object) -> None:
        text = json.dumps(vars(ResultFile((key, measure), result, versions())))
        with written(self.result_path(key, measure)) as partial:
            partial.write_bytes(gzip.compress(text.encode(), mtime=0))

    def read_model(self, key: str) -> Vectors | None:
        try:
            return read_archive(self.model_path(key))
        except InputError:
            return None

    def keep_report_files(self, names: list[str]) -> None:
        """Delete the last report's files but for these, which are the next one's. The user's own files stay."""
        try:
            stale = set(json.loads((self.path / _WRITTEN).read_bytes())) - set(names)
        except (OSError, ValueError):
            stale = set()
        for pattern in _REPORT_FILES:
            for file in self.path.glob(pattern):
                if file.relative_to(self.path).as_posix() in stale:
                    file.unlink()
        with written(self.path / _WRITTEN) as partial:
            partial.write_text(json.dumps(names))

    def manifest(self) -> Manifest:
        try:
            return from_plain(Manifest, read_marker(self.path, KIND, FORMAT_VERSION))
        except ValidationError:
            raise InputError(f"{self.path / MARKER} is damaged. Make the study again in a new folder.") from None

    def write_manifest(self, manifest: Manifest) -> None:
        write_json(self.path / MARKER, {"kind": KIND, "format_version": FORMAT_VERSION, **to_plain(manifest)})
