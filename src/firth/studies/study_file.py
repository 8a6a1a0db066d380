"""A study as a TOML file."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from firth.corpus.source import Source
from firth.relations.loading import NAMED_SOURCES
from firth.relations.relation import Relation
from firth.studies.designs import Study


def resolve(study: Study, sources: Mapping[str, Source]) -> dict[str, Any]:
    """Every option with its value and every path in full. Options that are None are left out, as TOML must."""
    options: dict[str, Any] = {"study": study.command, **dict(study)}
    options[study.method_option] = [method.name for method in study.trainers]
    if "relations" in options:
        options["relations"] = [_relation_source(source) for source in options["relations"]]
    options |= {method.name: method.model_dump() for method in study.trainers}
    options["corpora"] = {
        name: {"corpus": source.paths, **source.options.model_dump(exclude_unset=True)}
        for name, source in sources.items()
    }
    return dict(_plain(options))


def _relation_source(source: str | Path | Relation) -> object:
    if isinstance(source, Relation):
        return dataclasses.asdict(source)
    return source if source in NAMED_SOURCES else Path(source)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items() if each is not None}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return str(value.resolve()) if isinstance(value, Path) else value
