"""The slides' models in the slides' order, and the overview of their answers."""

from workbook_builder.layout import GENERAL, RATE, WHOLE, Cell, Layout
from workbook_builder.sheets.data import data_sheet, source_sheet
from workbook_builder.sheets.draft import Draft, Picks
from workbook_builder.sheets.inputs import InputsSheet, Money, horizon_inputs, money_inputs
from workbook_builder.sheets.overview import Overview
from workbook_builder.sheets.paper.horizon import require_finite
from workbook_builder.sheets.retention import regression
from workbook_builder.sheets.retention.equity import Levers, segments
from workbook_builder.sheets.retention.estimating import estimating
from workbook_builder.sheets.retention.general import Rules, general_model
from workbook_builder.sheets.retention.life_table import TOTALS_COLUMN, Estimate, life_table
from workbook_builder.sheets.retention.simple import RETENTION, simple_model, what_drives_value
from workbook_builder.sheets.retention.strata import strata
from workbook_builder.sheets.risk_table import RiskTable, risk_table, together
from workbook_builder.sheets.units import Units
from workbook_builder.spec.retention import RetentionSpec

_CREDIT = "After Edward C. Malthouse's 2018 slides on customer lifetime value."
_ESTIMATE = "estimated_retention"


def layout(spec: RetentionSpec, picks: Picks) -> Layout:
    draft = Draft(units := Units.of(spec), picks)
    inputs = InputsSheet(draft, spec)
    money = money_inputs(inputs, spec)
    require_finite(money.rate.value, max(spec.horizon, spec.room.periods))
    inputs.section("The simple model")
    retention = inputs.live("retention_rate", "Retention rate", RETENTION, f"Per {units.period}")
    window = inputs.live(
        "window_periods",
        "Window",
        WHOLE,
        f"{units.periods.title()}, for the long-term value",
        at_most=spec.horizon,
    )
    table_revenue = inputs.live(
        "table_revenue", "Revenue in the retention table", units.money, f"Per {units.period}"
    )
    table_rate = inputs.live(
        "table_rate", "Retention in the revenue table", RETENTION, f"Per {units.period}"
    )
    rules = Rules.on(inputs)
    inputs.section("Estimates from data")
    tail = inputs.live(
        "tail_periods",
        "Kaplan-Meier's tail",
        WHOLE,
        f"The last {units.periods}, whose retention goes on for ever",
    )
    change_at = (
        inputs.live(
            "change_at", "The profile changes at", WHOLE, "The first renewal with its later values"
        )
        if spec.terms
        else None
    )
    levers = Levers.on(inputs)
    _, tolerance = horizon_inputs(inputs, spec)

    simple = simple_model(draft, spec, money, retention, window, tolerance)
    by_rate = what_drives_value(draft, spec, money.rate, table_revenue, table_rate)
    from_grid = estimating(draft, spec, None if spec.has_own_data else _ESTIMATE)
    general = general_model(draft, spec, rules, money.rate, tolerance)
    equity = segments(draft, spec, levers, money.rate)
    risk, estimate, p_value = _from_data(draft, spec, money, tail)
    customer = change_at and regression.profile(
        draft, spec, regression.coefficients(draft, spec, risk), money, change_at, tolerance
    )
    if spec.has_own_data:
        source_sheet(draft, spec.source)

    overview, short = (
        Overview(draft, "Retention models", _CREDIT),
        f"Expected value over {spec.horizon:,} {units.periods} only",
    )
    overview.section("The simple model")
    overview.given("Retention rate", RETENTION, retention)
    overview.given(f"Cash flow per {units.period}", units.money, money.cash_flow)
    overview.given(
        f"Discount rate per {units.period}, net of growth",
        RATE,
        money.rate,
        "From Inputs; every sheet uses it",
    )
    overview.answer("E(CLV), cash at the start", units.money, simple.value, "Of each period")
    overview.answer("E(CLV), cash at the end", units.money, simple.at_end, "Of each period")
    overview.answer("Long-term value", units.money, simple.window, "Over the window on Inputs")
    overview.answer("Retention rate from the grid", RATE, from_grid, "Counting censored customers")
    overview.section("The general model")
    overview.answer_if(
        general.is_lifetime,
        ("E(CLV) on its schedule", short),
        units.money,
        general.value,
        "With its own rates and cash flows",
    )
    overview.section("From your data" if spec.has_own_data else "From the counts on the Data sheet")
    overview.answer("One retention rate", RATE, estimate.retention, "Over all periods together")
    overview.answer(f"Median lifetime, in {units.periods}", GENERAL, risk.median, "By Kaplan-Meier")
    overview.answer(
        "E(CLV) by Kaplan-Meier", units.money, estimate.value, "At the simple model's cash flow"
    )
    if p_value:
        overview.answer("Log-rank p-value", "0.0000", p_value, "Small if the groups differ")
    if customer:
        overview.answer_if(
            customer[1],
            ("E(CLV) of the profile", short),
            units.money,
            customer[0],
            "By the survival model",
        )
    overview.section("Segments")
    overview.answer(
        "Customer equity", units.whole_money, equity.total, "The value of all customers"
    )
    for name, gain in equity.gains.items():
        overview.answer(
            f"{name} is worth", units.whole_money, gain, "The most that may be spent on it"
        )
    overview.show(estimate.chart if spec.has_own_data else by_rate, general.chart)
    return overview.finish()


def _from_data(
    draft: Draft, spec: RetentionSpec, money: Money, tail: Cell
) -> tuple[RiskTable, Estimate, Cell | None]:
    drafts = draft.for_segments(spec.segments)
    risks = [
        risk_table(each, data_sheet(each, spec, spec.room), spec.counted, TOTALS_COLUMN)
        for each in drafts
    ]
    parts = [
        (risk, life_table(each, risk, money, tail, spec.counted, None))
        for each, risk in zip(drafts, risks, strict=True)
    ]
    whole = risk_table(
        draft,
        together(risks) if risks else data_sheet(draft, spec, spec.room),
        spec.counted,
        TOTALS_COLUMN,
    )
    estimate = life_table(
        draft, whole, money, tail, spec.counted, _ESTIMATE if spec.has_own_data else None
    )
    p_value = strata(draft, spec.segments, whole, parts) if parts else None
    draft.sheets += [sheet for each in drafts for sheet in each.sheets]
    return whole, estimate, p_value
