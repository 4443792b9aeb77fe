"""The embedded engine, formualizer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import formualizer

from workbook_builder.checking.engines.base import EngineError, Results
from workbook_builder.layout import Area, Place
from workbook_builder.xlsx.bare import Content, Edits, Live, Model, bare_workbook
from workbook_builder.xlsx.stored import CellError

_ERRORS = {"Div": "#DIV/0!", "Na": "#N/A", "Name": "#NAME?"}
_RANGE = r"(?:'[^']+'!|\w+!)?\$?[A-Z]+\$?\d+:\$?[A-Z]+\$?\d+"
_LOOKUP = re.compile(rf"LOOKUP\(((?:[^(),]|\([^()]*\))+),({_RANGE}),({_RANGE})\)")


class Builtin:
    name = "builtin"

    def run(self, model: Model, variants: Iterable[Edits]) -> Iterator[Results]:
        workbook: Any = None
        applied: Edits = {}

        def results(areas: Sequence[Area]) -> list[Any]:
            rows = (
                workbook.sheet(area.sheet).get_values(formualizer.RangeAddress(*area))
                for area in areas
            )
            values = chain.from_iterable(chain.from_iterable(rows))
            return [each if type(each) is float else _value(each) for each in values]

        for edits in variants:
            try:
                if workbook is None:
                    cells = {p: _respelt(c) for p, c in {**model.cells, **edits}.items()}
                    workbook = _load(bare_workbook(replace(model, cells=cells), {}))
                else:
                    changes = {}
                    for place in applied.keys() | edits.keys():
                        original = model.cells.get(place)
                        old, new = applied.get(place, original), edits.get(place, original)
                        if old != new or type(old) is not type(new):
                            changes[place] = new
                    _apply(workbook, changes)
                workbook.evaluate_all()
            except BaseException as error:  # a panic in Rust is not an Exception
                if isinstance(error, KeyboardInterrupt | SystemExit | MemoryError):
                    raise
                raise EngineError(f"the embedded engine stopped: {error}") from error
            applied = edits
            yield results


def _load(package: bytes) -> Any:
    settings = formualizer.EvaluationConfig()
    settings.cycle_detection = "runtime"
    settings.enable_parallel = False  # a column of recursion has nothing to share out
    config = formualizer.WorkbookConfig(eval_config=settings, enable_changelog=False)
    workbook = formualizer.Workbook.from_bytes(package, config=config)
    workbook.set_temporal_egress("serial")
    return workbook


def _respelt(content: Content) -> Content:
    """The engine's LOOKUP is slow, and wrong across an inserted row. Its MATCH is neither."""
    if type(content) is Live and (lookup := _LOOKUP.fullmatch(content.text)):
        return content._replace(text=lookup.expand(r"INDEX(\3,MATCH(\1,\2))"))
    return content


def _apply(workbook: Any, changes: Edits) -> None:
    """Values go in by runs, because each call makes the engine walk all that depends on it."""
    columns: list[tuple[Place, list[list[Any]]]] = []
    for place in sorted(changes, key=lambda each: (each.sheet, each.column, each.row)):
        content = _respelt(changes[place])
        if type(content) in (Live, CellError):
            workbook.set_formula(*place, f"={content.text}" if type(content) is Live else "=NA()")
        elif columns and columns[-1][0].moved(down=len(columns[-1][1])) == place:
            columns[-1][1].append([content])
        else:
            columns.append((place, [[content]]))
    for first, values in columns:
        workbook.set_values_batch(*first, values)


def _value(value: Any) -> Any:
    if type(value) is dict:
        kind = str(value.get("kind"))
        return CellError(_ERRORS.get(kind, f"#{kind.upper()}!"))
    return float(value) if type(value) is int else value
