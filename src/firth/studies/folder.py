"""A study folder: the plan, and one file for each measure of each model."""

import gzip
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from firth.errors import InputError
from firth.files import UNREADABLE, read_marker, written
from firth.vectors.archive import read_archive, write_archive
from firth.vectors.vectors import Vectors

KIND, FORMAT_VERSION = "study", 1
Result = dict[str, Any]
_WRITTEN = ".written.json"
_REPORT_FILES = ("report.html", "*.csv", "figures/*.pdf", "tables/*.tex")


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

    def read(self, key: str, measure: str) -> Result | None:
        try:
            stored = json.loads(gzip.decompress(self.result_path(key, measure).read_bytes()))
            return dict(stored["result"]) if stored["of"] == [key, measure] else None
        except UNREADABLE:
            return None

    def write(self, key: str, measure: str, result: Result) -> None:
        text = json.dumps({"of": [key, measure], "result": result}, default=lambda array: array.tolist())
        with written(self.result_path(key, measure)) as partial:
            partial.write_bytes(gzip.compress(text.encode(), mtime=0))

    def read_model(self, key: str) -> Vectors | None:
        try:
            return read_archive(self.model_path(key))
        except InputError:
            return None

    def write_model(self, key: str, vectors: Vectors) -> None:
        write_archive(vectors, self.model_path(key))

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

    def manifest(self) -> dict[str, Any]:
        return read_marker(self.path, KIND, FORMAT_VERSION)


class Part:
    """The results of one method on one corpus, as far as they exist."""

    def __init__(self, folder: StudyFolder, planned: dict[str, Any]) -> None:
        self.folder = folder
        self.corpus: str = planned["corpus"]
        self.method: str = planned["method"]
        self.design: dict[str, Any] = planned["design"]
        self.warnings: list[str] = planned["warnings"]
        self.jobs: list[dict[str, Any]] = planned["jobs"]
        self._read: dict[tuple[str, str], Result | None] = {}

    @cached_property
    def _by_tags(self) -> dict[frozenset[Any], dict[str, Any]]:
        return {frozenset(job["tags"].items()): job for job in self.jobs}

    def result(self, role: str, **tags: object) -> Result | None:
        """One measure of the job with exactly these tags; None if it was not planned or is not done."""
        job = self._by_tags.get(frozenset(tags.items()))
        if job is None or role not in job["measures"]:
            return None
        address = job["key"], job["measures"][role]
        if address not in self._read:
            self._read[address] = self.folder.read(*address)
        return self._read[address]

    def unfinished(self) -> list[dict[str, Any]]:
        return [job for job in self.jobs if any(self.result(role, **job["tags"]) is None for role in job["required"])]
