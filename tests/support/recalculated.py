"""A workbook's cells after a real recalculation, read without the checker."""

from io import BytesIO

import formualizer
import openpyxl
from openpyxl.utils.cell import range_boundaries


class Recalculated:
    """openpyxl drops every saved result, so what the engine gives is its own work."""

    def __init__(self, path, **inputs):
        self.book = openpyxl.load_workbook(path)
        for name, value in inputs.items():
            set_named(self.book, name, value)
        self.book.save(stripped := BytesIO())
        self.engine = formualizer.Workbook.from_bytes(stripped.getvalue())
        self.engine.evaluate_all()

    def __call__(self, sheet, cells):
        left, top, right, bottom = range_boundaries(cells)
        area = formualizer.RangeAddress(sheet, top, left, bottom, right)
        values = [value for row in self.engine.sheet(sheet).get_values(area) for value in row]
        return values if ":" in cells else values[0]

    def __getitem__(self, name):
        return self(*next(self.book.defined_names[name].destinations))

    def beside(self, sheet, label, offset=1, nth=0):
        cell = [c for row in self.book[sheet].iter_rows() for c in row if c.value == label][nth]
        return self(sheet, cell.offset(0, offset).coordinate)

    def under(self, sheet, header, rows):
        cell = next(c for row in self.book[sheet].iter_rows() for c in row if c.value == header)
        return self(sheet, f"{cell.offset(1).coordinate}:{cell.offset(rows).coordinate}")


def set_named(book, name, value):
    sheet, address = next(book.defined_names[name].destinations)
    cells = book[sheet][address.replace("$", "")]
    if ":" not in address:
        cells.value = value
        return
    for cell, each in zip((c for row in cells for c in row), value, strict=True):
        cell.value = each
