"""Seeded faults and harmless edits, planted in any workbook without knowing its template."""

import re
from collections import defaultdict
from html import unescape
from random import Random
from typing import NamedTuple

import formualizer
from openpyxl import load_workbook
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import column_index_from_string

from tests.support import editing
from tests.support.recalculated import set_named
from workbook_builder import InputError, check
from workbook_builder.checking.own.inputs import input_edits
from workbook_builder.checking.own.located import Located, stored_spec
from workbook_builder.xlsx.reader import read_workbook

FAULTS = ("pasted", "emptied", "shifted", "shortened", "dollar", "operator", "stale")
_SWAPS = {
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "^": "*",
    "<=": ">",
    ">=": "<",
    "<": ">",
    ">": "<",
}
_CELL = re.compile(r'<c r="(\w+)"[^>]*><f>([^<]*)</f><v>([^<]*)</v>')
_OPERATOR = re.compile(r'"[^"]*"|\'[^\']*\'|\dE[-+]|<>|(<=|>=|[-+*/^<>])')


class Planted(NamedTuple):
    kind: str
    sheet: str
    cell: str
    outcome: str
    """Either "first" in the findings, "later", "missed", or "inert" if it can change no result."""


class Nursery:
    def __init__(self, path):
        self.path, package = path, editing.Package(path)
        book = read_workbook(path)
        self.located = Located(book, *stored_spec(book, str(path)))
        # Each distinct formula is as likely as another, or the long columns would take them all.
        self.cells = {}
        for sheet, part in package.sheets.items():
            alike = defaultdict(list)
            for cell, text, saved in _CELL.findall(package.parts[part]):
                alike[re.sub(r"(?<=[A-Z])\d+", "", text)].append((cell, unescape(text), saved))
            if alike:
                self.cells[sheet] = list(alike.values())

    def plant(self, seed, scratch):
        random, kind = Random(seed), FAULTS[seed % len(FAULTS)]
        while True:
            sheet = random.choice(list(self.cells))
            alike = random.choice(self.cells[sheet])
            cell, text, saved = random.choice(alike)
            if edit := _fault(kind, text, saved, random, len(alike) > 1):
                break
        editing.Package(self.path).set(sheet, cell, **edit).save(scratch)
        named = [(f.sheet, f.cell) for f in check(scratch).findings if f.status == "fail"]
        if (sheet, cell) in named:
            return Planted(kind, sheet, cell, "first" if named[0] == (sheet, cell) else "later")
        is_inert = not named and edit.get("formula") and not self._can_matter(scratch, sheet, cell)
        return Planted(kind, sheet, cell, "inert" if is_inert else "missed")

    def _can_matter(self, mutant, sheet, cell):
        """Recalculate both whole files under many more inputs than `check` tries."""
        letters, row = re.fullmatch(r"([A-Z]+)(\d+)", cell).groups()
        books = [formualizer.Workbook.from_bytes(p.read_bytes()) for p in (self.path, mutant)]
        for number in range(150):
            spec, values = self._scenario(Random(f"truth {number}"), number % 30), []
            for book in books:
                for place, value in input_edits(self.located, spec).items():
                    book.set_value(*place, value)
                values.append(
                    book.evaluate_cell(sheet, int(row), column_index_from_string(letters))
                )
            old, new = values
            are_numbers = type(old) is type(new) is float
            if abs(old - new) > 1e-9 * max(abs(old), 1e-3) if are_numbers else old != new:
                return True
        return False

    def _scenario(self, random, number):
        return self.located.template.scenario(self.located.spec, random, number)

    def work_on(self, seed, scratch):
        """Make a few harmless edits. Returns the report if it does not pass."""
        random = Random(seed)
        scratch.write_bytes(self.path.read_bytes())
        with editing.in_openpyxl(scratch) as book:
            chosen = random.sample(range(6), random.randint(1, 3))
            sheet = random.choice(list(self.cells))
            if 0 in chosen:
                self._change_inputs(book, random)
            if 1 in chosen:
                for cell, text, _ in random.choice(self.cells[sheet])[: random.choice([1, 999])]:
                    book[sheet][cell] = f"={_equivalent(text, seed)}"
            if 2 in chosen:
                cell = book[sheet][random.choice(random.choice(self.cells[sheet]))[0]]
                cell.font, cell.number_format = Font(italic=True), "0.0"
                cell.fill = PatternFill("solid", fgColor="FFFF00")
            if 3 in chosen:
                book.create_sheet("Mine", random.randint(0, 3))["B2"] = "=all_checks_pass"
            if 4 in chosen:
                for axis, last in (
                    ("rows", book[sheet].max_row),
                    ("columns", book[sheet].max_column),
                ):
                    editing.insert(book, sheet, axis, random.randint(1, last), random.randint(1, 3))
            if 5 in chosen:
                editing.rename(book, sheet, f"Renamed {seed}")
        report = check(scratch)
        return None if report.status == "pass" else report

    @staticmethod
    def shows_errors(scratch):
        """A row put into one of two ranges that must match in size is not a harmless edit."""
        book = formualizer.Workbook.from_bytes(scratch.read_bytes())
        book.evaluate_all()
        return any(
            isinstance(book.get_value(sheet.title, cell.row, cell.column), dict)
            for sheet in load_workbook(scratch)
            for row in sheet.iter_rows()
            for cell in row
            if cell.data_type == "f"
        )

    def _change_inputs(self, book, random):
        while True:
            try:
                spec = self._scenario(random, random.randint(0, 40))
                self.located.template.layout(spec, {})
                break
            except InputError:
                continue
        for key, block in self.located.inputs.items():
            cells = spec.to_cells(key, block.area.shape)
            set_named(book, key, cells if block.area.size > 1 else cells[0])


def _equivalent(text, seed):
    return (f"({text})", f"IF(TRUE,{text},0)", f"+{text}")[seed % 3]


def _fault(kind, text, saved, random, is_filled):
    references = [m for m in editing.REFERENCE.finditer(text) if m["cells"]]

    def one_of(matches, change, group="cells"):
        if not matches:
            return None
        match = random.choice(matches)
        changed = text[: match.start(group)] + change(match[group]) + text[match.end(group) :]
        return changed != text and not re.search(r"[A-Z]\$?0\b", changed) and {"formula": changed}

    match kind:
        case "pasted":
            return saved and {"formula": None}
        case "emptied":
            return {"formula": None, "value": None}
        case "stale":
            return re.fullmatch(r"-?\d+\.\d+", saved) and {"value": float(saved) * 1.01 + 0.001}
        case "operator":
            return one_of([m for m in _OPERATOR.finditer(text) if m[1]], _SWAPS.get, 1)
        case "shifted":
            step = random.choice([-1, 1])
            return one_of(references, lambda c: editing.shifted(c, lambda row, _: row + step))
        case "shortened":
            tall = [m for m in references if len(set(re.findall(r"\d+", m["cells"]))) == 2]
            return one_of(tall, lambda c: re.sub(r"\d+$", lambda n: str(int(n[0]) - 1), c))
        case "dollar":
            # As if the $ had gone from a cell some rows up, and that had been filled down.
            slip = random.randint(int(not is_filled), 3)
            fixed = [m for m in references if re.search(r"\$\d", m["cells"])]
            return one_of(
                fixed, lambda c: editing.shifted(c, lambda r, _: r + slip).replace("$", "")
            )
