"""Each model's parameters: live where formulas can fit them, and otherwise a snapshot."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from workbook_builder.layout import GENERAL, Cell, Panel, Role, quoted
from workbook_builder.oracle.fitting import ALIKE_ABOVE, HIGHEST_B, LOWEST_A
from workbook_builder.sheets.analyst.fit import Fit, Sample
from workbook_builder.sheets.draft import NOT_AVAILABLE, Draft, only_if
from workbook_builder.sheets.freshness import freshness
from workbook_builder.sheets.risk_table import RiskTable
from workbook_builder.spec.analyst import Snapshot

PARAMETER = "#,##0.0000"
_SMALL = "0.000E+00"
STATUSES = (
    "Nobody has left yet, so there is nothing to fit",
    "Too short to show a trend: constant retention",
    "Retention does not rise: constant retention",
    "Retention rises with tenure",
)


@dataclass(frozen=True)
class Uncertainty:
    """The covariance of a and b."""

    is_known: Cell
    aa: Cell
    ab: Cell
    bb: Cell


@dataclass(frozen=True)
class Estimates:
    """For one sample: all the data, or all but the held-out periods."""

    fit: Fit
    constant: Cell
    tail: Cell
    weibull: tuple[Cell, ...]
    least_squares: tuple[Cell, ...]


@dataclass(frozen=True)
class Estimated:
    whole: Estimates
    training: Estimates
    can_fit: Cell
    status: Cell
    is_fresh: Cell
    uncertainty: Uncertainty


def estimates(
    draft: Draft,
    panel: Panel,
    risk: RiskTable,
    samples: tuple[Sample, Sample],
    fits: tuple[Fit, Fit],
    snapshot: Snapshot,
    periods: tuple[Cell, Cell],
    counted: bool,
) -> Estimated:
    (held_out, tail_periods), data, fit = periods, risk.renewals, fits[0]

    def line(label: str, formulas: list[tuple[str, Any]], name: str | None = None) -> list[Cell]:
        """The value, then without the held-out periods, then the standard error."""
        cells = [panel.line(label, PARAMETER, *formulas[0], name=name)]
        for formula in formulas[1:]:
            cells.append(panel.beside(cells[-1], PARAMETER, *formula))
        return cells

    def heading(text: str) -> None:
        panel.heading(text, "Estimate", "Held-out fit", "Std. error")

    heading("Beta-geometric (live)")
    can_fit = panel.line(
        "Someone has left", GENERAL, f"SUM({risk.lost.all})>0", bool(data.lost.any())
    )
    differ = [
        (f"{each.a}<{ALIKE_ABOVE:G}*{each.b}", each.a.value < ALIKE_ABOVE * each.b.value)
        for each in fits
    ]
    differs = panel.line("Customers differ", GENERAL, *differ[0])
    differed = panel.beside(differs, GENERAL, *differ[1])
    at = panel.skip(2)
    uncertainty = _uncertainty(panel, fit, can_fit, differs, counted)
    after, panel.next_line = panel.next_line, at
    a, b = fit.a, fit.b
    safe_b = b.value or 1
    has_errors = (
        f"AND({differs},{uncertainty.is_known})",
        differs.value and uncertainty.is_known.value,
    )
    aa, ab, bb = uncertainty.aa, uncertainty.ab, uncertainty.bb
    delta_now = (a.value - 1) / safe_b
    line(
        "gamma",
        [
            *(
                only_if(c, f"1/{f.b}", 1 / (f.b.value or 1))
                for c, f in zip((differs, differed), fits, strict=True)
            ),
            only_if(has_errors, f"SQRT({bb})/{b}^2", sqrt(bb.value) / safe_b**2),
        ],
        draft.name("bg_gamma"),
    )
    delta = f"(({a}-1)/{b})"
    line(
        "delta",
        [
            *(
                only_if(c, f"({f.a}-1)/{f.b}", (f.a.value - 1) / (f.b.value or 1))
                for c, f in zip((differs, differed), fits, strict=True)
            ),
            only_if(
                has_errors,
                f"SQRT({aa}-2*{delta}*{ab}+{delta}^2*{bb})/{b}",
                sqrt(max(0, aa.value - 2 * delta_now * ab.value + delta_now**2 * bb.value))
                / safe_b,
            ),
        ],
        draft.name("bg_delta"),
    )
    panel.next_line = after
    level = 0 if not can_fit.value else 1 if data.periods < 2 else 2 if not differs.value else 3
    words = [quoted(each) for each in STATUSES]
    status = panel.sheet.cell(
        panel.skip(2),
        GENERAL,
        f"IF(NOT({can_fit}),{words[0]},IF({risk.periods}<2,{words[1]},IF({differs},{words[3]},"
        f"{words[2]})))",
        STATUSES[level],
        look="note",
    )

    heading("Constant and Kaplan-Meier (live)")
    rates = [
        (f"IF({s.periods}>0,1-SUM({s.lost.all})/SUM({s.at_risk.all}),1)", 1 - s.renewals.churn)
        for s in samples
    ]
    spread = f"SQRT({risk.churn}*(1-{risk.churn})/SUM({risk.at_risk.all}))"
    error = sqrt(data.churn * (1 - data.churn) / (data.at_risk.sum() or 1))
    constants = line("Constant retention", rates + [only_if(can_fit, spread, error)] * counted)
    tails = line(
        "Kaplan-Meier's tail retention",
        [(risk.tail(f"{s.periods}", tail_periods), _tail(s, tail_periods.value)) for s in samples],
    )

    panel.skip()
    heading("Beta-discrete-Weibull (snapshot)")
    weibull = _snapshot(
        panel,
        ("gamma", "delta", "c"),
        snapshot.weibull,
        snapshot.weibull_held_out,
        snapshot.weibull_errors,
    )
    panel.skip()
    heading("Least squares (snapshot)")
    squares = _snapshot(
        panel, ("gamma", "delta"), snapshot.least_squares, snapshot.least_squares_held_out, ()
    )
    panel.skip()
    is_fresh = freshness(panel, risk, snapshot.fingerprint, held_out)
    whole, training = (
        Estimates(*each) for each in zip(fits, constants, tails, weibull, squares, strict=False)
    )
    return Estimated(whole, training, can_fit, status, is_fresh, uncertainty)


def _tail(sample: Sample, periods: int) -> float:
    last = sample.periods.value
    return 1 - sample.renewals.between(last - periods + 1, last).churn


def _uncertainty(
    panel: Panel, fit: Fit, can_fit: Cell, differs: Cell, counted: bool
) -> Uncertainty:
    aa, ab, bb = fit.bend
    inside = f"{fit.a}>{LOWEST_A},{fit.b}<{HIGHEST_B:g},{aa}>0"
    is_inside = fit.a.value > LOWEST_A and fit.b.value < HIGHEST_B and aa.value > 0
    is_known = panel.line(
        "Standard errors exist",
        GENERAL,
        f"AND({can_fit},{inside},OR({fit.is_peaked},NOT({differs})))" if counted else "FALSE",
        counted and can_fit.value and is_inside and (fit.is_peaked.value or not differs.value),
    )
    determinant = f"({aa}*{bb}-{ab}^2)"
    covariance = np.zeros((2, 2))
    if is_known.value and differs.value:
        covariance = np.linalg.inv([[aa.value, ab.value], [ab.value, bb.value]])
    elif is_known.value:
        covariance[0, 0] = 1 / aa.value
    cells = (
        panel.line(
            label,
            _SMALL,
            f"IF({is_known},IF({differs},{top}/{determinant},{alone}),0)",
            value,
            look="helper",
            floor=1e-300,
        )
        for label, top, alone, value in (
            ("Variance of a", f"{bb}", f"1/{aa}", covariance[0, 0]),
            ("Covariance of a and b", f"-{ab}", "0", covariance[0, 1]),
            ("Variance of b", f"{aa}", "0", covariance[1, 1]),
        )
    )
    return Uncertainty(is_known, *cells)


def _snapshot(
    panel: Panel, labels: tuple[str, ...], *columns: tuple[float, ...]
) -> list[tuple[Cell, ...]]:
    cells = []
    for index, label in enumerate(labels):
        panel.sheet.text(line := panel.skip(), label)
        values = [column[index] if column else NOT_AVAILABLE for column in columns]
        panel.sheet.across(
            line.moved(right=1), Role.CONSTANT, PARAMETER, values, look="fixed", label=label
        )
        cells.append([Cell(line.moved(right=n), value) for n, value in enumerate(values, 1)])
    return list(zip(*cells, strict=True))
