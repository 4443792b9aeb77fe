"""Knowing when a fit that was made in Python no longer belongs to the data on the sheet."""

import numpy as np

from workbook_builder.layout import FRACTION, VERDICT, Cell, Panel, Role
from workbook_builder.oracle.risk import Renewals
from workbook_builder.sheets.risk_table import RiskTable


def fingerprint(data: Renewals, held_out: int = 0) -> float:
    weights = np.arange(1, len(data.lost) + 1) ** 0.5
    total = weights @ data.at_risk + weights**3 @ data.lost + held_out / 7
    return float(f"{total:.15g}")


def freshness(panel: Panel, risk: RiskTable, as_built: float, held_out: Cell | None = None) -> Cell:
    t = risk.t[1:].all
    panel.heading("Are the snapshots of this data?", "Value")
    then = panel.given(
        "Its fingerprint when built", Role.CONSTANT, FRACTION, as_built, look="fixed"
    )
    now = panel.line(
        "Its fingerprint now",
        FRACTION,
        f"SUMPRODUCT({t}^0.5*{risk.at_risk.all}+{t}^1.5*{risk.lost.all})"
        + (f"+{held_out}/7" if held_out else ""),
        fingerprint(risk.renewals, held_out.value if held_out else 0),
    )
    is_fresh = panel.line(
        "The snapshots are up to date",
        VERDICT,
        f"ABS({now}-{then})<=1E-13*{then}",
        abs(now.value - then.value) <= 1e-13 * then.value,
    )
    panel.sheet.verdicts.append(is_fresh.place.area)
    panel.note("If not, build the workbook again to refit them.")
    return is_fresh
