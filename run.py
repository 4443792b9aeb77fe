"""Set up a private environment in .venv, then build and check the workbook, or run the tests.

python run.py workbook
python run.py tests [pytest options]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
WORKBOOK = "output/distribution_of_CLV_contractual.xlsx"


def python(*arguments: str) -> None:
    if status := subprocess.run([PYTHON, "-m", *arguments], cwd=ROOT, check=False).returncode:
        sys.exit(status)


def install(requirement: str) -> None:
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    python("pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("workbook-builder needs Python 3.11 or later.")
    if arguments == ["workbook"]:
        install(".")
        python("workbook_builder", "build")
        python("workbook_builder", "check", WORKBOOK)
    elif arguments[:1] == ["tests"]:
        install(".[test]")
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core has its own tests to run
        python("pytest", "--numprocesses=auto", *arguments[1:])
    else:
        print(__doc__, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main(sys.argv[1:])
