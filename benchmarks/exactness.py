"""How far a probability shown as exact is from an FFT's: python -m benchmarks.exactness [N]"""

import sys

import numpy as np

from workbook_builder.layout import Role
from workbook_builder.sheets.preparing import prepare


def errors(seed):
    """For CoV and RCoV, where the sheet calls them exact. Small groups are the hard ones."""
    random = np.random.default_rng(seed)
    gamma, delta, rate = np.exp(random.uniform([-2, -2, -5], [3, 3, 0])).tolist()
    size = int(np.exp(random.uniform(np.log(30), np.log(random.choice([300, 2e7])))))
    template, spec = prepare(
        "paper",
        {"bg_gamma": gamma, "bg_delta": delta, "discount_rate": rate, "trials": 0}
        | {
            "cohort_size": size,
            "survivors": size,
            "horizon": int(random.choice([6, 20, 200, 200])),
        },
    )
    for block in template.layout(spec, {}).blocks(Role.FORMULA):
        if block.second_opinion and block.area.sheet.startswith("Exact"):
            yield abs(block.values.item() - block.second_opinion()[0])


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    found = [error for seed in range(count) for error in errors(seed)]
    print(f"{len(found)} of {2 * count} shown as exact; the worst is off by {max(found):.1e}.")
