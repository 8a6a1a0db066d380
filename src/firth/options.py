"""Options as users meet them. Flags, signatures and help texts all come from the fields of the settings."""

import inspect
import textwrap
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic.fields import FieldInfo

from firth.settings import Settings

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Choices:
    """Marks a field whose values are named in a list that may grow. The last such mark holds."""

    names: Collection[str]


class Repeated:
    """Marks a field whose flag may be given several times."""


class PythonOnly:
    """Marks a field whose values cannot be typed, so that it has no flag."""


@dataclass(frozen=True)
class InFile:
    """Marks a field that names files, and says how a study file holds it."""

    read: Callable[[Any, Path], Any]
    """From what the file says, and the folder that its paths are relative to."""
    write: Callable[[Any], Any] = lambda value: value


@dataclass(frozen=True)
class Option:
    name: str
    field: FieldInfo
    default: Any
    """As a user would write it; an ellipsis where it depends on the method."""
    shown: str
    """The default in words; empty for none."""

    @property
    def meaning(self) -> str:
        text = str(self.field.description)
        if choices := choices_of(self.field) or _literals(self.field.annotation):
            text += f": {', '.join(choices)}"
        return f"{text} (default: {self.shown})" if self.shown else text


def choices_of(field: FieldInfo) -> Collection[str]:
    return next((mark.names for mark in reversed(field.metadata) if isinstance(mark, Choices)), ())


def _literals(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in _literals(inner)]


def shown(default: Any) -> str:
    if isinstance(default, tuple):
        return ",".join(map(str, default))
    if default is None or default is False:
        return ""
    return "on" if default is True else str(default)


def options_of(settings: type[Settings], names: Iterable[str] | None = None) -> list[Option]:
    """The fields that have a description, or only these."""
    options = []
    for name in names or settings.model_fields:
        field = settings.model_fields[name]
        default = None if field.is_required() else field.default
        if isinstance(default, tuple):
            default = tuple(getattr(each, "name", each) for each in default)
        if field.description:
            options.append(Option(name, field, default, shown(default)))
    return options


def takes(options: Collection[Option]) -> Callable[[Function], Function]:
    """Spell out a function's `**options` in its signature and its docstring."""

    def document(function: Function) -> Function:
        signature = inspect.signature(function)
        *fixed, rest = signature.parameters.values()
        added = [inspect.Parameter(option.name, rest.KEYWORD_ONLY, default=option.default) for option in options]
        function.__dict__["__signature__"] = signature.replace(parameters=[*fixed, *added])
        lines = [
            textwrap.fill(f"{option.name}: {option.meaning}", 112, initial_indent="    ", subsequent_indent=" " * 8)
            for option in options
        ]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options:", *lines])
        return function

    return document
