"""A report as one HTML page that needs no other file and runs no script."""

import re
from difflib import SequenceMatcher
from html import escape

from workbook_builder.checking.report import Finding, Report
from workbook_builder.checking.reports import text
from workbook_builder.errors import printable

_MOST_SHOWN = 500
_TITLES = {"pass": "Pass", "fail": "Fail", "unverified": "Unverified"}
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff;
  max-width: 58rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin-top: 2rem }
h3 { font-size: 1rem; margin: 0 }
p { margin: .3rem 0 } header p { color: #55606e }
.status { color: #fff; border-radius: 4px; padding: .15rem .6rem; margin-right: .5rem;
  background: var(--tone); white-space: nowrap }
.pass { --tone: #1e6b3a } .fail { --tone: #b3261e } .unverified, .note { --tone: #8a5a00 }
section { border: 1px solid #d9dee5; border-left: 5px solid var(--tone); border-radius: 4px;
  padding: .8rem 1rem; margin: 1rem 0 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1.2rem; margin: .6rem 0 0 }
dt { color: #55606e } dd { margin: 0 } dd, li { font: 13.5px/1.65 ui-monospace, monospace }
mark { background: #ffe08a; font-weight: bold }
"""


def as_html(report: Report) -> bytes:
    title = f"{report.old_file} → {report.file}" if report.old_file else report.file
    word = "Differs" if report.old_file and report.status == "fail" else _TITLES[report.status]
    body = [
        f'<header class="{report.status}">',
        f'<h1><span class="status">{word}</span>{_safe(title)}</h1>',
        *(f"<p>{_safe(line)}</p>" for line in text.summary(report)),
        "</header>",
    ]
    for heading, findings in (("Findings", report.findings), ("Warnings", report.warnings)):
        if findings:
            body.append(f"<h2>{heading} ({len(findings):,})</h2>")
            body += [_section(report, finding) for finding in findings[:_MOST_SHOWN]]
    if report.moved:
        items = "".join(f"<li>{_safe(each.summary)}</li>" for each in report.moved)
        body.append(f"<h2>Results that moved ({report.cells_moved:,} cells)</h2><ul>{items}</ul>")
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{word}: {_safe(title)}</title><style>{_STYLE}</style>{''.join(body)}</html>\n"
    ).encode()


def _section(report: Report, finding: Finding) -> str:
    other = {finding.formula: finding.expected_formula, finding.expected_formula: finding.formula}
    rows = "".join(
        f"<dt>{label}</dt><dd>{_marked(value, other.get(value))}</dd>"
        for label, value in text.details(finding, bool(report.old_file))
    )
    tone = "note" if finding.status == "pass" else finding.status
    where = _safe(text.location(finding) or "The workbook")
    message = _safe(finding.message)
    return f'<section class="{tone}"><h3>{where}</h3><p>{message}</p><dl>{rows}</dl></section>'


def _marked(formula: str, other: str | None) -> str:
    """The formula, with what the other one lacks highlighted."""
    if not other:
        return _safe(formula)
    mine, theirs = (re.findall(r"[\w$.]+|.", each, re.DOTALL) for each in (formula, other))
    pieces = []
    for verb, start, stop, _, _ in SequenceMatcher(None, mine, theirs).get_opcodes():
        piece = _safe("".join(mine[start:stop]))
        pieces.append(piece if verb == "equal" or not piece else f"<mark>{piece}</mark>")
    return "".join(pieces)


def _safe(words: str) -> str:
    return escape(printable(words))
