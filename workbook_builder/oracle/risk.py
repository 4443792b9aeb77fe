"""What a risk table says by itself, with no model: Kaplan-Meier and its relatives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbook_builder.oracle import Floats
from workbook_builder.oracle.retention import Schedule

Z_95 = 1.959963984540054


def ratio(above: Floats, below: Floats, otherwise: float = 0.0) -> Floats:
    return np.where(below > 0, above / np.where(below > 0, below, 1), otherwise)


@dataclass(frozen=True, eq=False)
class Renewals:
    """How many faced each renewal t = 1, 2, ..., and how many of them did not renew."""

    at_risk: Floats
    lost: Floats

    @cached_property
    def periods(self) -> int:
        """The last t at which anyone was at risk."""
        return int(np.flatnonzero(self.at_risk).max(initial=-1)) + 1

    @property
    def churn(self) -> float:
        """Over all renewals together."""
        return float(self.lost.sum() / (self.at_risk.sum() or 1))

    @cached_property
    def retention(self) -> Floats:
        return np.asarray(1 - ratio(self.lost, self.at_risk))

    @cached_property
    def survival(self) -> Floats:
        """Kaplan-Meier's P(T > t), from t = 1."""
        return np.cumprod(self.retention, dtype=np.float64)

    @cached_property
    def greenwood_sum(self) -> Floats:
        return np.cumsum(ratio(self.lost, self.at_risk * (self.at_risk - self.lost)))

    @property
    def standard_error(self) -> Floats:
        """Greenwood's. NaN once everyone has gone, where it is not defined."""
        return np.where(self.survival > 0, self.survival * np.sqrt(self.greenwood_sum), np.nan)

    @property
    def band(self) -> tuple[Floats, Floats]:
        """95% limits, on the scale ln(-ln S) so that they stay between 0 and 1."""
        s = self.survival
        inside = (s > 0) & (s < 1)
        spread = np.exp(
            np.minimum(
                ratio(Z_95 * np.sqrt(self.greenwood_sum), -np.log(np.where(inside, s, 1))), 20
            )
        )
        return s**spread, s ** (1 / spread)

    @property
    def median(self) -> int | None:
        reached = np.flatnonzero(self.survival.round(12) <= 0.5)
        return int(reached[0]) + 1 if len(reached) else None

    def life_table(self, censored: Floats) -> "Renewals":
        """The actuarial view: those censored in a period were at risk for half of it."""
        return Renewals(self.at_risk - censored / 2, self.lost)

    def between(self, first: int, last: int) -> "Renewals":
        """With nobody at risk before `first` or after `last`."""
        t = np.arange(1, len(self.lost) + 1)
        kept = (t >= first) & (t <= last)
        return Renewals(self.at_risk * kept, self.lost * kept)

    def tail(self, periods: int) -> float:
        """Retention over the last few periods together."""
        return 1 - self.between(self.periods - periods + 1, self.periods).churn

    def kaplan_meier(self, tail_periods: int) -> Schedule:
        return Schedule(self.retention[: self.periods], self.tail(tail_periods))

    def log_likelihoods(self, retention: Floats) -> Floats:
        """Each period's part, without the binomial coefficient, which no model changes."""
        kept, gone = (np.log(np.maximum(each, 1e-300)) for each in (retention, 1 - retention))
        return np.add((self.at_risk - self.lost) * kept, self.lost * gone, dtype=np.float64)

    def error(self, retention: Floats) -> float:
        """The root mean square gap from the observed rates, weighted by those at risk."""
        squares = self.at_risk @ (retention - self.retention) ** 2
        return float(np.sqrt(squares / (self.at_risk.sum() or 1)))
