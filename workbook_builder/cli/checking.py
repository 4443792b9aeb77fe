"""check."""

import json

import click

import workbook_builder as api
from workbook_builder.cli.terminal import progress_bar


@click.command()
@click.argument("file")
@click.option("--scenarios", type=int, metavar="N", help="Also try N sets of random inputs.")
@click.option("--seed", default=0, help="Chooses the random inputs.")
@click.option("--engine", default="builtin", metavar="builtin|libreoffice", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def check(file: str, scenarios: int | None, seed: int, engine: str, as_json: bool) -> None:
    """Recalculate a workbook and compare it with the oracle."""
    with progress_bar() as progress:
        report = api.check(file, scenarios=scenarios, engine=engine, seed=seed, progress=progress)
    click.echo(json.dumps(report.as_json(), indent=2, allow_nan=False) if as_json else str(report))
    raise SystemExit(report.exit_status)
