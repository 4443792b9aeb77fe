"""What the checker needs from a program that calculates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol

from workbook_builder.layout import Area
from workbook_builder.xlsx.bare import Edits, Model

Results = Callable[[Sequence[Area]], list[Any]]
"""The recalculated values of some areas, each row by row, in one list."""


class EngineError(Exception):
    """The engine could not recalculate. That says nothing about the workbook."""


class Engine(Protocol):
    name: str

    def run(self, model: Model, variants: Iterable[Edits]) -> Iterator[Results]:
        """Recalculate the model under each set of edits. Read each result before the next."""
