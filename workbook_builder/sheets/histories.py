"""Laying data that has been read into a workbook's tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from workbook_builder.data.history import Cohorts, Group, Reading
from workbook_builder.errors import InputError
from workbook_builder.oracle.history import History
from workbook_builder.spec.histories import (
    COHORT_COUNTS,
    COHORT_LABELS,
    Cells,
    Room,
    checked_counts,
)

_SPARE = 12
MAX_PERIODS = 1_500
MAX_TABLE_CELLS = 500_000


def typed_counts(typed: Any) -> Reading:
    """`cohort_counts` from a spec: one row of counts, or a list of rows."""
    rows = typed
    if isinstance(typed, str):
        import json

        try:
            rows = json.loads(typed if "[" in typed else f"[{typed}]")
        except ValueError:
            rows = None
    is_list = isinstance(rows, list | tuple) and rows
    if is_list and not isinstance(rows[0], list | tuple):
        rows = [rows]
    if not is_list or not all(isinstance(row, list | tuple) and row for row in rows):
        raise InputError(f"{COHORT_COUNTS} must be rows of counts, such as [[1000, 631], [1200]].")
    width = max(map(len, rows))
    cells = [cell for row in rows for cell in (*row, *[None] * (width - len(row)))]
    counts = np.array(checked_counts(COHORT_COUNTS, cells, (len(rows), width)), dtype=float)
    cohorts = Cohorts(tuple(map(str, range(1, len(rows) + 1))), counts.reshape(-1, width))
    return Reading("cohort counts typed in the spec", None, (Group.from_cohorts("All", cohorts),))


def room_for(reading: Reading, *, to_grow: bool = True) -> Room:
    """The data's size, and half as much again if it is `to_grow`."""
    periods = max(len(group.table) for group in reading.groups)
    cohorts = 0
    if all(group.cohorts for group in reading.groups):
        shapes = [group.cohorts.counts.shape for group in reading.groups if group.cohorts]
        cohorts, periods = (
            max(rows for rows, _ in shapes),
            max(columns for _, columns in shapes) - 1,
        )
    room = Room(
        periods + max(_SPARE, periods // 2), cohorts and cohorts + max(_SPARE, cohorts // 2)
    )
    room = room if to_grow else Room(max(2, periods), cohorts)
    if periods > MAX_PERIODS or len(reading.groups) * np.prod(room.shape) > MAX_TABLE_CELLS:
        raise InputError(
            f"The data needs {periods:,} periods in {len(reading.groups) * np.prod(room.shape):,} "
            "cells; "
            f"a workbook takes {MAX_PERIODS:,} in {MAX_TABLE_CELLS:,}. Use a longer period or "
            "fewer segments."
        )
    return room


def suffixes(segments: int) -> list[str]:
    return [f"_{number}" for number in range(1, segments + 1)] or [""]


def tables_of(reading: Reading, room: Room, segments: int) -> dict[str, Cells]:
    tables = {}
    for group, suffix in zip(reading.groups, suffixes(segments), strict=True):
        if room.cohorts and group.cohorts:
            labels = group.cohorts.labels
            tables[COHORT_LABELS + suffix] = (*labels, *[None] * (room.cohorts - len(labels)))
            filled = group.cohorts.counts
        else:
            table = group.table
            at_risk, lost = np.append(table.at_risk, 0), np.append(0, table.lost)
            stayed = np.append(at_risk[0], table.at_risk - table.lost - table.censored)
            entered = np.round(at_risk - stayed, 9)
            filled = np.column_stack((lost, group.active, np.where(entered > 0, entered, np.nan)))
            filled[0, 0] = np.nan
        tables[room.key + suffix] = room.cells(filled)
    return tables


def histories_of(tables: Mapping[str, Cells], room: Room, segments: int) -> list[History]:
    read = History.of_cohorts if room.cohorts else History.of_durations
    return [read(room.array(tables[room.key + suffix])) for suffix in suffixes(segments)]


def period_of(settings: Mapping[str, Any], reading: Reading) -> str:
    if not (period := settings.get("period") or reading.period):
        raise InputError(
            "The data does not say how long a period is. Give --period: year, quarter, month or "
            "week."
        )
    return str(period)


def segments_of(reading: Reading) -> tuple[str, ...]:
    return tuple(group.name for group in reading.groups) if len(reading.groups) > 1 else ()
