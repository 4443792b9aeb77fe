"""What the edits between two versions do to the results, today and under other inputs."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

import numpy as np

from workbook_builder.checking.alignment import GONE, Alignment
from workbook_builder.checking.effects import effect
from workbook_builder.checking.engines import Engine, EngineError, second_opinion
from workbook_builder.checking.engines.trust import is_circular, is_unsupported
from workbook_builder.checking.foreign.whole import whole_model
from workbook_builder.checking.report import Effect
from workbook_builder.checking.shrinking import simplest
from workbook_builder.checking.structure import Run, Structure, label_of
from workbook_builder.checking.values import agree, as_cells
from workbook_builder.layout import Area, Place, Values
from workbook_builder.progress import Progress

Changes = dict[Place, float]
"""Other values for input cells, by their places in the old version."""

_MOST_RESULTS = 20
_MOST_INPUTS_SHRUNK = 60
_SHORTEST_INDEX = 4


class Versions:
    """Both workbooks, recalculated side by side. What depends on chance or the date is left out."""

    def __init__(
        self,
        old: Structure,
        new: Structure,
        alignment: Alignment,
        engine: Engine,
        files: Sequence[str],
    ) -> None:
        self.old, self.new, self.alignment, self.engine = old, new, alignment, engine
        unsteady = [_unsteady(each) for each in (old, new)]
        self.models = [
            whole_model(each, file, left_out=left_out)
            for each, file, left_out in zip((old, new), files, unsteady, strict=True)
        ]
        self.left_out = sum(run.area.size for run in unsteady[1])
        self.pairs = [
            (area, moved)
            for run in old.runs
            if run not in unsteady[0] and run.area.sheet in alignment.sheets
            for area in _unsplit(run.area, alignment)
            if (moved := alignment.area(area)).corner in self.models[1].cells
            or new.book.cell(moved.corner).formula is None
        ]
        self.places = [place for area, _ in self.pairs for place in area.places()]
        self.now = [place for _, area in self.pairs for place in area.places()]
        self.today = self._today()

    def _today(self) -> tuple[Values, Values]:
        """From the other engine, if this one cannot give what the files have saved."""
        attempts: list[tuple[int, int, Engine, tuple[Values, Values]]] = []
        for engine in filter(None, (self.engine, second_opinion(self.engine))):
            try:
                (values,) = self._run(engine, [{}])
            except EngineError:
                if engine is self.engine and not second_opinion(engine):
                    raise
                continue
            attempts.append((self._doubtful(values), len(attempts), engine, values))
            if not attempts[-1][0]:
                break
        if not attempts:
            raise EngineError("neither engine could open the workbooks")
        self.doubtful, _, self.engine, values = min(attempts)
        return values

    def _doubtful(self, values: tuple[Values, Values]) -> int:
        count = 0
        for side, (structure, recalculated) in enumerate(
            zip((self.old, self.new), values, strict=True)
        ):
            saved = as_cells(structure.book.values([pair[side] for pair in self.pairs]))
            failed = np.array(
                [is_unsupported(v) or is_circular(v) for v in recalculated.tolist()], bool
            )
            has_result = np.not_equal(saved, np.array(None)) & np.not_equal(saved, np.array(0))
            count += int((failed | (has_result & ~agree(saved, recalculated))).sum())
        return count

    def _run(self, engine: Engine, cases: Sequence[Changes]) -> Iterator[tuple[Values, Values]]:
        moved = ({self.alignment.place(p): v for p, v in each.items()} for each in cases)
        before, after = engine.run(self.models[0], cases), engine.run(self.models[1], moved)
        old_areas, new_areas = ([pair[side] for pair in self.pairs] for side in (0, 1))
        for old, new in zip(before, after, strict=True):
            yield as_cells(old(old_areas)), as_cells(new(new_areas))

    def results(self, before: Values, after: Values) -> tuple[int, tuple[Effect, ...]]:
        """How many cells moved, and how those did that have a name or that nothing reads."""
        book, moved = self.new.book, np.flatnonzero(~agree(before, after)).tolist()
        named = {
            area.corner: n.name
            for n in book.names
            if (area := book.area_named(n.name, n.scope)) and area.size == 1
        }
        is_read = {name: self.new.is_read(sheet) for name, sheet in book.sheets.items()}
        alone = {area.corner for _, area in self.pairs if area.size == 1}

        def rank(index: int) -> tuple[bool, bool]:
            place = self.now[index]
            if place not in alone:
                return True, True
            cell = int(book.sheets[place.sheet].find(place.row, place.column))
            return place not in named, cell >= 0 and bool(is_read[place.sheet][cell])

        effects = []
        for index in sorted(moved, key=rank)[:_MOST_RESULTS]:
            place = self.now[index]
            label = named.get(place) or label_of(book, place)
            effects.append(
                effect(f"{place}{f' ({label})' * bool(label)}", before[index], after[index])
            )
            if all(rank(index)) and len(effects) >= 3:
                break
        return len(moved), tuple(effects)

    def exposed(
        self, edited: Iterable[Area], count: int, seed: int, progress: Progress
    ) -> Iterator[tuple[Area, Changes, Values, Values, int]]:
        """For each edited area that other inputs make differ: those inputs, both versions'
        values, and the position among them of the first cell that differs."""
        hidden = {area: self.cells_in(area) for area in edited}
        inputs = dict(self._inputs())
        cases = [_perturbed(inputs, Random(f"{seed} {number}"), number) for number in range(count)]
        exposing: dict[Area, Changes] = {}
        for number, (before, after) in enumerate(self._run(self.engine, cases) if hidden else ()):
            progress("Recalculating", (number + 1) / count)
            same = agree(before, after)
            exposing = {
                a: cases[number] for a, cells in hidden.items() if not same[cells].all()
            } | exposing
        for area, changes in exposing.items():
            cells = hidden[area]

            def differ(cases: Sequence[Changes], cells: list[int] = cells) -> list[bool]:
                return [
                    not agree(a[cells], b[cells]).all() for a, b in self._run(self.engine, cases)
                ]

            if len(changes) <= _MOST_INPUTS_SHRUNK:
                changes = simplest([changes], differ)
            ((before, after),) = self._run(self.engine, [changes])
            yield (
                area,
                changes,
                before,
                after,
                cells[int(np.argmin(agree(before[cells], after[cells])))],
            )

    def cells_in(self, area: Area) -> list[int]:
        """Where the cells of an area of the new version stand among the compared values."""
        cells, start = [], 0
        for _, each in self.pairs:
            if each.overlap(area):
                cells += [i for i in range(start, start + each.size) if area.holds(self.now[i])]
            start += each.size
        return cells

    def _inputs(self) -> Iterator[tuple[Place, float]]:
        """The typed numbers that formulas read, but not a counter such as t = 0, 1, 2."""
        for sheet in self.old.book.sheets.values():
            typed = np.flatnonzero(self.old.is_read(sheet) & (sheet.formula_numbers == 0))
            numbers = {p: c.value for p, c in sheet.cells(typed) if type(c.value) is float}
            for place, value in numbers.items():
                now = self.new.book.cell(self.alignment.place(place))
                if not now.formula and type(now.value) is float and not _counts(numbers, place):
                    yield place, value


def _unsteady(structure: Structure) -> set[Run]:
    return {*structure.volatile, *structure.downstream(run.area for run in structure.volatile)}


def _unsplit(area: Area, alignment: Alignment) -> Iterator[Area]:
    """The pieces of an area that no inserted or deleted line cuts through."""
    moved = alignment.of(area.sheet)

    def pieces(first: int, last: int, new: Any) -> list[tuple[int, int]]:
        old = np.arange(first, last + 1)
        cuts = np.split(old, np.flatnonzero(np.diff(new(old)) != 1) + 1)
        return [(int(cut[0]), int(cut[-1])) for cut in cuts if new(cut[0]) != GONE]

    for top, bottom in pieces(area.top, area.bottom, moved.rows):
        for left, right in pieces(area.left, area.right, moved.columns):
            yield Area(area.sheet, top, left, bottom, right)


def _counts(numbers: dict[Place, float], place: Place) -> bool:
    def is_next(down: int, across: int, steps: int) -> bool:
        there = Place(place.sheet, place.row + steps * down, place.column + steps * across)
        return numbers.get(there) == numbers[place] + steps

    return any(
        all(is_next(down, across, step) for step in range(start, start + _SHORTEST_INDEX))
        for down, across in ((1, 0), (0, 1))
        for start in range(1 - _SHORTEST_INDEX, 1)
    )


def _perturbed(inputs: dict[Place, float], random: Random, number: int) -> Changes:
    """Each input keeps its kind: a whole number stays whole, and a fraction stays a fraction."""
    spread = (1.5, 3, 10)[number % 3]
    changes = {}
    for place, value in inputs.items():
        if value in (0, 1) and number % 2 and random.random() < 0.5:
            changes[place] = 1 - value  # it may be a switch
            continue
        moved = (value or 0.02) * spread ** random.uniform(-1, 1)
        if 0 < value < 1 <= moved:
            moved = random.uniform(value, 1)
        changes[place] = float(round(moved) or value) if value and value == round(value) else moved
    return changes
