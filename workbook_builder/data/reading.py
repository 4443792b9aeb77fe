"""The ways in to a user's file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbook_builder.data import roles
from workbook_builder.data.counts import read_counts
from workbook_builder.data.durations import Durations, find_flag, find_time, find_totals
from workbook_builder.data.history import Customers, Reading
from workbook_builder.data.options import DataOptions
from workbook_builder.data.subscriptions import find_dates, read_subscriptions
from workbook_builder.data.table import Table


@dataclass(frozen=True)
class TextColumns:
    rows: list[int]
    """Each row's number, as a spreadsheet shows it."""
    cells: dict[str, list[str]]


def read_data(path: Path, options: DataOptions) -> Reading:
    table = Table(path, options.sheet, options.columns)
    shape = options.shape or _shape(table, options)
    if shape == "subscriptions":
        reading = read_subscriptions(table, options)
    elif shape == "durations":
        reading = Durations(table, options).reading()
    else:
        reading = read_counts(table, options)
    by = f", by {table.named(options.by)}" if options.by else ""
    return replace(reading, shape=reading.shape + by)


def read_customers(path: Path, options: DataOptions, covariates: Sequence[str]) -> Customers:
    """Durations row by row, for a regression. Rows that lack a covariate are set aside."""
    table = Table(path, options.sheet, [*options.columns, *covariates])
    return Durations(table, options, covariates).customers()


def read_columns(path: Path, sheet: str | None = None, required: Sequence[str] = ()) -> TextColumns:
    """Any table, as text. The `required` columns find the header, and are keyed as given."""
    table = Table(path, sheet, required, numeric=False)
    keys = {table.named(name): name for name in required}
    loaded = table.load(*table.names)
    cells = {keys.get(name, name): column.cells() for name, column in loaded.columns.items()}
    return TextColumns(loaded.rows.tolist(), cells)


def _shape(table: Table, options: DataOptions) -> str:
    if options.start or options.end or options.as_of:
        return "subscriptions"
    if options.cohorts_in:
        return "cohorts"
    start, end = (None, None) if options.time else find_dates(table, options)
    if start and end:
        return "subscriptions"
    if options.event or options.censored or options.entry:
        return "durations"
    flag = find_flag(table, options)
    # A cohort's count by period may well be headed "active", and be mostly 1 and 0.
    if flag and not flag.yes_means_lost and any("cohort" in n.lower() for n in table.names):
        flag = flag if any(roles.means("customer", name) for name in table.names) else None
    return (
        "durations"
        if (flag or find_totals(table, options)) and find_time(table, options)
        else "cohorts"
    )
