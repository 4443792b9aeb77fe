"""build, templates and init."""

from typing import Any

import click

import workbook_builder as api
from workbook_builder.cli.fitting import data_options
from workbook_builder.cli.terminal import progress_bar
from workbook_builder.errors import printable

settings_option = click.option(
    "--set", "pairs", multiple=True, metavar="KEY=VALUE", help="Override a setting of the spec."
)


@click.command()
@click.argument("template", required=False, metavar="[TEMPLATE | SPEC.toml]")
@click.option("-o", "--output", metavar="FILE", help="Where to write.  [default: in output/]")
@settings_option
@click.option("--force", is_flag=True, help="Replace the file even if it has been edited.")
@click.option("--data", metavar="FILE", help="Customers' history: CSV, TSV, xlsx or Parquet.")
@data_options
@click.option(
    "--covariates", metavar="COL,...", help="For the retention template's survival model."
)
def build(template: str | None, output: str | None, pairs: tuple[str, ...], **options: Any) -> None:
    """Write a workbook: Fader and Hardie's whole note, or with --data, a valuation of your own."""
    from workbook_builder.spec.sources import assignments

    with progress_bar() as progress:
        built = api.build(template, output, assignments(pairs), progress=progress, **options)
    for line in built.notes:
        click.echo(printable(line))
    click.echo(f"Wrote {built.path}: {len(built.sheets)} sheets, {built.formula_cells:,} formulas.")
    left, right = (max(map(len, each)) for each in (built.headlines, built.headlines.values()))
    for label, shown in built.headlines.items():
        click.echo(printable(f"  {label:<{left}}  {shown:>{right}}"))


@click.command()
def templates() -> None:
    """List the built-in specs."""
    for name, summary in api.templates().items():
        click.echo(f"{name:<10} {summary}")


@click.command()
@click.argument("template")
@click.option("-o", "--output", metavar="FILE", help="Where to write.  [default: TEMPLATE.toml]")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def init(template: str, output: str | None, force: bool) -> None:
    """Copy a built-in spec out, to edit and then build."""
    click.echo(f"Wrote {api.init(template, output, force=force)}. Edit it, then pass it to build.")
