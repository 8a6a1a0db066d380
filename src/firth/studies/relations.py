"""The option that names a study's relations."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from firth.engine.study_file import located, names
from firth.errors import SettingsError
from firth.options import InFile
from firth.relations.loading import NAMED_SOURCES, source_list
from firth.relations.relation import Relation


def _read(listed: Any, base: Path) -> list[str | Path | Relation]:
    entries = listed if isinstance(listed, list) else names("relations", listed, base)
    return [_relation(entry, base) for entry in entries]


def _relation(entry: Any, base: Path) -> str | Path | Relation:
    if isinstance(entry, str):
        return entry if entry in NAMED_SOURCES else located(entry, base)
    try:
        return Relation(**entry)
    except TypeError:
        raise SettingsError(
            'A relation is a path, or a table such as {name = "capitals", pairs = [["oslo", "norway"], ...]}.'
        ) from None


def _written(source: str | Path | Relation) -> object:
    if isinstance(source, Relation):
        return dataclasses.asdict(source)
    return source if source in NAMED_SOURCES else Path(source)


RelationSources = Annotated[
    tuple[str | Path | Relation, ...], BeforeValidator(source_list), InFile(_read, lambda each: [*map(_written, each)])
]
