"""From some inputs that show a fault to the simplest that still do."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

K = TypeVar("K")
_MOST_ROUNDS = 12


def simplest(
    cases: Sequence[dict[K, Any]], show_fault: Callable[[Sequence[dict[K, Any]]], Sequence[bool]]
) -> dict[K, Any]:
    """As few changes from today's inputs as will do, in numbers as round as will do."""
    best, singles = cases[0], [{key: case[key]} for case in cases for key in case]
    for _ in range(_MOST_ROUNDS):
        simpler, singles = singles or [{key: best[key]} for key in best], []
        simpler = simpler if len(best) > 1 else []
        simpler += [{k: v for k, v in best.items() if k != key} for key in best if len(best) > 2]
        simpler += [
            {**best, key: rounded}
            for key, value in best.items()
            if type(value) in (int, float)
            for digits in (1, 2, 3)
            if (rounded := type(value)(float(f"{value:.{digits}g}"))) != value
        ]
        shown = show_fault(simpler) if simpler else []
        if not any(shown):
            break
        best = simpler[list(shown).index(True)]
    return best
