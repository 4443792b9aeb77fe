"""One customer, new or already tenured, and the columns that the note's worksheets share."""

from dataclasses import dataclass
from typing import NamedTuple

from workbook_builder.layout import ABOVE, FRACTION, PARAMETER, Cell, Column, Sheet, Table
from workbook_builder.oracle.value import Valuation
from workbook_builder.sheets.inputs import PRECISE_RATE
from workbook_builder.sheets.units import Units

HEADER_ROW = 6
_POWER_NEVER_OVERFLOWS = 450


class Parameters(NamedTuple):
    gamma: Cell
    delta: Cell
    rate: Cell
    cash_flow: Cell

    def echo(self, sheet: Sheet, units: Units) -> "Parameters":
        """Repeat them in B1:B4, where the note's formulas look for them."""
        labels = ("gamma", "delta", "d", "Net CF")
        numbers = (PARAMETER, PARAMETER, PRECISE_RATE, units.money)
        panel = sheet.panel("A1")
        sheet.frozen = (HEADER_ROW, 0)
        return Parameters(
            *(
                panel.line(label, number, f"{cell}", cell.value)
                for label, number, cell in zip(labels, numbers, self, strict=True)
            )
        )


@dataclass(frozen=True)
class Customer:
    parameters: Parameters
    valuation: Valuation

    @property
    def is_new(self) -> bool:
        return self.valuation.renewals is None

    @property
    def value_name(self) -> str:
        return "CLV" if self.is_new else "RLV"

    @property
    def total_name(self) -> str:
        return "CoV" if self.is_new else "RCoV"

    @property
    def who(self) -> str:
        renewals = self.valuation.renewals
        if renewals is None:
            return "a new customer"
        return f"a customer after {renewals} renewal{'s' * (renewals != 1)}"

    @property
    def rows(self) -> int:
        """One for each t, from 0."""
        return self.valuation.last_t + 1

    def retention(self, table: Table, t: Column, local: Parameters, named: bool = False) -> Column:
        gamma, delta = local.gamma, local.delta
        return table.column(
            "r(t)",
            FRACTION,
            f"({delta}+{t}-1)/({gamma}+{delta}+{t}-1)",
            self.valuation.retention,
            skip=1,
            name="retention" if named else None,
            note="The chance of renewing at t. It rises, because those most likely to leave go "
            "first.",
        )

    def survival(self, table: Table, retention: Column, named: bool = False) -> Column:
        return table.column(
            "S(t)" if self.is_new else f"S(t | T>{self.valuation.renewals})",
            FRACTION,
            f"{ABOVE}*{retention}",
            self.valuation.survival,
            skip=self.valuation.first_t,
            first=1 if self.is_new else f"{retention}",
            name="survival" if named else None,
            note="To be a customer after t, be one after t - 1 and renew.",
        )

    def discount(self, table: Table, t: Column, local: Parameters, named: bool = False) -> Column:
        first_t = self.valuation.first_t
        elapsed = f"{t}" if self.is_new else f"({t}-{t.cell(first_t)})"
        by_power = self.valuation.horizon <= _POWER_NEVER_OVERFLOWS
        return table.column(
            "disc.",
            FRACTION,
            f"1/(1+{local.rate})^{elapsed}" if by_power else f"{ABOVE}/(1+{local.rate})",
            self.valuation.discount,
            skip=first_t,
            first=None if by_power else 1,
            name="discount_factor" if named else None,
            note="What 1 received at t is worth at the first payment.",
        )
