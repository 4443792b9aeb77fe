"""Other inputs under which to check a `retention` workbook, and its classic mistakes."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

from workbook_builder.oracle import Floats
from workbook_builder.oracle import mistakes as classic
from workbook_builder.oracle.retention import Constant, Schedule
from workbook_builder.oracle.value import Valuation
from workbook_builder.sheets.history_scenarios import random_tables
from workbook_builder.sheets.inputs import effective_period_rate
from workbook_builder.sheets.money_scenarios import MONEY_EDGES, between, with_random_money
from workbook_builder.sheets.retention.general import schedule
from workbook_builder.spec.retention import GRID, PROFILE, RetentionSpec

EDGES: tuple[dict[str, Any], ...] = (
    MONEY_EDGES[0] | {"retention_rate": 0.999, "later_retention": 0.999, "contract_periods": 0},
    *MONEY_EDGES[1:],
    {"retention_rate": 1.0, "later_retention": 1.0, "contract_retention": 1.0},
    {"retention_rate": 0.0, "contract_periods": 1},
    MONEY_EDGES[0] | {"retention_rate": 1.0, "table_rate": 1.0, "retention_gain": 0.5},
)


def scenario(spec: RetentionSpec, random: Random, number: int) -> RetentionSpec:
    def rate() -> float:
        return round(1 - between(random, 0.005, 0.5), 4)

    def amount() -> float:
        return between(random, 1, 300)

    def some(values: tuple[Any, ...], make: Any) -> tuple[Any, ...]:
        return tuple(make() if random.random() < 0.4 else None for _ in values)

    shares = [random.random() for _ in spec.segment_shares]
    tables = {GRID: random_grid(spec, random)} | random_tables(spec, random, number)
    for index, terms in enumerate(spec.variables.values(), 1):
        levels = [term.level for term in terms if term.level is not None]
        size = 1 / (abs(terms[0].coefficient) + terms[0].error + 1e-9)
        first, later = (
            random.choice(levels) if levels else round(random.uniform(-size, size), 6) for _ in "12"
        )
        tables[f"{PROFILE}{index}"] = (first, random.choice((None, later)))
    varied = replace(
        spec,
        tables=tables,
        tail_periods=random.randint(1, 5),
        change_at=random.randint(1, min(20, spec.horizon)),
        retention_rate=rate(),
        window_periods=random.choice((spec.horizon, random.randint(1, spec.horizon))),
        table_rates=tuple(rate() for _ in spec.table_rates),
        table_revenue=amount(),
        table_revenues=tuple(amount() for _ in spec.table_revenues),
        table_rate=rate(),
        early_retention=some(spec.early_retention, rate),
        later_retention=rate(),
        contract_periods=random.choice((0, 3, 7, 12)),
        contract_retention=rate(),
        early_cash_flows=some(spec.early_cash_flows, amount),
        later_cash_flow=amount(),
        cancellation_penalty=amount(),
        customers=float(round(between(random, 100, 1e8))),
        segment_shares=tuple(each / sum(shares) for each in shares),
        segment_retention=tuple(rate() for _ in shares),
        segment_revenue=tuple(tuple(amount() for _ in spec.products) for _ in shares),
        cost_to_serve=amount() / 10,
        retention_gain=round(random.uniform(-0.01, 0.02), 4),
        cross_sell=amount(),
        cost_saving=amount(),
    )
    return with_random_money(varied, random, EDGES[number] if number < len(EDGES) else {})


def random_grid(spec: RetentionSpec, random: Random) -> tuple[str | None, ...]:
    (rows, width), cells = spec.grid_shape, list[str | None]()
    for _ in range(rows):
        start = random.randrange(width)
        flags = ["R"] * random.randint(0, width - start - 1) + random.choice((["C"], ["R"], []))
        cells += [*[None] * start, *flags, *[None] * (width - start - len(flags))]
    return tuple(cells)


def mistakes(spec: RetentionSpec, name: str, found: Floats) -> Iterator[classic.Mistake]:
    rate = effective_period_rate(spec)
    if name == "simple_clv":
        right = Valuation(Constant(spec.retention_rate), spec.cash_flow, rate, spec.horizon)
    elif name == "general_clv":
        rates = schedule(spec, rate)[0].retention
        right = Valuation(
            Schedule(rates, spec.later_retention), spec.later_cash_flow, rate, spec.horizon
        )
    else:
        return
    yield from classic.mistakes(right, spec.periods_per_year, "value", found)
