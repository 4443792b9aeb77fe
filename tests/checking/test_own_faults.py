"""Faults in our own workbooks. The saved results are left right, so only recalculation tells."""

from dataclasses import replace

import pytest
from pytest import approx

from tests.conftest import SMALL
from tests.support.editing import Package, in_openpyxl, insert, rename
from tests.support.recalculated import set_named
from workbook_builder import check
from workbook_builder.oracle.retention import BetaGeometric
from workbook_builder.oracle.total import Total
from workbook_builder.sheets import paper

CLV, GRID = "Calculating E(CLV)", "Distribution of CoV (I)"


def causes(report):
    return [(each.sheet, each.cells, each.kind) for each in report.findings]


@pytest.mark.parametrize(
    ("sheet", "cell", "edit", "kind"),
    [
        (CLV, "D20", {"formula": "D19+C20"}, "operator"),
        (CLV, "D20", {"formula": "D18*C20"}, "shifted"),
        (CLV, "D20", {"formula": "D19*F20"}, "reference"),
        (CLV, "D20", {"formula": "D19*C20*1.0000001"}, "formula"),
        (CLV, "D20", {"formula": None}, "pasted_value"),
        (CLV, "D206", {"formula": None, "value": None}, "emptied"),
        (CLV, "F9", {"formula": "1/1.1^B9"}, "formula"),
        (CLV, "F9", {"formula": "1/(1+B3)^B9"}, "lost_dollar"),
        (CLV, "C9", {"formula": "D9/D8"}, "circular"),
        (CLV, "B50", {"value": 7}, "constant"),
        (CLV, "F1", {"formula": "$B$4*SUMPRODUCT($D$7:$D$205,$F$7:$F$205)"}, "range"),
        (CLV, "F1", {"formula": "362.2057"}, "formula"),
        (CLV, "D20", {"value": 0.5}, "stale"),
        (GRID, "G9", {"formula": None}, "pasted_value"),
        (GRID, "G9", {"formula": "LOOKUP(RAND(),$C$2:$C$201,$A$2:$A$201)"}, "reference"),
        (GRID, "G9", {"formula": "LOOKUP(RAND()*0.9999,$D$2:$D$201,$A$2:$A$201)"}, "formula"),
        (GRID, "G9", {"formula": "LOOKUP(RAND(),$D$2:$D$60,$A$2:$A$60)"}, "range"),
        (GRID, "G9", {"value": 123}, "stale"),
        (GRID, "H3", {"formula": "SUM(G$6:G$17)"}, "reference"),
        (GRID, "H3", {"value": 1}, "stale"),
        ("Inputs", "B5", {"value": None}, "emptied"),
        ("Inputs", "B5", {"value": 0.9}, "stale"),
    ],
)
def test_the_planted_cell_is_the_only_finding(small, sheet, cell, edit, kind):
    report = check(Package(small).set(sheet, cell, **edit).save(small))
    assert (report.status, causes(report)) == ("fail", [(sheet, cell, kind)]), str(report)


def test_a_finding_gives_both_formulas_both_values_and_the_money(small):
    (finding,) = check(Package(small).set(CLV, "D8", "D7*C8/2").save(small)).findings
    assert (finding.formula, finding.expected_formula) == ("=D7*C8/2", "=D7*C8")
    assert (finding.expected, finding.found) == approx((1.286 / 2.046, 1.286 / 2.046 / 2))
    (money,) = (each for each in finding.effects if "E(CLV)" in each.result)
    assert money.found == approx(100 + (money.expected - 100) / 2)
    assert money.summary.endswith("$362.21 -> $231.10 (-$131.10)")


def test_a_fault_that_today_hides_comes_with_inputs_that_show_it(small):
    (finding,) = check(Package(small).set(CLV, "B4", "100").save(small)).findings
    assert (finding.inputs, finding.found) == ({"net_cash_flow": finding.expected}, 100)


def test_independent_faults_are_all_listed_the_costliest_first(small):
    package = Package(small).set(CLV, "D150", "D149").set(CLV, "D9", "D8")
    package.set("Growth", "E8", formula=None).set("Table 1", "K9", value=1)
    assert [cell for _, cell, _ in causes(check(package.save(small)))] == ["D9", "D150", "E8", "K9"]


def test_a_filled_mistake_is_one_finding(small):
    package = Package(small)
    for row in range(7, 207):
        package.set(CLV, f"F{row}", f"1/(1+B{row - 4})^B{row}")
    assert causes(check(package.save(small))) == [(CLV, "F7:F206", "lost_dollar")]


def test_the_dependants_of_a_recalculated_fault_are_not_listed(small, libreoffice, tmp_path):
    Package(small).set("Distribution of CLV (II)", "C9", "C8*B10").save(small)
    (saved,) = libreoffice.recalculate([small], tmp_path)
    assert causes(check(saved)) == [("Distribution of CLV (II)", "C9", "shifted")]


