"""A whole workbook, made ready for an engine."""

from collections.abc import Iterable

from workbook_builder.checking.closure import safe_names
from workbook_builder.checking.structure import Run, Structure
from workbook_builder.errors import InputError
from workbook_builder.xlsx.bare import Live, Model

MAX_RECALCULATED_CELLS = 2_000_000


def whole_model(
    structure: Structure, file: str, pinned: Iterable[Run] = (), left_out: Iterable[Run] = ()
) -> Model:
    """Formulas that are `pinned`, or that reach outside, keep their saved values."""
    book, gone = structure.book, set(left_out)
    size = sum(len(sheet.keys) for sheet in book.sheets.values())
    if (size := size - sum(run.area.size for run in gone)) > MAX_RECALCULATED_CELLS:
        raise InputError(
            f"{file} has {size:,} cells to recalculate; the limit is {MAX_RECALCULATED_CELLS:,}. "
            "Use a copy without its largest sheets."
        )
    model, fixed = Model(book, names=safe_names(book)), {*pinned, *structure.outside}
    for sheet in book.sheets.values():
        constants = (sheet.formula_numbers == 0).nonzero()[0]
        model.cells.update((place, cell.value) for place, cell in sheet.cells(constants))
    for run in structure.runs:
        if run in gone:
            continue
        sheet = book.sheets[run.area.sheet]
        for place, cell in sheet.cells(sheet.within(run.area)):
            if run in fixed:
                model.cells[place] = cell.value
                continue
            for filled in sheet.array_area(place).places() if place[1:] in sheet.arrays else ():
                model.cells.pop(filled, None)
            model.cells[place] = Live(run.formula.at(*place[1:]), sheet.arrays.get(place[1:]))
    return model
