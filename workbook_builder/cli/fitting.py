"""fit, and the data options that it shares with build."""

import json
from collections.abc import Callable, Iterator
from dataclasses import fields
from typing import Any

import click

import workbook_builder as api
from workbook_builder.data.options import DataOptions, flag
from workbook_builder.errors import printable

_MODELS = {
    "constant": "Constant retention",
    "bg": "Beta-geometric",
    "bg_least_squares": "  by least squares",
    "bdw": "Beta-discrete-Weibull",
}
_ROWS_SHOWN = 12


def data_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(fields(DataOptions)):
        details = {key: option.metadata[key] for key in ("metavar", "help")}
        command = click.option(flag(option.name), **details)(command)
    return command


@click.command()
@click.argument("data")
@data_options
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
def fit(data: str, as_json: bool, **options: Any) -> None:
    """Say how a data file reads, and fit the retention models to it."""
    fitted = api.fit(data, **options)
    if as_json:
        click.echo(json.dumps(fitted.as_json(), indent=2, allow_nan=False))
        return
    lines = fitted.reading.describe()
    for group in fitted.as_json()["groups"]:
        lines += ["", group["name"], *_risk_table(group), "", *_models(group)]
    click.echo("\n".join(map(printable, lines)))


def _risk_table(group: dict[str, Any]) -> Iterator[str]:
    rows = group["risk_table"]
    yield f"{'t':>6}{'at risk':>13}{'lost':>11}{'censored':>11}{'S(t)':>9}{'std. error':>12}"
    for index, row in enumerate(rows):
        if index < _ROWS_SHOWN or index == len(rows) - 1:
            error = "" if row["standard_error"] is None else f"{row['standard_error']:.4f}"
            counts = f"{row['at_risk']:>13,.0f}{row['lost']:>11,.0f}{row['censored']:>11,.0f}"
            yield f"{row['t']:>6}{counts}{row['survival']:>9.4f}{error:>12}"
        elif index == _ROWS_SHOWN:
            yield f"{'...':>6}  (--json has every row)"


def _models(group: dict[str, Any]) -> Iterator[str]:
    if group["risk_table"]:
        median, tail = group["median"] or "not reached", group["tail_retention"]
        yield f"  {'Kaplan-Meier':<23}median {median}; then retention {tail:.4f} for ever"
    for name, label in _MODELS.items():
        if (model := group["models"][name]) is None:
            yield f"  {label:<23}{group['reasons'][name]}"
            continue
        errors = model["standard_errors"] or {}
        parameters = (
            f"{key} {value:.4f}" + (f" (se {errors[key]:.4f})" if errors else "")
            for key, value in model.items()
            if key not in ("log_likelihood", "aic", "standard_errors")
        )
        scores = f"log-likelihood {model['log_likelihood']:,.3f}, AIC {model['aic']:,.1f}"
        yield f"  {label:<23}{', '.join(parameters)}; {scores}"
