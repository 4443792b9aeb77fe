"""Random customer histories, for the scenarios of any template that holds data."""

from random import Random

import numpy as np

from workbook_builder.sheets.histories import suffixes
from workbook_builder.sheets.money_scenarios import between
from workbook_builder.spec.histories import COHORT_LABELS, Cells, HistorySpec, Room


def random_history(room: Room, random: Random, number: int) -> Cells:
    """The first few are edge cases: a full table, rising churn, one period, and nobody lost."""
    draw = np.random.default_rng(random.getrandbits(64))
    periods = {0: room.periods, 1: room.periods, 3: 1}.get(number, random.randint(2, room.periods))
    t = np.arange(periods)
    first = between(random, 0.02, 0.4) * min(1, 8 / periods)
    churn = (
        np.minimum(0.9, first * (1 + t / 10))
        if number == 2
        else 1 / (1 / first + t * between(random, 0.1, 3))
    )
    churn *= number != 4
    if room.cohorts:
        rows = room.cohorts if number < 2 else random.randint(1, room.cohorts)
        counts = np.full((rows, periods + 1), np.nan)
        counts[:, 0] = draw.integers(200, 5000, rows)
        for step in t:
            counts[:, step + 1] = draw.binomial(counts[:, step].astype(int), 1 - churn[step])
        ends = np.append(periods, draw.integers(0, periods + 1, rows - 1))
        if number:
            counts[np.arange(periods + 1) > ends[:, None]] = np.nan
        return room.cells(counts)
    table, present = np.zeros((periods + 1, 3)), random.randint(2000, 50_000)
    table[0, 1] = random.randint(0, 100)
    for step in t:
        lost = draw.binomial(present, churn[step])
        is_last = step + 1 == periods
        censored = present - lost if is_last else draw.binomial(present - lost, 1 / (1 + periods))
        table[step + 1] = lost, censored, 0 if is_last else random.randint(1, 20)
        present += int(table[step + 1, 2]) - lost - censored
    return room.cells(table)


def random_tables(spec: HistorySpec, random: Random, number: int) -> dict[str, Cells]:
    room, tables = spec.room, {}
    for index, suffix in enumerate(suffixes(len(spec.segments))):
        # Only one segment at a time is an edge case, so that the rest can be fitted.
        is_edge = number < 2 or index == number % max(1, len(spec.segments))
        tables[room.key + suffix] = random_history(room, random, number if is_edge else 99)
        if room.cohorts:
            tables[COHORT_LABELS + suffix] = tuple(
                f"c{random.randint(0, 999)}" for _ in range(room.cohorts)
            )
    return tables
