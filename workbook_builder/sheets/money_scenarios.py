"""Random money inputs, for the scenarios of any template that values customers."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any, TypeVar

from workbook_builder.oracle.value import per_period
from workbook_builder.spec.base import DiscountedSpec, ValuationSpec

D = TypeVar("D", bound=DiscountedSpec)
S = TypeVar("S", bound=ValuationSpec)

MONEY_EDGES: tuple[dict[str, Any], ...] = (
    # Undiscounted, so that the last row counts as much as the first.
    {"discount_rate": 0.0, "growth_rate": 0.0, "net_cash_flow": 137.37},
    {"discount_rate": 0.031, "growth_rate": 0.013, "net_cash_flow": -43.21},
    {"net_cash_flow": 0.99},
    {"net_cash_flow": 0.0},
    {"discount_rate": 0.0, "growth_rate": 0.001},
    {"discount_rate": 1.0, "growth_rate": -0.2, "net_cash_flow": 2e6},
)


def between(random: Random, low: float, high: float) -> float:
    """A number of four digits, as likely in one decade as in another."""
    return float(f"{low * (high / low) ** random.random():.4g}")


def with_random_rates(spec: D, random: Random, edge: Mapping[str, Any]) -> D:
    discount = edge.get("discount_rate", round(random.uniform(0.02, 0.3), 4))
    growth = edge.get("growth_rate", round(random.uniform(-0.05, discount * 0.8), 4))
    if spec.discount_rate is None:
        rate = round(per_period(discount, spec.periods_per_year), 6)
        return replace(spec, period_discount_rate=rate, growth_rate=growth)
    return replace(spec, discount_rate=discount, growth_rate=growth)


def with_random_money(spec: S, random: Random, edge: Mapping[str, Any]) -> S:
    inputs = {
        "net_cash_flow": between(random, 1, 5000),
        "retention_spend": 0.0 if edge else between(random, 0.01, 0.9),
        **{
            key: value for key, value in edge.items() if key not in ("discount_rate", "growth_rate")
        },
    }
    return replace(with_random_rates(spec, random, edge), **inputs)
