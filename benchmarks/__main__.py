"""python -m benchmarks [JOB...]"""

import compileall
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import workbook_builder
from benchmarks import building, checking

JOBS = {"build": building.run, "check": checking.whole, "scenario": checking.per_scenario}

if unknown := set(sys.argv[1:]) - set(JOBS):
    sys.exit(f"No job {', '.join(unknown)}. Choose from: {', '.join(JOBS)}.")
compileall.compile_dir(Path(workbook_builder.__file__).parent, quiet=1)  # as pip does
for name in sys.argv[1:] or JOBS:
    with TemporaryDirectory() as folder:
        JOBS[name](Path(folder))
