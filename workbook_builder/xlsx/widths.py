"""Column widths that fit what a sheet holds."""

from collections import defaultdict
from unicodedata import east_asian_width

import numpy as np

from workbook_builder.layout import GENERAL, Block, Role, Sheet
from workbook_builder.layout.numbers import as_shown
from workbook_builder.layout.parts import CHART_ROWS

GAP = 3
"""The width of a column that nothing needs."""
_NARROWEST = 7
_WIDEST = 70
_WIDEST_NUMBER = 24
_TO_BE_FILLED = 10
_CHART = 96
_TITLE_ROWS = 4
_RUNS_ON = {"title": 1.6, "heading": 1.15, "note": 0.9, "code": 1.15, "alert": 1.05}
"""Looks whose text may run into the empty cells to its right, and how wide their letters are."""


def column_widths(sheet: Sheet) -> dict[int, float]:
    widths: dict[int, float] = defaultdict(lambda: GAP)
    for block in sheet.blocks:
        if block.style.look not in _RUNS_ON:
            width = min(_WIDEST, max(_NARROWEST, _block_width(block) + 2))
            for column in range(block.area.left, block.area.right + 1):
                widths[column] = max(widths[column], width)
    for place, _ in sheet.charts:
        widths.setdefault(place.column, _CHART)
    _make_room_to_run_on(sheet, widths)
    return dict(widths)


def _make_room_to_run_on(sheet: Sheet, widths: dict[int, float]) -> None:
    """Widen the last column that each line of text may reach, until the text fits."""
    last_column = max(block.area.right for block in sheet.blocks)
    lines = [block for block in sheet.blocks if block.style.look in _RUNS_ON]
    for line in sorted(lines, key=lambda block: -block.area.left):
        _, row, left, _, _ = line.area
        stops = [b.area.left for b in sheet.blocks if b.area.top <= row <= b.area.bottom]
        stops += [at.column for at, _ in sheet.charts if at.row <= row <= at.row + CHART_ROWS]
        # A title runs on into a spare column, so that it stretches no column of figures.
        past_the_end = last_column + (2 if row <= _TITLE_ROWS else 1)
        end = min((stop for stop in stops if stop > left), default=past_the_end)
        needed = text_width(str(line.values[0, 0])) * _RUNS_ON[line.style.look] + 2
        room = sum(widths[column] for column in range(left, end))
        widths[end - 1] += max(0, needed - room)


def text_width(text: str) -> float:
    if text.isascii():
        return len(text) if len(text) < 16 else 16 + (len(text) - 16) * 0.88
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in text)


def _block_width(block: Block) -> float:
    values = block.sampling.choices if block.sampling else block.values
    words: set[str] = set()
    if values.dtype == object:
        words = {str(each) for each in values.flat if type(each) in (str, bool)}
        values = np.array([each for each in values.flat if type(each) is float])
    widest = max(map(text_width, words), default=0)
    if not values.size and not widest and block.style.number != GENERAL:
        return _TO_BE_FILLED
    if not values.size:
        # A label that is a formula may grow when the inputs change.
        return widest + (6 if block.role is Role.FORMULA and block.style.look == "label" else 1)
    room_to_grow = 0 if block.role is Role.CONSTANT else 1
    extremes = (float(values.min()), float(values.max()))
    numbers = max(text_width(as_shown(each, block.style.number)) for each in extremes)
    return max(widest, min(numbers, _WIDEST_NUMBER) + room_to_grow)
