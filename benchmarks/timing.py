"""Timing a command from start to exit, and printing a comparison."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

PEERS = Path(__file__).parent / "peers"
EXAMPLES = Path(__file__).parents[1] / "examples"
OURS = (sys.executable, "-m", "workbook_builder")


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None = None


def peer(script: str, *arguments: object) -> tuple[object, ...]:
    return (sys.executable, PEERS / script, *arguments)


def timed(*command: object, runs: int = 3) -> Timing:
    """The median wall-clock time, and the peak memory where the system reports it."""
    seconds, peak = [], None
    for _ in range(runs):
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        if hasattr(os, "wait4"):
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        if process.wait():
            sys.exit(f"{command} failed")
        seconds.append(time.perf_counter() - start)
    return Timing(median(seconds), peak)


def compare(job: str, ours: Timing, peers: dict[str, Timing]) -> None:
    print(f"\n{job}")
    for name, timing in {"workbook-builder": ours, **peers}.items():
        memory = f"{timing.megabytes:6.0f} MB" if timing.megabytes else " " * 9
        ratio = f"{timing.seconds / ours.seconds:7.1f} x" if timing is not ours else ""
        print(f"  {name:<34}{timing.seconds:8.3f} s {memory}{ratio}", flush=True)
