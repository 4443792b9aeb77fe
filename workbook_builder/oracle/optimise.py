"""Maximising a smooth function of two or three numbers inside a box.

scipy would do, but takes longer to import than a million rows take to read.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from workbook_builder.oracle import Floats

Objective = Callable[[Floats], float]
_STEP = 1e-4
_MOST_STEPS = 200


def maximise(
    objective: Objective, starts: Iterable[Sequence[float]], low: Floats, high: Floats
) -> Floats:
    """Damped Newton steps from the best of `starts`."""
    x = max((np.clip(start, low, high) for start in starts), key=objective)
    best, damping = objective(x), 1e-3
    for _ in range(_MOST_STEPS):
        gradient, hessian = derivatives(objective, x)
        free = ~(((x <= low) & (gradient < 0)) | ((x >= high) & (gradient > 0)))
        if not free.any():
            break
        curvatures, axes = np.linalg.eigh(-hessian[np.ix_(free, free)])
        slopes, start = axes.T @ gradient[free], best
        while damping < 1e9 and best == start:
            trial = x.copy()
            trial[free] += axes @ (
                slopes / (abs(curvatures) + damping * abs(slopes).max() + 1e-300)
            )
            if (value := objective(trial := np.clip(trial, low, high))) > best:
                x, best, damping = trial, value, damping / 10
            else:
                damping = max(damping * 10, 1e-3)
        if best - start <= 1e-15 * abs(best):
            break
    return np.asarray(x, dtype=np.float64)


def derivatives(objective: Objective, x: Floats) -> tuple[Floats, Floats]:
    """The gradient and the Hessian, by central differences."""
    steps, centre = np.eye(len(x)) * _STEP, objective(x)
    up, down = (np.array([objective(x + sign * step) for step in steps]) for sign in (1, -1))
    bend = up + down - 2 * centre
    hessian = np.diag(bend)
    for i, j in zip(*np.triu_indices(len(x), 1), strict=True):
        both = objective(x + steps[i] + steps[j]) + objective(x - steps[i] - steps[j]) - 2 * centre
        hessian[i, j] = hessian[j, i] = (both - bend[i] - bend[j]) / 2
    return (up - down) / (2 * _STEP), hessian / _STEP**2
