"""python -m benchmarks [JOB...]"""

import compileall
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import workbook_builder
from benchmarks import building, checking, fitting, teaching

JOBS = {
    "build": building.run,
    "templates": building.every_template,
    "check": checking.whole,
    "scenario": checking.per_scenario,
    "recalculate": checking.analyst_in_libreoffice,
    "fit": fitting.run,
    "memory": fitting.memory,
    "class": teaching.run,
    "help": building.start_up,
}

if unknown := set(sys.argv[1:]) - set(JOBS):
    sys.exit(f"No job {', '.join(unknown)}. Choose from: {', '.join(JOBS)}.")
compileall.compile_dir(Path(workbook_builder.__file__).parent, quiet=1)  # as pip does
for name in sys.argv[1:] or JOBS:
    with TemporaryDirectory() as folder:
        JOBS[name](Path(folder))
