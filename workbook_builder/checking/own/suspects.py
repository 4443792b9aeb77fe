"""The cells that are no longer as they were built. Not all of them are wrong."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbook_builder.checking.alignment import GONE
from workbook_builder.checking.changes import groups, how_it_differs, rewritten, runs
from workbook_builder.checking.own.located import Located
from workbook_builder.checking.report import Finding
from workbook_builder.checking.values import agree
from workbook_builder.layout import Area, Formula, Place, Role
from workbook_builder.layout.address import letters
from workbook_builder.xlsx.stored import Ints

_WRONG_WHATEVER_THE_VALUE = frozenset(
    {"pasted_value", "emptied", "constant", "lost_dollar", "range", "shifted"}
)
_WIDEST_TRIED_IN_FULL = 8


@dataclass(eq=False)
class Suspect:
    """A rectangle of one block's cells that were all changed in one way."""

    block: int
    """Its index among the checked blocks."""
    area: Area
    """In the layout's rows and columns."""
    kind: str
    formula: Formula | None

    @property
    def may_be_equivalent(self) -> bool:
        return self.kind not in _WRONG_WHATEVER_THE_VALUE

    @property
    def tried(self) -> list[Place]:
        """The cells whose formula is recalculated: of a grid, its corners and its middle."""
        sheet, top, left, bottom, right = self.area
        if right - left < _WIDEST_TRIED_IN_FULL and (left == right or self.area.size < 1000):
            return self.area.places()
        rows, columns = {top, (top + bottom) // 2, bottom}, {left, (left + right) // 2, right}
        return [Place(sheet, row, column) for row in sorted(rows) for column in sorted(columns)]


def missing(located: Located) -> list[Finding]:
    """Sheets, rows and columns that have been deleted."""
    findings: dict[tuple[str, str], Finding] = {}
    for block in located.layout.blocks(Role.FORMULA, Role.CONSTANT, Role.INPUT):
        sheet, top, left, _, _ = block.area
        if sheet not in located.alignment.sheets:
            what, area = f"The sheet {sheet}", block.area
        else:
            rows, columns = (np.flatnonzero(each == GONE) for each in located.lines(block))
            if not len(rows) and not len(columns):
                continue
            row, column = top + int(rows[:1].sum()), left + int(columns[:1].sum())
            what = f"Row {row}" if len(rows) else f"Column {letters(column)}"
            area = Place(located.sheet_of(block), row, column).area
        message = f"{what}, as built, has been deleted. Restore it, or build the workbook again."
        findings.setdefault((sheet, what), Finding.at(area, "deleted", message))
    return list(findings.values())


def suspects(located: Located) -> list[Suspect]:
    changed = {}
    for name, sheet in located.as_built.sheets.items():
        if name in located.alignment.sheets:
            stored = located.book.sheets[located.alignment.of(name).name]
            index = rewritten(sheet, stored, located.alignment)
            changed[name] = sheet.rows[index], sheet.columns[index]
    found: list[Suspect] = []
    for number, block in enumerate(located.blocks):
        name, top, left, bottom, right = block.area
        rows, columns = changed[name]
        if block.role is Role.CONSTANT:
            formulas, values = located.take(block)
            rows, columns = np.nonzero((formulas != 0) | ~agree(block.values, values, 0, 1e-13))
            rows, columns = rows + top, columns + left
        elif len(rows):
            inside = (rows >= top) & (rows <= bottom) & (columns >= left) & (columns <= right)
            rows, columns = rows[inside], columns[inside]
        if len(rows):
            found += _in_block(located, number, rows, columns)
    return found


def _in_block(located: Located, number: int, rows: Ints, columns: Ints) -> Iterator[Suspect]:
    block = located.blocks[number]
    moved = located.alignment.of(block.area.sheet)
    stored = located.book.sheets[moved.name]
    formulas, values = stored.take(moved.rows(rows), moved.columns(columns))
    is_empty = (formulas == 0) & np.equal(values, np.array(None))
    for group in groups(np.where(is_empty, -1, formulas)):
        for run in runs(rows[group], columns[group]):
            first, last = group[run[0]], group[run[-1]]
            corners = (rows[first], columns[first], rows[last], columns[last])
            area = Area(block.area.sheet, *map(int, corners))
            formula, expected = (
                stored.formulas[formulas[first]],
                located.expected_formula(area.corner),
            )
            if is_empty[first]:
                kind = "emptied"
            elif not formula:
                kind = "pasted_value" if expected else "constant"
            elif expected:
                place = located.alignment.place(area.corner)
                kind = how_it_differs(expected, formula, place, block.area)
            else:
                kind = "formula"
            yield Suspect(number, area, kind, formula)


def misdirected_names(located: Located) -> Iterator[Finding]:
    for name, area in located.names.items():
        for scope in dict.fromkeys(n.scope for n in located.book.names if n.name.lower() == name):
            found = located.book.area_named(name, scope)
            # A copied sheet gets its own copy of each name, which only that sheet sees.
            is_ours = scope is None or any(
                m.name == scope for m in located.alignment.sheets.values()
            )
            if found != area and is_ours:
                now = located.book.name_text(name, scope)
                message = f"The name {name} should point here, but stands for {now}."
                yield Finding.at(
                    area, "name", message, formula=f"={now}", expected_formula=f"={area}"
                )
        if name.upper() in located.book.names_in_use and located.book.name_text(name) is None:
            message = f"The name {name} should point here, but has been deleted."
            yield Finding.at(area, "name", message, expected_formula=f"={area}")


def strays(located: Located) -> list[Place]:
    """Cells that someone has filled inside a range that the workbook's own formulas read."""
    read: dict[str, set[Area]] = {name: set() for name in located.as_built.sheets}
    added = {}
    for name, sheet in located.as_built.sheets.items():
        moved = located.alignment.of(name)
        if stored := located.book.sheets.get(moved.name):
            is_added = np.ones(len(stored.keys) + 1, bool)
            is_added[stored.find(moved.rows(sheet.rows), moved.columns(sheet.columns))] = False
            for places in map(located.input_places, located.inputs):
                if places[0].sheet == stored.name:
                    is_added[stored.find(*list(zip(*places, strict=True))[1:])] = False
            if is_added[:-1].any():
                added[name] = stored, is_added
    for block in located.layout.blocks(Role.FORMULA) if added else ():
        for area in reach(located, block.area):
            read[area.sheet].add(area)
    found = set()
    for name, (stored, is_added) in added.items():
        for area in read[name]:
            inside = stored.within(located.alignment.area(area))
            found |= {place for place, _ in stored.cells(inside[is_added[inside]])}
    return sorted(found)


def reach(located: Located, cells: Area) -> Iterator[Area]:
    """The ranges that a filled formula reads, from its first cell to its last, as built."""
    if formula := located.as_built.cell(cells.corner).formula:
        yield from located.as_built.reach(cells, formula)
