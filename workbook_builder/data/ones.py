"""The customer-by-period table of 1 and 0, summed to cohorts."""

from dataclasses import replace

import numpy as np

from workbook_builder.data.grid import Grid
from workbook_builder.data.history import Cohorts, Group, Integers
from workbook_builder.data.limits import MAX_COHORTS, at_most
from workbook_builder.data.remarks import Remarks
from workbook_builder.data.segments import segments


def is_ones_and_zeros(grid: Grid) -> bool:
    """Most rows are, so that a stray value or a row of totals does not hide it."""
    plain = (np.isnan(grid.values) | (grid.values == 0) | (grid.values == 1)).all(axis=1)
    fractions = ((grid.values > 0) & (grid.values < 1)).any()
    return grid.sizes is None and not fractions and plain.sum() > max(len(plain) / 2, 1)


def customer_groups(grid: Grid, rows: Integers, remarks: Remarks) -> list[Group]:
    values = grid.values
    if np.nanmax(values[-1], initial=0) > 1 and np.array_equal(
        np.nansum(values[:-1], 0), values[-1]
    ):
        remarks.rows(rows[-1:], "of totals")
        values = values[:-1]
    grid = replace(grid, values=values)
    seen, active = ~np.isnan(values), values == 1
    grid.refuse(seen & ~active & (values != 0), "is not 1 or 0. Write 1 while a customer is active")
    grid.refuse_gaps(seen)
    remarks.rows(rows[: len(values)][~active.any(axis=1)], "with no active period")

    edges = np.diff(active.astype(np.int8), axis=1, prepend=np.int8(0), append=np.int8(0))
    (row, start), (_, stop) = np.nonzero(edges == 1), np.nonzero(edges == -1)
    if returns := len(row) - active.any(axis=1).sum():
        remarks.notes.append(f"{returns:,} return(s) after a 0 count as new customers.")
    width = values.shape[1]
    horizon = (width - seen[:, ::-1].argmax(axis=1))[row]
    # A lost customer's later cells say nothing, so they go with the cohort that was seen longest.
    horizon = np.where(stop < horizon, horizon.max(initial=0), horizon)
    names, segment = segments(grid.by, len(rows), remarks)
    groups = []
    for i, name in enumerate(names):
        mine = segment[row] == i
        keys, cohort = np.unique((start * (width + 1) - horizon + width)[mine], return_inverse=True)
        at_most(MAX_COHORTS, len(keys), "cohorts", "Give durations in place of the 1/0 table.")
        ended = np.zeros((len(keys), width + 1))
        np.add.at(ended, (cohort, (stop - start)[mine]), 1)
        counts = ended[:, ::-1].cumsum(axis=1)[:, ::-1][:, 1:]
        firsts, unseen = np.divmod(keys, width + 1)
        counts[np.arange(width) >= (width - unseen - firsts)[:, None]] = np.nan
        labels = [
            grid.titles[first] + (f" (seen to {grid.titles[-1 - short]})" if short else "")
            for first, short in zip(firsts, unseen, strict=True)
        ]
        if labels:
            groups.append(Group.from_cohorts(name, Cohorts.trimmed(labels, counts)))
    return groups
