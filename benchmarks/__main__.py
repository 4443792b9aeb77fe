"""python -m benchmarks [JOB...]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import building, checking

JOBS = {"build": building.run, "check": checking.whole, "scenario": checking.per_scenario}

if unknown := set(sys.argv[1:]) - set(JOBS):
    sys.exit(f"No job {', '.join(unknown)}. Choose from: {', '.join(JOBS)}.")
for name in sys.argv[1:] or JOBS:
    with TemporaryDirectory() as folder:
        JOBS[name](Path(folder))
