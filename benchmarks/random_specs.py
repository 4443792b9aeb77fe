"""Random specs of every template, built and checked.

python -m benchmarks.random_specs N [ENGINE]
"""

import os
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

import workbook_builder
from workbook_builder.checking.engines.libreoffice import PROGRAM_VARIABLE
from workbook_builder.sheets.money_scenarios import between


def random_spec(seed: int, folder: Path) -> tuple[str, dict]:
    random, template = Random(seed), ("paper", "analyst", "retention", "migration")[seed % 4]

    def sometimes(settings: dict) -> dict:
        return settings if random.random() < 0.3 else {}

    settings = {
        "period": random.choice(["year", "year", "quarter", "month"]),
        "discount_rate": round(random.uniform(0.04, 0.6), 3),
        "currency": random.choice(["$", "€", "CHF", ""]),
    }
    settings |= sometimes({"growth_rate": round(random.uniform(-0.1, 0.03), 3)})
    if settings["period"] != "year" or random.random() < 0.5:
        settings["horizon"] = random.randint(3, 150)
    if template != "migration":
        settings["net_cash_flow"] = random.choice([1, 1, 1, -1]) * between(random, 0.05, 3e6)
    if template in ("paper", "analyst"):
        trials = random.choice([0, 0, 3])
        settings |= {
            "trials": trials,
            "cohort_size": int(between(random, 1, 60 if trials else 2e7)),
        }
        settings |= sometimes({"seed": seed}) | sometimes(
            {"acquisition_cost": between(random, 1, 1e4)}
        )
        settings |= sometimes(
            {"spend_p": 6, "spend_q": between(random, 1.2, 30), "spend_gamma": 15}
        )
        settings |= sometimes(
            {"package_cash_flows": [5, between(random, 1, 900)], "package_counts": [9, 4]}
        )
    if template == "paper":
        settings |= {"bg_gamma": between(random, 0.05, 40), "bg_delta": between(random, 0.1, 200)}
        settings |= {"renewals": random.randint(0, 12), "survivors": random.randint(1, 50)}
    if template in ("analyst", "retention"):
        settings |= {"data": _durations(seed, folder)} | sometimes({"by": "plan"})
    if template == "analyst":
        settings |= sometimes({"model": random.choice(["constant", "km", "bdw", "ls"])})
    if template == "retention":
        settings |= {"retention_rate": round(random.random(), 3)} | sometimes(
            {"covariates": "plan"}
        )
    if template == "migration":
        count = random.randint(2, 7)
        settings |= {
            "states": [f"State {n}" for n in range(count)],
            "transitions": np.random.default_rng(seed).dirichlet([0.4] * count, count).tolist(),
            "state_cash_flows": [random.randint(-20, 500) for _ in range(count)],
            "state_customers": [random.randint(0, 10**6) for _ in range(count)],
        }
    return template, settings


def _durations(seed: int, folder: Path) -> Path:
    draw = np.random.default_rng(seed)
    size, gamma = int(10 ** draw.uniform(1.3, 3.7)), 10 ** draw.uniform(-0.7, 1.5)
    life = draw.geometric(draw.beta(gamma, gamma * draw.uniform(0.4, 20), size).clip(1e-9))
    seen = draw.integers(0, draw.integers(2, 25), size)
    rows = zip(
        np.minimum(life, seen), (life <= seen) * 1, draw.choice(list("AB"), size), strict=True
    )
    (path := folder / "data.csv").write_text(
        "tenure,churned,plan\n" + "".join(f"{t},{c},{p}\n" for t, c, p in rows)
    )
    return path


def measure(folder: Path, count: int, engine: str = "builtin", first: int = 0) -> Counter:
    tally, seed = Counter(), first
    while tally["agree"] + tally["disagree"] < count:
        template, settings = random_spec(seed := seed + 1, folder)
        try:
            path = workbook_builder.build(template, folder / "book.xlsx", settings).path
        except workbook_builder.InputError:
            tally["refused"] += 1
            continue
        report = workbook_builder.check(path, engine=engine)
        agrees = (report.status, report.engine) == ("pass", engine)
        tally["agree" if agrees else "disagree"] += 1
        if not agrees:
            print(f"seed {seed}, {template}: {settings}\n{report}", flush=True)
    return tally


if __name__ == "__main__":
    chosen = sys.argv[2] if sys.argv[2:] else "builtin"
    if chosen == "builtin":
        os.environ[PROGRAM_VARIABLE] = "none"  # so that no second engine can stand in
    with TemporaryDirectory() as name:
        print(dict(measure(Path(name), int(sys.argv[1]), chosen)))
