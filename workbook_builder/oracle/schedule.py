"""The general retention model: any retention rate and cash flow in each period."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbook_builder.oracle import Floats
from workbook_builder.oracle.distribution import Distribution
from workbook_builder.oracle.retention import survival
from workbook_builder.oracle.value import discount_factors

CONVERGES = 1e-12


@dataclass(frozen=True, eq=False)
class GeneralModel:
    """A customer pays at t = 0, 1, ..., T - 1, and cancels at T. Here S(t) is P(T >= t)."""

    retention: Floats
    """From t = 1 to the horizon."""
    cash_flows: Floats
    """From t = 0 to the horizon."""
    penalties: Floats
    """For cancelling at t = 1 to the horizon."""
    rate: float

    @cached_property
    def discount(self) -> Floats:
        return discount_factors(self.rate, len(self.cash_flows))

    @cached_property
    def reaching(self) -> Floats:
        return survival(self.retention[:-1])

    @property
    def mass(self) -> Floats:
        """P(T = t). The last takes all who reach the horizon."""
        return np.asarray(self.reaching * np.append(1 - self.retention[:-1], 1))

    @property
    def values(self) -> Floats:
        """CLV(t)."""
        return np.cumsum(self.cash_flows * self.discount)[:-1] + self.penalties * self.discount[1:]

    @cached_property
    def distribution(self) -> Distribution:
        return Distribution(self.values, self.mass)


def simple_value(cash_flow: Floats | float, retention: Floats | float, rate: float) -> Floats:
    """m (1 + d) / (1 + d - r), with cash at the start of each period. NaN where it diverges."""
    margin = np.asarray(1 + rate - retention)
    return np.asarray(cash_flow * (1 + rate) / np.where(margin > CONVERGES, margin, np.nan))
