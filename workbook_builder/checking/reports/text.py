"""A report in plain lines, for a terminal, a CI log or `git diff`."""

from collections.abc import Iterator

from workbook_builder.checking.report import Finding, Report
from workbook_builder.errors import printable
from workbook_builder.layout.address import sheet_prefix
from workbook_builder.layout.numbers import as_shown

_MOST_SHOWN = 25


def as_text(report: Report) -> str:
    lines = _as_patch(report) if report.old_file else _as_list(report)
    return "\n".join(map(printable, lines))


def _as_list(report: Report) -> Iterator[str]:
    yield f"{report.status.upper()}: {report.file}"
    yield from summary(report)
    for title, findings in (("", report.findings), ("Warning ", report.warnings)):
        for number, finding in enumerate(findings[:_MOST_SHOWN], 1):
            yield from ("", f"{title}{number}. {headline(finding)}")
            yield from (f"   {label + ':':<18}{text}" for label, text in details(finding))
        if len(findings) > _MOST_SHOWN:
            yield from ("", f"{len(findings) - _MOST_SHOWN:,} more are listed by --json.")


def _as_patch(report: Report) -> Iterator[str]:
    yield from (f"--- {report.old_file}", f"+++ {report.file}")
    for finding in (*report.findings, *report.warnings):
        yield f"@@ {location(finding) or 'workbook'} @@ {finding.message}"
        if finding.inputs:
            yield f" with {_assignments(finding)}"
        sides = (
            ("-", finding.expected_formula, finding.expected),
            ("+", finding.formula, finding.found),
        )
        for sign, formula, value in sides:
            parts = [formula, None if value is None else _listed(value)]
            if any(parts):
                yield sign + "  ->  ".join(filter(None, parts))
        yield from (f" moves {effect.summary}" for effect in finding.effects)
    if report.moved:
        yield f"@@ results @@ {report.cells_moved:,} moved"
        yield from (f" {effect.summary}" for effect in report.moved)
    if not report.findings:
        yield "No formula or input differs."


def summary(report: Report) -> list[str]:
    counts = f"{report.formula_cells:,} formula cells: {report.recalculated:,} recalculated"
    counts += f" ({report.engine})"
    if report.verified_by_identity:
        counts += f", {report.verified_by_identity:,} verified by identity"
    if report.scenarios:
        counts += f"; {report.scenarios:,} other set{'s' * (report.scenarios > 1)} of inputs"
    return [report.basis, f"{counts}."]


def location(finding: Finding) -> str:
    if not finding.cells:
        return finding.sheet
    return sheet_prefix(finding.sheet) + finding.cells


def headline(finding: Finding) -> str:
    return f"{location(finding)}: {finding.message}" if finding.sheet else finding.message


def details(finding: Finding, is_diff: bool = False) -> Iterator[tuple[str, str]]:
    found, expected = ("now", "before") if is_diff else ("found", "expected")
    if finding.formula:
        yield f"formula {found}", finding.formula
    if finding.expected_formula:
        yield f"formula {expected}", finding.expected_formula
    if finding.inputs:
        yield "with", _assignments(finding)
    if finding.found is not None or finding.expected is not None:
        yield f"value {found}", _listed(finding.found)
    if finding.expected is not None:
        yield f"value {expected}", _listed(finding.expected)
    for effect in finding.effects:
        yield "effect", effect.summary


def _assignments(finding: Finding) -> str:
    return ", ".join(f"{key} = {_listed(value)}" for key, value in finding.inputs.items())


def _listed(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_listed, value[:8]))}{', ...' * (len(value) > 8)}]"
    return f'"{value}"' if type(value) is str else as_shown(value)
