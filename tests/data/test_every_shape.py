"""The same customers give the same risk table, whichever shape they come in."""

from contextlib import suppress
from random import Random

import pytest

from workbook_builder.errors import InputError

PERIODS = 6


def customers(seed):
    """Each one's cohort, and the periods paid for. Cohort c has been seen for PERIODS - c."""
    random = Random(seed)
    return [
        (cohort, min(PERIODS - cohort, random.choice([1, 1, 2, 3, 5, 9])))
        for cohort in range(random.randint(2, 4))
        for _ in range(random.randint(12, 40))
    ]


def has_left(cohort, paid):
    return paid < PERIODS - cohort


def survivors(people):
    return [
        [sum(c == cohort and paid > t for c, paid in people) for t in range(PERIODS - cohort)]
        for cohort in sorted({cohort for cohort, _ in people})
    ]


def by_tenure(people):
    return [["cohort", *range(PERIODS)], *([2020 + c, *n] for c, n in enumerate(survivors(people)))]


def by_calendar(people):
    rows = ([2020 + c, *[""] * c, *n] for c, n in enumerate(survivors(people)))
    return [["cohort", *range(2020, 2020 + PERIODS)], *rows]


def long_form(people):
    rows = ([2020 + c, t, n] for c, row in enumerate(survivors(people)) for t, n in enumerate(row))
    return [["cohort", "tenure", "customers"], *rows]


def ones_and_zeros(people):
    rows = (
        [f"c{number}", *(int(paid > t) for t in range(PERIODS - c))]
        for number, (c, paid) in enumerate(people)
    )
    return [["id", *(f"Year {t + 1}" for t in range(PERIODS))], *rows]


def durations(people):
    rows = ([paid, "yes"] if has_left(c, paid) else [paid - 1, "no"] for c, paid in people)
    return [["tenure", "churned"], *rows]


def dated(people):
    rows = (
        [f"{2020 + c}-03-15", f"{2020 + c + paid}-03-15" * has_left(c, paid)] for c, paid in people
    )
    return [["start", "end"], *rows]


SHAPES = [by_tenure, by_calendar, long_form, ones_and_zeros, durations, dated]


def as_file(shape, people):
    options = {"period": "year"} | ({"as_of": "2025-12-31"} if shape is dated else {})
    return "".join(",".join(map(str, row)) + "\n" for row in shape(people)).encode(), options


@pytest.mark.parametrize("shape", SHAPES)
def test_one_risk_table(read, shape):
    for people in map(customers, range(15)):
        content, options = as_file(shape, people)
        (group,) = read(content, **options).groups
        times = range(1, PERIODS)
        at_risk = [sum(paid >= t < PERIODS - c for c, paid in people) for t in times]
        lost = [sum(paid == t < PERIODS - c for c, paid in people) for t in times]
        seen = len(group.table.lost)
        assert not any(at_risk[seen:])
        assert (list(group.table.at_risk), list(group.table.lost)) == (at_risk[:seen], lost[:seen])


@pytest.mark.parametrize("shape", SHAPES)
def test_a_garbled_file_is_read_soundly_or_refused(read, shape):
    content, options = as_file(shape, customers(0))
    for random in map(Random, range(40)):
        garbled = bytearray(content)
        for _ in range(random.randint(1, 4)):
            at = random.randrange(min(len(garbled), 120))
            garbled[at : at + random.randint(0, 3)] = random.choice(
                b'- , . " % 9 x ; \n'.split(b" ")
            )
        with suppress(InputError):
            for group in read(bytes(garbled), **options).groups:
                assert (group.table.lost >= 0).all()
                assert (group.table.lost <= group.table.at_risk).all()
