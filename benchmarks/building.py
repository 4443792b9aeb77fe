"""The note's full workbook, against scripts that write the same cells."""

import sys
from pathlib import Path

from benchmarks.timing import EXAMPLES, OURS, Timing, compare, peer, timed


def run(folder: Path) -> None:
    book, cells = folder / "ours.xlsx", folder / "cells.pickle"
    ours = timed(*OURS, "build", "-o", book, runs=7)
    timed(*peer("dump_cells.py", book, cells), runs=1)
    peers = {
        "XlsxWriter, cell by cell": timed(*peer("with_xlsxwriter.py", cells, folder / "x.xlsx")),
        "wolfxl (no saved results)": timed(*peer("with_wolfxl.py", cells, folder / "w.xlsx")),
    }
    compare("build: the note's full workbook", ours, peers)


def every_template(folder: Path) -> None:
    """The peer is handed every cell's formula and result; we also work those out."""
    book, cells = folder / "ours.xlsx", folder / "cells.pickle"
    for title, options in {
        "analyst, monthly": ("--data", EXAMPLES / "cohorts.csv", "--period", "month"),
        "retention": ("retention",),
        "migration": ("migration",),
    }.items():
        ours = timed(*OURS, "build", *options, "-o", book, runs=5)
        checked = timed(*OURS, "check", book)
        timed(*peer("dump_cells.py", book, cells), runs=1)
        theirs = timed(*peer("with_xlsxwriter.py", cells, folder / "x.xlsx"))
        compare(f"build: {title}", ours, {"XlsxWriter, cells ready-made": theirs})
        office = timed(*peer("with_libreoffice.py", folder, book))
        compare(f"check: {title}", checked, {"LibreOffice, recalculating": Timing(office.seconds)})


def start_up(_: Path) -> None:
    numpy = timed(sys.executable, "-c", "import numpy", runs=9)
    compare("--help", timed(*OURS, "--help", runs=9), {"import numpy": numpy})
