"""The programs that recalculate, and the choice between them."""

from workbook_builder.checking.engines.base import Engine, EngineError, Results
from workbook_builder.checking.engines.builtin import Builtin
from workbook_builder.checking.engines.libreoffice import PROGRAM_VARIABLE, LibreOffice
from workbook_builder.errors import InputError, suggestion

__all__ = ["INSTALL_A_SECOND", "Engine", "EngineError", "Results", "engine_named", "second_opinion"]

INSTALL_A_SECOND = "Install LibreOffice for a second opinion, and check again."


def engine_named(name: str) -> Engine:
    if name.lower() == Builtin.name:
        return Builtin()
    if name.lower() != LibreOffice.name:
        hint = suggestion(name, (Builtin.name, LibreOffice.name))
        raise InputError(f"There is no engine {name!r}. {hint}")
    if found := LibreOffice.find():
        return found
    raise InputError(
        f"LibreOffice was not found. Install it, set {PROGRAM_VARIABLE} to its soffice program, "
        "or use --engine builtin."
    )


def second_opinion(first: Engine) -> Engine | None:
    return LibreOffice.find() if first.name == Builtin.name else Builtin()
