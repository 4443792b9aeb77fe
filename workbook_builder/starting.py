"""The built-in specs, and copying one out to edit."""

import os
from pathlib import Path

from workbook_builder.errors import InputError
from workbook_builder.files import replacing
from workbook_builder.spec import sources


def templates() -> dict[str, str]:
    """Each built-in template's name, with a line that says what it is."""
    return {name: sources.template_summary(name) for name in sources.template_names()}


def init(
    template: str, output: str | os.PathLike[str] | None = None, *, force: bool = False
) -> Path:
    """Copy a built-in spec to `output`, by default TEMPLATE.toml, and return its path."""
    file_name = f"{sources.template_name(template)}.toml"
    path = Path(output or file_name).expanduser()
    if os.path.isdir(path):  # noqa: PTH112
        path /= file_name
    if os.path.lexists(path) and not force:
        raise InputError(
            f"{path} exists. Write somewhere else with -o, or replace it with --force."
        )
    with replacing(path) as file:
        file.write(sources.template_text(template).encode())
    return path
