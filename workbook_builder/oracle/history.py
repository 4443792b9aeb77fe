"""From a table of customers' history to who faced each renewal and who is still there."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbook_builder.oracle import Floats, product
from workbook_builder.oracle.risk import Renewals

VANISHING = 1e-250


@dataclass(frozen=True, eq=False)
class History:
    renewals: Renewals
    active: Floats
    """Customers still there, by renewals made, from 0."""

    @classmethod
    def of_cohorts(cls, counts: Floats) -> "History":
        """A row for each cohort, a column for each t from 0, and NaN for what is not yet seen."""
        seen = ~np.isnan(counts)
        known = np.nan_to_num(counts)
        goes_on = np.column_stack((seen[:, 1:], np.zeros(len(counts), bool)))
        at_risk = (known * goes_on).sum(axis=0)[:-1]
        lost = np.nansum(counts[:, :-1] - counts[:, 1:], axis=0)
        return cls(Renewals(at_risk, lost), (known * ~goes_on).sum(axis=0))

    @classmethod
    def of_durations(cls, table: Floats) -> "History":
        """A row for each t from 0: lost, censored, and entered late."""
        lost, censored, entered = np.nan_to_num(table).T
        at_risk = np.cumsum((lost + censored - entered)[::-1])[::-1]
        return cls(Renewals(at_risk[1:], lost[1:]), censored)

    def __add__(self, other: "History") -> "History":
        mine, theirs = self.renewals, other.renewals
        both = Renewals(mine.at_risk + theirs.at_risk, mine.lost + theirs.lost)
        return History(both, self.active + other.active)


def residual_values(survival: Floats, discount: Floats, tenures: int) -> Floats:
    """E(RLV) at a cash flow of 1, after 0, 1, ... renewals, over as many payments as `discount`."""
    windows = sliding_window_view(survival[1:], len(discount))[:tenures]
    reached = survival[:tenures]
    values: Floats = product(windows, discount) / np.where(reached > VANISHING, reached, np.inf)
    return values


def original_sizes(active: Floats, survival: Floats) -> Floats:
    """How many new customers it takes to leave those who are active at each tenure."""
    reached = survival[: len(active)]
    return np.asarray(active / np.where(reached > VANISHING, reached, np.inf))


def projected_customers(active: Floats, survival: Floats, periods: int) -> Floats:
    """How many of today's customers make their next payment, the one after, and so on."""
    windows = sliding_window_view(survival[1:], len(active))[:periods]
    return product(windows, original_sizes(active, survival))
