"""Retention models. Each is only a curve r(t): the chance of renewing at t, having reached it."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from workbook_builder.oracle import Floats

_STEPS_UP = 16


class RetentionModel(Protocol):
    def retention(self, last: int) -> Floats:
        """r(1) to r(last)."""

    def churn_floor(self, t: int) -> float:
        """A constant churn that would never understate the value of those who have reached t."""


@dataclass(frozen=True)
class BetaGeometric:
    """Each customer has a constant churn probability, drawn from Beta(gamma, delta).

    r(t) = (delta + t - 1) / (gamma + delta + t - 1)

    >>> BetaGeometric(1, 1).retention(3).round(3).tolist()
    [0.5, 0.667, 0.75]
    """

    gamma: float
    delta: float

    def retention(self, last: int) -> Floats:
        t = np.arange(1, last + 1, dtype=np.float64)
        return (self.delta + t - 1) / (self.gamma + self.delta + t - 1)

    def churn_floor(self, t: int) -> float:
        # A customer's value is concave in 1 / churn, so by Jensen's inequality the harmonic mean
        # of churn gives an upper bound. It is exact when nothing is discounted.
        return max(self.gamma - 1, 0) / (self.gamma + self.delta + t - 1)


@dataclass(frozen=True)
class InverseLinear:
    """The beta-geometric as 1 - r(t) = 1 / (a + b (t - 1)), where b = 0 is constant retention.

    gamma = 1 / b and delta = (a - 1) / b.
    """

    a: float
    b: float

    def retention(self, last: int) -> Floats:
        return 1 - 1 / (self.a + self.b * np.arange(last, dtype=np.float64))

    def churn_floor(self, t: int) -> float:
        return (1 - self.b) / (self.a + self.b * (t - 1)) if self.b < 1 else 0.0

    @property
    def beta_geometric(self) -> BetaGeometric:
        return BetaGeometric(1 / self.b, (self.a - 1) / self.b)


@dataclass(frozen=True)
class Constant:
    """Everyone renews with the same probability, always."""

    rate: float

    def retention(self, last: int) -> Floats:
        return np.full(last, self.rate)

    def churn_floor(self, t: int) -> float:
        return 1 - self.rate


@dataclass(frozen=True, eq=False)
class Schedule:
    """Given rates for t = 1, 2, ..., and then one rate for ever."""

    rates: Floats
    tail: float

    def retention(self, last: int) -> Floats:
        return np.concatenate((self.rates, np.full(last, self.tail)))[:last]

    def churn_floor(self, t: int) -> float:
        return 1 - self.tail if t >= len(self.rates) else 0.0


@dataclass(frozen=True, eq=False)
class Projected:
    """Some model's rates as far as they are needed, and its churn floor at the horizon."""

    rates: Floats
    floor: float

    def retention(self, last: int) -> Floats:
        return self.rates[:last]

    def churn_floor(self, t: int) -> float:
        return self.floor


@dataclass(frozen=True)
class BetaDiscreteWeibull:
    """The beta-geometric in the time t^c: with c above 1, each customer's own churn rises.

    S(t) = B(gamma, delta + t^c) / B(gamma, delta)
    """

    gamma: float
    delta: float
    c: float

    def log_gamma_ratio(self, last: int) -> Floats:
        """ln G(x + gamma) - ln G(x) at x = delta + t^c, from t = 0. S(t) falls as this rises."""
        x, gamma = self.delta + np.arange(last + 1, dtype=np.float64) ** self.c, self.gamma
        # Stirling's series, far enough up for it to be exact, then stepped back down.
        far = x + _STEPS_UP
        ratio = (far - 0.5) * np.log1p(gamma / far) + gamma * (np.log(far + gamma) - 1)
        for power, weight in ((1, 1 / 12), (3, -1 / 360), (5, 1 / 1260), (7, -1 / 1680)):
            ratio += weight * ((far + gamma) ** -power - far**-power)
        back = np.log1p(gamma / (x[:, None] + np.arange(_STEPS_UP))).sum(axis=1)
        return np.asarray(ratio - back)

    def retention(self, last: int) -> Floats:
        return np.exp(-np.diff(self.log_gamma_ratio(last)))

    def churn_floor(self, t: int) -> float:
        return 0.0


def survival(retention: Floats) -> Floats:
    """S(0), S(1), ... where S(t) = P(T > t)."""
    return np.concatenate(([1.0], np.cumprod(retention)))
