"""Wherever a corpus is asked for, a store or raw files will do."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firth.corpus.ingest import ingest
from firth.corpus.listing import list_files
from firth.corpus.memory import Ingestible
from firth.corpus.names import NamePattern
from firth.corpus.options import IngestOptions
from firth.corpus.store import Corpus, is_store, is_whole_store
from firth.errors import SettingsError, some, warn
from firth.files import PathLike
from firth.output import scratch_folder
from firth.progress import Progress, silent
from firth.settings import fingerprint, take_options
from firth.version import __version__

Paths = PathLike | Sequence[PathLike]


@contextmanager
def as_store(corpus: Ingestible, progress: Progress = silent) -> Iterator[Corpus]:
    """A store as it is. Anything else is ingested with the default options, for as long as the block lasts."""
    if isinstance(corpus, str | os.PathLike) and is_store(corpus):
        yield Corpus(corpus)
    else:
        with scratch_folder() as folder:
            yield ingest(corpus, folder / "store", progress=progress)


@dataclass(frozen=True)
class Source:
    name: str
    paths: tuple[Path, ...]
    options: IngestOptions

    @classmethod
    def of(cls, corpus: Paths, options: dict[str, Any], name: str = "") -> "Source":
        """Takes the options of `ingest` out of `options`."""
        own = take_options(options, IngestOptions.model_fields)
        paths = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
        if (
            not isinstance(paths, list | tuple)
            or not paths
            or not all(isinstance(path, str | os.PathLike) for path in paths)
        ):
            raise SettingsError("A corpus is a store, a path or a list of paths. Pass other text to ingest first.")
        usual = Path(paths[0]).resolve().name if len(paths) == 1 else "corpus"
        return cls(name or usual, tuple(map(Path, paths)), IngestOptions(**own))

    def open(self, folders: Sequence[Path], progress: Progress, jobs: int | None = None) -> Corpus:
        """The store. Raw files are ingested under the first folder, unless one has the same bytes, read alike."""
        if len(self.paths) == 1 and is_store(self.paths[0]):
            return self._existing_store()
        name = self._store_name()
        for folder in folders:
            if is_whole_store(folder / name):
                corpus = Corpus(folder / name)
                if corpus.description["token_rule"] == 1:
                    warn(
                        "The study keeps its text as an earlier release read it, and so keeps its figures. That split "
                        "no sentence inside quotation marks, among other faults. A new folder reads the text again."
                    )
                return corpus
        earlier = [store for folder in folders for store in folder.glob("[!.]*") if is_whole_store(store)]
        if any(Corpus(store).description["token_rule"] == 1 for store in earlier):
            warn(
                "The text is read anew, by other rules than an earlier release used in this folder. Figures may differ."
            )
        given = self.options.model_dump(exclude_unset=True)
        return ingest(self.paths, folders[0] / name, jobs=jobs, progress=progress, **given)

    def _store_name(self) -> str:
        listing = list_files(self.paths, self.options.metadata)
        options = self.options.model_copy(update={"metadata": ()})  # Their bytes count, and not where they lie.
        named: list[object] = [listing.digests(), options, __version__]
        if options.name_pattern:  # It may read folders above those that were given.
            named.append(NamePattern(options.name_pattern).endings([file for _, file in listing.texts]))
        return fingerprint(*named)

    def apart(self) -> list["Source"]:
        """Each path as a corpus of its own."""
        if len({path.resolve() for path in self.paths}) < len(self.paths):
            raise SettingsError(f"A corpus is given twice among {some(self.paths)}. Name each once.")
        distinct = len({path.resolve().name for path in self.paths}) == len(self.paths)
        return [Source(path.resolve().name if distinct else str(path), (path,), self.options) for path in self.paths]

    @contextmanager
    def opened(self, progress: Progress) -> Iterator[Corpus]:
        """The store, for as long as the block lasts."""
        with scratch_folder() as folder:
            yield self.open([folder], progress)

    def protect(self, output: PathLike) -> None:
        """Refuse an output file that would overwrite an input, or be read as one next time."""
        inputs = [*self.paths, *self.options.metadata]
        if any(Path(output).resolve().is_relative_to(path.resolve()) for path in inputs):
            raise SettingsError(f"{output} is part of the corpus that is being read. Write somewhere else.")

    def _existing_store(self) -> Corpus:
        corpus = Corpus(self.paths[0])
        for name, value in self.options.model_dump(mode="json", exclude_unset=True).items():
            stored = corpus.description["options"].get(name, IngestOptions.model_fields[name].default)
            with suppress(SettingsError):  # An earlier release spelled some values in another way.
                stored = IngestOptions(**{name: stored}).model_dump(mode="json")[name]
            if stored != value:
                raise SettingsError(
                    f"{self.paths[0]} is a store, already read with {name}={stored}, so {name}={value} "
                    "cannot apply. Leave it out, or ingest the text again."
                )
        return corpus
