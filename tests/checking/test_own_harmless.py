"""Work that people do in our workbooks without breaking them."""

import pytest
from openpyxl.styles import Font

from tests.support.editing import Package, in_openpyxl, insert, move, rename
from tests.support.recalculated import set_named
from workbook_builder import check

CLV, GRID = "Calculating E(CLV)", "Distribution of CoV (I)"


def new_inputs(book):
    inputs = {"bg_gamma": 2.5, "net_cash_flow": 19, "cohort_counts": [90, 80, 70, 0, 0]}
    for name, value in inputs.items():
        set_named(book, name, value)


def formatting_and_labels(book):
    book[CLV]["F1"].font = Font(bold=True)
    book[CLV]["D6"] = "Survival"
    book[CLV]["A1"] = None
    book[CLV]["M3"] = "=F1*2"


def added_sheets(book):
    book.create_sheet("Mine", 0)["A1"] = "=NOSUCHFUNCTION(expected_clv)"
    book.copy_worksheet(book[CLV])


def an_input_from_another_sheet(book):
    book.create_sheet("Prices").append([30, "=A1*12"])
    set_named(book, "net_cash_flow", "=Prices!B1-20")


def an_input_cut_and_pasted(book):
    book["Inputs"]["G2"], book["Inputs"]["B5"] = 0.9, None
    book.defined_names["bg_gamma"].attr_text = "Inputs!$G$2"


def rows_and_columns(book):
    for sheet, axis, before, count in [
        ("Inputs", "rows", 6, 2),
        (CLV, "rows", 1, 1),
        (CLV, "rows", 100, 3),
        (CLV, "columns", 4, 1),
        (GRID, "columns", 8, 1),
        (GRID, "rows", 9, 1),
        ("Distribution of CLV (II)", "rows", 30, 1),
        ("Checks", "rows", 9, 1),
    ]:
        insert(book, sheet, axis, before, count)
    for row in range(8, 60):
        book[CLV].cell(row, 4, f"=C{row}*2")


def cells_cut_and_pasted(book):
    move(book, CLV, "F6:F206", columns=-1)
    move(book, CLV, "A1:B4", columns=12)
    move(book, "Calculating E(RLV)", "F1", rows=2)


def renamed_sheets(book):
    rename(book, "Distribution of CLV (II)", "Dollars")
    rename(book, "Distribution of CLV (III)", "Cents & pence")
    rename(book, "Inputs", "Bob's inputs")


def a_deleted_row_of_notes(book):
    insert(book, "Inputs", "rows", 2, -1)


def equivalent_formulas(book):
    book[CLV]["D20"] = "=C20*D19"
    book[CLV]["F1"] = "=SUMPRODUCT(D7:D206*F7:F206)*cash_flow"
    book[CLV]["M1"] = "=1+B3"
    for row in range(7, 207):
        book[CLV][f"F{row}"] = "=POWER($M$1,7-ROW())"
    book[GRID]["G9"] = "=INDEX($A$2:$A$201,MATCH(RAND(),$D$2:$D$201))"
    book[GRID]["H3"] = "=SUM(H6:H10)+SUM(H11:H17)"


@pytest.mark.parametrize(
    "work",
    [
        new_inputs,
        formatting_and_labels,
        added_sheets,
        an_input_from_another_sheet,
        an_input_cut_and_pasted,
        rows_and_columns,
        cells_cut_and_pasted,
        renamed_sheets,
        a_deleted_row_of_notes,
        equivalent_formulas,
    ],
)
def test_it_still_passes(small, work):
    with in_openpyxl(small) as book:
        work(book)
    report = check(small)
    assert report.status == "pass", str(report)


def test_all_of_it_and_then_a_save_by_libreoffice(small, libreoffice, tmp_path):
    with in_openpyxl(small) as book:
        for work in (new_inputs, added_sheets, rows_and_columns, renamed_sheets):
            work(book)
    report = check(*libreoffice.recalculate([small], tmp_path))
    assert (report.status, report.engine) == ("pass", "builtin"), str(report)


def test_the_workbooks_own_failed_check_is_a_warning(small):
    with in_openpyxl(small) as book:
        set_named(book, "cohort_size", 50)
    report = check(small)
    assert report.status == "pass"
    assert "Set cohort_size back to 12" in report.warnings[0].message


def test_a_dollar_that_no_fill_needs(small):
    Package(small).set(CLV, "F9", "1/(1+B$3)^B9").save(small)
    assert check(small).status == "pass"
