"""The Markov migration model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbook_builder.oracle import Floats

ROW_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Migration:
    transitions: Floats
    cash_flows: Floats
    rate: float

    @property
    def rows_add_up(self) -> list[bool]:
        return [abs(total - 1) <= ROW_TOLERANCE for total in self.transitions.sum(axis=1).tolist()]

    @cached_property
    def lifetime_values(self) -> Floats | None:
        """The solution of V = c + P V / (1 + d), where the sum converges."""
        if self.rate < 1e-4 or not all(self.rows_add_up):
            return None
        system = np.eye(len(self.cash_flows)) - self.transitions / (1 + self.rate)
        return np.linalg.solve(system, self.cash_flows).astype(float)

    def values(self, horizon: int) -> Floats:
        """A row for each horizon from 1: every state's value over that many periods."""
        step = self.transitions / (1 + self.rate)
        if self.lifetime_values is None:
            return np.cumsum(_powers(step, self.cash_flows, horizon), axis=0)
        return self.lifetime_values - _powers(step, step @ self.lifetime_values, horizon)

    def mix(self, customers: Floats, horizon: int) -> Floats:
        """A row for each t from 0: the customers in each state."""
        return _powers(self.transitions.T, customers, horizon)


def _powers(matrix: Floats, vector: Floats, count: int) -> Floats:
    rows = np.empty((count, len(vector)))
    for index in range(count):
        rows[index], vector = vector, matrix @ vector
    return rows
