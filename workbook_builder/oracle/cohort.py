"""The total value and the size of a group of independent customers."""

from dataclasses import dataclass
from math import erfc, floor, log10, sqrt

import numpy as np
from numpy.typing import ArrayLike

from workbook_builder.oracle import Floats
from workbook_builder.oracle.distribution import Distribution
from workbook_builder.oracle.rounding import settled

ROUND_STEPS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
BINS = 15
BIN_WIDTH_IN_SD = 0.55
NARROWEST_BIN = 0.01


@dataclass(frozen=True)
class Normal:
    mean: float
    variance: float

    @classmethod
    def for_total(cls, one: Distribution, customers: float) -> "Normal":
        return cls(customers * one.mean, customers * one.variance)

    @property
    def sd(self) -> float:
        return sqrt(self.variance)

    @property
    def has_spread(self) -> bool:
        return bool(settled(self.sd) > 0)

    def cdf(self, x: ArrayLike) -> Floats:
        z = (np.asarray(x, dtype=float) - self.mean) / (self.sd or 1)
        return np.reshape([erfc(-each / sqrt(2)) / 2 for each in z.flat], z.shape)

    def between(self, low: ArrayLike, high: ArrayLike) -> Floats:
        return self.cdf(high) - self.cdf(low)

    def round_bound(self, z: float, finest: float) -> float:
        """A round number about z standard deviations from the mean."""
        decimals = -floor(log10(max(self.sd / 2, finest)))
        return round(self.mean + z * self.sd, decimals) + 0.0


@dataclass(frozen=True)
class Bins:
    """A histogram's bins: a round width, and the mean in the middle one."""

    normal: Normal

    @property
    def rough_width(self) -> float:
        return max(BIN_WIDTH_IN_SD * self.normal.sd, NARROWEST_BIN)

    @property
    def power_of_ten(self) -> float:
        return 10.0 ** floor(settled(log10(self.rough_width)))

    @property
    def width(self) -> float:
        leading = max(1, float(settled(self.rough_width / self.power_of_ten)))
        return self.power_of_ten * max(step for step in ROUND_STEPS if step <= leading)

    @property
    def edges(self) -> Floats:
        first = np.floor(settled(self.normal.mean / self.width)) - BINS // 2
        return settled((first + np.arange(BINS + 1)) * self.width)


def binomial_pmf(n: int, p: float) -> Floats:
    """P(X = 0) to P(X = n), by the ratio of neighbouring terms outward from the mode."""
    mode = min(n, floor((n + 1) * p))
    up, down = np.arange(mode, n), np.arange(mode, 0, -1)
    above = np.cumprod((n - up) * p / ((up + 1) * (1 - p)))
    below = np.cumprod(down * (1 - p) / ((n - down + 1) * p))
    weights = np.concatenate((below[::-1], [1.0], above))
    return weights / float(weights.sum())
