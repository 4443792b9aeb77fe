"""A report in plain lines, for a terminal, a CI log or `git diff`."""

import re
from collections.abc import Iterator

from workbook_builder.checking.report import Finding, Report
from workbook_builder.layout.address import sheet_prefix
from workbook_builder.layout.numbers import as_shown

_MOST_SHOWN = 25
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def as_text(report: Report) -> str:
    lines = [f"{report.status.upper()}: {report.file}", *summary(report)]
    for title, findings in (("", report.findings), ("Warning ", report.warnings)):
        for number, finding in enumerate(findings[:_MOST_SHOWN], 1):
            lines += ["", f"{title}{number}. {headline(finding)}"]
            lines += [f"   {label + ':':<18}{text}" for label, text in details(finding)]
        if len(findings) > _MOST_SHOWN:
            lines += ["", f"{len(findings) - _MOST_SHOWN:,} more are listed by --json."]
    # A cell's text must not steer the terminal, or start a line that CI reads as a command.
    return "\n".join(_CONTROL.sub(lambda m: repr(m[0])[1:-1], line) for line in lines)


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


def details(finding: Finding) -> Iterator[tuple[str, str]]:
    if finding.formula:
        yield "formula found", finding.formula
    if finding.expected_formula:
        yield "formula expected", finding.expected_formula
    if finding.inputs:
        yield "with", ", ".join(f"{k} = {_listed(v)}" for k, v in finding.inputs.items())
    if finding.found is not None or finding.expected is not None:
        yield "value found", _listed(finding.found)
    if finding.expected is not None:
        yield "value expected", _listed(finding.expected)
    for effect in finding.effects:
        yield "effect", effect.summary


def _listed(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_listed, value[:8]))}{', ...' * (len(value) > 8)}]"
    return '""' if value == "" else as_shown(value)
