"""Table 1: the observed cohort, and its value over those periods worked both ways."""

import numpy as np

from workbook_builder.layout import ABOVE, FRACTION, WHOLE, Cell, Column, quoted, where
from workbook_builder.oracle.value import discount_factors
from workbook_builder.sheets.draft import NOT_AVAILABLE, Draft
from workbook_builder.sheets.inputs import limits_of
from workbook_builder.sheets.paper.customer import Parameters
from workbook_builder.spec.paper import PaperSpec


def cohort_table(
    draft: Draft, spec: PaperSpec, parameters: Parameters
) -> tuple[Cell, Column, Column]:
    """Add the sheet. Returns the value over the observed periods, their t and their customers."""
    units, counts = draft.units, np.array(spec.cohort_counts, dtype=float)
    span = f"{len(counts)}-{units.period} value"
    sheet = draft.sheet("Table 1", f"The observed cohort, and its {span} worked both ways.")
    local = parameters.echo(sheet, units)
    top = sheet.panel("D1")
    top.title("The observed cohort")
    top.note("What the data alone can say. Changing these counts does not refit gamma and delta.")

    factors = discount_factors(local.rate.value, len(counts))
    leaving = -np.diff(counts, append=0) + 0.0
    values = np.cumsum(local.cash_flow.value * factors)
    table = sheet.table("A6", len(counts))
    table.index(units.period.title(), start=1)
    t = table.index("t", start=0)
    customers = table.inputs(
        "Customers", WHOLE, counts, name="cohort_counts", limits=limits_of(spec, "cohort_counts")
    )
    table.column(
        "r(t)",
        FRACTION,
        f"IF({customers.above}>0,{customers}/{customers.above},{quoted(NOT_AVAILABLE)})",
        where(counts[:-1] > 0, counts[1:] / np.maximum(counts[:-1], 1), NOT_AVAILABLE),
        skip=1,
    )
    survival = table.column("S(t)", FRACTION, f"{customers}/{customers.first}", counts / counts[0])
    discount = table.column("disc.", FRACTION, f"1/(1+{local.rate})^{t}", factors)
    table.skip()
    table.index("Lifetime", start=1)
    stayed = table.column(
        "Customers",
        WHOLE,
        f"{customers}-{customers.below}",
        leaving,
        last=f"{customers}",
        note="Those who paid this often and no more. The last row keeps all who are left.",
    )
    share = table.column("Share", FRACTION, f"{stayed}/{customers.first}", leaving / counts[0])
    value = table.column(
        "Value",
        units.money,
        f"{ABOVE}+{local.cash_flow}*{discount}",
        values,
        first=f"{local.cash_flow}*{discount}",
    )

    side = sheet.panel("M6")
    side.heading(f"The {span} of a new customer", "Value")
    by_period = side.line(
        f"{units.period.title()} by {units.period}",
        units.money,
        f"{local.cash_flow}*SUMPRODUCT({survival.all},{discount.all})",
        local.cash_flow.value * (counts @ factors) / counts[0],
        name="observed_value",
        look="result",
        note="Each payment, times the share who made it, times its discount factor.",
    )
    by_lifetime = side.line(
        "Lifetime by lifetime",
        units.money,
        f"SUMPRODUCT({share.all},{value.all})",
        leaving @ values / counts[0],
        look="result",
        note="Each lifetime's value, times the share who stayed that long.",
    )
    side.skip()
    side.call_outs()
    draft.check_agreement(f"The {span} is the same both ways", f"{by_period}", f"{by_lifetime}")
    draft.check(
        "Table 1's counts never rise",
        f"MIN({stayed.all})>=0",
        bool(leaving.min() >= 0),
        "Count only the customers who were there from the start.",
    )
    return by_period, t, customers
