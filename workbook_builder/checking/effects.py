"""How far a change moves the results that matter."""

from collections.abc import Sequence
from typing import Any

from workbook_builder.checking.report import Effect
from workbook_builder.checking.values import agree
from workbook_builder.layout import GENERAL
from workbook_builder.layout.numbers import as_shown


def effect(result: str, before: Any, after: Any, number: str = GENERAL) -> Effect:
    if as_shown(before, number) == as_shown(after, number):
        number = GENERAL
    summary = f"{result}: {as_shown(before, number)} -> {as_shown(after, number)}"
    if type(before) is float and type(after) is float:
        summary += f" ({'+' * (after > before)}{as_shown(after - before, number)})"
    return Effect(result, before, after, summary)


def moved(
    results: Sequence[tuple[str, str]], before: Sequence[Any], after: Sequence[Any]
) -> tuple[Effect, ...]:
    """The effects on results, each given as its label and its number format."""
    return tuple(
        effect(label, old, new, number)
        for (label, number), old, new, same in zip(
            results, before, after, agree(before, after), strict=True
        )
        if not same
    )


def size(effects: Sequence[Effect]) -> float:
    """The sum of the relative moves, where losing a number altogether counts as 1."""
    return sum(
        min(1.0, abs(each.found - each.expected) / (abs(each.expected) or 1))
        if type(each.found) is type(each.expected) is float
        else 1e-6
        if type(each.expected) is bool
        else 1.0
        for each in effects
    )