def test_one_cell_of_the_full_grid(built, tmp_path):
    report = check(built())
    assert (report.status, report.verified_by_identity > 1_326_000) == ("pass", True)
    assert report.recalculated + report.verified_by_identity == report.formula_cells
    path = Package(built()).set(GRID, "ALP777", formula=None).save(tmp_path / "b.xlsx")
    assert causes(check(path)) == [(GRID, "ALP777", "pasted_value")]


def test_a_seeded_draw_that_is_possible_but_not_the_oracles(built, tmp_path):
    path = Package(built(**SMALL, seed=1)).set(GRID, "G9", value=1099).save(tmp_path / "b.xlsx")
    assert causes(check(path)) == [(GRID, "G9", "stale")]


def test_a_fault_is_named_where_it_now_stands(small):
    with in_openpyxl(small) as book:
        insert(book, CLV, "rows", 1, 3)
        insert(book, CLV, "columns", 2)
        rename(book, CLV, "Mine")
        book["Mine"]["E23"] = "=E22+D23"
    (finding,) = check(small).findings
    assert (finding.sheet, finding.cell, finding.expected_formula) == ("Mine", "E23", "=E22*D23")


def test_deleted_rows_and_sheets(small):
    with in_openpyxl(small) as book:
        insert(book, CLV, "rows", 50, -1)
        del book["Growth"]
    assert [each.message[:16] for each in check(small).findings] == [
        "Row 50, as built",
        "The sheet Growth",
    ]


def test_a_name_that_points_elsewhere(small):
    with in_openpyxl(small) as book:
        book.defined_names["bg_gamma"].attr_text = "Inputs!$B$6"
    assert causes(check(small)) == [("Inputs", "B5", "name")]


def test_a_number_typed_into_a_row_inserted_in_a_range(small):
    with in_openpyxl(small) as book:
        insert(book, GRID, "rows", 10)
        book[GRID]["F10"] = 5000
    assert causes(check(small)) == [(GRID, "F10", "stray")]


def test_an_input_out_of_range_cannot_be_verified(small):
    with in_openpyxl(small) as book:
        set_named(book, "discount_rate", 10)
    report = check(small)
    assert (report.status, causes(report)) == ("unverified", [("Inputs", "B12", "input")])


@pytest.mark.parametrize("formula", ["[1]Other!A1", "MYFUNCTION(D19,C20)", 'WEBSERVICE("x")'])
def test_what_cannot_be_recalculated_is_neither_blamed_nor_passed(small, formula):
    report = check(Package(small).set(CLV, "D20", formula).save(small))
    assert (report.status, report.findings[0].cell) == ("unverified", "D20")


def test_a_formula_that_trips_the_embedded_engine_needs_a_second(built, tmp_path, request):
    small = tmp_path / "short.xlsx"
    Package(built(trials=0, horizon=5)).set(
        CLV, "D9", "EXP(SUMPRODUCT(GAMMALN(C8:C9+1)-GAMMALN(C8:C9)))"
    ).save(small)
    assert check(small).status == "unverified"
    request.getfixturevalue("libreoffice")
    assert check(small).status == "pass"


def test_formulas_that_disagree_with_the_oracle_never_pass(small, monkeypatch, request):
    """As if a sheet module had the mathematics wrong."""
    with in_openpyxl(small):
        pass
    right = BetaGeometric.retention
    monkeypatch.setattr(BetaGeometric, "retention", lambda *args: right(*args) * (1 - 1e-8))
    assert check(small).status == "unverified"
    request.getfixturevalue("libreoffice")
    assert check(small).status == "fail"


def test_scenarios_find_what_todays_inputs_hide(small, monkeypatch):
    def unchanged_gamma(spec, picks):
        return paper.layout(replace(spec, bg_gamma=0.76), picks)

    monkeypatch.setattr(paper, "TEMPLATE", replace(paper.TEMPLATE, layout=unchanged_gamma))
    assert check(small).status == "pass"
    assert "bg_gamma" in check(small, scenarios=1).findings[0].inputs


def test_cells_that_were_moved_without_their_readers(small):
    with in_openpyxl(small) as book:
        book[CLV].move_range("B4", cols=12)
    assert causes(check(small)) == [(CLV, "B4", "emptied")]


def test_precision_as_displayed(small):
    with in_openpyxl(small) as book:
        book.calculation.fullPrecision = False
    assert causes(check(small)) == [("", "", "precision")]


def test_a_method_that_the_oracle_only_replays_gets_a_second_opinion(built, monkeypatch):
    path = built(trials=0)
    monkeypatch.setattr(Total, "cdf_by_convolution", lambda self, x: [0.1, 0.7597])
    assert [each.sheet for each in check(path).findings] == ["Exact CoV", "Exact RCoV"]
