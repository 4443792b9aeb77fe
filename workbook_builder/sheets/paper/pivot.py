"""Distribution of CLV and of RLV, (II) and (III): rounded values, grouped by formulas."""

from dataclasses import dataclass

import numpy as np

from workbook_builder.layout import (
    ABOVE,
    FRACTION,
    INDEX,
    Axis,
    Cell,
    Chart,
    Column,
    Series,
    padded,
)
from workbook_builder.oracle.distribution import Distribution
from workbook_builder.oracle.rounding import to_money
from workbook_builder.sheets.draft import Draft
from workbook_builder.sheets.paper.customer import Customer
from workbook_builder.sheets.paper.lifetimes import lifetime_columns
from workbook_builder.sheets.units import VARIANCE


@dataclass(frozen=True)
class Pivot:
    distribution: Distribution
    value: Column
    probability: Column
    mean: Cell
    variance: Cell
    chart: Chart | None


def pivot(draft: Draft, customer: Customer, *, cents: bool) -> Pivot:
    name, units, valuation = customer.value_name, draft.units, customer.valuation
    step = units.sign + ("0.01" if cents else "1")
    sheet = draft.sheet(
        f"Distribution of {name} ({'III' if cents else 'II'})",
        f"The distribution of {name} to the nearest {step}, with its mean and variance.",
    )
    money = units.money if cents else units.whole_money
    lifetimes = lifetime_columns(draft, sheet, customer)
    for block in sheet.blocks:
        block.note = ""  # sheet (I) explains these columns

    outcomes = to_money(valuation.outcomes, 2 * cents)
    whole = Distribution.grouping(outcomes, valuation.probabilities)
    listed = Distribution.grouping(outcomes, np.append(valuation.probabilities[:-1], 0))
    ranks = np.searchsorted(whole.values, outcomes)
    groups = ranks - ranks[0] + 1

    table, exact = lifetimes.table, lifetimes.value
    rounded = table.column(
        "Rounded",
        money,
        f"ROUND(ROUND({exact}*100,6),0)/100" if cents else f"ROUND(ROUND({exact},6),0)",
        outcomes,
        skip=lifetimes.first_row,
        note="The inner ROUND clears floating-point dust, so that a half goes the same way in "
        "every spreadsheet program.",
    )
    group = table.column(
        "Group",
        INDEX,
        f"{ABOVE}+SIGN({rounded}-{rounded.above})",
        groups,
        skip=lifetimes.first_row,
        first=1,
        look="helper",
        note="Lifetimes with the same rounded value share a number.",
    )

    rows = len(outcomes)
    highest = sheet.cell("L4", INDEX, f"MAX({group.all})", groups.max(), label="Last group")
    shown = sheet.table("M6", rows + 1).column(
        "Group",
        INDEX,
        f"{ABOVE}+1",
        groups.min() + np.arange(rows + 1),
        first=f"MIN({group.all})",
        look="helper",
    )
    count = f"{highest}-{shown.first}+1"
    sheet.cell("L3", INDEX, count, len(whole.values), label="Values")

    in_use, is_total = f"{shown}<={highest}", f"{shown}={highest}+1"
    chances = lifetimes.probability.all
    table = sheet.table("K6", rows + 1)
    listed_value = table.column(
        name,
        money,
        f'IF({in_use},INDEX({rounded.all},MATCH({shown},{group.all},0)),IF({is_total},"Total",""))',
        padded([*listed.values.tolist(), "Total"], rows + 1),
        note="A pivot table that needs no refresh: one row for each group, however many there are.",
    )
    listed_chance = table.column(
        "Sum of P",
        FRACTION,
        f'IF({in_use},SUMIF({group[:-1].all},{shown},{chances}),IF({is_total},SUM({chances}),""))',
        padded([*listed.probabilities.tolist(), 1 - valuation.probabilities[-1]], rows + 1),
    )

    table = sheet.table("N6", rows)
    value = table.column(name, money, f'IF({in_use},{listed_value},"")', padded(whole.values, rows))
    probability = table.column(
        f"P({name})",
        FRACTION,
        f'IF({in_use},{listed_chance}+IF({shown}={group.last},{lifetimes.beyond_horizon},0),"")',
        padded(whole.probabilities, rows),
        note="Those still there at the horizon join the value of the longest lifetime.",
    )
    mean = sheet.cell(
        "O3",
        units.money,
        f"SUMPRODUCT({value.all},{probability.all})",
        whole.mean,
        label="Mean",
        look="result",
    )
    deviation = table.column(
        "Sq. deviation",
        VARIANCE,
        f'IF({in_use},({value}-{mean})^2,"")',
        padded(whole.squared_deviations, rows),
        look="helper",
        floor=1e-3 + (whole.mean / 1e3) ** 2,
    )
    variance = sheet.cell(
        "O4",
        VARIANCE,
        f"SUMPRODUCT({deviation.all},{probability.all})",
        whole.variance,
        label="Variance",
        look="result",
        floor=1e-3 + (whole.mean / 1e6) ** 2,
    )
    total = f"SUM({probability.all})"
    draft.check_agreement(f"{name}'s probabilities, to {step}, add up to 1", total, "1")

    chart = None
    if not cents:
        # A chart cannot skip empty text, so its own columns repeat the last point.
        x, y = (
            table.column(
                header,
                number,
                f"IF({in_use},{column},{ABOVE})",
                padded(values, rows, float(values[-1])),
                first=f"{column}",
                look="helper",
            )
            for header, number, column, values in (
                ("Chart x", money, value, whole.values),
                ("Chart y", FRACTION, probability, whole.probabilities),
            )
        )
        chart = Chart(
            f"Figure {4 if customer.is_new else 10}. The distribution of {name}",
            f"The probability of each value of {name} for {customer.who}.",
            x,
            Axis(name, money),
            Axis("Probability", "0%"),
            (Series(f"P({name})", "stems", y),),
        )

    top = sheet.panel("D1")
    top.title(f"{name} to the nearest {step}")
    top.note("A to H repeat sheet (I). K and L group the rounded values;")
    top.note("N and O are the distribution.")
    table.skip()
    side = sheet.panel(table.next_header._replace(row=7))
    if chart:
        side.chart(chart)
    side.call_outs()
    return Pivot(whole, value, probability, mean, variance, chart)
