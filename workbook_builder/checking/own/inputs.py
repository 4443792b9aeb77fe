"""The inputs as they now stand in the file."""

from typing import Any

from workbook_builder.checking.closure import gather, needs_outside, safe_names
from workbook_builder.checking.engines import Engine
from workbook_builder.checking.own.located import Located
from workbook_builder.checking.report import Finding
from workbook_builder.errors import InputError
from workbook_builder.layout import Place
from workbook_builder.spec.base import BadCellError, Spec
from workbook_builder.xlsx.bare import Content, Model


class UnusableInputError(Exception):
    def __init__(self, findings: list[Finding]) -> None:
        self.findings = findings


def read_inputs(located: Located, engine: Engine) -> tuple[Spec, list[Finding]]:
    """The spec that the file now describes, and what could not be verified about its inputs."""
    places = {key: located.input_places(key) for key in located.inputs}
    values, doubts = _values(located, engine)
    inputs, faults = {}, []
    for key, block in located.inputs.items():
        cells = [values[place] for place in places[key]]
        try:
            inputs[key] = located.spec.from_cells(key, cells, block.area.shape)
        except BadCellError as error:
            place = places[key][error.index]
            kind, status = ("emptied", "fail") if values[place] is None else ("input", "unverified")
            faults.append(Finding.at(place.area, kind, str(error), status=status))
    try:
        if not faults:
            return located.spec.with_inputs(inputs), doubts
    except InputError as error:
        faults.append(Finding.of_workbook("input", str(error)))
    raise UnusableInputError(faults)


def input_edits(located: Located, spec: Spec) -> dict[Place, Content]:
    """What the input cells hold under a spec."""
    return {
        place: value
        for key, block in located.inputs.items()
        for place, value in zip(
            located.input_places(key), spec.to_cells(key, block.area.shape), strict=True
        )
    }


def _values(located: Located, engine: Engine) -> tuple[dict[Place, Any], list[Finding]]:
    """An input may have been made a formula, and then its saved value is no evidence."""
    book, values, computed = located.book, dict[Place, Any](), []
    for key in located.inputs:
        places = located.input_places(key)
        _, rows, columns = zip(*places, strict=True)
        formulas, saved = book.sheets[places[0].sheet].take(rows, columns)
        values.update(zip(places, saved.tolist(), strict=True))
        computed += [places[index].area for index in formulas.nonzero()[0].tolist()]
    if not computed:
        return values, []
    model = Model(book, names=safe_names(book))
    doubts = [
        Finding.at(
            place.area,
            "outside",
            f"An input depends on {need} here, so its saved value was used. Type the value in.",
            status="unverified",
        )
        for place, formula in gather(model, computed).items()
        if (need := needs_outside(book, place.sheet, formula))
    ]
    for results in engine.run(model, [{}]):
        values |= zip((area.corner for area in computed), results(computed), strict=True)
    return values, doubts
