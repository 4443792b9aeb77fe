"""A report as JUnit XML: one test for each finding, or one that passes."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from workbook_builder.checking.report import Report
from workbook_builder.checking.reports import text
from workbook_builder.errors import printable

_TAGS = {"fail": "failure", "unverified": "error"}


def as_junit(report: Report) -> bytes:
    statuses = [finding.status for finding in report.findings]
    counts = {
        "tests": str(len(statuses) or 1),
        "failures": str(statuses.count("fail")),
        "errors": str(statuses.count("unverified")),
    }
    file, root = printable(report.file), Element("testsuites", counts)
    suite = SubElement(root, "testsuite", counts, name=file)
    for finding in report.findings:
        name = printable(text.location(finding) or finding.kind)
        case = SubElement(suite, "testcase", classname=file, name=name)
        message = printable(finding.message)
        outcome = SubElement(case, _TAGS[finding.status], message=message, type=finding.kind)
        lines = [
            text.headline(finding),
            *(f"{k}: {v}" for k, v in text.details(finding, bool(report.old_file))),
        ]
        outcome.text = "\n".join(map(printable, lines))
    if not report.findings:
        SubElement(suite, "testcase", classname=file, name="workbook")
    SubElement(suite, "system-out").text = str(report)
    indent(root)
    xml: bytes = tostring(root, "utf-8", xml_declaration=True)
    return xml
