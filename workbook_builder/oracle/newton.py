"""The steps by which a workbook fits the beta-geometric, replayed for their saved results.

Where they end is checked against `fitting.most_likely`, which gets there another way.

With u = a + b k at k = t - 1, the log-likelihood is the sum of (n - d) ln(u - 1) - n ln u.
"""

from typing import NamedTuple

import numpy as np

from workbook_builder.oracle import Floats
from workbook_builder.oracle.fitting import HIGHEST_B, LOWEST_A
from workbook_builder.oracle.risk import Renewals

STEPS = 30
HIGHEST_A = 1e9
SINGULAR = 1e-9


class Step(NamedTuple):
    a: float
    b: float
    slope_a: float
    slope_b: float
    observed_aa: float
    observed_ab: float
    observed_bb: float
    is_peaked: bool
    bend_aa: float
    bend_ab: float
    bend_bb: float
    move_b: float
    move_a: float
    share: float


def steps(data: Renewals) -> list[Step]:
    n, d = data.at_risk, data.lost
    k = np.arange(len(n), dtype=float)
    a, b = max(LOWEST_A, min(HIGHEST_A, 1 / data.churn if d.any() else HIGHEST_A)), 0.0
    rows = []
    for _ in range(STEPS):
        u = a + b * k
        slope_a, slope_b, _ = _moments((n - d * u) / (u * (u - 1)), k)
        observed = _moments((n - d) / (u - 1) ** 2 - n / u**2, k)
        is_peaked = (
            observed[0] > 0 and observed[0] * observed[2] > (1 + SINGULAR) * observed[1] ** 2
        )
        aa, ab, bb = observed if is_peaked else _moments(n / (u**2 * (u - 1)), k)
        move_b = 0.0
        if d.any() and aa * bb > (1 + SINGULAR) * ab**2:
            move_b = min(HIGHEST_B - b, max(-b, (aa * slope_b - ab * slope_a) / (aa * bb - ab**2)))
        move_a = (slope_a - ab * move_b) / aa if d.any() else 0.0
        last = max(0, data.periods - 1)
        fall = max(-move_a / (a - 1), -(move_a + move_b * last) / (a - 1 + b * last))
        share = 1 / max(1, 1.5 * fall)
        rows.append(
            Step(a, b, slope_a, slope_b, *observed, is_peaked, aa, ab, bb, move_b, move_a, share)
        )
        a, b = max(LOWEST_A, a + share * move_a), b + share * move_b
    return rows


def _moments(weights: Floats, k: Floats) -> tuple[float, float, float]:
    return float(weights.sum()), float(weights @ k), float(weights @ k**2)
