"""The settings of the `retention` template."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from workbook_builder.errors import InputError
from workbook_builder.spec.base import (
    CHANCE,
    COST,
    MAX_HORIZON,
    MONEY,
    BadCellError,
    require_one_each,
    setting,
)
from workbook_builder.spec.histories import CUSTOMER_COUNT, PERIODS, Cells, HistorySpec
from workbook_builder.spec.kinds import Choice, Number, Several, Text

MAX_SEGMENTS = 200
GRID, PROFILE = "renewal_flags", "profile_"
_ANY_NUMBER = Number(-1e15, 1e15)


@dataclass(frozen=True)
class Term:
    """One row of the regression. A category has a term for each level; the first has no effect."""

    variable: str
    level: str | None
    coefficient: float
    error: float


@dataclass(frozen=True, kw_only=True)
class RetentionSpec(HistorySpec):
    template = "retention"

    retention_rate: float = setting(CHANCE)
    window_periods: int = setting(Number(1, MAX_HORIZON, whole=True))
    table_rates: tuple[float, ...] = setting(Several(CHANCE, 2, 50))
    table_revenue: float = setting(MONEY)
    table_revenues: tuple[float, ...] = setting(Several(MONEY, 2, 50))
    table_rate: float = setting(CHANCE)

    renewal_grid: tuple[str, ...] = setting(Several(Text(240), 0, 2000))

    early_retention: tuple[float | None, ...] = setting(
        Several(CHANCE, 0, MAX_HORIZON, blanks=True)
    )
    later_retention: float = setting(CHANCE)
    contract_periods: int = setting(Number(0, MAX_HORIZON, whole=True))
    contract_retention: float = setting(CHANCE)
    early_cash_flows: tuple[float | None, ...] = setting(
        Several(MONEY, 0, MAX_HORIZON, blanks=True)
    )
    later_cash_flow: float = setting(MONEY)
    cancellation_penalty: float = setting(MONEY)

    lost: tuple[float, ...] = setting(Several(CUSTOMER_COUNT, 0, 1500))
    censored: tuple[float, ...] = setting(Several(CUSTOMER_COUNT, 0, 1500))
    covariates: tuple[str, ...] = setting(Several(Text(), 0, 50), default=())
    baseline: str = setting(Choice(("log", "constant", "periods")))
    change_at: int = setting(PERIODS, default=12)

    customers: float = setting(CUSTOMER_COUNT)
    products: tuple[str, ...] = setting(Several(Text(), 1, 20))
    segment_names: tuple[str, ...] = setting(Several(Text(), 1, MAX_SEGMENTS))
    segment_shares: tuple[float, ...] = setting(Several(CHANCE, 1, MAX_SEGMENTS))
    segment_retention: tuple[float, ...] = setting(Several(CHANCE, 1, MAX_SEGMENTS))
    segment_revenue: tuple[tuple[float, ...], ...] = setting(
        Several(Several(MONEY, 1, 20), 1, MAX_SEGMENTS)
    )
    cost_to_serve: float = setting(COST)
    retention_gain: float = setting(Number(-1, 1, rate=True))
    cross_sell: float = setting(MONEY)
    cost_saving: float = setting(MONEY)

    has_own_data: bool = False
    grid_shape: tuple[int, ...] = (0, 0)
    baseline_terms: tuple[Term, ...] = ()
    terms: tuple[Term, ...] = ()
    regression_periods: int = 0
    fingerprint: float = 0.0

    def __post_init__(self) -> None:
        require_one_each(
            self, "segment_names", "segment_shares", "segment_retention", "segment_revenue"
        )
        if any(len(row) != len(self.products) for row in self.segment_revenue):
            raise InputError(
                f"Each row of segment_revenue needs {len(self.products)} value(s), one for each of "
                "products. Correct one or the other."
            )

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> Self:
        terms = {k: tuple(Term(**each) for each in stored[k]) for k in ("baseline_terms", "terms")}
        return super().restore({**stored, **terms})

    @property
    def variables(self) -> dict[str, list[Term]]:
        grouped: dict[str, list[Term]] = {}
        for term in self.terms:
            grouped.setdefault(term.variable, []).append(term)
        return grouped

    def table_from_cells(self, key: str, cells: list[Any], shape: tuple[int, int]) -> Cells:
        if key == GRID:
            for index, cell in enumerate(cells):
                if cell not in (None, "R", "C", "r", "c"):
                    raise BadCellError(f"The grid holds {cell!r}. Use R, C or nothing.", index)
        elif key.startswith(PROFILE):
            terms = list(self.variables.values())[int(key.removeprefix(PROFILE)) - 1]
            levels = tuple(term.level for term in terms if term.level is not None)
            kind, checked = Choice(levels) if levels else _ANY_NUMBER, []
            for index, cell in enumerate(cells):
                try:
                    checked.append(
                        None if index and cell is None else kind.check(terms[0].variable, cell)
                    )
                except InputError as error:
                    raise BadCellError(str(error), index) from error
            return tuple(checked)
        else:
            return super().table_from_cells(key, cells, shape)
        return tuple(cells)
