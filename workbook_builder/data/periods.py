"""Labels that stand for periods: 0, 1, 2; Year 1, Year 2; 2024-01, 2024-02; Q1 2024."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise

from workbook_builder.data import cells, dates, roles
from workbook_builder.errors import InputError

_NUMBERED = re.compile(r"([^\d]*?)[ _+]*(\d{1,4})(?:[.,]0+)?([^\d.,%]*)")
_TIME_WORDS = {"t", "m", "y", "q", "w", "p", "x", "fy", "period", "periods", "renewal", "renewals"}
_TIME_WORDS |= {"age", "tenure", "cycle"}
_QUARTER = re.compile(r"(?:fy)?(\d{4})\W?q([1-4])|q([1-4])\W*(?:fy)?(\d{4}|\d\d)", re.I)
_WEEK = re.compile(r"(\d{4})\W?w(\d\d?)", re.I)
_YEARS = range(1900, 2200)


@dataclass(frozen=True)
class Periods:
    numbers: list[int]
    """Neighbouring periods differ by one."""
    calendar: str | None
    """The step of calendar labels, or None for tenure."""
    unit: str | None
    """The period, where the labels name it."""


def is_period(label: str) -> bool:
    if _numbered(label) is not None or dates.month_number(label):
        return True
    is_date = dates.is_date(label) and not cells.is_number(label)
    return is_date or bool(_QUARTER.fullmatch(label) or _WEEK.fullmatch(label))


def read_periods(labels: Sequence[str], date_order: str | None) -> Periods | None:
    """None unless every label is a period of the same kind."""
    if not labels:
        return None
    numbers = [number for label in labels if (number := _numbered(label)) is not None]
    if len(numbers) == len(labels):
        calendar = "year" if all(number in _YEARS for number in numbers) else None
        return Periods(numbers, calendar, roles.unit_in(labels[0]))
    if len(found := [m for m in map(_QUARTER.fullmatch, labels) if m]) == len(labels):
        quarters = [int(m[1] or m[4]) % 100 * 4 + int(m[2] or m[3]) for m in found]
        return Periods(quarters, "quarter", "quarter")
    if len(found := [m for m in map(_WEEK.fullmatch, labels) if m]) == len(labels):
        with suppress(ValueError):
            weeks = [date.fromisocalendar(int(m[1]), int(m[2]), 1) for m in found]
            return Periods([week.toordinal() // 7 for week in weeks], "week", "week")
    if len(months := [m for m in map(dates.month_number, labels) if m]) == len(labels):
        steps = [(later - earlier) % 12 for earlier, later in pairwise(months)]
        steps = [-1] * len(steps) if set(steps) == {11} else steps
        return Periods(list(accumulate(steps, initial=months[0])), "month name", "month")
    return _dated(labels, date_order) if all(map(dates.is_date, labels)) else None


def _numbered(label: str) -> int | None:
    if cells.is_number(label) and "%" not in label:
        with suppress(ValueError):
            number = float(label.replace(",", "."))
            return int(number) if number % 1 == 0 and 0 <= number < _YEARS.stop else None
    if not (match := _NUMBERED.fullmatch(label)):
        return None
    text = f"{match[1]} {match[3]}"
    is_time = roles.unit_in(text) or _TIME_WORDS.intersection(cells.words(text))
    return int(match[2]) if is_time and "cohort" not in text.lower() else None


def _dated(labels: Sequence[str], order: str | None) -> Periods | None:
    if order is None and set(dates.orders(labels)) == {"either"}:
        # 01/02/2024, 01/03/2024 are months apart one way and days apart the other.
        readings = [p for o in ("dmy", "mdy") if (p := _dated(labels, o)) and p.unit != "day"]
        if len(readings) == 1:
            return readings[0]
    parse = dates.date_parser(labels, order)
    try:
        days = [dates.as_date(parse(label)) for label in labels]
    except ValueError as error:
        raise InputError(f"The dates from {labels[0]} do not fit --date-order {order}.") from error
    distinct = sorted(set(days))
    gap = min(((b - a).days for a, b in pairwise(distinct)), default=0)
    if not gap:
        return Periods([0] * len(days), "day", None)
    if gap < 28:
        unit, length = ("week", 7) if gap % 7 == 0 else ("day", 1)
        return Periods([day.toordinal() // length for day in days], unit, unit)
    unit, length = ("year", 12) if gap > 360 else ("quarter", 3) if gap > 85 else ("month", 1)
    return Periods([(day.year * 12 + day.month - 1) // length for day in days], unit, unit)
