import pytest
from pytest import approx

from tests.conftest import SMALL
from tests.support.editing import in_openpyxl, insert, rename
from tests.support.handmade import handmade
from workbook_builder import diff


@pytest.fixture
def compared(tmp_path):
    def run(edit=None, scenarios=0, **formulas):
        old, new = handmade(tmp_path / "old.xlsx"), handmade(tmp_path / "new.xlsx", **formulas)
        with in_openpyxl(new) as book:
            if edit:
                edit(book)
        return diff(old, new, scenarios=scenarios)

    return run


def summary(findings):
    return [(each.sheet, each.cells, each.kind) for each in findings]


def move_things(book):
    insert(book, "Model", "rows", 1, 2)
    insert(book, "Model", "rows", 50)
    insert(book, "Model", "columns", 2)
    rename(book, "Model", "Engine room")
    book["Engine room"]["A1"] = "A title"


def test_moving_things_is_no_difference(compared):
    report = compared(move_things)
    assert report.status == "pass"
    assert [each.message for each in report.warnings] == [
        "renamed from Model",
        "2 rows inserted at 1",
        "1 row inserted at 50",
        "1 column inserted at B",
        "text changed",
    ]


def test_an_input_and_the_results_that_moved(compared):
    def edit(book):
        book["Model"]["B4"] = 200
        move_things(book)

    report = compared(edit)
    assert summary(report.findings) == [("Engine room", "C6", "input")]
    assert report.moved[0].result == "Summary!C4 (Customer lifetime value)"
    assert (report.moved[0].expected, report.moved[0].found) == approx((362.21, 724.41), abs=0.01)
    assert "@@ 'Engine room'!C6 @@ input changed (Annual margin)\n-100\n+200" in str(report)


def test_a_refilled_column_is_one_change(compared):
    report = compared(discount="=(1+$B$3)^-(A{n}+1)")
    assert summary(report.findings) == [("Model", "D7:D236", "formula")]
    assert "-=(1+$B$3)^-A7  ->  1\n+=(1+$B$3)^-(A7+1)  ->  0.909" in str(report)


def test_scenarios_expose_what_today_hides(compared):
    assert "same result today" in compared(discount="=1.1^-A{n}").findings[0].message
    (finding,) = compared(scenarios=3, discount="=1.1^-A{n}").findings
    assert list(finding.inputs) == ["Model!B3"]
    assert finding.expected == approx(1 / (1 + finding.inputs["Model!B3"]))
    assert finding.found == approx(1 / 1.1)


def test_an_equivalent_formula_is_still_a_change(compared):
    (finding,) = compared(scenarios=3, discount="=1/(1+$B$3)^A{n}").findings
    assert finding.message.endswith("same result today and in 3 scenarios")


def test_added_removed_and_pasted(compared):
    def edit(book):
        book["Model"]["C20"], book["Model"]["D30"], book["Model"]["F1"] = 0.5, None, "=B1*2"
        book.create_sheet("Notes")["A1"] = "words"

    assert summary(compared(edit).findings) == [
        ("Model", "C20", "pasted_value"),
        ("Model", "D30", "removed"),
        ("Model", "F1", "added"),
    ]


def test_a_deleted_row(compared):
    report = compared(lambda book: insert(book, "Model", "rows", 100, -1))
    assert {each.kind for each in report.findings} <= {"removed", "formula"}
    assert "1 row deleted at 100" in str(report)
    assert len(report.findings) < 7


def test_our_own_workbooks(built):
    report = diff(built(**SMALL), built(**SMALL, bg_gamma=0.9))
    assert ("Inputs", "B5", "input") in summary(report.findings)
    assert any("expected_clv" in each.result for each in report.moved)
    assert "depend on chance" in str(report)
