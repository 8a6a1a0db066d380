"""A metadata column's values as numbers or as dates."""

import itertools
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, Literal, NoReturn

import numpy as np
from babel import UnknownLocaleError
from babel.dates import get_month_names
from dateutil.parser import parser, parserinfo
from numpy.typing import NDArray
from pydantic import Field

from firth.base.errors import SettingsError, some
from firth.base.settings import Settings

_SECONDS_A_YEAR = 365.2425 * 86400
_ORDERS = {"day-first": "{2}-{1}-{0}", "month-first": "{2}-{0}-{1}", "year-first": "{0}-{1}-{2}"}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+][0-9]{2})?")
_ISO = re.compile(r"[0-9]{4}(-[0-9]{2}(-[0-9]{2}([T ].+)?)?)?")
_COMPACT = re.compile(r"(1[0-9]{3}|20[0-9]{2})(0[1-9]|1[0-2])(?:(0[1-9]|[12][0-9]|3[01])((?:[0-9]{2}){2,3})?)?")
_THREE_NUMBERS = re.compile(r"(?<![0-9:])([0-9]{1,2}) ?([./ -]) ?([0-9]{1,2}) ?\2 ?([0-9]{4}|[0-9]{2})(?![0-9:])\.?")
_HOURS = {"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3}
_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS |= {"JST": 9, "KST": 9, "HKT": 8, "SGT": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
"""Of zones. The names that several share are read as in e-mail, or as in Britain."""
_TIME = r"(:[0-9.]+ ?(?:[AaPp][Mm] ?)?)"
_OFFSET = re.compile(rf"(?:GMT|UTC) ?[-+−](?!00:?00)|{_TIME}(?:[A-Z]* ?[-+−](?!00:?00)[0-9]|(?:{'|'.join(_HOURS)})\b)")
_NAMED_OFFSET = re.compile(rf"(?:{_TIME}(?![AP]M)[A-Z]{{1,5}}|GMT|UTC) ?([-+][0-9:]+)(?: \(.*\))?")
"""dateutil reverses the sign after a name, as POSIX does. Nobody who writes GMT-0500 means that."""
_OF_TIME = re.compile(
    r"(?<![a-z])(?:utc|(?:date|unix)?time(?:stamp)?|date|epoch|unix|ts|created|published|at)(?![a-z])"
)
_SPAN_OF_YEARS = re.compile(r"[0-9]{4}\W(1[3-9]|[2-9][0-9])")
_WHOLE_ENOUGH = re.compile(r"[0-9]{4}|[0-9]\W*[^\W\d]{3,}\W+[0-9]|[^\W\d]{3,}\W+[0-9]+\W+[0-9]")
"""A year in full, or a month's name with two numbers. dateutil alone finds a date in the age group 30-40."""
_EARLIEST, _LATEST = datetime(1, 1, 1), datetime(1, 12, 31, 23, 59, 59, 999_999)
"""What stands in for the parts that a date leaves out. The year 1 shows that it has none."""


class Dates(Settings):
    """What dates alone may leave open."""

    filed_as = "Dates"

    date_order: Literal["day-first", "month-first", "year-first"] | None = Field(
        default=None, description="how to read dates such as 03/04/2019, where their column does not show it"
    )
    dates_from: int | None = Field(
        default=None, ge=100, le=9000, description="years of two digits lie in the hundred years from this one"
    )


@dataclass(frozen=True)
class Scale:
    """Numbers as they are, or dates as seconds. A year or a month stands for its first moment."""

    values: NDArray[np.float64]
    firsts: NDArray[np.float64]
    lasts: NDArray[np.float64]
    """The first and the last moment of each bound."""
    note: str = ""
    """How the column was read, unless it holds plain numbers or ISO dates without offsets."""
    kind: Literal["numbers", "iso", "dates"] = "numbers"

    @property
    def numbers(self) -> NDArray[np.float64]:
        """The values, with dates in years."""
        return self.values if self.kind == "numbers" else 1970 + self.values / _SECONDS_A_YEAR


class NoScale(SettingsError):
    """The values are not all numbers, and not all dates."""


@lru_cache(maxsize=4)  # Every job of a comparison cuts the same column.
def scale_of(column: str, values: tuple[str, ...], bounds: tuple[str, ...], dates: Dates, language: str) -> Scale:
    """The values and the bounds that they are compared with. Only the values decide how the column is read."""
    if unit := _unix_unit(column, values, bounds):
        return _unix_scale(_Reader(column, dates, language), values, bounds, unit)
    # 20190325 is a date beside 2020 or 202001, and a number beside 20200101, which gives the same order.
    shorter = (
        [bound for bound in bounds if len(bound) < len(values[0]) or not _NUMBER.fullmatch(bound)] if values else []
    )
    compact = all(map(_COMPACT.fullmatch, values)) and any(
        _ISO.fullmatch(each) or _COMPACT.fullmatch(each) for each in shorter
    )
    if all(map(_NUMBER.fullmatch, values + bounds)) and not compact:
        return Scale(np.array(values, float), np.array(bounds, float), np.array(bounds, float))
    reader = _Reader(column, dates, language)
    orders, places = reader.read(values, [dates.date_order] if dates.date_order else list(_ORDERS))
    try:
        orders, firsts = reader.read(bounds, orders)
    except NoScale:  # A bound may be written in another order than the column.
        orders, firsts = reader.read(bounds, list(_ORDERS))
    lasts = np.array([reader.seconds(bound, orders[0], _LATEST) for bound in bounds])
    rows = [row for row, text in enumerate(values) if not _ISO.fullmatch(text)]
    kind: Literal["iso", "dates"] = "dates" if rows else "iso"
    note = ""
    if rows := rows or [row for row, text in enumerate(values) if _OFFSET.search(text)]:
        zone = " in UTC" if _OFFSET.search(values[rows[0]]) else ""
        note = f"The column {column} is read as dates, so that {values[rows[0]]} is {_written(places[rows[0]])}{zone}."
    return Scale(places, firsts, lasts, note, kind)


def _written(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s")).removesuffix("T00:00:00")


def _unix_unit(column: str, values: Sequence[str], bounds: Sequence[str]) -> float | None:
    """Units in a second, if these are Unix times. Ids look the same, so the name or a bound must say so."""
    named = _OF_TIME.search(re.sub("(?<=[a-z])(?=[A-Z])", " ", column).lower())
    if not ((named or not all(map(_NUMBER.fullmatch, bounds))) and all(map(_NUMBER.fullmatch, values))):
        return None
    if all(len(text) % 2 == 0 and _COMPACT.fullmatch(text[:8]) for text in values):  # As 20190325143000.
        return None
    largest = max(abs(float(text)) for text in values)
    return next((unit for unit in (1, 1e3, 1e6, 1e9) if 1e8 <= largest < 1e10 * unit), None)


def _unix_scale(reader: "_Reader", values: Sequence[str], bounds: Sequence[str], unit: float) -> Scale:
    def moments(bound: str) -> tuple[float, float]:
        if _NUMBER.fullmatch(bound) and not (_ISO.fullmatch(bound) or _COMPACT.fullmatch(bound)):
            return float(bound) / unit, float(bound) / unit
        orders, firsts = reader.read([bound], [reader.dates.date_order] if reader.dates.date_order else list(_ORDERS))
        return firsts[0], reader.seconds(bound, orders[0], _LATEST)

    if unit > 1 and (smaller := [text for text in values if 1e8 <= float(text) < 1e7 * unit]):
        raise SettingsError(
            f"The column {reader.column!r} has Unix times in two units, such as {smaller[0]} and "
            f"{max(values, key=float)}. Give them all in one."
        )
    places, (firsts, lasts) = np.array(values, float) / unit, np.reshape(list(map(moments, bounds)), (-1, 2)).T
    note = f"The column {reader.column} is read as Unix times, so that {values[0]} is {_written(places[0])} in UTC."
    return Scale(places, firsts, lasts, note, "dates")


@dataclass(frozen=True)
class _Reader:
    column: str
    dates: Dates
    language: str

    def read(self, texts: Sequence[str], orders: list[str]) -> tuple[list[str], NDArray[np.float64]]:
        """The orders of day, month and year that fit all the texts, which must agree, and the seconds."""
        needed = orders if any(map(_THREE_NUMBERS.search, texts)) else orders[:1]
        readings = {order: np.array([self.seconds(text, order) for text in texts]) for order in needed}
        fitting = {order: places for order, places in readings.items() if not np.isnan(places).any()}
        if not fitting:
            self._refuse(texts, readings)
        places = next(iter(fitting.values()))
        if differing := [texts[row] for other in fitting.values() for row in np.flatnonzero(other != places).tolist()]:
            raise SettingsError(
                f"For the column {self.column!r}, the date {differing[0]} can be read in more than one way. Give "
                f"{' or '.join(f'--date-order {each}' for each in fitting)}."
            )
        if self.dates.dates_from is None and (short := [text for text in texts if not re.search("[0-9]{4}", text)]):
            raise SettingsError(
                f"For the column {self.column!r}, the date {short[0]} has no century. Give the earliest year that two "
                "digits can stand for, as in --dates-from 1950."
            )
        return list(fitting) if needed is orders else orders, places

    def _refuse(self, texts: Sequence[str], readings: dict[str, NDArray[np.float64]]) -> NoReturn:
        unread = np.isnan(list(readings.values()))
        if not (hopeless := np.flatnonzero(unread.all(axis=0))).size:
            examples = dict.fromkeys(texts[row.argmax()] for row in unread[:2])
            raise SettingsError(
                f"The column {self.column!r} mixes orders of day and month: {some([*examples])}. Mend it."
            )
        raise NoScale(
            f"The column {self.column!r} and what it is compared with must be all numbers or all dates such as "
            f"1885-06-30, not {some([repr(texts[row]) for row in hopeless.tolist()], 5)}. "
            "Correct these, or leave them blank."
        )

    def seconds(self, text: str, order: str, default: datetime = _EARLIEST) -> float:
        """Since 1970 in UTC; NaN for what is no date."""
        if compact := _COMPACT.fullmatch(text):
            text = "-".join(filter(None, compact.groups()[:3])) + (f"T{compact[4]}" if compact[4] else "")
        elif _NUMBER.fullmatch(text) and not _ISO.fullmatch(text):
            return np.nan
        year_first = self.dates.date_order == "year-first"
        known = _names(self.language, self.dates.dates_from or 2000)
        if found := _THREE_NUMBERS.search(text):
            year, month, day = _ORDERS[order].format(*found.group(1, 3, 4)).split("-")
            if len(year) < 2 or int(month) > 12 or len(day) > 2:
                return np.nan
            text = text.replace(found[0], f"{known.convertyear(int(year), len(year) > 2):04}-{month}-{day}")
        elif _SPAN_OF_YEARS.fullmatch(text) or not _WHOLE_ENOUGH.search(text):
            return np.nan
        text = _NAMED_OFFSET.sub(r"\1\2", text.replace("−", "-"))
        try:
            date = parser(known).parse(text, default, yearfirst=year_first, tzinfos=self._offset)
        except SettingsError:
            raise
        except (ValueError, OverflowError):
            return np.nan
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() if date.year > 1 else np.nan

    def _offset(self, zone: str | None, offset: int | None) -> int:
        if zone and offset is None and zone not in _HOURS:
            raise SettingsError(
                f"The column {self.column!r} names the time zone {zone}, whose offset Firth does not know. Replace "
                "it with the offset, such as +0530, or delete it."
            )
        return 3600 * _HOURS.get(zone or "", 0) if offset is None else offset


def calendar_places(values: Sequence[str], language: str) -> list[int] | None:
    """Each value's place in the year or the week, if they all name months or all name weekdays."""
    names = _names(language, 2000)
    for place_of in (names.month, names.weekday):
        if len(places := [place for value in values if (place := place_of(value)) is not None]) == len(values):
            return places
    return None


@cache
def _names(language: str, first_year: int) -> parserinfo:
    """English months and the language's own, and a century that does not depend on today's date."""
    months: list[Any] = list(parserinfo.MONTHS)
    with suppress(UnknownLocaleError, ValueError):
        for width, context in itertools.product(("wide", "abbreviated"), ("format", "stand-alone")):
            for number, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
                months[number - 1] += (name.split()[-1].rstrip("."),)

    class Names(parserinfo):
        MONTHS = months
        JUMP = [*parserinfo.JUMP, "de", "del", "er", "г", "р"]  # noqa: RUF012

        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if century_specified or year > 99 else first_year + (year - first_year) % 100

    return Names()
