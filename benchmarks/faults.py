"""How often `check` names a planted fault first, and how often it cries wolf.

python -m benchmarks.faults [FAULTS [HARMLESS [SAMPLE...]]]
"""

import os
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import workbook_builder
from tests.support.planting import FAULTS, Nursery
from tests.support.samples import SAMPLES
from workbook_builder.checking.engines.libreoffice import PROGRAM_VARIABLE


def measure(folder: Path, faults: int = 1000, harmless: int = 100, *samples: str) -> None:
    os.environ[PROGRAM_VARIABLE] = "none"  # the embedded engine alone: the harder case
    nurseries = [
        Nursery(workbook_builder.build(template, folder / f"{name}.xlsx", settings).path)
        for name, (template, settings) in SAMPLES.items()
        if name in samples or not samples
    ]
    tally, alarms = Counter(), 0
    for seed in range(faults):
        nursery = nurseries[seed // len(FAULTS) % len(nurseries)]
        planted = nursery.plant(seed, folder / "scratch.xlsx")
        tally[planted.kind, planted.outcome] += 1
        if planted.outcome in ("later", "missed"):
            print(f"seed {seed} in {nursery.path.stem}: {planted}", flush=True)
    seed, breaking = -1, 0
    while (seed := seed + 1) < harmless + breaking:
        if report := nurseries[seed % len(nurseries)].work_on(seed, folder / "scratch.xlsx"):
            if Nursery.shows_errors(folder / "scratch.xlsx"):
                breaking += 1
            else:
                alarms += 1
                print(f"false alarm, seed {seed}: {report}", flush=True)

    outcomes = ("first", "later", "missed", "inert")
    print(f"{'':10}" + "".join(f"{outcome:>8}" for outcome in outcomes))
    for kind in FAULTS:
        print(f"{kind:10}" + "".join(f"{tally[kind, outcome]:8}" for outcome in outcomes))
    first, inert = (sum(tally[kind, each] for kind in FAULTS) for each in ("first", "inert"))
    print(f"Named first: {first} of the {faults - inert} that can change a result.")
    print(f"False alarms: {alarms} of {harmless}. Also reported: {breaking} that left errors.")


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        measure(Path(name), *map(int, sys.argv[1:3]), *sys.argv[3:])
