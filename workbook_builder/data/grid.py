"""Counts of customers by series and period, wherever they stood in the file."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NoReturn

import numpy as np

from workbook_builder.data import cells
from workbook_builder.data.column import Column
from workbook_builder.data.history import Floats, Integers, Mask
from workbook_builder.data.limits import MAX_PERIODS, at_most
from workbook_builder.data.periods import Periods
from workbook_builder.errors import InputError


@dataclass(frozen=True)
class Grid:
    """A series is a curve, a cohort or one customer."""

    layout: str
    values: Floats
    """A row per series and a column per period, in order."""
    labels: list[str]
    titles: list[str]
    """Each period as the file writes it."""
    periods: Periods
    cell: Callable[[int, int], tuple[Column, int]]
    """The column, and the place in it, that a value came from."""
    in_percent: Mask
    """The series that are written with a % sign or headed as percentages."""
    named_cohorts: bool
    sizes: Floats | None = None
    by: Column | None = None
    rows: Integers | None = None
    """The file's row for each series, when each has its own."""

    def refuse(self, wrong: Mask, problem: str) -> None:
        if wrong.any():
            self.fail(*map(int, np.argwhere(wrong)[0]), problem=problem)

    def refuse_gaps(self, seen: Mask) -> None:
        before = np.logical_or.accumulate(seen, axis=1)
        after = np.logical_or.accumulate(seen[:, ::-1], axis=1)[:, ::-1]
        problem = "lies between two periods that are filled. Fill it in: blank means not yet seen"
        self.refuse(before & after & ~seen, problem)

    def fail(self, *place: int, problem: str) -> NoReturn:
        column, index = self.cell(*place)
        column.fail(index, problem)


def read_values(columns: list[Column], decimal: str | None) -> Floats:
    """A row for each column."""
    texts = {text for column in columns for text in column.texts}
    number = cells.number_parser(sorted(texts), decimal, counts=True)

    def parse(text: str) -> float:
        answer = cells.yes_or_no(text)
        return number(text) if answer is None else answer

    values = np.empty((len(columns), len(columns[0].codes)))
    for row, column in zip(values, columns, strict=True):
        row[:] = column.parsed(parse)
        column.check_counts(row)
    return values


def says_percent(column: Column) -> bool:
    named = {"%", "percent", "percentage", "pct"}.intersection(cells.words(column.name))
    return bool(named) or any(text.endswith("%") for text in column.texts)


def in_order(periods: Periods, labels: list[str]) -> tuple[list[int], Periods]:
    """Where to find each period in turn, and the periods so ordered."""
    at_most(MAX_PERIODS + 1, len(labels), "periods", "Count in longer periods.")
    order = sorted(range(len(labels)), key=periods.numbers.__getitem__)
    for before, after in pairwise(order):
        step = periods.numbers[after] - periods.numbers[before]
        if step != 1:
            raise InputError(
                f"The periods jump from {labels[before]} to {labels[after]}. Give every period."
                if step
                else f"Period {labels[after]} comes twice. Give each period once."
            )
    first = periods.numbers[order[0]]
    if not periods.calendar and first > 1:
        raise InputError(
            f"The periods start at {labels[order[0]]}. Start at 0 or 1, with the cohort's size."
        )
    return order, Periods(sorted(periods.numbers), periods.calendar, periods.unit)
