"""Why a mapped output is wrong: the simplest inputs, a broken run, a classic mistake."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from workbook_builder.checking.closure import gather
from workbook_builder.checking.effects import effect
from workbook_builder.checking.engines import INSTALL_A_SECOND
from workbook_builder.checking.engines.trust import is_circular, is_unsupported
from workbook_builder.checking.foreign.drive import Drive, Outcome
from workbook_builder.checking.foreign.model_map import Inputs
from workbook_builder.checking.foreign.structure import breaks
from workbook_builder.checking.report import Finding
from workbook_builder.checking.shrinking import simplest
from workbook_builder.checking.values import as_numbers
from workbook_builder.layout import Formula, Place
from workbook_builder.oracle.mistakes import Mistake
from workbook_builder.xlsx.bare import Live

_MOST_CASES = 5
_MOST_BREAKS = 10


def breaks_upstream(drive: Drive) -> list[tuple[Place, Formula]]:
    near = (
        (place, usual)
        for place, usual in breaks(drive.book)
        if place in drive.model.cells or place._replace(row=place.row + 1) in drive.formulas
    )
    return list(islice(near, _MOST_BREAKS))


def diagnose(drive: Drive, failures: list[Outcome], confirmed: bool) -> list[Finding]:
    """A finding for each wrong output that does not follow from another."""
    cases = {
        key: [f for f in failures if key in f.wrong][:_MOST_CASES] for key in drive.mapped.outputs
    }
    wrong = [key for key, each in cases.items() if each]

    def follows(key: str) -> bool:
        first = cases[key][0]
        others = {drive.first_wrong(other, first) for other in first.wrong if other != key}
        return not others.isdisjoint(drive.upstream(key))

    findings: dict[tuple[str, str], Finding] = {}
    for key in [key for key in wrong if not follows(key)] or wrong[:1]:
        finding = _finding(drive, key, cases[key], confirmed)
        findings.setdefault((finding.sheet, finding.cell), finding)
    return list(findings.values())


def _finding(drive: Drive, key: str, cases: list[Outcome], confirmed: bool) -> Finding:
    shown = _simplest(drive, key, cases) if cases[0].changes else cases[0]
    place, index = drive.first_wrong(key, shown), shown.wrong[key]
    found = shown.found[key][index]
    status, kind, right = "fail", "value", None
    message = f"{key} is not the oracle's value."
    if is_circular(found):
        status, kind = "unverified", "circular"
        message = f"{key} depends on a loop. Remove the circular reference."
    elif is_unsupported(found) or not confirmed:
        status, kind = "unverified", "unsupported" if is_unsupported(found) else "engine"
        remedy = "Check it by hand." if confirmed else INSTALL_A_SECOND
        message += f" The engine may be at fault. {remedy}"
    elif repair := _repair(drive, key, cases):
        place, right, kind = *repair, "break"
        message = f"This cell breaks its run of formulas, and makes {key} wrong."
    if mistake := _mistake(drive, key, cases):
        kind, message = (
            mistake.kind if kind == "value" else kind,
            f"{message} {mistake.description}",
        )
    formula = drive.book.cell(place).formula
    return Finding.at(
        place.area,
        kind,
        message + " Today's inputs hide it." * bool(shown.changes),
        status=status,
        expected=shown.oracle.values[key].item(index),
        found=found,
        formula=formula and f"={formula.at(place.row, place.column)}",
        expected_formula=right,
        inputs=shown.changes,
        effects=tuple(
            effect(other, shown.oracle.values[other].item(0), shown.found[other][0], "#,##0.00")
            for other in shown.wrong
            if len(shown.found[other]) == 1
        ),
    )


def _simplest(drive: Drive, key: str, cases: list[Outcome]) -> Outcome:
    def show_fault(candidates: Sequence[Inputs]) -> list[bool]:
        allowed = [each for each in candidates if drive.mapped.allows(each)]
        wrong = [each.changes for each in drive.run(allowed) if key in each.wrong]
        return [each in wrong for each in candidates]

    return drive.run([simplest([each.changes for each in cases], show_fault)])[0]


def _repair(drive: Drive, key: str, cases: list[Outcome]) -> tuple[Place, str] | None:
    """A break that, once filled like its neighbours, puts the output right."""
    changes = [each.changes for each in cases]
    for place, usual in breaks_upstream(drive):
        gather(drive.model, drive.book.precedents(place, usual))
        text = usual.at(place.row, place.column)
        if not any(key in each.wrong for each in drive.run(changes, {place: Live(text)})):
            return place, f"={text}"
    return None


def _mistake(drive: Drive, key: str, cases: list[Outcome]) -> Mistake | None:
    """The mistake that gives the very numbers found, under every failing input."""
    fitting = []
    for case in cases:
        right, found = as_numbers(case.oracle.values[key]), case.numbers(key)
        named = list(drive.mapped.template.mistakes(case.oracle.spec, key, found))
        for places in (0, 2, 3, 4):
            if np.allclose(right.round(places), found, 1e-12, 0):
                remedy = f"Set {key} = {0.5 / 10**places:g} under [tolerance] to allow that."
                named.append(Mistake("rounding", f"It is rounded to {places} places. {remedy}"))
        fitting.append(named)
    return next((each for each in fitting[0] if all(each in named for named in fitting)), None)
