"""When two cell values count as the same."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbook_builder.layout import Values
from workbook_builder.oracle import Floats
from workbook_builder.xlsx.stored import CellError

TOLERANCE = 1e-9
_NUMERIC = (float, bool, int)


def as_cells(values: Sequence[Any] | Values) -> Values:
    return values if isinstance(values, np.ndarray) else np.fromiter(values, object, len(values))


def as_numbers(values: Values) -> Floats:
    """NaN for what is not a number. TRUE is 1, which is how LibreOffice may save it."""
    if values.dtype != object:
        return values
    flat = values.ravel().tolist()
    if set(map(type, flat)) != {float}:
        flat = [each if type(each) in _NUMERIC else np.nan for each in flat]
    return np.array(flat, dtype=float).reshape(values.shape)


def agree(
    expected: Sequence[Any] | Values,
    found: Sequence[Any] | Values,
    floor: ArrayLike = 1e-3,
    tolerance: float = TOLERANCE,
) -> NDArray[np.bool_]:
    """Cell by cell. A number smaller than `floor` is allowed the error of one that large."""
    wanted, got = as_cells(expected), as_cells(found)
    numbers = as_numbers(wanted)
    with np.errstate(invalid="ignore", over="ignore"):
        same = np.abs(numbers - as_numbers(got)) <= tolerance * np.maximum(np.abs(numbers), floor)
    if (others := np.isnan(numbers)).any():
        same[others] = list(map(_same_word, wanted[others].tolist(), got[others].tolist()))
    return same


def _same_word(expected: Any, found: Any) -> bool:
    # Programs differ on which error they give, and on whether empty text is saved.
    if type(expected) is CellError or type(found) is CellError:
        return type(expected) is type(found)
    return bool(expected == found or (expected in ("", None) and found in ("", None)))
