"""Random money inputs, for the scenarios of any template that values customers."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any, TypeVar

from workbook_builder.oracle.value import per_period
from workbook_builder.spec.base import ValuationSpec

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


def with_random_money(spec: S, random: Random, edge: Mapping[str, Any]) -> S:
    discount = round(random.uniform(0.02, 0.3), 4)
    inputs: dict[str, Any] = {
        "net_cash_flow": between(random, 1, 5000),
        "retention_spend": 0.0 if edge else between(random, 0.01, 0.9),
        "discount_rate": discount,
        "growth_rate": round(random.uniform(-0.05, discount * 0.8), 4),
        **edge,
    }
    if spec.discount_rate is None:
        yearly = inputs.pop("discount_rate")
        inputs["period_discount_rate"] = round(per_period(yearly, spec.periods_per_year), 6)
    return replace(spec, **inputs)
