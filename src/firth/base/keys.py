"""The keys under which results are filed. Each is a digest of all that a result depends on."""

import dataclasses
import hashlib
import json
from contextlib import suppress
from typing import Any

from firth.base.migrations import filed_fields
from firth.base.settings import Settings

_MOST_TEXTS = 1000


def fingerprint(*values: object) -> str:
    """A key for plain data, dataclasses and settings that changes whenever they do.

    A class goes by its `filed_as` and not by its name, so that it can be renamed. All its fields count, but for a
    dataclass's with `compare=False` and the `unfiled` of settings. What is known by its content, as code is, gives
    that in `as_key()`.
    """
    return hashlib.sha256(f"[{', '.join(map(_text, values))}]".encode()).hexdigest()[:24]


def filed_as(kind: type) -> str:
    """Each of Firth's classes needs its own, or a subclass would find its parent's results. A user's has its name."""
    attrs = vars(kind)
    return str(attrs["filed_as"] if kind.__module__.startswith("firth.") else attrs.get("filed_as", kind.__name__))


def is_users(value: object) -> bool:
    """Whether its class was written outside Firth."""
    return type(value).__module__.partition(".")[0] != "firth"


def _parts(value: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(value, Settings):
        names = [name for name in type(value).model_fields if name not in value.unfiled]
    else:
        names = [field.name for field in dataclasses.fields(value) if field.compare]
    kind = filed_as(type(value))
    return kind, filed_fields(kind, {name: getattr(value, name) for name in names})


_encode = json.JSONEncoder(
    sort_keys=True, default=lambda part: part.as_key() if hasattr(part, "as_key") else _parts(part)
)
_texts: dict[int, tuple[object, str]] = {}
"""By id, since 1 and 1.0 are equal but read differently. Each value is held, so that no other gets its id."""


def _text(value: object) -> str:
    """Its JSON. A large plan's recipes share most of their parts, so the text of those is remembered."""
    if (found := _texts.get(id(value))) is not None:
        return found[1]
    if isinstance(value, Settings):
        kind, fields = _parts(value)
        parts = [f'"{name}": {_text(fields[name])}' for name in sorted(fields)]
        text = f'["{kind}", {{{", ".join(parts)}}}]'
    else:
        text = _encode.encode(value)
    with suppress(TypeError):  # A tuple may hold a list, which can change.
        if isinstance(value, Settings) or (isinstance(value, tuple) and hash(value)):
            if len(_texts) > _MOST_TEXTS:
                _texts.clear()
            _texts[id(value)] = value, text
    return text
