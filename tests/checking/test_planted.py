"""A quick sample of the measurement in benchmarks/faults.py."""

import pytest

from tests.support.planting import FAULTS, Nursery
from tests.support.samples import SAMPLES


@pytest.fixture(params=SAMPLES)
def nursery(request, built):
    template, settings = SAMPLES[request.param]
    return Nursery(built(template, **settings))


def test_each_kind_of_fault_is_named_first(nursery, tmp_path):
    planted = [nursery.plant(seed, tmp_path / "b.xlsx") for seed in range(len(FAULTS))]
    assert [each for each in planted if each.outcome not in ("first", "inert")] == []
    assert sum(each.outcome == "first" for each in planted) >= 5


def test_harmless_edits_raise_no_alarm(nursery, tmp_path):
    alarms = [nursery.work_on(seed, tmp_path / "b.xlsx") for seed in range(2)]
    assert [str(report) for report in alarms if report] == []
