"""Other inputs and other data under which to check an `analyst` workbook."""

from dataclasses import replace
from random import Random
from typing import Any

from workbook_builder.sheets.history_scenarios import random_tables
from workbook_builder.sheets.money_scenarios import MONEY_EDGES, between, with_random_money
from workbook_builder.sheets.risk.settings import with_random_spend
from workbook_builder.spec.analyst import MODELS, OWN_CASH_FLOW, AnalystSpec

EDGES: tuple[dict[str, Any], ...] = (*MONEY_EDGES, {}, {}, {}, {})
_UNCHANGED_DATA = (7, 8, 9)
"""The snapshots are fresh in these."""


def scenario(spec: AnalystSpec, random: Random, number: int) -> AnalystSpec:
    room, tables = spec.room, dict(spec.tables)
    if number not in _UNCHANGED_DATA:
        tables |= random_tables(spec, random, number)
    for segment in range(1, len(spec.segments) + 1):
        tables[f"{OWN_CASH_FLOW}{segment}"] = (random.choice((None, between(random, 1, 500))),)
    varied = with_random_money(spec, random, EDGES[number] if number < len(EDGES) else {})
    size = spec.grid_rows or int(between(random, 30, 1e6))
    typical = abs(varied.cash_flow) * size * between(random, 2, 10)

    def steps(count: int, widest: float) -> tuple[float, ...]:
        return tuple(round(random.uniform(-widest, widest), 5) for _ in range(count))

    return replace(
        with_random_spend(varied, random),
        tables=tables,
        model=MODELS[0] if number < 5 else MODELS[number % len(MODELS)],
        acquisition_cost=round(abs(varied.cash_flow) * between(random, 0.5, 20), 2),
        held_out_periods=spec.held_out_periods
        if number in _UNCHANGED_DATA
        else random.randint(1, 4),
        tail_periods=random.randint(1, 5),
        renewals=room.periods if number == 0 else random.randint(0, room.periods),
        cohort_size=size,
        cohort_low=round(typical),
        cohort_high=round(typical * between(random, 1, 4)),
        discount_steps=steps(len(spec.discount_steps), 0.05),
        churn_steps=steps(len(spec.churn_steps), 0.5),
        cash_flow_steps=steps(len(spec.cash_flow_steps), 0.5),
    )
