"""When one engine's word is enough to blame a workbook."""

from collections.abc import Mapping

from workbook_builder.checking.engines.trust import is_plain
from workbook_builder.layout import Formula, Place
from workbook_builder.xlsx.stored import StoredBook


def keeps_to_plain(book: StoredBook, formulas: Mapping[Place, Formula]) -> bool:
    """Whether formulas do only plain arithmetic on numbers, where no engine is known to err."""
    for place, formula in formulas.items():
        areas = list(book.precedents(place, formula))
        has_ranges = any(area.size > 1 for area in areas)
        if place[1:] in book.sheets[place.sheet].arrays:
            return False
        if not all(
            is_plain(each, has_ranges)
            for each in book.expanded(formula, place.sheet)
            if each.between != ("", "")
        ):
            return False
        for area in areas:
            sheet = book.sheets[area.sheet]
            if not {*map(type, sheet.values[sheet.within(area)].tolist())} <= {float, type(None)}:
                return False
    return True
