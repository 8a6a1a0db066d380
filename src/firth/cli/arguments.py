"""Flags, derived from the fields of the settings. Values go on as typed, and the settings validate them."""

import argparse
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from firth.corpus.options import IngestOptions
from firth.settings import Settings
from firth.trainers.methods import METHODS, TRAINING_OPTIONS, Method

if TYPE_CHECKING:
    from firth.cli.terminal import Terminal

Options = dict[str, Any]
Handler = Callable[[Options, "Terminal"], None]
Parser = argparse.ArgumentParser


def add_settings(parser: Parser, title: str, settings: type[Settings], names: Iterable[str] | None = None) -> None:
    group = parser.add_argument_group(title)
    for name in names or settings.model_fields:
        field = settings.model_fields[name]
        _add_flag(group, name, field, _shown(field.default) if not field.is_required() else "")


def add_training(parser: Parser, overridden: Mapping[str, Any] | None = None) -> None:
    group = parser.add_argument_group("training (an option applies to each chosen method that has it)")
    for name in TRAINING_OPTIONS:
        fields = {key: method.model_fields[name] for key, method in METHODS.items() if name in method.model_fields}
        owners: dict[str, list[str]] = {}
        for method, field in fields.items():
            owners.setdefault(_shown((overridden or {}).get(name, field.default)), []).append(method)
        everywhere = len(owners) == 1 and len(fields) == len(METHODS)
        default = "; ".join(value if everywhere else f"{value} for {', '.join(each)}" for value, each in owners.items())
        _add_flag(group, name, field, default)


def add_corpus(parser: Parser, count: str | int = "+") -> None:
    parser.add_argument("corpus", nargs=count, metavar="CORPUS", help="a corpus store, or raw files, folders or zips")
    add_settings(parser, "reading raw files", IngestOptions)


def add_output(parser: Parser, metavar: str, description: str) -> None:
    parser.add_argument("-o", "--output", required=True, metavar=metavar, help=description)


def add_json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON value, and nothing else")


def _add_flag(group: "argparse._ArgumentGroup", name: str, field: FieldInfo, default: str) -> None:
    flag = "--" + name.replace("_", "-")
    choices = ", ".join(_choices(field.annotation))
    text = f"{field.description}{f': {choices}' if choices else ''}{f' (default: {default})' if default else ''}"
    if field.annotation is bool:
        action = argparse.BooleanOptionalAction if default else "store_true"
        group.add_argument(flag, action=action, help=text.replace("%", "%%"))
    elif field.examples:
        bare = _shown(field.examples[0])
        group.add_argument(flag, nargs="?", const=bare, metavar="F,F", help=f"{text} (alone: {bare})")
    else:
        group.add_argument(
            flag, required=field.is_required(), metavar=name.split("_")[-1].upper(), help=text.replace("%", "%%")
        )


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if annotation is Method:
        return list(METHODS)
    return [choice for inner in get_args(annotation) for choice in _choices(inner)]


def _shown(default: Any) -> str:
    if isinstance(default, tuple):
        return ",".join(str(getattr(each, "name", each)) for each in default)
    return "" if default is None or default is False else "on" if default is True else str(default)
