"""Dates as people and databases write them, as days since 1970."""

import math
import re
from collections.abc import Iterable
from datetime import date
from unicodedata import normalize

from workbook_builder.data.cells import Parser, is_blank
from workbook_builder.errors import InputError

CLOCK = r",?[T ]+\d{1,2}:\d\d.*$"
MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)

_EPOCH = date(1970, 1, 1).toordinal()
_EXCEL_EPOCH = date(1899, 12, 30).toordinal()
_CLOCK = re.compile(CLOCK)
_ISO = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d\d|\d{4})")
_SERIAL = re.compile(r"\d{5}([.,]\d+)?|\d(\.\d+)?[eE]\+?0?4")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:\.0+)?")
_UNIX = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.\d+)?")
_PART = re.compile(r"(\d+)(?:st|nd|rd|th)?|([^\W\d]+)")


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


def as_date(days: float) -> date:
    return date.fromordinal(int(days) + _EPOCH)


def month_number(word: str) -> int | None:
    word = word.lower()
    found = (i for i, name in enumerate(MONTH_NAMES, 1) if len(word) > 2 and name.startswith(word))
    return next(found, None)


def date_parser(texts: Iterable[str], order: str | None) -> Parser:
    """A parser with the order of day and month that these cells use."""
    order = order or _order(texts)

    def parse(text: str) -> float:
        if is_blank(text) or text.startswith("0000-00-00"):
            return math.nan
        try:
            year, month, day = _parts(text, order)
            return day_number(date(year, month, day or 1))
        except (ValueError, OverflowError):
            raise ValueError("is not a date. Write it like 2024-01-31") from None

    return parse


def is_date(text: str) -> bool:
    return _first_reading(text) is not None


def is_whole_month(text: str) -> bool:
    parts = _first_reading(text)
    return parts is not None and parts[2] is None


def orders(texts: Iterable[str]) -> dict[str, str]:
    """The orders that some cell proves, and "either" if one is in doubt, each with an example."""
    found: dict[str, str] = {}
    for text in texts:
        if match := _YEAR_LAST.match(text):
            first, second = int(match[1]), int(match[2])
            if first != second:
                found.setdefault("dmy" if first > 12 else "mdy" if second > 12 else "either", text)
    return found


def _order(texts: Iterable[str]) -> str:
    found = orders(texts)
    if "dmy" in found and "mdy" in found:
        raise InputError(
            f"{found['dmy']} has the day first, but {found['mdy']} has the month first. "
            "Write every date the same way, like 2024-01-31."
        )
    if set(found) == {"either"}:
        raise InputError(
            f"{found['either']} could have the day or the month first. "
            "Give --date-order dmy or --date-order mdy."
        )
    return "mdy" if "mdy" in found else "dmy"


def _first_reading(text: str) -> tuple[int, int, int | None] | None:
    for order in ("dmy", "mdy"):
        try:
            year, month, day = _parts(text, order)
            date(year, month, day or 1)
        except (ValueError, OverflowError):
            continue
        return year, month, day
    return None


def _parts(text: str, order: str) -> tuple[int, int, int | None]:
    text = _CLOCK.sub("", normalize("NFKC", text))
    if match := _ISO.fullmatch(text) or _COMPACT.fullmatch(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _YEAR_LAST.fullmatch(text):
        day, month = (match[1], match[2]) if order == "dmy" else (match[2], match[1])
        return _year(match[3]), int(month), int(day)
    if _SERIAL.fullmatch(text):
        return date.fromordinal(_EXCEL_EPOCH + int(float(text.replace(",", ".")))).timetuple()[:3]
    if match := _UNIX.fullmatch(text):
        return as_date(int(match[1]) // 86_400).timetuple()[:3]
    return _spelled_out(text)


def _spelled_out(text: str) -> tuple[int, int, int | None]:
    """2024/1/31, 31 Jan 2024, January 31st, 2024; or a month: 2024-01, 01/2024, Jan-24."""
    parts = _PART.findall(text)
    numbers = [digits for digits, _ in parts if digits]
    names = [name for _, name in parts if name]
    if not numbers or len(parts) not in (2, 3) or len(names) > 1:
        raise ValueError(text)
    year = numbers.pop(0 if len(numbers[0]) == 4 else -1)
    if not names and len(year) != 4:
        raise ValueError(text)
    month = month_number(names[0]) if names else int(numbers.pop(0))
    if month is None or len(year) not in (2, 4) or (numbers and not int(numbers[0])):
        raise ValueError(text)
    return _year(year), month, int(numbers[0]) if numbers else None


def _year(digits: str) -> int:
    """Two digits run from 1969 to 2068, as in strptime."""
    year = int(digits)
    return year if len(digits) == 4 else year + (1900 if year > 68 else 2000)
