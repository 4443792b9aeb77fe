import numpy as np
import pytest

from workbook_builder.errors import InputError

NOTE = ([369, 163, 86, 56], [0, 0, 0, 0, 326])
TRIANGLE = ([230, 60], [550, 470, 340])


@pytest.mark.parametrize(
    ("text", "counted"),
    [
        ("year,customers / 0,1000 / 1,631 / 2,468 / 3,382 / 4,326", True),
        ("year,active,churned / 0,1000,0 / 1,631,369 / 2,468,163 / 3,382,86 / 4,326,56", True),
        ('t,n / 5,326 / 4,382 / 3,468 / 2,631 / 1,"1,000"', True),
        ("Jahr;Kunden / 0;1.000 / 1;631 / 2;468 / 3;382 / 4;326 / 5;", True),
        ("year,alive / 2019,1000 / 2020,631 / 2021,468 / 2022,382 / 2023,326", True),
        ("customers / 1000 / 631 / 468 / 382 / 326", True),
        ("1000 / 631 / 468 / 382 / 326", True),
        ("1000,631,468,382,326", True),
        ("0,1000 / 1,631 / 2,468 / 3,382 / 4,326", True),
        ("0,1,2,3,4 / 1000,631,468,382,326", True),
        ("Year,0,1,2,3,4 / Customers,1000,631,468,382,326", True),
        ("Year 1,Year 2,Year 3,Year 4,Year 5 / 1000,631,468,382,326", True),
        ("year,left / 0,100 / 1,63.1 / 2,46.8 / 3,38.2 / 4,32.6", False),
        ("year;left / 1;63,1 % / 2;46,8 % / 3;38,2 % / 4;32,6 %", False),
        ("year,survival / 0,1.000 / 1,0.631 / 2,0.468 / 3,0.382 / 4,0.326", False),
        ("year,survival / 1,.631 / 2,.468 / 3,.382 / 4,.326", False),
    ],
)
def test_the_notes_curve_however_it_is_written(read, exits, text, counted):
    (group,) = read(text).groups
    assert exits(text) == NOTE
    assert group.table.at_risk.tolist() == [1000, 631, 468, 382]
    assert group.cohorts.counts.tolist() == [[1000, 631, 468, 382, 326]]
    assert (group.name, group.counted, group.customers) == ("All", counted, 1000)


@pytest.mark.parametrize(
    "text",
    [
        "cohort,0,1,2 / 2024-01,500,400,340 / 2024-02,600,470, / 2024-03,550,,",
        "cohort,M0,M1,M2 / 2024-03,550 / 2024-02,600,470 / 2024-01,500,400,340 / Total,1650,870",
        ",0,1,2 / Jan 2024,500,400,340 / Feb 2024,600,470,- / Mar 2024,550,-,-",
        "cohort,1,2,3 / 1,500,400,340 / 2,600,470, / 3,550,,",
        "cohort,Jan,Feb,Mar / Jan,500,400,340 / Feb,,600,470 / Mar,,,550",
        ",2024-01,2024-02,2024-03 / 2024-01,500,400,340 / 2024-02,0,600,470 / 2024-03,0,0,550",
        "cohort,01/01/2024,01/02/2024,01/03/2024 / a,500,400,340 / b,,600,470 / c,,,550",
        "year,2021,2022,2023 / 2021,500,400,340 / 2022,,600,470 / 2023,,,550",
        "year,2021,2022,2023 / 2021,500,, / 2022,400,600, / 2023,340,470,550",
        "tenure,Q4 2023,Q1 2024,Q2 2024 / 0,500,600,550 / 1,400,470, / 2,340,,",
        "t,Cohort 1,Cohort 2,Cohort 3,Total / 0,500,600,550,1650 / 1,400,470,,870 / 2,340,,,340",
        "cohort,size,1,2 / 2024-W01,500,400,340 / 2024-W02,600,470, / 2024-W03,550,,",
        "cohort,users,0,1,2 / a,500,100%,80%,68% / b,600,100%,78.33333333%, / c,550,100%,,",
        "cohort,t,n / a,0,500 / b,0,600 / c,0,550 / a,1,400 / b,1,470 / a,2,340",
        "cohort_month,month,active / 2024-01,2024-01,500 / 2024-01,2024-02,400 / "
        "2024-01,2024-03,340 / 2024-02,2024-02,600 / 2024-02,2024-03,470 / 2024-03,2024-03,550",
    ],
)
def test_a_triangle_however_it_is_laid_out(read, exits, text):
    (group,) = read(text).groups
    assert exits(text) == TRIANGLE
    assert group.table.at_risk.tolist() == [1100, 400]
    assert sorted(group.cohorts.counts[:, 0]) == [500, 550, 600]


def test_zero_is_all_gone_and_blank_is_not_yet_seen(read, exits):
    assert exits("cohort,0,1,2 / a,10,5,0 / b,20,8,") == ([17, 5], [0, 8, 0])
    zeros = read("cohort,0,1,2 / a,9,5,4 / b,9,6,0 / c,9,0,0")
    assert "staircase" in zeros.notes[0]


