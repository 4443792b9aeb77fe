from concurrent.futures import ThreadPoolExecutor

import pytest

import workbook_builder
from tests.conftest import SMALL
from tests.support.editing import Package, in_openpyxl
from workbook_builder import InputError


def test_the_same_spec_gives_the_same_bytes(small, tmp_path):
    again = workbook_builder.build("paper", tmp_path / "again.xlsx", SMALL).path
    assert again.read_bytes() == small.read_bytes()


def test_an_untouched_workbook_is_replaced(small):
    before = small.read_bytes()
    workbook_builder.build("paper", small, {"trials": 0})
    assert small.read_bytes() != before


def save_in_openpyxl(path):
    with in_openpyxl(path) as book:
        book["Inputs"]["H1"] = "my note"


@pytest.mark.parametrize(
    "edit",
    [
        save_in_openpyxl,
        lambda path: Package(path).set("Inputs", "B5", value=0.9).save(path),
        lambda path: path.write_text("something else altogether"),
    ],
)
def test_an_edited_file_is_kept_unless_forced(small, edit):
    edit(small)
    edited = small.read_bytes()
    with pytest.raises(InputError, match="--force"):
        workbook_builder.build("paper", small, SMALL)
    assert small.read_bytes() == edited
    workbook_builder.build("paper", small, SMALL, force=True)
    assert small.read_bytes() != edited


@pytest.mark.parametrize(
    ("failure", "seen"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(28, "No space left on device"), InputError),
        (PermissionError(13, "locked"), InputError),
    ],
)
def test_a_failed_build_leaves_the_old_file_whole(small, failure, seen):
    def fail(task, done):
        if done > 0.5:
            raise failure

    before = small.read_bytes()
    with pytest.raises(seen):
        workbook_builder.build("paper", small, {"trials": 0}, progress=fail)
    assert small.read_bytes() == before
    assert list(small.parent.iterdir()) == [small]


def test_a_save_during_the_build_is_kept(small):
    with pytest.raises(InputError, match="edited"):
        workbook_builder.build("paper", small, SMALL, progress=lambda *_: small.write_text("mine"))
    assert small.read_text() == "mine"


def test_only_xlsx_is_written(tmp_path):
    with pytest.raises(InputError, match=r"\.xlsx"):
        workbook_builder.build("paper", tmp_path / "book.xls")


def test_two_builds_at_once_leave_one_of_them_whole(tmp_path):
    def build(name, flow):
        settings = {"state_cash_flows": [flow, 0, 0, 0, 0]}
        return workbook_builder.build("migration", tmp_path / name, settings).path.read_bytes()

    alone = [build(f"{flow}.xlsx", flow) for flow in (1, 2)]
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(build, ["both.xlsx"] * 2, (1, 2))) <= set(alone)
    assert len(list(tmp_path.iterdir())) == 3
