"""Frozen, validated option values. The CLI, the study file and the report are all derived from their fields."""

import dataclasses
import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from firth.errors import SettingsError, suggest

T = TypeVar("T")
_MOST_TEXTS = 1000


class Settings(BaseModel):
    """A keyword-only value that validates itself and does no work."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    _added_later: ClassVar[tuple[str, ...]] = ()
    """Fields that are part of a fingerprint only when they are used, so that earlier results keep their names."""

    if not TYPE_CHECKING:  # Type checkers keep the signature that pydantic derives from the fields.

        def __init__(self, **options: Any) -> None:
            try:
                super().__init__(**options)
            except ValidationError as error:
                raise SettingsError(_explain(error.errors()[0], type(self))) from None

    def _identity(self) -> tuple[str, dict[str, Any]]:
        fields = {name: getattr(self, name) for name in _defaults(type(self))}
        for name in self._added_later:
            if fields[name] == _defaults(type(self))[name]:
                del fields[name]
        return type(self).__name__, fields


@cache
def _defaults(settings: type[Settings]) -> dict[str, Any]:
    return {name: field.default for name, field in settings.model_fields.items()}


def _explain(error: Mapping[str, Any], settings: type[Settings]) -> str:
    if isinstance(cause := error.get("ctx", {}).get("error"), SettingsError):
        return str(cause)
    name = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        return f"Unknown option {name!r}. {suggest(name, settings.model_fields)}"
    if error["type"] == "missing":
        return f"The option {name} is required."
    return f"{name}={error['input']} is not allowed: {error['msg'].replace('Input', 'it', 1)}."


def as_list(value: Any) -> Any:
    """Read "a,b" or a lone value as a list, without repeats."""
    if isinstance(value, str):
        value = [part.strip() for part in value.split(",") if part.strip()]
    elif isinstance(value, int | float | os.PathLike | Settings):
        value = [value]
    elif hasattr(value, "tolist"):  # From NumPy or pandas.
        return as_list(value.tolist())
    if not isinstance(value, list | tuple):
        return value
    return [item for index, item in enumerate(value) if item not in value[:index]]


Several = Annotated[tuple[T, ...], BeforeValidator(as_list)]


def take_options(options: dict[str, Any], *groups: Iterable[str]) -> dict[str, Any]:
    """Remove the options that have these names from `options`, and return them."""
    return {name: options.pop(name) for names in groups for name in names if name in options}


def fingerprint(*values: object) -> str:
    """A name for plain data, dataclasses and settings that changes whenever they do.

    It leaves out a dataclass's fields that have `compare=False`, and takes a value's `_identity()` in its place.
    """
    return hashlib.sha256(f"[{', '.join(map(_text, values))}]".encode()).hexdigest()[:24]


_encode = json.JSONEncoder(sort_keys=True, default=lambda value: _identity(value)).encode
_texts: dict[int, tuple[object, str]] = {}
"""By id, since 1 and 1.0 are equal but read differently. Each value is held, so that no other gets its id."""


def _text(value: object) -> str:
    """Its JSON. A large plan's recipes share most of their parts, so the text of those is remembered."""
    if (found := _texts.get(id(value))) is not None:
        return found[1]
    if type(value) is int:
        return str(value)
    if isinstance(value, Settings):
        name, fields = value._identity()
        parts = [f"{_text(key)}: {_text(fields[key])}" for key in sorted(fields)]
        text = f"[{_text(name)}, {{{', '.join(parts)}}}]"
    else:
        text = _encode(value)
    if _is_frozen(value):
        if len(_texts) > _MOST_TEXTS:
            _texts.clear()
        _texts[id(value)] = value, text
    return text


def _is_frozen(value: object) -> bool:
    if isinstance(value, (Settings, str)) or value is None:
        return True
    with suppress(TypeError):  # A tuple may hold a list.
        return isinstance(value, tuple) and hash(value) is not None
    return False


def _identity(value: Any) -> object:
    if hasattr(value, "_identity"):
        return value._identity()
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.compare}
    return [type(value).__name__, fields]
