"""What the tests can use but do not need: other programs, and outside data."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from workbook_builder.checking.engines.libreoffice import LibreOffice

LIBREOFFICE = LibreOffice.find()
ROOT = Path(__file__).parents[2]
OUTSIDE_DATA = ROOT.parent / "shared" / "data"


def require(program, name):
    if not program:
        report = pytest.fail if os.environ.get("WORKBOOK_BUILDER_FULL_TESTS") else pytest.skip
        report(f"{name} is not installed")


def outside(name):
    if not (OUTSIDE_DATA / name).exists():
        pytest.skip(f"{name} is not part of the project")
    return OUTSIDE_DATA / name


def sdk_errors(path):
    """What Microsoft's Open XML SDK finds wrong with a file."""
    require(validator := shutil.which("ooxml-validator"), "ooxml-validator")
    return json.loads(subprocess.run([validator, path], capture_output=True, check=False).stdout)[
        "errors"
    ]
