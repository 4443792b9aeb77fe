"""Putting inputs into someone else's workbook and comparing what comes out with the oracle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbook_builder.checking.closure import gather, needs_outside, safe_names
from workbook_builder.checking.engines import Engine
from workbook_builder.checking.engines.trust import VOLATILE
from workbook_builder.checking.foreign.model_map import Inputs, ModelMap, Oracle
from workbook_builder.checking.report import Finding
from workbook_builder.checking.values import as_cells, as_numbers
from workbook_builder.layout import Place
from workbook_builder.oracle import Floats
from workbook_builder.progress import Progress
from workbook_builder.xlsx.bare import Edits, Model


@dataclass(frozen=True)
class Outcome:
    changes: Inputs
    oracle: Oracle
    found: dict[str, list[Any]]
    wrong: dict[str, int]
    """For each output that is wrong, the position of its first wrong cell."""

    def numbers(self, key: str) -> Floats:
        return as_numbers(as_cells(self.found[key]))


class Drive:
    """Only the cells that the mapped ones depend on are given to the engine."""

    def __init__(self, mapped: ModelMap, engine: Engine, progress: Progress) -> None:
        self.mapped, self.book, self.engine, self.progress = mapped, mapped.book, engine, progress
        self.model = Model(self.book, names=safe_names(self.book))
        self.declined: Inputs = {}
        self.formulas = gather(self.model, [*mapped.outputs.values(), *mapped.inputs.values()])

    def obstacles(self) -> Iterator[Finding]:
        seen = set()
        for key, area in self.mapped.outputs.items():
            formula, value = self.book.cell(area.corner)
            if area.size == 1 and not formula:
                message = f"{key} is not a formula, so it cannot follow its inputs."
                yield Finding.at(
                    area, "emptied" if value is None else "pasted_value", message, found=value
                )
        for place, formula in sorted(self.formulas.items()):
            need = needs_outside(self.book, place.sheet, formula)
            need = need or min(formula.functions & VOLATILE, default=None)
            if need and formula not in seen:
                seen.add(formula)
                message = f"A mapped cell depends on {need} here. Rewrite this without it."
                text = f"={formula.at(place.row, place.column)}"
                yield Finding.at(place.area, "outside", message, status="unverified", formula=text)

    def read_inputs(self) -> None:
        for results in self.engine.run(self.model, [{}]):
            self.mapped.start_from({k: results([area]) for k, area in self.mapped.inputs.items()})

    def run(self, cases: Sequence[Inputs], repair: Edits | None = None) -> list[Outcome]:
        mapped, outcomes = self.mapped, []
        variants = ({**mapped.edits(changes), **(repair or {})} for changes in cases)
        for results, changes in zip(self.engine.run(self.model, variants), cases, strict=True):
            oracle = mapped.oracle(changes)
            found = {key: results([area]) for key, area in mapped.outputs.items()}
            right = {key: mapped.agrees(key, oracle.values[key], found[key]) for key in found}
            wrong = {key: int(np.argmin(each)) for key, each in right.items() if not each.all()}
            # A message in place of a number is the workbook declining these inputs, not erring.
            if changes and any(type(found[k][i]) is str and found[k][i] for k, i in wrong.items()):
                self.declined, wrong = self.declined or changes, {}
            outcomes.append(Outcome(changes, oracle, found, wrong))
            self.progress("Recalculating", len(outcomes) / len(cases))
        return outcomes

    def first_wrong(self, key: str, outcome: Outcome) -> Place:
        return self.mapped.outputs[key].places()[outcome.wrong[key]]

    def upstream(self, key: str) -> set[Place]:
        gather(model := Model(self.book), [self.mapped.outputs[key]])
        return set(model.cells)
