"""Outside data with known answers, the examples, and what docs/data.md shows."""

import re
from dataclasses import fields

import duckdb
import numpy as np
import polars as pl
import pytest

from tests.support.programs import ROOT, outside
from workbook_builder.data.options import DataOptions, flag

PAGE = (ROOT / "docs" / "data.md").read_text(encoding="utf-8")
MONTHLY = {"period": "month", "as_of": "2024-12-31"}


def survival(group):
    return np.cumprod(1 - group.table.lost / group.table.at_risk)


@pytest.mark.parametrize(
    ("name", "options", "customers", "lost"),
    [
        ("regular_survival_percent.csv", {}, 1000, 827),
        ("workshop_case1_triangle.csv", {}, 82_000, 22_608),
        ("malthouse_service1yr.csv", {}, 671, 245),
        ("telco_customer_churn.csv", {}, 7043, 1869),
        ("monthly_retention_example.csv", {}, 121_954, 82_929),
        ("multi_cohort_2003_2007.csv", {}, 50_000, 23_431),
        ("dbt_subscription_periods.csv", {"period": "month", "as_of": "2020-01-01"}, 58, 54),
    ],
)
def test_outside_files(read, name, options, customers, lost):
    (group,) = read(outside(name), **options).groups
    assert (group.customers, group.table.lost.sum()) == (customers, lost)


def test_aml(read):
    maintained, other = read(outside("aml.csv"), by="x").groups
    assert survival(maintained)[[8, 47]] == pytest.approx([0.909, 0.184], abs=5e-4)
    assert survival(other)[-1] == 0


def test_telco_month_to_month_with_internet(read, tmp_path):
    rows = pl.read_csv(outside("telco_customer_churn.csv"))
    rows.filter(pl.col("InternetService") != "No").write_parquet(tmp_path / "telco.parquet")
    group = read(tmp_path / "telco.parquet", by="Contract").groups[0]
    assert (group.name, group.customers, group.table.lost.sum()) == ("Month-to-month", 3351, 1556)
    assert survival(group)[11] == pytest.approx(0.6950, abs=5e-5)


@pytest.mark.parametrize(("name", "period"), [("curve.csv", "year"), ("cohorts.csv", "month")])
def test_examples_name_their_period(read, name, period):
    reading = read(ROOT / "examples" / name)
    assert (reading.period, len(reading.groups), reading.set_aside) == (period, 1, ())


def test_the_pages_tables(exits):
    tables = re.findall(r"```csv\n(.*?)```", PAGE, re.S)
    lost = [exits(text, **MONTHLY if "start" in text else {})[0][:2] for text in tables]
    assert lost == [[369, 163], [230, 60], [230, 60], [100], [1, 1], [369, 163], [0, 1]]


def test_the_page_lists_every_option():
    assert [each.name for each in fields(DataOptions) if flag(each.name) not in PAGE] == []


def test_the_warehouse_query_gives_the_same_tables(read, tmp_path):
    export, summary = tmp_path / "export.csv", tmp_path / "summary.csv"
    awkward = (
        "X,Pro,2023-01-31,2023-02-27,1\nX,Basic,2023-02-28,2023-09-30,1\n"
        "X,Basic,2023-03-05,2023-04-05,1\nX,Basic,2023-03-05,2023-04-05,1\nX,Basic,2023-10-02,,1\n"
    )
    export.write_text((ROOT / "examples" / "subscriptions.csv").read_text() + awkward)
    with duckdb.connect() as warehouse:
        warehouse.read_csv(str(export)).create("subscriptions")
        warehouse.sql(re.search(r"```sql\n(.*?)```", PAGE, re.S)[1]).write_csv(str(summary))
    direct, summarised = (read(path, by="plan", **MONTHLY).groups for path in (export, summary))
    assert [group.name for group in summarised] == ["Basic", "Pro"]
    for ours, theirs in zip(direct, summarised, strict=True):
        np.testing.assert_equal(vars(theirs.table), vars(ours.table))
        np.testing.assert_equal(theirs.active, ours.active)
