"""Simulation grids, which are too large to recalculate whole and may be random."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from workbook_builder.checking.own.located import Located
from workbook_builder.checking.own.suspects import Suspect, reach
from workbook_builder.checking.values import as_numbers
from workbook_builder.layout import Area, Block, Formula, Place
from workbook_builder.oracle import Floats
from workbook_builder.sheets.draft import Picks
from workbook_builder.xlsx.stored import Ints

_RAND = re.compile(r"\bRAND\(\s*\)", re.IGNORECASE)
_WHOLE_UP_TO = 12_000
_MOST_SUSPECT_COLUMNS = 40
_NUDGE = 1e-10  # engines take numbers much closer than this for equal


def live_columns(located: Located, suspects: list[Suspect], repeated: bool) -> dict[int, Ints]:
    """For each grid and its totals: which of the block's columns are given to the engine.

    A small grid goes whole, unless it is to be `repeated` under many inputs.
    """
    live: dict[int, Ints] = {}
    for number, grid in enumerate(located.blocks):
        if not grid.sampling:
            continue
        totals = [
            index
            for index, block in enumerate(located.blocks)
            if block.area.sheet == grid.area.sheet
            and any(area.overlap(grid.area) for area in reach(located, block.area))
        ]
        width = grid.area.shape[1]
        is_small = grid.area.size <= _WHOLE_UP_TO and not repeated
        columns = set(range(width)) if is_small else {0, width - 1}
        tried = (p for s in suspects if s.block in (number, *totals) for p in s.tried)
        columns |= set(_first(_MOST_SUSPECT_COLUMNS, (p.column - grid.area.left for p in tried)))
        live |= dict.fromkeys((number, *totals), np.array(sorted(columns)))
    return live


def _first(count: int, columns: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(columns))[:count]


def saved_picks(located: Located, blocks: list[Block]) -> Picks:
    """The draws that each RAND grid was saved with, so that all that follows can be checked."""
    picks = {}
    for block in blocks:
        if block.sampling and block.sampling.volatile:
            choices, saved = block.sampling.choices, as_numbers(located.take(block)[1])
            order = np.argsort(choices, kind="stable")
            nearest = order[np.searchsorted((choices[order[:-1]] + choices[order[1:]]) / 2, saved)]
            chosen = np.where(np.isnan(saved), block.sampling.picks, nearest)
            if not np.array_equal(choices[chosen], block.values):
                picks[block.area.sheet] = chosen
    return picks


def without_chance(text: str, number: str) -> str:
    return _RAND.sub(lambda _: number, text)


@dataclass(frozen=True)
class Probe:
    """A RAND formula, recalculated on a spare sheet just either side of each edge of the CDF."""

    block: int
    place: Place
    """Where the formula stands in the layout."""
    suspect: Suspect | None
    results: Area

    def formulas(self, formula: Formula, origin: Place, uniforms: Area) -> dict[Place, str]:
        qualified = formula.with_references(lambda r: r._replace(sheet=r.sheet or origin.sheet))
        text = qualified.at(origin.row, origin.column)
        return {
            place: without_chance(text, uniform.address)
            for place, uniform in zip(self.results.places(), uniforms.places(), strict=True)
        }


def edge_cases(grid: Block, count: int) -> tuple[Floats, Floats]:
    """`count` uniform numbers at the edges of the CDF, and the value that each must draw."""
    sampling = grid.sampling
    assert sampling
    edges = sampling.edges
    near = np.concatenate((edges + _NUDGE, edges - _NUDGE, [1 - _NUDGE]))
    # The engine's own edges differ in the last digits, so keep clear of every one.
    below, above = (np.searchsorted(edges, near + side * _NUDGE / 2) for side in (-1, 1))
    clear = near[(below == above) & (near > 0) & (near < 1)]
    uniforms = np.resize(np.append(clear, [0.0] * int(len(edges) == 1 or edges[1] > _NUDGE)), count)
    return uniforms, sampling.choices[np.searchsorted(edges, uniforms, side="right") - 1]
