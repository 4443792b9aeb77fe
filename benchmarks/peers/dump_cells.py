"""List a workbook's cells row by row, so that a peer has nothing left to work out."""

import pickle
import sys
from pathlib import Path

from workbook_builder.xlsx.reader import read_workbook

sheets, seen = {}, {}
for sheet in read_workbook(Path(sys.argv[1])).sheets.values():
    rows = sheets[sheet.name] = [[] for _ in range(sheet.rows.max())]
    for (_, row, column), (formula, value) in sheet.cells():
        cell = (formula and f"={formula.at(row, column)}", value)
        rows[row - 1] += [None] * (column - 1 - len(rows[row - 1])) + [seen.setdefault(cell, cell)]
Path(sys.argv[2]).write_bytes(pickle.dumps(sheets))
