"""The settings of the `analyst` template."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from workbook_builder.errors import InputError
from workbook_builder.spec.base import COST, MONEY, BadCellError, ValuationSpec, setting
from workbook_builder.spec.histories import COHORT_LABELS, Cells, Room, checked_counts
from workbook_builder.spec.kinds import Choice, Number, Numbers
from workbook_builder.spec.paper import CUSTOMERS, SEED, TOTAL, TRIALS, require_simulable

MODELS = ("beta-geometric", "constant", "Kaplan-Meier", "beta-discrete-Weibull", "least squares")
_SHORT_NAMES = (("bg", MODELS[0]), ("km", MODELS[2]), ("bdw", MODELS[3]), ("ls", MODELS[4]))
_PERIODS = Number(1, 10_000, whole=True)
_CHANGES = Numbers(Number(-0.99, 5, rate=True), 2, 11)
OWN_CASH_FLOW = "net_cash_flow_"


@dataclass(frozen=True)
class Snapshot:
    """The fits that formulas cannot make. A list of parameters is empty where there is no fit."""

    weibull: tuple[float, ...] = ()
    weibull_errors: tuple[float, ...] = ()
    weibull_held_out: tuple[float, ...] = ()
    least_squares: tuple[float, ...] = ()
    least_squares_held_out: tuple[float, ...] = ()
    fingerprint: float = 0.0


@dataclass(frozen=True, kw_only=True)
class AnalystSpec(ValuationSpec):
    template = "analyst"

    model: str = setting(Choice(MODELS, _SHORT_NAMES))
    acquisition_cost: float = setting(COST, default=0.0)
    held_out_periods: int = setting(_PERIODS, default=1)
    tail_periods: int = setting(_PERIODS, default=1)
    renewals: int = setting(Number(0, 10_000, whole=True), default=0)
    cohort_size: int = setting(CUSTOMERS, default=1000)
    cohort_low: float = setting(TOTAL, default=0.0)
    cohort_high: float = setting(TOTAL, default=0.0)
    discount_steps: tuple[float, ...] = setting(Numbers(Number(-0.5, 0.5, rate=True), 2, 11))
    churn_steps: tuple[float, ...] = setting(_CHANGES)
    cash_flow_steps: tuple[float, ...] = setting(_CHANGES)
    segment_cash_flows: tuple[float, ...] | None = setting(Numbers(MONEY, 1, 100), default=None)
    trials: int = setting(TRIALS)
    seed: int | None = setting(SEED, default=None)

    room: Room
    counted: bool = True
    segments: tuple[str, ...] = ()
    snapshots: tuple[Snapshot, ...] = ()
    """The whole business's, then each segment's."""
    assumed: Mapping[str, float] = field(default_factory=dict)
    grid_rows: int = 0

    # Kept in the cells alone, so that data which has been pasted over is gone from the file.
    tables: Mapping[str, Cells] = field(default_factory=dict)
    source: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_simulable((self.grid_rows,), self.trials)
        if self.renewals > self.room.periods:
            raise InputError(
                f"renewals = {self.renewals} lies past the data's table. "
                f"Give at most {self.room.periods}."
            )

    def notes(self) -> tuple[str, ...]:
        assumed = (
            f"Assumed: {key} = {value:g}. Give your own with --set."
            for key, value in self.assumed.items()
        )
        return (*self.source, *assumed)

    def record(self) -> dict[str, Any]:
        return asdict(replace(self, tables={}, source=(), segment_cash_flows=None))

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> Self:
        snapshots = tuple(Snapshot(**each) for each in stored["snapshots"])
        return super().restore({**stored, "room": Room(**stored["room"]), "snapshots": snapshots})

    def value(self, key: str) -> Any:
        return super().value(key) if key in self.kinds() else self.tables.get(key, ())

    def from_cells(self, key: str, cells: list[Any], shape: tuple[int, int]) -> Any:
        if key in self.kinds():
            return super().from_cells(key, cells, shape)
        if key.startswith(OWN_CASH_FLOW):
            try:
                return (None if cells[0] is None else MONEY.check(key, cells[0]),)
            except InputError as error:
                raise BadCellError(str(error), 0) from error
        return tuple(cells) if key.startswith(COHORT_LABELS) else checked_counts(key, cells, shape)

    def to_cells(self, key: str, shape: tuple[int, int]) -> list[Any]:
        return super().to_cells(key, shape) or [None] * (shape[0] * shape[1])

    def with_inputs(self, inputs: Mapping[str, Any]) -> Self:
        tables = {key: value for key, value in inputs.items() if key not in self.kinds()}
        settings = {key: value for key, value in inputs.items() if key not in tables}
        return replace(self, **settings, tables={**self.tables, **tables})
