"""What each fault, taken alone, does to the results on the first sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbook_builder.checking import effects
from workbook_builder.checking.closure import content_of, gather
from workbook_builder.checking.own.hearing import Hearings
from workbook_builder.checking.own.suspects import Suspect
from workbook_builder.checking.report import Effect, Finding
from workbook_builder.layout import Headline, Place
from workbook_builder.xlsx.bare import Edits

_MOST_PRICED = 25


def priced(
    judged: dict[Suspect, Finding], hearings: Hearings, headlines: list[Headline]
) -> list[Finding]:
    """The findings with their effects, the largest first."""
    faults = [suspect for suspect, each in judged.items() if each.status == "fail"][:_MOST_PRICED]
    changes = [hearings.bench.as_found(fault) for fault in faults]
    findings = dict(judged)
    for fault, (moved, _) in zip(faults, _outcomes(changes, hearings, headlines), strict=True):
        findings[fault] = replace(judged[fault], effects=moved)
    return sorted(findings.values(), key=lambda finding: -effects.size(finding.effects))


def harmful_strays(
    strays: list[Place], hearings: Hearings, headlines: list[Headline]
) -> Iterator[Finding]:
    bench, book = hearings.bench, hearings.bench.located.book
    added = set(strays)
    for place in strays:
        if formula := book.cell(place).formula:
            areas = book.precedents(place, formula)
            gather(bench.model, areas, lambda cell: cell in added or bench.is_in_grid(cell))
    contents = {place: content_of(book, place, book.cell(place)) for place in strays}
    # One at a time, and all the rest together.
    batches = [[each] for each in strays[:_MOST_PRICED]] + [strays[_MOST_PRICED:]]
    changes: list[Edits] = [{p: contents[p] for p in batch} for batch in batches if batch]
    for change, (moved, harms) in zip(
        changes, _outcomes(changes, hearings, headlines), strict=True
    ):
        if harms:
            place = next(iter(change))
            message = "This cell was added inside a range that the model reads. Move it out."
            found = book.cell(place).value
            yield Finding.at(place.area, "stray", message, found=found, effects=moved)


def _outcomes(
    changes: Sequence[Edits], hearings: Hearings, headlines: list[Headline]
) -> Iterator[tuple[tuple[Effect, ...], bool]]:
    """For each change: its effects, and whether it makes any cell at all wrong."""
    bench, today = hearings.bench, hearings.today
    areas = [bench.located.alignment.place(each.cell.place).area for each in headlines]
    labels = [(each.label, each.number) for each in headlines]
    right, base = [each.cell.value for each in headlines], bench.edits(today)
    for results in hearings.first.engine.run(bench.model, ({**base, **each} for each in changes)):
        yield (
            effects.moved(labels, right, results(areas)),
            bool(bench.disagreements(today, results)),
        )
