"""Rounding that every spreadsheet program agrees on."""

import numpy as np
from numpy.typing import ArrayLike

from workbook_builder.oracle import Floats


def round_half_away(values: ArrayLike, decimals: int = 0) -> Floats:
    """Round as spreadsheets do; numpy's own rule takes a half to the even neighbour."""
    scaled = np.asarray(values, dtype=float) * 10.0**decimals
    whole = np.trunc(scaled)
    rounded: Floats = (whole + np.sign(scaled) * (np.abs(scaled - whole) >= 0.5)) / 10.0**decimals
    return rounded + 0.0  # no negative zero


def settled(values: ArrayLike) -> Floats:
    """Without floating-point dust, which would tip a tie differently in each program."""
    return round_half_away(values, 6)


def to_money(values: Floats, decimals: int) -> Floats:
    scale = 10.0**decimals
    return round_half_away(settled(values * scale)) / scale
