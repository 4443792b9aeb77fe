"""The log-rank test: do several groups leave at the same rates?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import erfc, exp, lgamma, log, sqrt

import numpy as np

from workbook_builder.oracle import Floats
from workbook_builder.oracle.risk import Renewals, ratio

NEGLIGIBLE_VARIANCE = 1e-9


@dataclass(frozen=True)
class LogRank:
    groups: Sequence[Renewals]

    @cached_property
    def together(self) -> Renewals:
        at_risk, lost = (
            np.sum([getattr(g, n) for g in self.groups], axis=0) for n in ("at_risk", "lost")
        )
        return Renewals(at_risk, lost)

    @cached_property
    def shares(self) -> Floats:
        """A row for each group: its share of those at risk."""
        return np.array([ratio(group.at_risk, self.together.at_risk) for group in self.groups])

    @property
    def weights(self) -> Floats:
        n, d = self.together.at_risk, self.together.lost
        return ratio(d * (n - d), n - 1)

    @property
    def expected(self) -> Floats:
        return np.asarray(self.shares @ self.together.lost)

    @property
    def excess(self) -> Floats:
        return np.asarray([group.lost.sum() for group in self.groups] - self.expected)

    @cached_property
    def covariance(self) -> Floats:
        weighted = self.shares * self.weights
        return np.asarray(np.diag(weighted.sum(axis=1)) - weighted @ self.shares.T)

    @cached_property
    def result(self) -> tuple[float, int]:
        """Chi-squared, and its degrees of freedom."""
        variances, axes = np.linalg.eigh(self.covariance)
        kept = variances > NEGLIGIBLE_VARIANCE * (1 + self.weights.sum())
        return float(((self.excess @ axes)[kept] ** 2 / variances[kept]).sum()), int(kept.sum())


def chi_squared_tail(x: float, freedom: int) -> float:
    """P(X > x), which for whole degrees of freedom is a finite sum."""
    if x <= 0:
        return 1.0
    half, start = x / 2, freedom % 2 / 2
    terms = (
        exp((start + k) * log(half) - half - lgamma(start + k + 1)) for k in range(freedom // 2)
    )
    return sum(terms) + (erfc(sqrt(half)) if start else 0.0)
