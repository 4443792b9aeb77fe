"""Finding the header among titles, export details and units."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from workbook_builder.data.cells import is_number, words
from workbook_builder.data.dates import is_date
from workbook_builder.data.roles import is_known

_SEARCHED = 40
_PREAMBLE = 12


@dataclass(frozen=True)
class Header:
    row: int | None
    """None when the numbers start at once."""
    body: int


def is_value(text: str) -> bool:
    return is_number(text) or is_date(text)


def find_header(rows: list[list[str]], named: Sequence[str]) -> Header:
    """`rows` has a filled cell somewhere; `named` are columns known to be in the header."""
    rows = rows[:_SEARCHED]
    first = _first_of_table(rows, named)
    if _is_data(rows[first]):
        return Header(None, first)
    below = rows[first + 1 : first + 3]
    if len(below) == 2 and _is_words(below[0]) and any(map(is_value, below[1])):
        # Group names above the header, or units below it.
        upper, lower = (_likeness(row, named) for row in rows[first : first + 2])
        return Header(first + (lower > upper), first + 2)
    return Header(first, first + 1)


def _first_of_table(rows: list[list[str]], named: Sequence[str]) -> int:
    for i, row in enumerate(rows):
        if named and _names_found(row, named) == len(named):
            return i
    filled = [sum(map(bool, row)) for row in rows]
    for i in range(min(_PREAMBLE, len(rows) - 2), 0, -1):
        after_details = not filled[i - 1] and max(filled[:i]) <= 2 and filled[i] >= max(filled[:i])
        if after_details and _is_words(rows[i]) and any(map(is_value, rows[i + 1])):
            return i
    # A triangle's header may leave its corner empty, and a row of notes may be wider.
    widest = sorted(filled)[-2] if sum(map(bool, filled)) > 5 else max(filled)
    enough = max(widest - 1, min(widest, 2))
    wide = [i for i, count in enumerate(filled) if count >= enough or _is_corner(rows, i, widest)]
    return next((i for i in wide if not _is_detail(rows[i])), wide[0])


def _is_corner(rows: list[list[str]], i: int, widest: int) -> bool:
    """One name, over the second of two columns."""
    return widest == 2 and not rows[i][0] and bool(rows[i][1])


def _is_detail(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    return cells[0].endswith(":") or cells[0].startswith(("# ", "sep="))


def _is_words(row: list[str]) -> bool:
    return any(row) and not any(map(is_value, row))


def _is_data(row: list[str]) -> bool:
    cells = [cell for cell in row if cell]
    if not all(map(is_number, cells)):
        return False
    if len(cells) < 3 - (not row[0]) or not all(cell.isdecimal() for cell in cells):
        return True
    numbers = list(map(int, cells))
    steps = [b - a for a, b in pairwise(numbers)]
    return not (min(steps) > 0 or set(steps) == {-1})


def _names_found(row: list[str], named: Sequence[str]) -> int:
    cells = [words(cell) for cell in row if cell]
    return sum(words(name) in cells for name in named)


def _likeness(row: list[str], named: Sequence[str]) -> tuple[int, int, int]:
    return _names_found(row, named), sum(map(is_known, row)), len(set(row) - {""})
