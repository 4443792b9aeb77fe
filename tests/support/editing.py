"""Changing a workbook as people and programs do. None of it uses the product's own code."""

import re
from contextlib import contextmanager
from html import escape, unescape
from zipfile import ZipFile

import openpyxl
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.worksheet.cell_range import CellRange

KEEP = object()
REFERENCE = re.compile(
    r'"[^"]*"|(?<![\w.])(?P<sheet>(?:\'[^\']+\'|\w+)!)?'
    r"(?P<cells>\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?)(?![\w(])"
)


@contextmanager
def in_openpyxl(path):
    book = openpyxl.load_workbook(path)
    yield book
    book.save(path)


class Package:
    """Edits to the XML itself, which leave every other saved result in place."""

    def __init__(self, path):
        with ZipFile(path) as archive:
            self.parts = {name: archive.read(name).decode() for name in archive.namelist()}
        names = re.findall(r'<sheet name="([^"]*)"', self.parts["xl/workbook.xml"])
        self.sheets = {unescape(n): f"xl/worksheets/sheet{i}.xml" for i, n in enumerate(names, 1)}

    def _find(self, sheet, cell):
        xml = self.parts[self.sheets[sheet]]
        start = xml.index(f'<c r="{cell}"')
        return xml, start, xml.index("</c>", start) + len("</c>")

    def formula(self, sheet, cell):
        xml, start, end = self._find(sheet, cell)
        return unescape(re.search("<f>(.*)</f>", xml[start:end])[1])

    def set(self, sheet, cell, formula=KEEP, value=KEEP):
        """None removes the formula or the value."""
        xml, start, end = self._find(sheet, cell)
        old = xml[start:end]
        kind = "".join(re.findall(r' t="\w+"', old))
        f, v = ("".join(re.findall(f"<{tag}>.*</{tag}>", old)) for tag in "fv")
        if formula is not KEEP:
            f = f"<f>{escape(formula, quote=False)}</f>" if formula else ""
        if value is not KEEP:
            kind = ' t="str"' if isinstance(value, str) else ""
            v = "" if value is None else f"<v>{escape(str(value))}</v>"
        new = f'<c r="{cell}"{kind if v else ""}>{f}{v}</c>'
        self.parts[self.sheets[sheet]] = xml[:start] + new + xml[end:]
        return self

    def save(self, path):
        with ZipFile(path, "w") as archive:
            for name, xml in self.parts.items():
                archive.writestr(name, xml)
        return path


def rewrite_references(book, change):
    """Apply `change(sheet, prefix, cells)` to each reference in every formula and name."""

    def rewritten(text, home):
        def one(match):
            if not match["cells"]:
                return match[0]
            prefix = match["sheet"] or ""
            return change(prefix[:-1].strip("'") or home, prefix, match["cells"])

        return REFERENCE.sub(one, text)

    for sheet in book:
        for cell in sheet._cells.values():
            if cell.data_type == "f":
                cell.value = rewritten(cell.value, sheet.title)
    for name in book.defined_names.values():
        name.attr_text = rewritten(name.attr_text, None)


def shifted(cells, rows=lambda row, fixed: row, columns=lambda column, fixed: column):
    def corner(match):
        column = columns(column_index_from_string(match[2]), match[1])
        return f"{match[1]}{get_column_letter(column)}{match[3]}{rows(int(match[4]), match[3])}"

    return re.sub(r"(\$?)([A-Z]+)(\$?)(\d+)", corner, cells)


def insert(book, sheet, axis, before, count=1):
    """Insert "rows" or "columns" (delete them, if `count` is negative) as Excel does."""
    verb = "insert" if count > 0 else "delete"
    getattr(book[sheet], f"{verb}_{'rows' if axis == 'rows' else 'cols'}")(before, abs(count))
    move = {axis: lambda line, _: line + count * (line >= before)}
    rewrite_references(
        book, lambda on, prefix, cells: prefix + (shifted(cells, **move) if on == sheet else cells)
    )


def rename(book, old, new):
    prefix_now = "'" + new.replace("'", "''") + "'!"
    rewrite_references(
        book, lambda on, prefix, cells: (prefix_now if prefix and on == old else prefix) + cells
    )
    book[old].title = new


def move(book, sheet, cells, rows=0, columns=0):
    """Cut and paste: a reference that lies wholly inside the cells follows them."""

    def follow(on, prefix, target):
        if on == sheet and CellRange(target.replace("$", "")).issubset(CellRange(cells)):
            target = shifted(target, lambda row, _: row + rows, lambda column, _: column + columns)
        return prefix + target

    rewrite_references(book, follow)
    book[sheet].move_range(cells, rows, columns)
