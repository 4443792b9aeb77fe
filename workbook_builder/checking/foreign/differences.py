"""What was edited between two versions of a workbook, once moved rows are set aside."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from workbook_builder.checking.alignment import GONE, Alignment, Axis
from workbook_builder.checking.changes import rewritten
from workbook_builder.checking.report import Finding
from workbook_builder.checking.structure import Structure, label_of, rectangles
from workbook_builder.checking.values import agree
from workbook_builder.layout import Area, Formula, Place
from workbook_builder.layout.address import letters
from workbook_builder.xlsx.stored import Ints, StoredBook, StoredCell, StoredSheet

_MOST_LISTED = 200
_MESSAGES = {
    "formula": "formula changed",
    "pasted_value": "formula replaced by a value",
    "input": "input changed",
    "removed": "removed",
    "added": "added",
    "text": "text changed",
}


def differences(old: Structure, new: Structure, alignment: Alignment) -> Iterator[Finding]:
    """Changes that can bear on a result fail; the rest are only noted."""
    for name, before in old.book.sheets.items():
        if name not in alignment.sheets:
            yield _whole_sheet(old, before, "removed")
            continue
        moved = alignment.sheets[name]
        if moved.name != name:
            yield _note(moved.name, "renamed", f"renamed from {name}")
        after = new.book.sheets[moved.name]
        yield from _moved_lines(after.name, "row", moved.rows)
        yield from _moved_lines(after.name, "column", moved.columns)
        yield from _cells(old, new, before, after, alignment)
    kept = {moved.name for moved in alignment.sheets.values()}
    yield from (
        _whole_sheet(new, s, "added") for s in new.book.sheets.values() if s.name not in kept
    )
    yield from _names(old.book, new.book, alignment)


def _note(sheet: str, kind: str, message: str, **details: Any) -> Finding:
    details = {"status": "pass", **details}
    return Finding(sheet=sheet, cell="", cells="", kind=kind, message=message, **details)


def _whole_sheet(structure: Structure, sheet: StoredSheet, kind: str) -> Finding:
    formulas = np.count_nonzero(sheet.formula_numbers)
    status = "fail" if formulas or structure.is_read(sheet).any() else "pass"
    message = f"sheet {kind} ({len(sheet.keys):,} cells, {formulas:,} formulas)"
    return _note(sheet.name, kind, message, status=status)


def _moved_lines(sheet: str, line: str, axis: Axis) -> Iterator[Finding]:
    if axis.targets is None:
        return
    kept = np.flatnonzero(axis.targets != GONE)
    growth = np.diff(axis.targets[kept]) - np.diff(kept)
    for index in np.flatnonzero(growth).tolist():
        count, first = int(growth[index]), int(axis.targets[kept[index]]) + 1
        what = (
            f"{abs(count)} {line}{'s' * (abs(count) > 1)} {'inserted' if count > 0 else 'deleted'}"
        )
        yield _note(sheet, "moved", f"{what} at {first if line == 'row' else letters(first)}")


def _cells(
    old: Structure, new: Structure, before: StoredSheet, after: StoredSheet, alignment: Alignment
) -> Iterator[Finding]:
    moved = alignment.sheets[before.name]
    now = after.find(moved.rows(before.rows), moved.columns(before.columns))
    numbers, values = after.take(moved.rows(before.rows), moved.columns(before.columns))
    changed = np.zeros(len(now), bool)
    changed[rewritten(before, after, alignment)] = True
    constant = before.formula_numbers == 0
    changed[constant] |= ~agree(before.values[constant], values[constant], 0, 1e-14)
    for cell in before.arrays.keys() | after.arrays.keys() if before.arrays or after.arrays else ():
        changed[_filled_by(before, cell)] = False

    indices = np.flatnonzero(changed)
    if len(indices):
        matters = _matters(old, before) | ((numbers > 0) | _is_number(values))
        kinds = (
            (before.formula_numbers * len(after.formulas) + numbers) * 4 + 2 * (now < 0) + matters
        )
        if len(inputs := np.flatnonzero(changed & constant & matters & (now >= 0))) <= _MOST_LISTED:
            kinds[inputs] = -1 - inputs  # each on its own, to show its values
        for area, cells in sorted(rectangles(before, indices, kinds[indices]), key=lambda r: r[0]):
            was, place = old.book.cell(area.corner), alignment.place(area.corner)
            is_now = new.book.cell(place)
            if not matters[cells[0]]:
                kind = "text"
            elif now[cells[0]] < 0:
                kind = "removed"
            else:
                kind = "formula" if is_now.formula else "pasted_value" if was.formula else "input"
            is_gone = GONE in alignment.area(area)[1:]
            shown = area._replace(sheet=after.name) if is_gone else alignment.area(area)
            yield _finding(old.book, shown, kind, was, area.corner, is_now)

    is_added = np.ones(len(after.keys) + 1, bool)
    is_added[now] = False
    if len(indices := np.flatnonzero(is_added[:-1])):
        matters = _matters(new, after)
        kinds = after.formula_numbers * 2 + matters
        for area, cells in sorted(rectangles(after, indices, kinds[indices]), key=lambda r: r[0]):
            kind, nothing = "added" if matters[cells[0]] else "text", StoredCell(None, None)
            yield _finding(new.book, area, kind, nothing, area.corner, new.book.cell(area.corner))


def _filled_by(sheet: StoredSheet, cell: tuple[int, int]) -> Ints:
    """An array formula's other cells, which are results though they are stored as constants."""
    return sheet.within(sheet.array_area(Place(sheet.name, *cell)))[1:]


def _is_number(values: Any) -> Any:
    return np.array([type(each) in (float, bool) for each in values.tolist()], bool)


def _matters(structure: Structure, sheet: StoredSheet) -> Any:
    """All but the words that no formula reads."""
    return (sheet.formula_numbers > 0) | _is_number(sheet.values) | structure.is_read(sheet)


def _finding(
    book: StoredBook, area: Area, kind: str, was: StoredCell, was_at: Place, now: StoredCell
) -> Finding:
    label = label_of(book, was_at) if kind != "text" else ""
    return Finding.at(
        area,
        kind,
        _MESSAGES[kind]
        + f" ({label})" * bool(label)
        + ", first cell shown" * (area.size > 1 and not was.formula and not now.formula),
        status="pass" if kind == "text" else "fail",
        expected=None if was.formula else was.value,
        found=None if now.formula else now.value,
        expected_formula=was.formula and f"={was.formula.at(was_at.row, was_at.column)}",
        formula=now.formula and f"={now.formula.at(area.top, area.left)}",
    )


def _names(old: StoredBook, new: StoredBook, alignment: Alignment) -> Iterator[Finding]:
    for name, scope, text in old.names:
        now = new.name_text(name, scope and alignment.of(scope).name)
        before, after = Formula.parse(text), Formula.parse(now or "")
        areas = [alignment.area(each.area("", 0, 0)) for each in before.references]
        same = before.skeleton == after.skeleton and all(
            area == each.area("", 0, 0) or GONE in area[1:]
            for area, each in zip(areas, after.references, strict=True)
        )
        if not same and not name.startswith("_xl"):
            message = f"the name {name} {'changed' if now else 'was removed'}"
            details = {"expected_formula": f"={text}", "formula": now and f"={now}"}
            status = "fail" if now or name.upper() in new.names_in_use else "pass"
            yield _note("", "name", message, status=status, **details)
