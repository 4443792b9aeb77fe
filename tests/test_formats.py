"""Stored workbooks are checked against a layout made afresh, so a format's layout must not move."""

import re
from hashlib import sha256

import pytest

from tests.support.editing import Package
from tests.support.samples import SAMPLES
from workbook_builder.spec.base import FORMAT

FINGERPRINTS = {
    1: {
        "paper": "fdeb085afd1d",
        "paper-seeded": "c9ce3e0170eb",
        "analyst": "5abbe645d146",
        "analyst-segments": "80c67945f1c3",
        "retention": "a21a802b0ec9",
        "retention-strata": "2a228a7b5f55",
        "migration": "b95f5955282f",
    }
}


def fingerprint(path):
    """Of every formula and where it stands. Words, looks and saved results are free to change."""
    package = Package(path)
    formulas = [
        (sheet, re.findall(r'<c r="(\w+)"[^>]*><f[^>]*>([^<]*)</f>', package.parts[part]))
        for sheet, part in package.sheets.items()
    ]
    assert any(cells for _, cells in formulas)
    return sha256(repr(formulas).encode()).hexdigest()[:12]


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_changed_layout_needs_a_new_format(built, sample):
    template, settings = SAMPLES[sample]
    assert fingerprint(built(template, **settings)) == FINGERPRINTS[FORMAT][sample]
