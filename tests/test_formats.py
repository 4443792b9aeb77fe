"""Stored workbooks are checked against a layout made afresh, so a format's layout must not move."""

import re
from hashlib import sha256

import pytest

from tests.support.editing import Package
from tests.support.samples import SAMPLES
from workbook_builder.spec.base import FORMAT

FINGERPRINTS = {
    1: {
        "paper": "295ea6084449",
        "paper-seeded": "e07e270f7585",
        "analyst": "2bfd8dd33b44",
        "analyst-segments": "1b75e35bfcd8",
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
