import calendar
from collections import Counter
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from workbook_builder.data import subscriptions
from workbook_builder.errors import InputError

DAY = timedelta(1)
JUNE = {"period": "month", "as_of": "2024-06-30"}


def renewal(start, t, period):
    if period == "week":
        return start + 7 * t * DAY
    months = {"month": 1, "quarter": 3, "year": 12}[period] * t
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))


def walked(rows, as_of, period, end_is):
    """Join rows one by one, then visit each renewal of each spell."""
    spells = []
    for customer, start, end in sorted(rows, key=lambda row: row[:2]):
        end = end + DAY * (end_is == "last-served") if end else date(3000, 1, 1)
        if start > as_of:
            continue
        if spells and spells[-1][0] == customer and start <= spells[-1][2] + DAY * (not end_is):
            spells[-1][2] = max(end, spells[-1][2])
        else:
            spells.append([customer, start, end])
    lost, active = Counter(), Counter()
    for _, start, end in spells:
        t = 1
        while renewal(start, t, period) <= as_of and renewal(start, t, period) < end:
            t += 1
        if renewal(start, t, period) <= as_of:
            lost[t] += 1
        else:
            active[t - 1] += 1
    return lost, active


near_month_ends = st.builds(
    lambda month, days: renewal(date(2023, 1, 1), month, "month") + days * DAY,
    st.integers(0, 26),
    st.integers(-3, 1),
)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from("abcd"), near_month_ends, st.none() | near_month_ends)),
    near_month_ends,
    st.sampled_from(["week", "month", "quarter", "year"]),
    st.sampled_from([None, "last-served", "first-unserved"]),
)
def test_against_a_walk_through_the_calendar(exits, monkeypatch, rows, as_of, period, end_is):
    monkeypatch.setattr(subscriptions, "ROWS_AT_ONCE", 4)
    rows = [(who, min(a, b or a), b and max(a, b)) for who, a, b in rows]
    rows.append(("z", date(2022, 11, 30), None))
    text = "customer,start,end" + "".join(f" / {who},{a},{b or ''}" for who, a, b in rows)
    lost, active = exits(text, period=period, as_of=as_of, end_is=end_is)
    found = +Counter(dict(enumerate(lost, 1))), +Counter(dict(enumerate(active)))
    assert found == walked(rows, as_of, period, end_is)


@pytest.mark.parametrize(
    ("rows", "lost", "active"),
    [
        ("a,2024-01-31,2024-02-29", [1], [0, 0]),
        ("a,2024-01-31,2024-03-30", [0, 1], [0, 0, 0]),
        ("a,2024-01-31,2024-03-31", [0, 1], [0, 0, 0]),
        ("a,2024-01-15,2024-01-15", [1], [0, 0]),
        ("a,2024-05-31,", [0], [0, 1]),
        ("a,2024-05-31,9999-12-31", [0], [0, 1]),
        ("a,2024-05-15,2024-06-20", [0], [0, 1]),
        ("a,2024-05-30,2024-06-30 / b,2024-05-30,", [1], [0, 1]),
        ("a,2024-04-30,2024-06-30 / b,2024-04-30,2024-05-30", [1], [0, 1]),
        ("a,2024-01-01,2024-01-31 / a,2024-02-01,2024-02-29", [0, 1], [0, 0, 0]),
        ("a,2024-01-01,2024-02-01 / a,2024-05-10,", [1], [0, 1]),
        (",2024-01-01,2024-02-01 / ,2024-02-01,2024-03-01", [2], [0, 0]),
    ],
)
def test_conventions(exits, rows, lost, active):
    assert exits(f"customer_id,start_date,end_date / {rows}", **JUNE) == (lost, active)


@pytest.mark.parametrize(
    ("start", "end", "options"),
    [
        ("15/01/2024", "05/03/2024", {}),
        ("1/15/24", "3/5/24", {}),
        ("10.01.2024", "05.03.2024", {"date_order": "dmy"}),
        ("15 Jan 2024", '"March 5th, 2024"', {}),
        ("15-JAN-24", "2024/3/5", {}),
        ("2024-01-15T23:59:00Z", "2024-03-05 08:00:00+02", {}),
        ("45306", "45356.5", {}),
        ("20240115", "20240305", {}),
        ("1705312800", "1709632800000", {}),
        ("2024-01", "2024-02", {"end_is": "last-served"}),
        ("Jan 2024", "Mar 2024", {"end_is": "first-unserved"}),
    ],
)
def test_spellings_of_dates(exits, start, end, options):
    assert exits(f"Signup date,Cancelled at / {start},{end}", **JUNE, **options)[0] == [0, 1]


def test_a_status_column_censors_only_a_customers_last_spell(exits):
    rows = "a,2024-01-01,2024-02-01,active / a,2024-03-01,2024-04-20,active"
    assert exits(f"customer,start,end,status / {rows}", **JUNE) == ([1], [0, 1])


def test_a_spell_belongs_to_the_segment_it_started_in(read):
    rows = "a,2024-01-01,2024-02-01,Basic / a,2024-02-01,,Pro / b,2024-07-01,,Pro / c,,,Pro"
    reading = read(f"customer,start,end,plan / {rows}", by="plan", **JUNE)
    assert [(group.name, group.customers) for group in reading.groups] == [("Basic", 1)]
    assert reading.set_aside == (
        "1 row with no start (row 5).",
        "1 row starting after the as-of date (row 4).",
    )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("2024-01-05,", {"period": "month"}, "--as-of DATE.*last start is 2024-01-05"),
        ("2024-01-05,", {"as_of": "2024-06-30"}, "--period"),
        ("2024-01-05,", JUNE | {"as_of": "soon"}, "--as-of soon is not a day"),
        ("2024-01-05,", JUNE | {"as_of": "01/06/2024"}, "01/06/2024"),
        ("2024-01-05,", JUNE | {"as_of": "2023-01-01"}, "No customers.*after the as-of"),
        ("2024-01-05, / 2024-03-01,2024-02-01", JUNE, "Row 3, column end: '2024-02-01' is before"),
        ("2024-01-05, / 2024-02-30,", JUNE, "Row 3, column start: '2024-02-30' is not a date"),
        ("01/02/2024,", JUNE, "--date-order"),
        ("13/02/2024,02/14/2024", JUNE, "day first"),
        ("2024-01,2024-03", JUNE, "--end-is"),
        ("1024-01-05,", JUNE, "Row 2.*over 3,000 months"),
    ],
)
def test_refusals_name_the_cause(read, rows, options, message):
    with pytest.raises(InputError, match=message):
        read(f"start,end / {rows}", **options)
