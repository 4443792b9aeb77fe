import pickle
import sys
from pathlib import Path

import wolfxl

book = wolfxl.Workbook(write_only=True)
for name, rows in pickle.loads(Path(sys.argv[1]).read_bytes()).items():
    sheet = book.create_sheet(name)
    for cells in rows:
        sheet.append([cell and (cell[0] or cell[1]) for cell in cells])
book.save(sys.argv[2])
