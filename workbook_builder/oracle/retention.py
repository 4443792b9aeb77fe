"""Retention models. Each is only a curve r(t): the chance of renewing at t, having reached it."""

from dataclasses import dataclass
from math import inf
from typing import Protocol

import numpy as np

from workbook_builder.oracle import Floats


class RetentionModel(Protocol):
    def retention(self, last: int) -> Floats:
        """r(1) to r(last)."""

    def value_after(self, t: int, rate: float) -> float:
        """An upper bound on the payments of 1 still to come after t, valued at t."""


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

    def harmonic_churn(self, t: int) -> float:
        """The harmonic mean of churn among those who have renewed t times."""
        return max(self.gamma - 1, 0) / (self.gamma + self.delta + t - 1)

    def value_after(self, t: int, rate: float) -> float:
        # A customer's value is concave in 1 / churn, so by Jensen's inequality the harmonic mean
        # gives an upper bound. It is exact when the rate is 0.
        churn = self.harmonic_churn(t)
        return (1 - churn) / (rate + churn) if rate >= 0 and rate + churn > 0 else inf


@dataclass(frozen=True)
class Constant:
    """Everyone renews with the same probability, always."""

    rate: float

    def retention(self, last: int) -> Floats:
        return np.full(last, self.rate)

    def value_after(self, t: int, rate: float) -> float:
        return self.rate / (1 + rate - self.rate) if 1 + rate > self.rate else inf


def survival(retention: Floats) -> Floats:
    """S(0), S(1), ... where S(t) = P(T > t)."""
    return np.concatenate(([1.0], np.cumprod(retention)))
