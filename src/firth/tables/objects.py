"""JSON objects as rows, whether they follow one another or lie in an array."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import IO, Any

from firth.errors import InputError
from firth.files import File

PART = 1 << 20
"""Characters read at a time, so that no array has to fit in memory."""
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,]+")
_SURROGATE = re.compile(r"\\u[dD]")
_REMEDY = "Give one whole {...} for each row, on lines of their own or in one array."


def json_objects(file: File, stream: IO[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object, and the line on which it starts."""
    text, start, line, in_array = "", 0, 1, False
    while True:
        end, cause = start, ""
        if gap := _BETWEEN.match(text, start):
            end = gap.end()
        elif text.startswith("]" if in_array else "[", start):
            end, in_array = start + 1, not in_array
        elif text.startswith("{", start):
            try:
                values, end = _DECODER.raw_decode(text, start)
            except json.JSONDecodeError as error:
                cause = f"{error.msg.removesuffix(' at')} at character {error.pos - start + 1} of the object"
                if not _may_be_cut(error):
                    raise _malformed(file, line, cause) from None
            except ValueError:
                raise _malformed(file, line, "a number has thousands of digits") from None
            else:
                if _SURROGATE.search(text, start, end) and not _is_unicode(values):
                    raise _malformed(file, line, "a \\u escape is half of a surrogate pair")
                yield f"line {line}", values
        elif start < len(text):
            raise _malformed(file, line, f"{text[start : start + 40].splitlines()[0]!r} is not an object")

        if end > start:
            line, start = line + text.count("\n", start, end), end
        elif more := stream.read(max(PART, len(text) - start)):
            text, start = text[start:] + more, 0
        elif cause or in_array:
            raise _malformed(file, line, cause or "the file ends before its array does")
        else:
            return


def _may_be_cut(error: json.JSONDecodeError) -> bool:
    """An open string is reported at its start, and any other cut within one literal or escape of the end."""
    return error.msg.startswith("Unterminated string") or len(error.doc) - error.pos <= len("\\ud83d\\ude00")


def _is_unicode(values: object) -> bool:
    try:
        json.dumps(values, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return False
    return True


def _malformed(file: File, line: int, cause: str) -> InputError:
    return InputError(f"{file}, line {line}: {cause}. {_REMEDY}")


def flattened(place: str, values: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """{"meta": {"party": ...}} has the column meta.party."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        name = prefix + str(key).strip()
        inner = flattened(place, value, f"{name}.") if isinstance(value, dict) else {name: value}
        for column in inner:
            if column in flat:
                raise InputError(f"{place}: two columns share the name {column!r}. Rename one.")
        flat |= inner
    return flat
