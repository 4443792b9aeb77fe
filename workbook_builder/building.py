"""From settings to a workbook on disk."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbook_builder.errors import InputError
from workbook_builder.files import replacing
from workbook_builder.layout import Role
from workbook_builder.progress import Progress, silent
from workbook_builder.sheets.preparing import prepare
from workbook_builder.spec import sources
from workbook_builder.spec.base import FORMAT, Spec
from workbook_builder.xlsx.stamp import is_as_built
from workbook_builder.xlsx.writer import write_workbook

OUTPUT_FOLDER = Path("output")
DATA_TEMPLATE = "analyst"


@dataclass(frozen=True)
class Built:
    """A workbook that has been written."""

    path: Path
    sheets: tuple[str, ...]
    formula_cells: int
    results: dict[str, Any]
    """The saved value of each named cell, and the values of each named range."""
    headlines: dict[str, str]
    """The answers on the first sheet as they read there, by their labels."""
    notes: tuple[str, ...]
    """How the data was read, and what was assumed."""


def build(
    template: str | os.PathLike[str] | None = None,
    output: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    data: str | os.PathLike[str] | None = None,
    force: bool = False,
    progress: Progress = silent,
    **data_options: Any,
) -> Built:
    """Write the workbook of a built-in template or of a spec file.

    `settings` override the spec's. A file that is not as `build` left it is kept, unless `force`.
    With `data` the template is `analyst`, and `data_options` are those of `fit`.
    """
    source = template or (DATA_TEMPLATE if data else sources.DEFAULT_TEMPLATE)
    source = source if isinstance(source, str) else Path(source)
    options = {
        key: value for key, value in {"data": data, **data_options}.items() if value is not None
    }
    chosen, spec = prepare(source, {**sources.by_key(settings or {}), **options})
    name = spec.template
    is_built_in = str(source).strip().lower() == name
    path = _destination(output, chosen.file_name if is_built_in else f"{Path(source).stem}.xlsx")
    protect(path, force)
    layout = chosen.layout(spec, {})
    with replacing(path) as file:
        write_workbook(layout, record_of(spec), file, progress)
        protect(path, force)  # it may have been saved meanwhile
    return Built(
        path,
        tuple(sheet.name for sheet in layout.sheets),
        layout.formula_cells,
        {
            name: v[0] if len(v) == 1 else v.tolist()
            for name, v in layout.named_values(*Role).items()
        },
        {headline.label: headline.shown(headline.cell.value) for headline in layout.headlines},
        spec.notes(),
    )


def record_of(spec: Spec) -> dict[str, Any]:
    """What the checker needs to make the same layout again."""
    return {"format": FORMAT, "template": spec.template, "spec": spec.record()}


def _destination(output: str | os.PathLike[str] | None, file_name: str) -> Path:
    if output is None:
        return OUTPUT_FOLDER / file_name
    path = Path(output).expanduser()
    if os.path.isdir(path) or os.fspath(output).endswith(("/", os.sep)):  # noqa: PTH112
        return path / file_name
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path} does not end in .xlsx, so Excel would not open it. Rename it.")
    return path


def protect(path: Path, force: bool) -> None:
    if not force and os.path.exists(path) and not is_as_built(path):  # noqa: PTH110
        raise InputError(
            f"{path} has been edited since it was built, or was not built here. "
            "Write somewhere else with -o, or replace it with --force."
        )
