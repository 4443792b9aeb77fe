"""`check`, against programs that only recalculate."""

import subprocess
from pathlib import Path

from benchmarks.timing import OURS, Timing, compare, peer, timed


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
