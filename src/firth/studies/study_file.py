"""A study as a TOML file.

`study` names its kind, and every other key is an option under its Python name. A table named after a method holds
options for that method alone, and a table under `corpora` one corpus with its options for reading.
"""

import dataclasses
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from firth.corpus.options import IngestOptions
from firth.corpus.source import Source
from firth.errors import InputError, SettingsError, suggest
from firth.files import File
from firth.relations.loading import NAMED_SOURCES
from firth.relations.relation import Relation
from firth.settings import as_list, take_options
from firth.studies.designs import STUDIES, Study
from firth.studies.execution import Execution
from firth.trainers.methods import METHODS, configure


@dataclasses.dataclass(frozen=True)
class StudyFile:
    study: Study
    sources: dict[str, Source]
    execution: dict[str, Any]
    """Defaults for where and how the jobs run."""


def read_study(path: Path) -> StudyFile:
    with File(path).text(remedy="Save it as UTF-8.") as stream:
        text = stream.read()
    try:
        return _interpret(tomllib.loads(text), path.resolve().parent)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Text needs quotes, and paths forward slashes.") from None
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None


def _interpret(options: dict[str, Any], base: Path) -> StudyFile:
    if (name := str(options.pop("study", ""))) not in STUDIES:
        raise SettingsError(f'It needs a line such as study = "ablate". {suggest(name, STUDIES)}')
    kind = STUDIES[name]
    execution = take_options(options, Execution.model_fields)
    sources = _sources(options, base)
    tables = {key: _table(key, options.pop(key)) for key in METHODS if key in options}
    for key, value in options.items():
        if isinstance(value, dict):
            raise SettingsError(f"Unknown table [{key}]. {suggest(key, [*METHODS, 'corpora'])}")
    if tables:
        default = [method.name for method in kind.model_fields[kind.method_option].default]
        names = _names(kind.method_option, options.get(kind.method_option, default), base)
        if unused := [key for key in tables if key not in names]:
            raise SettingsError(f"[{unused[0]}] is not among the study's methods. Add it to {kind.method_option}.")
        for option in options:
            owners = [key for key in names if key in METHODS and option in METHODS[key].model_fields]
            if owners and all(option in tables.get(key, {}) for key in owners):
                raise SettingsError(f"{option} at the top has no effect, since [{owners[0]}] sets it too. Keep one.")
        options[kind.method_option] = [configure([key], tables.get(key, {}))[0] for key in names]
    if "relations" in options:
        listed = options["relations"]
        entries = listed if isinstance(listed, list) else _names("relations", listed, base)
        options["relations"] = [_relation(entry, base) for entry in entries]
    if "vectors" in options:
        options["vectors"] = [_path(entry, base) for entry in _names("vectors", options["vectors"], base)]
    if isinstance(anchors := options.get("anchors"), str) and not anchors.isdecimal():
        options["anchors"] = _path(anchors, base) if _exists(anchors, base) else as_list(anchors)
    return StudyFile(kind(**options), sources, execution)


def _sources(options: dict[str, Any], base: Path) -> dict[str, Source]:
    """Takes the corpora out of `options`. Options for reading at the top level apply to them all."""
    common = take_options(options, IngestOptions.model_fields)
    tables = _table("corpora", options.pop("corpora", {}))
    if "corpus" in options:
        if tables:
            raise SettingsError("It has both corpus and [corpora]. Give one or the other.")
        tables = {"": {"corpus": options.pop("corpus")}}
    sources, known = {}, ["corpus", *IngestOptions.model_fields]
    for name, table in tables.items():
        own = common | _table(f"corpora.{name}", table)
        if unknown := [key for key in own if key not in known]:
            raise SettingsError(f"Unknown option {unknown[0]!r} in [corpora.{name}]. {suggest(unknown[0], known)}")
        if "corpus" not in own:
            raise SettingsError(f'[corpora.{name}] needs a line such as corpus = "texts".')
        if "metadata" in own:
            own["metadata"] = _path(str(own["metadata"]), base)
        source = Source.of([_path(entry, base) for entry in _names("corpus", own["corpus"], base)], own)
        sources[name or source.name] = source
    return sources


def _table(key: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SettingsError(f"{key} should be a table: a line [{key}], and its options below.")
    return value


def _names(key: str, value: object, base: Path) -> list[str]:
    """Commas separate names, unless the whole is the name of a file."""
    names = ([value] if _exists(value, base) else as_list(value)) if isinstance(value, str) else value
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise SettingsError(f"{key}={value} is not allowed: it should be text in quotes, or a list of such.")
    return names


def _path(text: str, base: Path) -> Path:
    return base / os.path.expanduser(text)  # noqa: PTH111  pathlib raises for an unknown user.


def _exists(text: str, base: Path) -> bool:
    return os.path.exists(_path(text, base))  # noqa: PTH110  pathlib raises for a long name.


def _relation(entry: Any, base: Path) -> str | Path | Relation:
    if isinstance(entry, str):
        return entry if entry in NAMED_SOURCES else _path(entry, base)
    try:
        return Relation(**entry)
    except TypeError:
        raise SettingsError(
            'A relation is a path, or a table such as {name = "capitals", pairs = [["oslo", "norway"], ...]}.'
        ) from None


def resolve(study: Study, sources: Mapping[str, Source]) -> dict[str, Any]:
    """Every option with its value and every path in full. Options that are None are left out, as TOML must."""
    options: dict[str, Any] = {"study": study.command, **dict(study)}
    options[study.method_option] = [method.name for method in study.trainers]
    options = {name: value for name, value in options.items() if name not in study.ruled_out(options)}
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
