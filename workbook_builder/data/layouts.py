"""Which way a table of counts runs: periods across, periods down, or a row for each count."""

import re
from dataclasses import replace

import numpy as np

from workbook_builder.data import cells, roles
from workbook_builder.data.column import Column
from workbook_builder.data.grid import Grid, in_order, read_values, says_percent
from workbook_builder.data.history import Floats
from workbook_builder.data.limits import MAX_COHORTS, MAX_COUNT_CELLS, MAX_PERIODS, at_most
from workbook_builder.data.options import DataOptions
from workbook_builder.data.periods import Periods, is_period, read_periods
from workbook_builder.data.table import Table
from workbook_builder.errors import InputError

_NOT_SURVIVORS = re.compile(
    r"\b(lost|loss(es)?|churn(ed)?|cancel\w*|hazard|revenue|mrr|arr|price|amount|id|notes?)\b"
)
_NOT_A_COHORT = dict.fromkeys(
    ("new customers", "new users", "new subscribers", "signups", "acquired", "new"),
    "these are totals of many cohorts. Give each cohort's counts",
) | {"at risk": "this is a risk table. Give its columns lost and censored"}


class Layouts:
    def __init__(self, table: Table, options: DataOptions) -> None:
        self._table, self._options = table, options
        self._by = options.by and table.named(options.by)
        self._headed = [name for name in table.names if is_period(name) and name != self._by]
        self._across = read_periods(self._headed, options.date_order)
        self._others = [name for name in table.names if name not in (*self._headed, self._by)]
        self._numeric = [
            name
            for name in table.names
            if table.sample[name] and table.mostly(name, cells.is_number) and name != self._by
        ]
        self._timed = [name for name in self._others if self._holds_periods(name)]

    def grid(self) -> Grid:
        table, options = self._table, self._options
        time = table.named(options.time) if options.time else self._time_column()
        way = options.cohorts_in or ("columns" if options.time else self._way(time))
        if not (self._numeric or self._across) or (way == "columns" and self._numeric == [time]):
            raise self._unknown()
        if self._by and way == "columns" and time is None:
            raise InputError("With --by, the counts need a column of periods. Name it with --time.")
        columns = table.load(*table.names, most=MAX_COUNT_CELLS // len(table.names)).columns
        first = columns[time if time and way == "columns" else table.names[0]]
        if (summary := first.parsed(cells.is_summary, bool)).any() and way == "columns":
            table.remarks.rows(first.rows[summary], "of totals")
            columns = {name: column.only(~summary) for name, column in columns.items()}
        return self._in_rows(columns) if way == "rows" else self._in_columns(columns, time)

    def _holds_periods(self, name: str) -> bool:
        sample = [text for text in self._table.sample[name] if not cells.is_summary(text)]
        if roles.means("size", name) or not sample:
            return False
        if roles.means("time", name) or (roles.means("cohort", name) and name not in self._numeric):
            return self._table.mostly(name, is_period)
        periods = read_periods(sample, self._options.date_order)
        return periods is not None and (name not in self._numeric or self._counts_up(periods, name))

    def _counts_up(self, periods: Periods, name: str) -> bool:
        """Whether bare numbers are periods rather than customers."""
        distinct = set(periods.numbers)
        if periods.calendar not in (None, "year"):
            return name == self._table.names[0] and periods.unit != "day" and len(distinct) > 2
        is_run = len(distinct) > 1 and max(distinct) - min(distinct) < len(distinct)
        rises = periods.numbers == sorted(distinct) and len(distinct) > 1
        return (is_run and bool(periods.calendar or min(distinct) <= 1)) or (
            rises and periods.numbers[0] <= 1
        )

    def _time_column(self) -> str | None:
        def preference(name: str) -> tuple[bool, bool, bool]:
            periods = read_periods(self._table.sample[name][:3], self._options.date_order or "dmy")
            is_calendar = bool(periods and periods.calendar)
            return roles.means("cohort", name), is_calendar, not roles.means("time", name)

        return min(self._timed, key=preference, default=None)

    def _way(self, time: str | None) -> str:
        table, across = self._table, self._across
        if not table.has_header:
            return "rows" if max(map(len, table.sample.values())) == 1 else "columns"
        if across is None or len(self._headed) < 2:
            return "columns"
        if time is None or roles.means("cohort", time) or roles.means("customer", time):
            return "rows"
        down = read_periods(table.sample[time][:2], self._options.date_order or "dmy")
        if down is None or bool(down.calendar) != bool(across.calendar):
            return "columns" if across.calendar else "rows"
        if not across.calendar and (across.unit is not None) != roles.means("time", time):
            return "rows" if across.unit else "columns"
        # Later periods have seen more cohorts; later cohorts have been seen for fewer periods.
        seen = [sum(text != "0" for text in table.sample[name]) for name in self._headed]
        earliest, latest = (seen[pick(across.numbers)] for pick in (np.argmin, np.argmax))
        if across.calendar and earliest != latest:
            return "rows" if earliest < latest else "columns"
        if not across.calendar and (min(across.numbers) == 0) != ("0" in table.sample[time]):
            return "rows" if min(across.numbers) == 0 else "columns"
        raise InputError(
            "Both the header and the first column could be the periods. "
            "Give --cohorts-in rows or --cohorts-in columns."
        )

    def _in_rows(self, columns: dict[str, Column]) -> Grid:
        table, options = self._table, self._options
        if self._across:
            names, periods = self._headed, self._across
        else:
            names = [name for name in self._numeric if name not in self._timed]
            periods = Periods(list(range(len(names))), None, None)
        if not names:
            raise self._unknown()
        order, periods = in_order(periods, names)
        others = [name for name in table.names if name not in names]
        sized = [n for n in others if n in self._numeric and roles.means("size", n)]
        size = table.named(options.count) if options.count else next(iter(sized), None)
        label = self._label([name for name in others if name != size])
        self._ignore([n for n in others if n not in (size, label, self._by)])
        if label and (summary := columns[label].parsed(cells.is_summary, bool)).any():
            table.remarks.rows(columns[label].rows[summary], "of totals")
            columns = {name: column.only(~summary) for name, column in columns.items()}
        counts = [columns[names[i]] for i in order]
        values = read_values(counts, options.decimal).T
        sizes = columns[size].counts(options.decimal) if size else None
        if size and sizes is not None:
            columns[size].refuse(np.isnan(sizes), "should be the cohort's size. Fill it in")
        return Grid(
            f"in rows, periods {counts[0].name} to {counts[-1].name}"
            + (f", sizes in {size}" if size else ""),
            values,
            columns[label].cells() if label else [f"Row {row}" for row in counts[0].rows],
            [column.name for column in counts],
            periods,
            lambda series, period: (counts[period], series),
            np.full(len(values), any(map(says_percent, counts))),
            label is None or roles.means("cohort", label) or label in self._timed,
            sizes,
            columns.get(self._by or ""),
            counts[0].rows,
        )

    def _in_columns(self, columns: dict[str, Column], time: str | None) -> Grid:
        options = self._options
        numeric = [name for name in self._numeric if name not in (time, *self._timed)]
        names = [self._table.named(options.count)] if options.count else _survivors(numeric)
        if not names or (time is None and len(self._numeric) < len(self._table.names) - 1):
            raise self._unknown()
        if time is None:
            titles = [f"row {row}" for row in columns[names[0]].rows[: MAX_PERIODS + 2]]
            periods = Periods(list(range(len(titles))), None, None)
        else:
            titles, periods = columns[time].cells(), self._periods(columns[time])
            if self._by or len(set(periods.numbers)) < len(titles):
                return self._long(columns, columns[time], periods, names)
        order, periods = in_order(periods, titles)
        self._ignore([name for name in self._table.names if name not in (time, *names)])
        counts = [columns[name] for name in names]
        if rates := [name for name in names if "rate" in cells.words(name)]:
            self._table.remarks.notes.append(
                f"{rates[0]} was read as the share of the first period's customers who are left, "
                "not as each period's own rate."
            )
        return Grid(
            f"in {'column ' + names[0] if len(names) == 1 else 'columns'}, "
            + (f"periods in {time}" if time else "a period a row"),
            read_values(counts, options.decimal)[:, order],
            names,
            [titles[i] for i in order],
            periods,
            lambda series, period: (counts[series], order[period]),
            np.array(list(map(says_percent, counts))),
            all(roles.means("cohort", name) or is_period(name) for name in names),
        )

    def _long(
        self, columns: dict[str, Column], time: Column, periods: Periods, names: list[str]
    ) -> Grid:
        """A row for each cohort and period."""
        sized = [n for n in names if {"size", "initial"} & set(cells.words(n)) and len(names) > 1]
        names = [name for name in names if name not in sized and not roles.means("cohort", name)]
        label = self._label([n for n in self._table.names if n not in (time.name, *names, *sized)])
        if label is None:
            raise self._unknown()
        if len(names) != 1:
            raise InputError(f"Name the column of customers with --count: {', '.join(names)}.")
        count, by = columns[names[0]], columns.get(self._by or "")
        keys = list(zip((by or columns[label]).cells(), columns[label].cells(), strict=True))
        series = {key: i for i, key in enumerate(dict.fromkeys(keys))}
        at_most(MAX_COHORTS, len(series), "cohorts", "Group them by month or year.")
        titled = dict(sorted(zip(periods.numbers, time.cells(), strict=True)))
        _, ordered = in_order(replace(periods, numbers=list(titled)), list(titled.values()))
        places = np.full((len(series), len(titled)), -1)
        for i, (key, number) in enumerate(zip(keys, periods.numbers, strict=True)):
            place = series[key], number - ordered.numbers[0]
            if places[place] >= 0:
                time.fail(i, f"comes twice for {key[1]}. Give it once, or name a segment with --by")
            places[place] = i
        firsts = np.where(places < 0, len(keys), places).min(axis=1)

        def cell(row: int, period: int) -> tuple[Column, int]:
            if places[row, period] < 0:
                missing = f"{list(series)[row][1]} has no row for {list(titled.values())[period]}"
                raise InputError(f"{missing}. Add one.")
            return count, int(places[row, period])

        values: Floats = np.append(read_values([count], self._options.decimal), np.nan)[places]
        return Grid(
            f"by {label}, periods in {time.name}, counts in {count.name}",
            values,
            [name for _, name in series],
            list(titled.values()),
            ordered,
            cell,
            np.full(len(values), says_percent(count)),
            roles.means("cohort", label) or label in self._timed,
            columns[sized[0]].counts(self._options.decimal)[firsts] if sized else None,
            by and replace(by, codes=by.codes[firsts], rows=by.rows[firsts]),
        )

    def _periods(self, time: Column) -> Periods:
        periods = read_periods(time.texts, self._options.date_order)
        if periods is None:
            time.refuse(~time.parsed(is_period, bool), "is not a period. Number the periods from 0")
            raise InputError(f"Column {time.name} mixes kinds of period. Write them all one way.")
        unit = periods.unit or roles.unit_in(time.name)
        return Periods([periods.numbers[code] for code in time.codes], periods.calendar, unit)

    def _label(self, names: list[str]) -> str | None:
        """The column that names each series."""
        named = [n for n in names if roles.means("cohort", n) or roles.means("customer", n)]
        texts = [n for n in names if n not in self._numeric and self._table.sample[n]]
        found = [*named, *(name for name in names if name in self._timed), *texts]
        return min(found, key=lambda name: name == self._by, default=None)

    def _ignore(self, names: list[str]) -> None:
        if numeric := [name for name in names if name in self._numeric]:
            self._table.remarks.set_aside.append(f"The numbers in {', '.join(numeric)}.")

    def _unknown(self) -> InputError:
        return InputError(
            f"The columns of {self._table.path} do not show what it holds: "
            f"{', '.join(self._table.names[:25])}. Give --time and --event for durations, --start "
            "and --end for dated subscriptions, or --time and --count for a retention curve."
        )


def _survivors(names: list[str]) -> list[str]:
    for name in names:
        if problem := _NOT_A_COHORT.get(" ".join(cells.words(name))):
            raise InputError(f"Column {name} shows that {problem}, or name a curve with --count.")
    counts = [name for name in names if not _NOT_SURVIVORS.search(" ".join(cells.words(name)))]
    return [name for name in counts if not cells.is_summary(name)]
