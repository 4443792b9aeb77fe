"""build, templates and init."""

import click

import workbook_builder as api
from workbook_builder.cli.terminal import progress_bar

settings_option = click.option(
    "--set", "pairs", multiple=True, metavar="KEY=VALUE", help="Override a setting of the spec."
)


@click.command()
@click.argument("template", default="paper", metavar="[TEMPLATE | SPEC.toml]")
@click.option("-o", "--output", metavar="FILE", help="Where to write.  [default: in output/]")
@settings_option
@click.option("--force", is_flag=True, help="Replace the file even if it has been edited.")
def build(template: str, output: str | None, pairs: tuple[str, ...], force: bool) -> None:
    """Write a workbook. With no arguments, the whole of Fader and Hardie's note."""
    from workbook_builder.spec.sources import assignments

    with progress_bar() as progress:
        built = api.build(template, output, assignments(pairs), force=force, progress=progress)
    click.echo(f"Wrote {built.path}: {len(built.sheets)} sheets, {built.formula_cells:,} formulas.")
    width = max(map(len, built.headlines))
    for label, shown in built.headlines.items():
        click.echo(f"  {label:<{width}}  {shown:>14}")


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
