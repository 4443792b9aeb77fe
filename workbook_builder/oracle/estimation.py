"""How uncertain a value is because the beta-geometric was fitted to limited data."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from workbook_builder.oracle import Floats, product
from workbook_builder.oracle.retention import InverseLinear

SINGULAR = 1e-9
_STEP = 1e-30
VANISHING = 1e-200


@dataclass(frozen=True, eq=False)
class EstimationError:
    """The delta method, on the expected information."""

    model: InverseLinear
    at_risk: Floats
    discount: Floats
    """For each payment to the horizon."""

    @cached_property
    def information(self) -> Floats:
        k = np.arange(len(self.at_risk))
        u, design = self.model.a + self.model.b * k, np.array([k**0, k])
        return np.asarray((design * self.at_risk / (u**2 * (u - 1))) @ design.T)

    @property
    def is_known(self) -> bool:
        (aa, ab), (_, bb) = self.information.tolist()
        return bool(aa * bb > (1 + SINGULAR) * ab**2)

    def gradients(self, tenures: Floats) -> Floats:
        """By a and by b, at a cash flow of 1: a row for E(CLV), then for E(RLV) at each tenure.

        A step in the imaginary direction gives a derivative with no error of subtraction.
        """
        horizon, made, columns = len(self.discount), tenures.astype(int), []
        k = np.arange(horizon + made.max())
        for step in (1j * _STEP, 1j * _STEP * k):
            staying = np.append(1, np.cumprod(1 - 1 / (self.model.a + self.model.b * k + step)))
            ahead = product(sliding_window_view(staying[1:], horizon)[made], self.discount)
            reached = np.where(staying[made].real > VANISHING, staying[made], 1)
            residual = np.where(staying[made].real > VANISHING, ahead / reached, 0)
            columns.append(np.append(staying[:horizon] @ self.discount, residual).imag / _STEP)
        return np.column_stack(columns)

    def standard_error(self, gradient: Floats) -> float:
        if not self.is_known:
            return 0.0
        return float(
            np.sqrt(max(0.0, float(gradient @ np.linalg.solve(self.information, gradient))))
        )
