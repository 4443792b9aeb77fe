"""The note's full workbook, against scripts that write the same cells."""

from pathlib import Path

from benchmarks.timing import OURS, compare, peer, timed


def run(folder: Path) -> None:
    book, cells = folder / "ours.xlsx", folder / "cells.pickle"
    ours = timed(*OURS, "build", "-o", book, runs=7)
    timed(*peer("dump_cells.py", book, cells), runs=1)
    peers = {
        "XlsxWriter, cell by cell": timed(*peer("with_xlsxwriter.py", cells, folder / "x.xlsx")),
        "wolfxl (no saved results)": timed(*peer("with_wolfxl.py", cells, folder / "w.xlsx")),
    }
    compare("build: the note's full workbook", ours, peers)
