"""The mathematics, in numpy. Nothing here knows of cells or formulas."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
