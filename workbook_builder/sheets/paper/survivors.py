"""Dist. of Number of Survivors: the binomial beside its normal approximation (Figure 7)."""

from math import ceil, floor

import numpy as np

from workbook_builder.layout import (
    ABOVE,
    FRACTION,
    GENERAL,
    WHOLE,
    Axis,
    Cell,
    Chart,
    Series,
    where,
)
from workbook_builder.oracle.cohort import Normal, binomial_pmf
from workbook_builder.oracle.rounding import settled
from workbook_builder.sheets.draft import Draft, only_if
from workbook_builder.sheets.paper.customer import Customer
from workbook_builder.sheets.paper.expected_value import ExpectedValue
from workbook_builder.sheets.paper.totals import PROBABILITY

_STEPS = 160
_SPAN_IN_SD = 10
_NEVER_QUITE_ZERO = 1e-100
EXACT_UP_TO = 100_000
"""Past this size BINOM.DIST loses digits, and the normal curve is as good."""


def survivors(
    draft: Draft, customer: Customer, curve: ExpectedValue, size: Cell, periods: Cell, bound: Cell
) -> Cell:
    """Add the sheet, and return the normal approximation's answer to the note's question."""
    units = draft.units
    sheet = draft.sheet("Dist. of Number of Survivors", "How many of a new cohort will remain.")
    customer.parameters.echo(sheet, units)
    top = sheet.panel("D1")
    top.title("X: how many of a new cohort remain")
    top.note("Each customer stays or leaves independently, so X is binomial.")

    chance = max(float(customer.valuation.survival[periods.value]), _NEVER_QUITE_ZERO)
    normal = Normal(size.value * chance, size.value * chance * (1 - chance))
    is_small = size.value <= EXACT_UP_TO
    pmf = binomial_pmf(size.value, chance) if is_small else np.zeros(1)
    cdf = np.cumsum(pmf)

    panel = sheet.panel("G6")
    panel.heading("The distribution", "Value")
    n = panel.line("Customers, n", WHOLE, f"{size}", size.value)
    t = panel.line(f"Staying beyond {units.period}", WHOLE, f"{periods}", periods.value)
    p = panel.line(
        "The chance of that, p = S(t)",
        FRACTION,
        f"MAX(INDEX({curve.survival.all},MATCH({t},{curve.t.all},0)),{_NEVER_QUITE_ZERO:G})",
        chance,
    )
    mean = panel.line("Mean", "#,##0.0", f"{n}*{p}", normal.mean)
    sd = panel.line("Standard deviation", "#,##0.000", f"SQRT({mean}*(1-{p}))", normal.sd)
    exact = panel.line(
        f"Exact column in use (n up to {EXACT_UP_TO:,})", GENERAL, f"{n}<={EXACT_UP_TO}", is_small
    )
    stride = max(1, ceil(settled(_SPAN_IN_SD * normal.sd / _STEPS)))
    step = panel.line(
        "Step between the table's rows",
        WHOLE,
        f"MAX(1,-INT(-ROUND({_SPAN_IN_SD}*{sd}/{_STEPS},6)))",
        stride,
    )

    def binomial(x: str, cumulative: str) -> str:
        return f"_xlfn.BINOM.DIST({x},{n},{p},{cumulative})"

    def corrected(x: str, half: str = "+") -> str:
        return f"_xlfn.NORM.S.DIST(({x}{half}0.5-{mean})/{sd},TRUE)"

    panel.skip()
    panel.heading("At most this many remain", "Value")
    at_most = panel.line("Bound, x (on Inputs)", WHOLE, f"{bound}", bound.value)
    panel.line(
        "P(X ≤ x), exact",
        PROBABILITY,
        *only_if(
            exact, binomial(f"MIN({at_most},{n})", "TRUE"), cdf.take(bound.value, mode="clip")
        ),
        look="result",
        floor=1,
    )
    answer = panel.line(
        "P(X ≤ x), normal",
        PROBABILITY,
        corrected(f"{at_most}"),
        float(normal.cdf(bound.value + 0.5)),
        look="result",
        floor=1,
        note="Adding a half is the continuity correction: the bar at x reaches to x + 0.5.",
    )

    centred = floor(settled(normal.mean)) - _STEPS // 2 * stride
    counts = max(0, min(centred, size.value - _STEPS * stride)) + stride * np.arange(_STEPS + 1)
    possible = counts <= size.value
    table = sheet.table("A6", _STEPS + 1)
    x = table.column(
        "x",
        WHOLE,
        f'IF({ABOVE}="","",IF({ABOVE}+{step}>{n},"",{ABOVE}+{step}))',
        where(possible, counts.astype(float)),
        first=f"MAX(0,MIN(INT(ROUND({mean},6))-{_STEPS // 2}*{step},{n}-{_STEPS}*{step}))",
        note="The table is centred on the mean, and moves with it.",
    )
    exact_pmf, normal_pmf, _, _ = (
        table.column(
            header, "0.00000", f'IF({x}="","",{formula})', where(possible, values), floor=1
        )
        for header, (formula, values) in {
            "P(X = x), exact": only_if(
                exact, binomial(f"{x}", "FALSE"), pmf.take(counts, mode="clip")
            ),
            "P(X = x), normal": (
                f"{corrected(f'{x}')}-{corrected(f'{x}', '-')}",
                normal.between(counts - 0.5, counts + 0.5),
            ),
            "P(X ≤ x), exact": only_if(
                exact, binomial(f"{x}", "TRUE"), cdf.take(counts, mode="clip")
            ),
            "P(X ≤ x), normal": (corrected(f"{x}"), normal.cdf(counts + 0.5)),
        }.items()
    )

    panel.skip()
    side = sheet.panel("J7")
    side.chart(
        Chart(
            "Figure 7. The number of customers who remain",
            "The exact probability of each number of survivors, under the normal approximation.",
            x,
            Axis("Customers remaining", WHOLE),
            Axis("Probability", "0.0%"),
            (
                Series("Exact binomial", "columns", exact_pmf),
                Series("Normal approximation", "line", normal_pmf),
            ),
        )
    )
    side.call_outs()
    return answer
