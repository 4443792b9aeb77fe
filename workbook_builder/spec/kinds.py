"""The kinds of value that a setting can take, and how people type them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Protocol

from workbook_builder.errors import InputError, suggestion

_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*(%?)", re.I | re.ASCII)
_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+")


class Kind(Protocol):
    def parse(self, key: str, typed: Any) -> Any:
        """The value that someone means by what they typed."""

    def check(self, key: str, value: Any) -> Any:
        """The value of a cell or a stored spec, which is taken as it stands."""


@dataclass(frozen=True)
class Number:
    low: float
    high: float
    whole: bool = False
    rate: bool = False
    chance: bool = False
    """A rate that may well be 100%, so that a bare 1 is no slip."""

    def parse(self, key: str, typed: Any) -> float:
        value, in_percent = typed, False
        if isinstance(typed, str):
            text = typed.strip().strip("\"'").replace("_", "")
            if self.whole and _THOUSANDS.fullmatch(text):
                text = text.replace(",", "")
            match = _NUMBER.fullmatch(text)
            if not match or (match[2] and not self.rate):
                example = '0.10 or "10%"' if self.rate else "1000" if self.whole else "1234.5"
                raise InputError(
                    f"{key} = {typed!r} is not a plain number. Write it like {example}, with no "
                    "comma, unit or currency sign."
                )
            in_percent = bool(match[2])
            value = float(Decimal(match[1]) / (100 if in_percent else 1))
        is_bare = self.rate and not in_percent and _is_number(value)
        if is_bare and 1 <= abs(value) <= 100 and not (self.chance and value == 1):
            raise InputError(
                f"{key} = {value:g} would mean {value:,.0%}. "
                f'Write {_two_places_or_more(value / 100)} or "{value:g}%".'
            )
        return self.check(key, value)

    def check(self, key: str, value: Any) -> float:
        if not _is_number(value):
            shown = "empty" if value is None else f"{value!r}, not a number"
            raise InputError(f"{key} is {shown}. Give {self}.")
        if not self.low <= value <= self.high or (self.whole and value != int(value)):
            shown = f"{value:.15g}" if isinstance(value, float) else str(value)
            raise InputError(f"{key} = {shown} is out of range. Give {self}.")
        return int(value) if self.whole else float(value)

    def __str__(self) -> str:
        if self.rate:
            return f"a rate from {self.low:.0%} to {self.high:.0%}"
        return f"a {'whole ' * self.whole}number from {self.low:,.16g} to {self.high:,.16g}"


@dataclass(frozen=True)
class Several:
    """A list. Of lists, it is a table."""

    item: Kind
    fewest: int
    most: int
    blanks: bool = False
    """Whether a cell may be left empty."""

    def parse(self, key: str, typed: Any) -> tuple[Any, ...]:
        if isinstance(typed, str):
            typed = self._split(typed.strip())
        return tuple(
            None if self.blanks and each in (None, "", "-") else self.item.parse(key, each)
            for each in self._items(key, typed)
        )

    def check(self, key: str, value: Any) -> tuple[Any, ...]:
        return tuple(
            None if each is None and self.blanks else self.item.check(key, each)
            for each in self._items(key, value)
        )

    def _split(self, text: str) -> list[str]:
        if isinstance(self.item, Several):
            return re.findall(r"\[([^][]*)]", text) or text.split(";")
        between = r"\s*[,;]\s*" + r"|(?<!\s)\s+(?![\s%])" * isinstance(self.item, Number)
        return [
            each.strip("\"'") for each in re.split(between, text.strip("[], ")) if text.strip("[] ")
        ]

    def _items(self, key: str, value: Any) -> list[Any]:
        items = list(value) if isinstance(value, Iterable) else [value]
        if not self.fewest <= len(items) <= self.most:
            raise InputError(
                f"{key} has {len(items)} value(s). Give a list of {self.fewest} to {self.most:,}."
            )
        return items


@dataclass(frozen=True)
class Text:
    longest: int = 200

    def parse(self, key: str, typed: Any) -> str:
        return self.check(key, str(typed).strip())

    def check(self, key: str, value: Any) -> str:
        if not isinstance(value, str) or not 0 < len(value) <= self.longest:
            raise InputError(f"{key} must hold text of 1 to {self.longest} characters. Correct it.")
        return value


def innermost(kind: Kind) -> Kind:
    """The kind of one cell."""
    return innermost(kind.item) if isinstance(kind, Several) else kind


@dataclass(frozen=True)
class Choice:
    options: tuple[str, ...]
    synonyms: tuple[tuple[str, str], ...] = ()

    def parse(self, key: str, typed: Any) -> str:
        word = _letters(str(typed))
        for option in self.options:
            if word in (_letters(option) + ending for ending in ("", "s", "ly")):
                return option
        return self.check(key, dict(self.synonyms).get(word, typed))

    def check(self, key: str, value: Any) -> str:
        for option in self.options:
            if str(value).lower() == option.lower():  # as a formula compares text
                return option
        raise InputError(f"{key} = {value!r} is not known. {suggestion(str(value), self.options)}")


@dataclass(frozen=True)
class Symbol:
    """A few characters that can stand inside a number format."""

    longest: int = 8

    def parse(self, key: str, typed: Any) -> str:
        return self.check(key, typed.strip() if isinstance(typed, str) else typed)

    def check(self, key: str, value: Any) -> str:
        fits = isinstance(value, str) and len(value) <= self.longest and value.isprintable()
        if not fits or set(value) & set('"\\'):
            raise InputError(
                f"{key} = {value!r} cannot be shown beside a number. Give a sign or code of up to "
                f"{self.longest} characters, without quotes or backslashes, such as € or CHF."
            )
        return str(value)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _two_places_or_more(value: float) -> str:
    return max(f"{value:.2f}", f"{value:g}", key=len)
