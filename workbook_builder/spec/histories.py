"""Customers' history as a workbook holds it: a table of input cells with room to grow."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbook_builder.errors import InputError
from workbook_builder.spec.base import BadCellError, ValuationSpec, setting
from workbook_builder.spec.kinds import Number

PERIODS = Number(1, 10_000, whole=True)
CUSTOMER_COUNT = Number(0, 1e10)
COHORT_COUNTS, COHORT_LABELS, DURATION_COUNTS = "cohort_counts", "cohort_labels", "duration_counts"

Cells = tuple[Any, ...]
"""A table's cells in reading order, None where empty."""


@dataclass(frozen=True)
class Room:
    """The size of a history's table."""

    periods: int
    cohorts: int
    """0 for durations, which have a row for each t: lost, censored and entered late."""

    @property
    def key(self) -> str:
        return COHORT_COUNTS if self.cohorts else DURATION_COUNTS

    @property
    def shape(self) -> tuple[int, int]:
        return (self.cohorts, self.periods + 1) if self.cohorts else (self.periods + 1, 3)

    def array(self, cells: Cells) -> NDArray[np.float64]:
        """NaN where empty."""
        if not cells:
            return np.full(self.shape, np.nan)
        return np.array(cells, dtype=float).reshape(self.shape)

    def cells(self, filled: NDArray[np.float64]) -> Cells:
        """The table with `filled` in its top left corner."""
        table = np.full(self.shape, None)
        table[: filled.shape[0], : filled.shape[1]] = np.where(
            np.isnan(filled), np.array(None), filled
        )
        return tuple(table.ravel().tolist())


def checked_counts(key: str, cells: list[Any], shape: tuple[int, int]) -> Cells:
    for index, cell in enumerate(cells):
        if cell is not None:
            try:
                CUSTOMER_COUNT.check(key, cell)
            except InputError as error:
                raise BadCellError(f"{error} Leave what is not yet seen empty.", index) from error
    if key.startswith(COHORT_COUNTS):
        for index, (before, after) in enumerate(pairwise(cells), 1):
            if index % shape[1] and after is not None and (before is None or after > before):
                fault = "follows an empty cell" if before is None else f"rises from {before:,.0f}"
                message = (
                    f"{key}: {after:,.0f} {fault}. Each row counts one cohort down from its size."
                )
                raise BadCellError(message, index)
    else:
        lost, censored, entered = np.nan_to_num(np.array(cells, dtype=float).reshape(shape)).T
        at_risk = np.cumsum((lost + censored - entered)[::-1])[::-1]
        if lost[0]:
            raise BadCellError(f"{key}: nobody can be lost at t = 0. Count them at t = 1.", 0)
        if (short := np.flatnonzero(at_risk < lost + censored - 1e-6)).size:
            message = f"{key}: more customers enter late than are later lost or censored."
            raise BadCellError(f"{message} Correct the counts.", 3 * int(short[-1]) + 2)
    return tuple(cells)


@dataclass(frozen=True, kw_only=True)
class HistorySpec(ValuationSpec):
    tail_periods: int = setting(PERIODS, default=1)

    room: Room
    counted: bool = True
    segments: tuple[str, ...] = ()

    # Kept in the cells alone, so that data which has been pasted over is gone from the file.
    tables: Mapping[str, Cells] = field(default_factory=dict)
    source: tuple[str, ...] = ()

    def notes(self) -> tuple[str, ...]:
        return self.source

    def record(self) -> dict[str, Any]:
        return asdict(replace(self, tables={}, source=()))

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> Self:
        tables = {key: tuple(cells) for key, cells in stored["tables"].items()}
        return super().restore({**stored, "room": Room(**stored["room"]), "tables": tables})

    def value(self, key: str) -> Any:
        return super().value(key) if key in self.kinds() else self.tables.get(key, ())

    def from_cells(self, key: str, cells: list[Any], shape: tuple[int, int]) -> Any:
        read = super().from_cells if key in self.kinds() else self.table_from_cells
        return read(key, cells, shape)

    def table_from_cells(self, key: str, cells: list[Any], shape: tuple[int, int]) -> Cells:
        return tuple(cells) if key.startswith(COHORT_LABELS) else checked_counts(key, cells, shape)

    def to_cells(self, key: str, shape: tuple[int, int]) -> list[Any]:
        return super().to_cells(key, shape) or [None] * (shape[0] * shape[1])

    def with_inputs(self, inputs: Mapping[str, Any]) -> Self:
        tables = {key: value for key, value in inputs.items() if key not in self.kinds()}
        settings = {key: value for key, value in inputs.items() if key not in tables}
        return replace(self, **settings, tables={**self.tables, **tables})
