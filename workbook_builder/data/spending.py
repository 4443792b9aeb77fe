"""Each customer's average payment and number of payments."""

from pathlib import Path

from workbook_builder.data.cells import number_parser
from workbook_builder.data.history import Floats
from workbook_builder.data.table import Table
from workbook_builder.errors import InputError

_FEWEST = 10


def read_spending(path: Path, spend: str, payments: str) -> tuple[Floats, Floats, int]:
    """Also returns how many rows were set aside for having no payment."""
    table = Table(path, None, [spend, payments])
    names = table.named(spend), table.named(payments)
    loaded = table.load(*names)
    column, counts = loaded.columns[names[0]], loaded.columns[names[1]].counts(None)
    amounts = column.parsed(number_parser(column.texts, None))
    usable = (amounts > 0) & (counts > 0)
    if usable.sum() < _FEWEST:
        raise InputError(
            f"{path} has under {_FEWEST} customers who have paid something. Give more."
        )
    return amounts[usable], counts[usable], int((~usable).sum())
