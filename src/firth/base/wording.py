"""Numbers, lists and names as sentences and tables give them."""

import datetime
import json
import math
import unicodedata
from collections.abc import Iterable
from typing import Any

NO_VALUE = "–"


def number(value: Any, form: str = ",.0f") -> str:
    if value is None or math.isnan(value):
        return NO_VALUE
    text = format(value, form)
    return text.lstrip("+-") if float(text.replace(",", "").rstrip("%")) == 0 else text


def percent(value: Any, form: str = ".1f") -> str:
    """A fraction in percent, without the sign."""
    return number(None if value is None else 100 * value, form)


def chance(value: float) -> str:
    """A p-value or a q-value."""
    return "< 0.001" if value < 0.001 else number(value, ".3f")


def level(value: float) -> str:
    """The same, to follow "p" or "q" in a sentence."""
    return chance(value) if value < 0.001 else f"= {chance(value)}"


def of_all(share: float) -> str:
    """A reference share. It is rounded down, so that one under the bar of 5% never reads as 5%."""
    return NO_VALUE if math.isnan(share) else "under 1%" if share < 0.01 else f"{math.floor(100 * share + 1e-9)}%"


def span(low: float, high: float, form: str) -> str:
    return NO_VALUE if math.isnan(low) else f"{number(low, form)} to {number(high, form)}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def cell_text(value: Any) -> str:
    """A typed value as people write it: 1885 and not 1885.0, ISO dates, and nothing for a missing one."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=cell_text)
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat().removesuffix("T00:00:00")
    return str(value)


def column_key(name: str) -> str:
    """Names that differ only in letter case, spaces or underscores are the same column."""
    return "".join(unicodedata.normalize("NFC", name.lower()).replace("_", " ").split())
