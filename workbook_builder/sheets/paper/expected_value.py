"""Calculating E(CLV) and Calculating E(RLV): the note's Figures 2 and 8."""

from dataclasses import dataclass
from math import isinf

from workbook_builder.layout import FRACTION, GENERAL, Cell, Column, Panel, quoted
from workbook_builder.oracle.retention import BetaGeometric
from workbook_builder.sheets.draft import Draft
from workbook_builder.sheets.paper import horizon
from workbook_builder.sheets.paper.customer import Customer, Parameters

SMALL_SHARE = "0.0000%"
UNBOUNDED = "unbounded"


@dataclass(frozen=True)
class ExpectedValue:
    value: Cell
    is_lifetime: Cell
    churn_at_horizon: Cell
    t: Column
    survival: Column
    discount: Column


def expected_value(draft: Draft, customer: Customer, tolerance: Cell) -> ExpectedValue:
    name, valuation, units = f"E({customer.value_name})", customer.valuation, draft.units
    sheet = draft.sheet(f"Calculating {name}", f"The expected value of {customer.who}.")
    local = customer.parameters.echo(sheet, units)

    table = sheet.table("A6", customer.rows)
    table.index(units.period.title(), start=1)
    t = table.index("t", start=0)
    retention = customer.retention(table, t, local, named=customer.is_new)
    table.skip(0 if customer.is_new else 1)
    survival = customer.survival(table, retention, named=customer.is_new)
    table.skip(1 if customer.is_new else 0)
    discount = customer.discount(table, t, local, named=customer.is_new)

    value = sheet.cell(
        "F1",
        units.money,
        f"{local.cash_flow}*SUMPRODUCT({survival.all},{discount.all})",
        valuation.expected,
        name=f"expected_{customer.value_name.lower()}",
        look="result",
        note="Each payment, times the chance that it is made, times its discount factor.",
    )

    side = sheet.panel("H1")
    side.title(f"The expected value of {customer.who}")
    side.note(f"The note's Figure {2 if customer.is_new else 8}. S(t) is P(T > t).")
    side = sheet.panel("H6")
    churn, is_lifetime = _beyond(side, customer, local, t, survival, discount, tolerance)
    side.skip()
    side.call_outs()

    short = f"{valuation.horizon}-{units.period} value"
    sheet.cell(
        "E1",
        GENERAL,
        f"IF({is_lifetime},{quoted(name)},{quoted(short)})",
        name if is_lifetime.value else short,
        look="label",
    )
    return ExpectedValue(value, is_lifetime, churn, t, survival, discount)


def _beyond(
    panel: Panel,
    customer: Customer,
    local: Parameters,
    t: Column,
    survival: Column,
    discount: Column,
    tolerance: Cell,
) -> tuple[Cell, Cell]:
    valuation, rate = customer.valuation, f"{local.rate}"
    assert isinstance(valuation.model, BetaGeometric)
    panel.heading("Beyond the horizon", "Value")
    churn = panel.line(
        "Harmonic mean churn of those left",
        FRACTION,
        horizon.harmonic_churn(local, f"{t.last}"),
        valuation.model.harmonic_churn(valuation.last_t),
    )
    rest = horizon.payments_left_out(f"{survival.last}*{discount.last}", rate, f"{churn}")
    missing = panel.line(
        "Discounted payments left out, at most",
        "0.000000",
        f"IF({horizon.is_bounded(rate, f'{churn}')},{rest},{quoted(UNBOUNDED)})",
        UNBOUNDED if isinf(valuation.payments_left_out) else valuation.payments_left_out,
        note="A geometric series at the harmonic mean of churn, which never understates the rest.",
    )
    counted = f"SUMPRODUCT({survival.all},{discount.all})"
    share = panel.line(
        "Share of the value left out, at most",
        SMALL_SHARE,
        f"IF(ISNUMBER({missing}),{missing}/({missing}+{counted}),1)",
        valuation.share_left_out,
    )
    formula = f"{share}<={tolerance}"
    return churn, panel.line("The horizon is a lifetime", GENERAL, formula, valuation.is_lifetime)
