"""Flags, derived from the fields of the settings. Values go on as typed, and the settings validate them."""

import argparse
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, get_origin

from firth.base.settings import Option, PythonOnly, Repeated, Settings, options_of, shown
from firth.cli.parser import AddingUp, Parser
from firth.corpus.options import IngestOptions

if TYPE_CHECKING:
    from firth.cli.terminal import Terminal

Options = dict[str, Any]
Handler = Callable[[Options, "Terminal"], None]


def add_settings(parser: Parser, title: str, settings: type[Settings], names: Iterable[str] | None = None) -> None:
    _add_flags(parser, title, options_of(settings, names))


def add_training(parser: Parser, options: list[Option]) -> None:
    _add_flags(parser, "training (an option applies to each chosen method that has it)", options)


def add_corpus(parser: Parser, count: str | int = "+") -> None:
    parser.add_argument("corpus", nargs=count, metavar="CORPUS", help="a corpus store, or raw files, folders or zips")
    add_settings(parser, "reading raw files", IngestOptions)


def add_output(parser: Parser, metavar: str, description: str) -> None:
    parser.add_argument("-o", "--output", required=True, metavar=metavar, help=description)


def add_json(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON value, and nothing else")


def _add_flags(parser: Parser, title: str, options: Iterable[Option]) -> None:
    group = parser.add_argument_group(title)
    for option in [option for option in options if PythonOnly not in option.field.metadata]:
        flag, field, text = "--" + option.name.replace("_", "-"), option.field, option.meaning.replace("%", "%%")
        text += f" (alone: {shown(field.examples[0])})" if field.examples else ""
        if parser.shown and option.name not in parser.shown:
            text = argparse.SUPPRESS
        action: Any = AddingUp if get_origin(field.annotation) is tuple else None
        if field.annotation is bool:
            group.add_argument(flag, action=argparse.BooleanOptionalAction if option.shown else "store_true", help=text)
        elif Repeated in field.metadata:
            group.add_argument(flag, action="append", metavar=option.name.upper(), help=text)
        elif field.examples:
            group.add_argument(flag, action=action, nargs="?", const=shown(field.examples[0]), metavar="F,F", help=text)
        else:
            metavar = option.name.split("_")[-1].upper()
            group.add_argument(flag, action=action, required=field.is_required(), metavar=metavar, help=text)
