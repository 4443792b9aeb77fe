"""Dated subscriptions: a million against pandas with lifelines, and twenty million for memory."""

import sys
from pathlib import Path

from benchmarks.timing import OURS, compare, peer, timed

AS_OF = "2024-12-31"
OPTIONS = ("--period", "month", "--as-of", AS_OF)


def run(folder: Path) -> None:
    data = _export(folder, 1_000_000, "one row each")
    peers = {
        "pandas + lifelines, one curve": timed(*peer("with_lifelines.py", data, AS_OF), runs=5)
    }
    compare(
        "fit: a million dated subscriptions", timed(*OURS, "fit", data, *OPTIONS, runs=5), peers
    )
    build = ("build", "--data", data, *OPTIONS, "--set", "net_cash_flow=29")
    ours = timed(*OURS, *build, "-o", folder / "analyst.xlsx", runs=5)
    compare("build: their whole workbook", ours, peers)


def memory(folder: Path) -> None:
    for customers in ("no column", "one row each", "several rows each"):
        data = _export(folder, 20_000_000, customers)
        ours = timed(*OURS, "fit", data, *OPTIONS, runs=1)
        compare(f"fit: twenty million rows (customers: {customers})", ours, {})


def _export(folder: Path, rows: int, customers: str) -> Path:
    """Written by another process, since a command's peak memory starts from its parent's."""
    path = folder / "subscriptions.csv"
    timed(sys.executable, "-m", "benchmarks.fitting", path, rows, customers, runs=1)
    return path


def _write(path: Path, rows: int, customers: str) -> None:
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    cut_off = np.datetime64(AS_OF)
    start = cut_off - random.integers(0, 6 * 365, rows)
    month = start.astype("datetime64[M]")
    life = random.geometric(random.beta(1, 8, rows).clip(1e-3))
    end = np.minimum(
        (month + life).astype("datetime64[D]") + (start - month),
        (month + life + 1).astype("datetime64[D]") - 1,
    )
    number = random.permutation(rows) // (4 if customers == "several rows each" else 1)
    frame = pl.LazyFrame({"number": number, "start_date": start, "end_date": end}).select(
        customer_id=pl.format("cus_{}", "number"),
        plan=(pl.col("number") % 3).replace_strict([0, 1, 2], ["basic", "plus", "pro"]),
        start_date="start_date",
        end_date=pl.when(pl.col("end_date") <= cut_off.item()).then("end_date"),
    )
    frame.drop(["customer_id"] if customers == "no column" else []).sink_csv(path)


if __name__ == "__main__":
    _write(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
