"""`check`, against programs that only recalculate."""

import subprocess
from pathlib import Path

from benchmarks.timing import EXAMPLES, OURS, Timing, compare, peer, timed


def whole(folder: Path) -> None:
    book = folder / "book.xlsx"
    for title, options in (("RAND", ()), ("seeded", ("--set", "seed=1"))):
        timed(*OURS, "build", "-o", book, *options, runs=1)
        office = timed(*peer("with_libreoffice.py", folder, book))
        peers = {"LibreOffice, recalculating": Timing(office.seconds)}
        compare(f"check: the note's full workbook, {title}", timed(*OURS, "check", book), peers)


def per_scenario(folder: Path) -> None:
    book, count = folder / "book.xlsx", 200
    timed(*OURS, "build", "-o", book, "--set", "trials=0", runs=1)
    none, many = (timed(*OURS, "check", book, "--scenarios", n).seconds for n in (0, count))
    theirs = subprocess.check_output(list(map(str, peer("with_formulas.py", book))), text=True)
    compare(
        "check: one more scenario, without the grids",
        Timing((many - none) / count),
        {"formulas, recalculating": Timing(float(theirs))},
    )


def analyst_in_libreoffice(folder: Path) -> None:
    note, analyst = folder / "note.xlsx", folder / "analyst.xlsx"
    spend = (
        "package_cash_flows=9,29,99",
        "package_shares=.5,.3,.2",
        "spend_p=6",
        "spend_q=4",
        "spend_gamma=15",
    )
    data = (
        "--data",
        EXAMPLES / "cohorts.csv",
        "--period",
        "month",
        *(f"--set={each}" for each in spend),
    )
    timed(*OURS, "build", "-o", note, runs=1)
    timed(*OURS, "build", *data, "-o", analyst, runs=1)
    ours, full = (
        Timing(timed(*peer("with_libreoffice.py", folder, each), runs=5).seconds)
        for each in (analyst, note)
    )
    compare(
        "LibreOffice: the monthly analyst workbook with every sheet on risk",
        ours,
        {"the note's full workbook": full},
    )
