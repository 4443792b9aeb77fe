"""The distribution of the total value of independent customers, without simulation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import pi, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbook_builder.oracle import Floats, product
from workbook_builder.oracle.cohort import Normal

SPAN = 20
"""Standard deviations. The inversion repeats itself with this period."""
ACCURACY = 1e-4
PROBED_PAYMENTS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 35)
"""A total that moves in steps does so by the size of one of these payments."""
_GRID = 1 << 20
_EXPANSION_FROM = 200_000


@dataclass(frozen=True, eq=False)
class Total:
    """Kinds of customer who share the possible `values`: a row of `chances` and a size for each."""

    values: Floats
    chances: Floats
    sizes: Floats

    @cached_property
    def means(self) -> Floats:
        return product(self.chances, self.values)

    def central_moments(self, order: int) -> Floats:
        return np.asarray((self.chances * (self.values - self.means[:, None]) ** order).sum(axis=1))

    @cached_property
    def normal(self) -> Normal:
        return Normal(float(self.sizes @ self.means), float(self.sizes @ self.central_moments(2)))

    def characteristic(self, frequencies: Floats) -> tuple[Floats, Floats]:
        """E cos and E sin of each frequency times a customer's distance from their mean."""
        centre = float(self.means.mean())
        waves = np.exp(1j * np.outer(self.values - centre, frequencies))
        turned = product(self.chances, waves) * np.exp(
            -1j * np.outer(self.means - centre, frequencies)
        )
        return turned.real, turned.imag

    def combined(self, cosines: Floats, sines: Floats) -> NDArray[np.complex128]:
        """From each kind's `characteristic` to the total's."""
        modulus = np.prod(np.hypot(cosines, sines) ** self.sizes[:, None], axis=0)
        return np.asarray(modulus * np.exp(1j * (self.sizes @ np.arctan2(sines, cosines))))

    def cdf_by_convolution(self, x: Sequence[float]) -> Floats:
        """A method that shares nothing with the sheets': FFT on a fine grid, or for a very large
        group, where that grid would be too coarse, Edgeworth's expansion."""
        normal = self.normal
        z = (np.array(x) - normal.mean) / normal.sd
        if self.sizes.sum() > _EXPANSION_FROM:
            second, third, fourth = (self.central_moments(order) for order in (2, 3, 4))
            skew, excess = (
                self.sizes @ third / normal.sd**3,
                self.sizes @ (fourth - 3 * second**2) / normal.sd**4,
            )
            terms = (
                skew / 6 * (z**2 - 1)
                + excess / 24 * (z**3 - 3 * z)
                + skew**2 / 72 * (z**5 - 10 * z**3 + 15 * z)
            )
            return np.asarray(normal.cdf(x) - terms * np.exp(-(z**2) / 2) / sqrt(2 * pi))
        points = _GRID if len(self.sizes) == 1 else _GRID // 8
        step, spectrum = 2 * SPAN * normal.sd / points, np.ones(points // 2 + 1, complex)
        for chances, mean, size in zip(self.chances, self.means, self.sizes, strict=True):
            if size:
                # Each value is shared between its two neighbours on the grid, which keeps the mean.
                below, part = np.divmod((self.values - mean) / step, 1)
                cells = np.concatenate((below, below + 1)).astype(int) % points
                mass = np.bincount(
                    cells, np.concatenate((chances * (1 - part), chances * part)), points
                )
                spectrum *= np.fft.rfft(mass) ** size
        cumulative = np.cumsum(np.fft.fftshift(np.fft.irfft(spectrum, points)))
        return np.asarray(
            np.interp(z * normal.sd / step, np.arange(points) - points // 2 + 0.5, cumulative)
        )


def waves(count: int) -> Floats:
    """The frequencies, per standard deviation of the total."""
    return (np.arange(count) + 0.5) * 2 * pi / SPAN


@dataclass(frozen=True, eq=False)
class Inversion:
    """The sheets' method, Gil-Pelaez's formula, in standard deviations from the mean."""

    characteristic: NDArray[np.complex128]
    """The total's, at `waves`."""

    def _turned(self, z: ArrayLike) -> NDArray[np.complex128]:
        held = np.clip(np.asarray(z, dtype=float), -SPAN / 2, SPAN / 2)
        turns = np.exp(-1j * held[..., None] * waves(len(self.characteristic)))
        return np.asarray(self.characteristic * turns)

    def cdf(self, z: ArrayLike) -> Floats:
        weights = 1 / (np.arange(len(self.characteristic)) + 0.5) / pi
        return np.asarray(np.clip(0.5 - self._turned(z).imag @ weights, 0, 1))

    def density(self, z: ArrayLike) -> Floats:
        return np.asarray(self._turned(z).real.sum(axis=-1) * 2 / SPAN)
