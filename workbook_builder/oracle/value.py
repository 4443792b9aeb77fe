"""From a retention curve to the value of one customer."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, inf, isinf, log

import numpy as np

from workbook_builder.oracle import Floats
from workbook_builder.oracle.retention import RetentionModel, survival
from workbook_builder.oracle.rounding import settled

NEGLIGIBLE_SHARE = 1e-4
"""A horizon may leave out this much of the value and still be called a lifetime."""


def per_period(yearly_rate: float, periods_per_year: float) -> float:
    return float((1 + yearly_rate) ** (1 / periods_per_year) - 1)


def per_year(period_rate: float, periods_per_year: float) -> float:
    return float((1 + period_rate) ** periods_per_year - 1)


def effective_rate(discount: float, growth: float) -> float:
    """The one rate that discounts a level cash flow as `discount` does a growing one."""
    return (discount - growth) / (1 + growth)


def discount_factors(rate: float, periods: int) -> Floats:
    with np.errstate(over="ignore", divide="ignore"):
        return 1 / (1 + rate) ** np.arange(float(periods))


def perpetuity(cash_flow: float, rate: float) -> float:
    """The value of a customer who never leaves, at a positive rate."""
    return cash_flow * (1 + rate) / rate


def periods_to_come_within_one(cash_flow: float, rate: float) -> int:
    """How long a customer must stay to be worth within one unit of money of the perpetuity."""
    return max(1, ceil(settled(log(max(1, abs(perpetuity(cash_flow, rate)))) / log(1 + rate))))


@dataclass(frozen=True)
class Valuation:
    """One customer's next `horizon` payments, the first of them undiscounted.

    E(CLV) when `renewals` is None: the customer is new and pays at t = 0 for certain. Otherwise
    E(RLV): the customer has renewed that often and is about to decide again.

        value = cash_flow * sum over k of S(first_t + k | T > renewals) / (1 + rate)^k
    """

    model: RetentionModel
    cash_flow: float
    rate: float
    horizon: int
    renewals: int | None = None

    @property
    def first_t(self) -> int:
        return 0 if self.renewals is None else self.renewals + 1

    @property
    def last_t(self) -> int:
        return self.first_t + self.horizon - 1

    @cached_property
    def retention(self) -> Floats:
        """r(1) to r(last_t)."""
        return self.model.retention(self.last_t)

    @cached_property
    def survival(self) -> Floats:
        """The chance of each payment."""
        return survival(self.retention[self.renewals or 0 :])[-self.horizon :]

    @cached_property
    def discount(self) -> Floats:
        return discount_factors(self.rate, self.horizon)

    @cached_property
    def expected_by_cut_off(self) -> Floats:
        """The expected value of the first 1, 2, ... payments."""
        return self.cash_flow * np.cumsum(self.survival * self.discount)

    @property
    def expected(self) -> float:
        return float(self.expected_by_cut_off[-1])

    @cached_property
    def outcomes(self) -> Floats:
        """The value of each possible lifetime, shortest first."""
        values = np.cumsum(self.cash_flow * self.discount)
        return values if self.renewals is None else np.concatenate(([0.0], values))

    @cached_property
    def probabilities(self) -> Floats:
        """The chance of each outcome. The last takes everyone still there at the horizon."""
        reaching = self.survival if self.renewals is None else np.insert(self.survival, 0, 1.0)
        return -np.diff(reaching, append=0.0) + 0.0

    @property
    def discounted_payments(self) -> float:
        """The expected value at a cash flow of 1."""
        return float(np.sum(self.survival * self.discount))

    @property
    def payments_left_out(self) -> float:
        """An upper bound on what `discounted_payments` misses beyond the horizon."""
        churn, rate = self.model.churn_floor(self.last_t), self.rate
        if rate < 0 or rate + churn <= 0:
            return inf
        return float(self.survival[-1] * self.discount[-1] * (1 - churn) / (rate + churn))

    @property
    def share_left_out(self) -> float:
        missing = self.payments_left_out
        return 1.0 if isinf(missing) else missing / (missing + self.discounted_payments)

    @property
    def is_lifetime(self) -> bool:
        return self.share_left_out <= NEGLIGIBLE_SHARE
