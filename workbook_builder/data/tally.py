"""Adding up spells by segment and tenure."""

import numpy as np

from workbook_builder.data.history import Floats, Group, Integers
from workbook_builder.data.limits import MAX_PERIODS

_SPAN = MAX_PERIODS + 1


class Tally:
    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._lost, self._censored, self._entered = np.zeros((3, len(names), _SPAN))

    def add(
        self,
        segment: Integers,
        time: Integers,
        lost: Floats,
        censored: Floats,
        entry: Integers | None = None,
    ) -> None:
        """`lost` and `censored` are the numbers of customers in each element."""
        self._lost += self._sum(segment, time, lost)
        self._censored += self._sum(segment, time, censored)
        if entry is not None:
            self._entered += self._sum(segment, entry, lost + censored)

    def groups(self) -> list[Group]:
        sums = zip(self._names, self._lost, self._censored, self._entered, strict=True)
        return [group for each in sums if (group := Group.from_exits(*each)).customers]

    def _sum(self, segment: Integers, time: Integers, weights: Floats) -> Floats:
        sums = np.bincount(segment.astype(np.int32) * _SPAN + time, weights, self._lost.size)
        return sums.astype(float).reshape(self._lost.shape)
