"""Seeded uniform numbers that a spreadsheet can make too, one cell at a time.

The number for customer i in trial j is (a_i * b_j mod p) / p. The keys a and b come from two
Lehmer generators with different prime moduli. Every product stays under 10^14, which each
spreadsheet program holds and divides exactly.
"""

from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from workbook_builder.oracle import Floats


@dataclass(frozen=True)
class Lehmer:
    multiplier: int
    modulus: int

    def keys(self, seed: str, count: int) -> Floats:
        # Hashed, so that neighbouring seeds start far apart.
        key = int.from_bytes(sha256(seed.encode()).digest()[:8]) % (self.modulus - 1) + 1
        keys = [key]
        for _ in range(count - 1):
            keys.append(key := key * self.multiplier % self.modulus)
        return np.array(keys, dtype=float)


CUSTOMER_KEYS = Lehmer(4_142_144, 9_999_973)
TRIAL_KEYS = Lehmer(6_180_456, 9_999_991)


def keys(seed: str, customers: int, trials: int) -> tuple[Floats, Floats]:
    return (
        CUSTOMER_KEYS.keys(f"{seed} customers", customers),
        TRIAL_KEYS.keys(f"{seed} trials", trials),
    )


def uniforms(customer_keys: Floats, trial_keys: Floats) -> Floats:
    products = np.outer(customer_keys.astype(np.int64), trial_keys.astype(np.int64))
    products -= products // TRIAL_KEYS.modulus * TRIAL_KEYS.modulus  # numpy's % is far slower
    return products / TRIAL_KEYS.modulus