def test_a_small_cohorts_counts_are_not_flags(exits):
    assert exits("month,customers,churned / 0,10,0 / 1,9,1 / 2,9,0") == ([1, 0], [0, 0, 9])
    assert exits("month,active / 0,5 / 1,1 / 2,1 / 3,0") == ([4, 0, 1], [0, 0, 0, 0])


def test_a_new_cohort_has_an_empty_table(read):
    (group,) = read("month,customers / 0,50").groups
    assert (len(group.table), group.active.tolist()) == (0, [50])


def test_curves_side_by_side_are_groups_unless_pooled(read, exits):
    text = "year,Regular,High end / 0,200,300 / 1,120,260 / 2,90,"
    assert {g.name: g.table.lost.tolist() for g in read(text).groups} == {
        "Regular": [80, 30],
        "High end": [40],
    }
    assert exits(text, shape="cohorts") == ([120, 30], [0, 260, 90])
    assert exits(text, count="high end") == ([40], [0, 260])


def test_a_cohort_size_turns_shares_into_counts(read):
    (group,) = read("year,left / 0,100 / 1,60", cohort_size="2,500").groups
    assert (group.counted, group.table.lost.tolist()) == (True, [1000])


@pytest.mark.parametrize(
    "text",
    [
        "plan,cohort,0,1 / A,2023,10,5 / B,2023,20,15 / A,2024,30,",
        "plan,cohort,t,n / A,2023,0,10 / A,2023,1,5 / B,2023,0,20 / B,2023,1,15 / A,2024,0,30",
    ],
)
def test_triangles_by_segment(read, text):
    groups = read(text, by="plan").groups
    assert {g.name: g.active.tolist() for g in groups} == {"A": [30, 5], "B": [0, 15]}


def test_ones_and_zeros_are_summed_to_cohorts(read):
    reading = read(
        "ID,Year 1,Year 2,Year 3 / 01,1,1,0 / 02,1,0,0 / 03,1,1,1 / 04,0,1,1 / 05,1,0,1 / "
        "06,0,0,0 / ,4,3,3"
    )
    (group,) = reading.groups
    np.testing.assert_equal(group.cohorts.counts, [[4, 2, 1], [1, 1, np.nan], [1, np.nan, np.nan]])
    assert reading.period == "year"
    assert reading.set_aside == ("1 row of totals (row 8).", "1 row with no active period (row 7).")


def test_ragged_ones_and_zeros(exits):
    assert exits("id,1,2,3 / a,1,1,1 / b,1,1, / c,1,0, / d,1,,") == ([1, 0], [1, 1, 1])


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("t,n / 0,9 / 1,5", None),
        ("Weeks,n / 0,9 / 1,5", "week"),
        ("cohort,2020,2021 / 2020,9,5", None),
        ("when,n / 2024-01-31,9 / 2024-02-29,5", "month"),
        ("when,n / 2023Q4,9 / 2024Q1,5", "quarter"),
    ],
)
def test_the_period_is_never_guessed(read, text, period):
    assert read(text).period == period


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("t,n / 0,90 / 1,50 / 2,60", {}, "Row 4, column n: '60' is more than in the period before"),
        ("t,n / 0,90 / 1,-5", {}, "Row 3, column n: '-5' is negative"),
        ("t,n / 0,90 / 1, / 2,40", {}, "Row 3, column n: the empty cell lies between"),
        ("t,n / 0,90 / 1,50 / 3,40", {}, "jump from 1 to 3"),
        ("month,n / 3,90 / 4,50", {}, "start at 3"),
        ("t,n / 0,95% / 1,50%", {}, "should be 100%"),
        ("t,n / 0,100.000 / 1,63.100", {}, "--decimal"),
        ("month,n / 0,90 / 1,50", {"period": "year"}, "--period month"),
        ("day,n / 0,90 / 1,50", {}, "in days"),
        ("t,n / 0,100 / 1,50", {"cohort_size": "many"}, "--cohort-size many"),
        ("cohort,2021,2022 / 2019,90,50 / 2021,80,60", {}, "Cohort 2019 is first counted in 2021"),
        ("cohort,size,1,2 / a,50,60,40", {}, "more than the cohort's size"),
        (",1,2,3 / 1,90,50,40 / 2,80,45, / 3,70,,", {}, "--cohorts-in"),
        ("id,1,2 / a,1,1 / b,1,2 / c,1,0", {}, "Row 3, column 2: '2' is not 1 or 0"),
        ("month,new,active / 2024-01,50,500 / 2024-02,40,480", {}, "totals of many cohorts"),
        ("t,at_risk,lost / 1,900,300 / 2,500,100", {}, "lost and censored"),
        ("month,revenue / 0,900 / 1,500", {}, "--count"),
        ("name,town / Ann,Leeds", {}, "--time and --event"),
        ("cohort,0,1 / a,0,0", {}, "No customers"),
    ],
)
def test_refusals_name_the_cause(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)
