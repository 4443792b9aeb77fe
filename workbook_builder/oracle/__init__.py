"""The mathematics, in numpy. Nothing here knows of cells or formulas."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def product(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """`left @ right` for large arrays, with the same last digits however many threads there are."""
    return np.asarray(np.einsum("ij,j...->i...", left, right))
