"""A whole workbook's description."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbook_builder.layout.address import Area
from workbook_builder.layout.numbers import as_shown
from workbook_builder.layout.parts import Block, Role
from workbook_builder.layout.refs import Cell, Values
from workbook_builder.layout.sheet import Sheet


class Headline(NamedTuple):
    """A result that a reader takes away."""

    label: str
    cell: Cell
    number: str

    def shown(self, value: object) -> str:
        return as_shown(value, self.number)


@dataclass(frozen=True)
class Layout:
    title: str
    sheets: list[Sheet]
    headlines: list[Headline]

    @property
    def names(self) -> dict[str, Area]:
        return {name: area for sheet in self.sheets for name, area in sheet.names.items()}

    @property
    def formula_cells(self) -> int:
        return sum(block.area.size for block in self.blocks(Role.FORMULA))

    def blocks(self, *roles: Role) -> Iterator[Block]:
        return (block for sheet in self.sheets for block in sheet.blocks if block.role in roles)

    def named_values(self, *roles: Role) -> dict[str, Values]:
        """The values of each name whose last cell has one of the roles, in reading order."""
        named = {}
        for sheet in self.sheets:
            for name, area in sheet.names.items():
                blocks = [block for block in sheet.blocks if area.holds(block.area.corner)]
                blocks.sort(key=lambda block: block.area)
                if blocks[-1].role in roles:
                    named[name] = np.concatenate([b.values.ravel() for b in blocks], dtype=object)
        return named
