"""Open and recalculate workbooks. Saving only the first sheet, as CSV, is the least it can do."""

import sys
from pathlib import Path

from workbook_builder.checking.engines.libreoffice import LibreOffice

if not (office := LibreOffice.find()):
    sys.exit("LibreOffice is not installed.")
folder, *books = map(Path, sys.argv[1:])
if not all(path.exists() for path in office.recalculate(books, folder, to="csv")):
    sys.exit("LibreOffice did not open every workbook.")
