"""Other inputs under which to check a `paper` workbook."""

from dataclasses import replace
from random import Random
from typing import Any

from workbook_builder.sheets.money_scenarios import MONEY_EDGES, between, with_random_money
from workbook_builder.sheets.paper.settings import suitable_bounds
from workbook_builder.sheets.risk.settings import with_random_spend
from workbook_builder.spec.paper import PaperSpec

EDGES: tuple[dict[str, Any], ...] = (
    MONEY_EDGES[0] | {"bg_gamma": 0.3},
    *MONEY_EDGES[1:],
    {"discount_rate": 0.0, "growth_rate": 0.0, "net_cash_flow": 1.37, "bg_gamma": 0.3},
    {"discount_rate": 0.0, "growth_rate": 0.0, "bg_gamma": 3.7, "cohort_size": 7, "survivors": 1},
    {"discount_rate": 0.004, "growth_rate": 0.0, "bg_gamma": 6.0, "bg_delta": 5.0},
    {"cohort_size": 2_000_000, "survivors": 999_999},
    {"bg_gamma": 900.0, "bg_delta": 0.05},
    {"bg_gamma": 0.01, "bg_delta": 500.0},
)


def scenario(spec: PaperSpec, random: Random, number: int) -> PaperSpec:
    simulated = bool(spec.trials)
    counts = sorted((random.randint(1, 5000) for _ in spec.cohort_counts), reverse=True)
    if number % 4 == 3:
        counts[2:] = [0] * len(counts[2:])
    varied = replace(
        spec,
        bg_gamma=between(random, 0.1, 20),
        bg_delta=between(random, 0.2, 60),
        cohort_size=spec.grid_rows[0] if simulated else random.randint(30, 2000),
        survivors=spec.grid_rows[1] if simulated else random.randint(30, 2000),
        survivor_periods=random.randint(1, min(12, spec.horizon - 1)),
        cohort_counts=tuple(counts),
        cut_off_years=tuple(int(between(random, 1, 400)) for _ in spec.cut_off_years),
        growth_rates=tuple(round(random.uniform(-0.1, 0.1), 5) for _ in spec.growth_rates),
    )
    varied = with_random_money(varied, random, EDGES[number] if number < len(EDGES) else {})
    if spec.acquisition_cost is not None:
        varied = replace(
            varied, acquisition_cost=round(abs(varied.cash_flow) * between(random, 0.5, 9), 2)
        )
    return replace(with_random_spend(varied, random), **suitable_bounds(varied))
