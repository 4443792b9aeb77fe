"""`check`: choosing what a workbook can be compared with."""

import os
from pathlib import Path

from workbook_builder.checking.engines import engine_named
from workbook_builder.checking.own.located import Located, stored_spec
from workbook_builder.checking.own.verdict import check_own
from workbook_builder.checking.report import Report
from workbook_builder.errors import InputError
from workbook_builder.progress import Progress, silent
from workbook_builder.xlsx.reader import read_workbook

MAX_SCENARIOS = 100_000


def check(
    file: str | os.PathLike[str],
    *,
    scenarios: int | None = None,
    engine: str = "builtin",
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Recalculate a workbook and compare it with the oracle.

    `scenarios` repeats the comparison on that many sets of random inputs, drawn from `seed`.
    """
    if not 0 <= (scenarios or 0) <= MAX_SCENARIOS:
        raise InputError(f"scenarios = {scenarios} is out of range. Give 0 to {MAX_SCENARIOS:,}.")
    chosen, path = engine_named(engine), Path(file).expanduser()
    book = read_workbook(path, progress)
    built = stored_spec(book, str(path))
    if not built:
        raise InputError(f"{path} was not written by `build`, so there is no oracle for it.")
    return check_own(str(path), Located(book, *built), chosen, scenarios or 0, seed, progress)
