import shutil

import pytest
from hypothesis import settings

import workbook_builder
from tests.support import programs
from workbook_builder.checking.engines.libreoffice import PROGRAM_VARIABLE

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

SMALL = {"trials": 4, "cohort_size": 12, "survivors": 7}


@pytest.fixture(autouse=True)
def only_the_embedded_engine(monkeypatch):
    """Otherwise LibreOffice would quietly stand in for an embedded engine that is wrong."""
    monkeypatch.setenv(PROGRAM_VARIABLE, "no-such-program")


@pytest.fixture
def libreoffice(monkeypatch, only_the_embedded_engine):
    programs.require(programs.LIBREOFFICE, "LibreOffice")
    monkeypatch.setenv(PROGRAM_VARIABLE, programs.LIBREOFFICE.program)
    return programs.LIBREOFFICE


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Build each spec once. The files are shared, so tests must not change them."""
    paths = {}

    def build(template="paper", **overrides):
        key = repr((template, overrides))
        if key not in paths:
            path = tmp_path_factory.mktemp("built") / "book.xlsx"
            paths[key] = workbook_builder.build(template, path, overrides).path
        return paths[key]

    return build


@pytest.fixture
def small(built, tmp_path):
    """A copy of the note's workbook with small grids."""
    return shutil.copy(built(**SMALL), tmp_path / "small.xlsx")
