"""What every template's spec has in common."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cache
from typing import Any, ClassVar, Self

from workbook_builder.errors import InputError, suggestion
from workbook_builder.spec.kinds import Choice, Kind, Number, Several, Symbol, innermost

FORMAT = 1
"""The version of specs and workbooks. It rises when a stored one would be read differently."""

MAX_HORIZON = 12_000
PERIODS_PER_YEAR = {"year": 1, "quarter": 4, "month": 12, "week": 52}
MONEY = Number(-1e9, 1e9)
COST = Number(0, 1e9)
DISCOUNT = Number(0, 1, rate=True)
CHANCE = Number(0, 1, rate=True, chance=True)
GROWTH = Number(-0.5, 1, rate=True)


class BadCellError(InputError):
    """One of an input's cells, counted in reading order, cannot be used."""

    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index


def setting(kind: Kind, **default: Any) -> Any:
    """A field that users can set. Most take their default from the template's TOML file."""
    return field(metadata={"kind": kind}, **default)


@dataclass(frozen=True, kw_only=True)
class Spec:
    template: ClassVar[str]
    alternatives: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """Groups of keys that say one thing in different ways."""

    period: str = setting(Choice(tuple(PERIODS_PER_YEAR), (("annual", "year"),)))
    currency: str = setting(Symbol())

    @property
    def periods_per_year(self) -> int:
        return PERIODS_PER_YEAR[self.period]

    @classmethod
    @cache
    def kinds(cls) -> dict[str, Kind]:
        return {each.name: each.metadata["kind"] for each in fields(cls) if each.metadata}

    @classmethod
    def parse(
        cls, *layers: Mapping[str, Any], checked: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """The values that typed settings mean. A later layer overrides, and `checked` is last."""
        values: dict[str, Any] = {}
        for parsed in (*map(cls._parsed, layers), checked or {}):
            for group in cls.alternatives:
                if len(given := [key for key in group if key in parsed]) > 1:
                    raise InputError(f"{' and '.join(given)} are both set. Keep one of them.")
                if given:
                    values |= dict.fromkeys(group)
            values |= parsed
        return values

    @classmethod
    def _parsed(cls, layer: Mapping[str, Any]) -> dict[str, Any]:
        for key, typed in layer.items():
            if isinstance(typed, dict) and key not in cls.kinds():
                raise InputError(f"A spec has no sections. Remove the line [{key}].")
        return {key: cls.kind_of(key).parse(key, typed) for key, typed in layer.items()}

    @classmethod
    def kind_of(cls, key: str) -> Kind:
        if key not in cls.kinds():
            hint = suggestion(key, cls.kinds())
            raise InputError(f"The {cls.template} template has no setting {key!r}. {hint}")
        return cls.kinds()[key]

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> Self:
        kinds = cls.kinds()
        optional = {each.name for each in fields(cls) if each.default is None}
        return cls(
            **{
                key: value
                if key not in kinds or (value is None and key in optional)
                else kinds[key].check(key, value)
                for key, value in stored.items()
            }
        )

    def at_least(self, periods: int) -> Self:
        """This spec with series of at least so many periods, if their length is a setting."""
        return self

    def notes(self) -> tuple[str, ...]:
        """What whoever builds the workbook should be told."""
        return ()

    def record(self) -> dict[str, Any]:
        """What `restore` needs, as plain data."""
        return asdict(self)

    def value(self, key: str) -> Any:
        return getattr(self, key)

    def from_cells(self, key: str, cells: list[Any], shape: tuple[int, int]) -> Any:
        """An input's value, from its cells in reading order."""
        return self.cells_as(key, cells, shape)

    @classmethod
    def cells_as(cls, key: str, cells: list[Any], shape: tuple[int, int]) -> Any:
        kind = cls.kind_of(key)
        values = []
        for index, cell in enumerate(cells):
            try:
                may_be_empty = cell is None and isinstance(kind, Several) and kind.blanks
                values.append(None if may_be_empty else innermost(kind).check(key, cell))
            except InputError as error:
                raise BadCellError(str(error), index) from error
        if isinstance(kind, Several) and isinstance(kind.item, Several):
            return tuple(tuple(values[i : i + shape[1]]) for i in range(0, len(values), shape[1]))
        return tuple(values) if isinstance(kind, Several) else values[0]

    def to_cells(self, key: str, shape: tuple[int, int]) -> list[Any]:
        return flattened(self.value(key))

    def with_inputs(self, inputs: Mapping[str, Any]) -> Self:
        return replace(self, **inputs)


@dataclass(frozen=True, kw_only=True)
class DiscountedSpec(Spec):
    alternatives = (("discount_rate", "period_discount_rate"),)

    discount_rate: float | None = setting(DISCOUNT, default=None)
    period_discount_rate: float | None = setting(DISCOUNT, default=None)
    growth_rate: float = setting(GROWTH)
    horizon: int = setting(Number(2, MAX_HORIZON, whole=True), default=200)
    short_by_choice: bool = False
    """The builder was asked for a horizon that is less than a lifetime."""

    def at_least(self, periods: int) -> Self:
        return replace(self, horizon=max(self.horizon, periods))


@dataclass(frozen=True, kw_only=True)
class ValuationSpec(DiscountedSpec):
    """The settings that turn a retention curve into money."""

    net_cash_flow: float = setting(MONEY)
    retention_spend: float = setting(COST, default=0.0)

    @property
    def cash_flow(self) -> float:
        return self.net_cash_flow - self.retention_spend


def flattened(value: Any) -> list[Any]:
    """A setting's value as its cells hold it, in reading order."""
    if isinstance(value, tuple):
        return [cell for each in value for cell in flattened(each)]
    return [float(value) if type(value) is int else value]


def require_one_each(spec: Spec, names: str, *keys: str) -> None:
    count = len(spec.value(names))
    for key in keys:
        if (found := len(spec.value(key))) != count:
            raise InputError(f"{key} has {found} entries for {count} {names}. Give one for each.")


def require_known_format(version: Any, what: str) -> None:
    if str(version) not in map(str, range(1, FORMAT + 1)):
        raise InputError(
            f"{what} is in format {version!r}, and this workbook-builder reads up to {FORMAT}. "
            "Upgrade workbook-builder."
        )
