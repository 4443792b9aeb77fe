"""Two views of a group's total value, each of which can stop applying when inputs change."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbook_builder.layout import Cell, Column, Values, quoted, where
from workbook_builder.oracle.cohort import Normal
from workbook_builder.sheets.draft import NOT_AVAILABLE

PROBABILITY = "0.000"


def only_if(condition: Cell, formula: str, expected: ArrayLike) -> tuple[str, Any]:
    """A formula and its result that read n/a while `condition` is false."""
    values = where(condition.value, np.asarray(expected, dtype=float), NOT_AVAILABLE)
    guarded = f"IF({condition},{formula},{quoted(NOT_AVAILABLE)})"
    return guarded, values if values.ndim else values.item()


@dataclass(frozen=True)
class NormalTotal:
    normal: Normal
    mean: Cell
    sd: Cell
    has_spread: Cell

    def cdf(self, x: str) -> str:
        return f"_xlfn.NORM.S.DIST(({x}-{self.mean})/{self.sd},TRUE)"

    def result(self, formula: str, expected: ArrayLike) -> tuple[str, Any]:
        return only_if(self.has_spread, formula, expected)


@dataclass(frozen=True)
class SimulatedTotals:
    column: Column
    applies: Cell

    @property
    def values(self) -> Values:
        return self.column.values

    def result(self, formula: str, expected: ArrayLike) -> tuple[str, Any]:
        return only_if(self.applies, formula, expected)

    def share(self, test: str, passing: ArrayLike) -> tuple[str, Any]:
        """The share of trials that pass a test. COUNTIF would cut its bound to 15 digits."""
        return self.result(
            f"SUMPRODUCT({test})/COUNT({self.column.all})", np.mean(np.asarray(passing))
        )
