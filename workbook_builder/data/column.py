"""Cells held as numbers into a list of distinct texts, so that each text is parsed once."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from workbook_builder.data.cells import Parser, number_parser
from workbook_builder.data.history import Floats, Integers, Mask
from workbook_builder.data.limits import MAX_COUNT
from workbook_builder.errors import InputError


@dataclass(frozen=True)
class Column:
    name: str
    texts: list[str]
    codes: Integers
    rows: Integers
    """The numbers that a spreadsheet would show beside the cells."""

    def __getitem__(self, index: int) -> str:
        return self.texts[int(self.codes[index])]

    def cells(self) -> list[str]:
        return [self.texts[code] for code in self.codes.tolist()]

    def only(self, keep: Mask) -> "Column":
        used, codes = np.unique(self.codes[keep], return_inverse=True)
        return replace(self, texts=[self.texts[i] for i in used], codes=codes, rows=self.rows[keep])

    def parsed(self, parse: Parser, dtype: DTypeLike = float) -> NDArray[Any]:
        values = np.zeros(len(self.texts), dtype)
        faults = {}
        for code, text in enumerate(self.texts):
            try:
                values[code] = parse(text)
            except ValueError as error:
                faults[code] = str(error)
        if faults:
            first = int(np.isin(self.codes, list(faults)).argmax())
            self.fail(first, faults[int(self.codes[first])])
        return values[self.codes]

    def counts(self, decimal: str | None) -> Floats:
        counts: Floats = self.parsed(number_parser(self.texts, decimal, counts=True))
        self.check_counts(counts)
        return counts

    def check_counts(self, counts: Floats) -> None:
        self.refuse(counts < 0, "is negative. Give the number of customers")
        self.refuse(counts > MAX_COUNT, "is too large. Give the number of customers")

    def refuse(self, wrong: Mask, problem: str) -> None:
        if wrong.any():
            self.fail(int(wrong.argmax()), problem)

    def fail(self, index: int, problem: str) -> NoReturn:
        shown = repr(self[index][:40]) if self[index] else "the empty cell"
        raise InputError(f"Row {self.rows[index]}, column {self.name}: {shown} {problem}.")
