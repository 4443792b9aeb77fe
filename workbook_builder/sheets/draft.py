"""A workbook under construction: what every sheet module is handed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbook_builder.layout import Sheet
from workbook_builder.sheets.units import Units

Picks = Mapping[str, NDArray[np.integer]]
"""By sheet, the draws that a RAND grid is known to hold."""

NOT_AVAILABLE = "n/a"


class Check(NamedTuple):
    claim: str
    formula: str
    holds: bool
    remedy: str


@dataclass
class Draft:
    units: Units
    picks: Picks = field(default_factory=dict)
    sheets: list[Sheet] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    def sheet(self, name: str, summary: str) -> Sheet:
        self.sheets.append(sheet := Sheet(name, summary))
        return sheet

    def check(self, claim: str, formula: str, holds: bool, remedy: str = "") -> None:
        """Add a line to the Checks sheet. With no remedy, only a damaged formula can fail it."""
        remedy = remedy or "A formula has been changed. Undo it, or build the workbook again."
        self.checks.append(Check(claim, formula, bool(holds), remedy))

    def check_agreement(self, claim: str, first: str, second: str) -> None:
        """Check that two routes to one number meet."""
        self.check(claim, f"ABS({first}-{second})<=1E-9*(1+ABS({second}))", True)
