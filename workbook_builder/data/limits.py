"""How much data is read."""

from workbook_builder.errors import InputError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 5_000
MAX_COUNT_CELLS = 20_000_000
MAX_DISTINCT = 2_000_000
MAX_PERIODS = 3_000
MAX_COHORTS = 3_000
MAX_GROUPS = 100
MAX_COUNT = 1e12

SUMMARISE = "Summarise it first, with the GROUP BY in docs/data.md."


def at_most(limit: int, found: int, what: str, remedy: str) -> None:
    if found > limit:
        raise InputError(f"The data has more than {limit:,} {what}. {remedy}")
