"""Spend that varies between customers."""

from dataclasses import dataclass
from math import inf, lgamma, log

import numpy as np

from workbook_builder.oracle import Floats
from workbook_builder.oracle.optimise import maximise

_LIMITS = np.log([[1e-2, 0.1, 1e-6], [1e4, 1e3, 1e12]])


def value_of_the_top(values: Floats, chances: Floats, share: float) -> float:
    """What the most valuable `share` of customers add to the mean."""
    order = np.argsort(-values, kind="stable")
    taken = np.diff(np.minimum(np.cumsum(chances[order]), share), prepend=0)
    return float(taken @ values[order])


@dataclass(frozen=True)
class GammaGamma:
    """A customer's payments are gamma(p, nu), and nu is gamma(q, gamma) across customers.

    Their mean spend, p / nu, is then inverse-gamma with shape q and scale p gamma.
    """

    p: float
    q: float
    gamma: float

    @property
    def mean(self) -> float:
        return self.p * self.gamma / (self.q - 1) if self.q > 1 else inf

    @property
    def variance(self) -> float:
        return self.mean**2 / (self.q - 2) if self.q > 2 else inf

    def share_above(self, spend: Floats, by_value: bool = False) -> Floats:
        """The share of customers, or of all their spend, who spend more than this."""
        from scipy.special import gammainc

        return np.asarray(gammainc(self.q - by_value, self.p * self.gamma / spend))

    @classmethod
    def fit(cls, spend: Floats, payments: Floats) -> "GammaGamma":
        """By maximum likelihood, from each customer's average payment and number of payments."""
        counts, which = np.unique(payments, return_inverse=True)
        customers, paid = np.bincount(which), payments * spend
        own = float(payments @ np.log(paid))

        def likelihood(x: Floats) -> float:
            p, q, gamma = np.exp(x).tolist()
            shapes = [lgamma(p * n + q) - lgamma(p * n) for n in counts.tolist()]
            logs = np.log(gamma + paid)
            total = customers @ shapes + len(spend) * (q * log(gamma) - lgamma(q))
            return float(total + p * (own - payments @ logs) - q * logs.sum())

        middle = float(np.median(spend))
        starts = [[log(p), log(q), log(middle * q / p)] for p in (1, 10, 100) for q in (2, 5, 20)]
        return cls(*np.exp(maximise(likelihood, starts, *_LIMITS)).tolist())
