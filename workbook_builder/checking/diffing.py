"""`diff`: what changed between two versions of a workbook, and what it did to the results."""

import os
from dataclasses import replace
from pathlib import Path

from workbook_builder.checking.alignment import align
from workbook_builder.checking.engines import EngineError, engine_named
from workbook_builder.checking.entry import require_scenarios
from workbook_builder.checking.foreign.consequences import Versions
from workbook_builder.checking.foreign.differences import differences
from workbook_builder.checking.report import Finding, Report
from workbook_builder.checking.structure import Structure
from workbook_builder.checking.values import agree
from workbook_builder.layout import Area
from workbook_builder.layout.formula import area_of
from workbook_builder.progress import Progress, silent
from workbook_builder.xlsx.reader import read_workbook

_REWRITTEN = ("formula", "pasted_value")
_MOST_VALUED = 200
_MOST_EXPOSED = 25


def diff(
    old: str | os.PathLike[str],
    new: str | os.PathLike[str],
    *,
    scenarios: int = 0,
    engine: str = "builtin",
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Compare two workbooks' formulas and inputs, and recalculate both.

    `scenarios` gives both that many sets of other inputs, to expose edits that today's hide.
    """
    require_scenarios(scenarios)
    chosen, paths = engine_named(engine), [Path(each).expanduser() for each in (old, new)]
    before, after = (Structure(read_workbook(path, progress)) for path in paths)
    alignment = align(before.book, after.book)
    found = list(differences(before, after, alignment))
    if before.book.rounds_as_displayed != after.book.rounds_as_displayed:
        found.append(
            Finding.of_workbook("precision", "“precision as displayed” was switched", "fail")
        )
    report = Report(
        file=str(paths[1]),
        old_file=str(paths[0]),
        basis="No oracle was used: two versions were compared.",
        engine=chosen.name,
        oracle=False,
        formula_cells=after.book.formula_cells,
        findings=tuple(each for each in found if each.status == "fail"),
        warnings=tuple(each for each in found if each.status == "pass"),
    )
    if not report.findings:
        return report
    try:
        progress("Recalculating", 0)
        versions = Versions(before, after, alignment, chosen, list(map(str, paths)))
        return _with_consequences(report, versions, scenarios, seed, progress)
    except EngineError as error:
        return replace(report, warnings=(*report.warnings, Finding.of_engine(error)))


def _with_consequences(
    report: Report, versions: Versions, scenarios: int, seed: int, progress: Progress
) -> Report:
    findings, (before, after) = list(report.findings), versions.today
    hidden: dict[Area, int] = {}
    for number, finding in enumerate(findings[:_MOST_VALUED]):
        area = area_of(finding.sheet, finding.cells) if finding.kind in _REWRITTEN else None
        if area and (cells := versions.cells_in(area)):
            same = agree(before[cells], after[cells])
            first = cells[int(same.argmin())]
            findings[number] = replace(finding, expected=before[first], found=after[first])
            if same.all():
                hidden[area] = number

    unexposed = dict(hidden)
    tried = list(hidden)[:_MOST_EXPOSED] if scenarios else []
    for area, changes, old, new, first in versions.exposed(tried, scenarios, seed, progress):
        finding = findings[number := unexposed.pop(area)]
        findings[number] = replace(
            finding,
            message=f"{finding.message}; today's inputs hide the difference",
            expected=old[first],
            found=new[first],
            inputs={str(versions.alignment.place(place)): v for place, v in changes.items()},
            effects=versions.results(old, new)[1][:3],
        )
    for area, number in unexposed.items():
        also = f" and in {scenarios} scenario{'s' * (scenarios > 1)}" * (area in tried)
        message = f"{findings[number].message}; same result today{also}"
        findings[number] = replace(findings[number], message=message)

    warnings = list(report.warnings)
    for count, what in (
        (versions.left_out, "depend on chance or the date, and were not recalculated"),
        (versions.doubtful, "did not recalculate to their saved results; run check on each file"),
    ):
        if count:
            warnings.append(Finding.of_workbook("results", f"{count:,} cells {what}", "pass"))
    count, moved = versions.results(before, after)
    last = set(unexposed.values())
    order = sorted(range(len(findings)), key=lambda n: (n in last, findings[n].kind == "added"))
    return replace(
        report,
        engine=versions.engine.name,
        recalculated=report.formula_cells - versions.left_out,
        scenarios=scenarios,
        findings=tuple(findings[number] for number in order),
        warnings=tuple(warnings),
        moved=moved,
        cells_moved=count,
    )
