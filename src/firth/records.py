"""Typed values as JSON. They are checked as they are read back, so code reads their attributes and no keys."""

import base64
from collections.abc import Callable
from functools import cache, partial
from typing import Annotated, Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, TypeAdapter

T = TypeVar("T")
Ints = Annotated[
    NDArray[np.int64], PlainValidator(partial(np.asarray, dtype=np.int64)), PlainSerializer(lambda ints: ints.tolist())
]
Packed = Annotated[
    NDArray[np.number],
    PlainValidator(lambda text: np.frombuffer(base64.b64decode(text), "<f4")),
    PlainSerializer(lambda values: base64.b64encode(values.astype("<f4").tobytes()).decode()),
]
"""Flat, and in single precision. Lists of Python floats would take eight times the memory."""
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_plain(value: object, kind: Any = None) -> Any:
    """A value of this kind, or else of its own class, as `json.dumps` takes it."""
    return _adapter(kind or type(value)).dump_python(value)


def from_plain(kind: type[T], plain: object) -> T:
    value: T = _adapter(kind).validate_python(plain)
    return value
