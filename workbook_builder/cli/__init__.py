"""The command line: argument parsing and printing only."""

import gc
import os

import click

from workbook_builder.cli import building, checking, fitting, teaching
from workbook_builder.cli.terminal import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="workbook-builder")
def main() -> None:
    """Build customer-lifetime-value workbooks in live Excel formulas, and check them.

    Exit status: 0 fine; 1 the workbook is wrong or differs; 2 bad input, or could not be verified.
    """


for command in (
    building.build,
    building.templates,
    building.init,
    fitting.fit,
    checking.check,
    checking.diff,
    checking.draft_map,
    teaching.teach,
    teaching.grade,
):
    main.add_command(command)


def run() -> None:
    """The program. A short process gains nothing from a pool of BLAS threads or from tidying."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    try:
        main(prog_name="workbook-builder")
    finally:
        gc.freeze()
