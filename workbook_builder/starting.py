"""The built-in specs, and copying one out to edit."""

import os
from pathlib import Path

from workbook_builder.files import write_new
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
    write_new(path, sources.template_text(template).encode(), force)
    return path
