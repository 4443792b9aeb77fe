import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import signal, stats

import workbook_builder
from benchmarks.coverage import coverage
from tests.support.recalculated import Recalculated
from workbook_builder import InputError
from workbook_builder.oracle.retention import BetaGeometric
from workbook_builder.oracle.total import Total
from workbook_builder.oracle.value import Valuation

NOTE = Valuation(BetaGeometric(0.76, 1.286), 100, 0.1, 200)


@pytest.fixture
def build(tmp_path):
    def run(template="paper", **settings):
        path = workbook_builder.build(template, tmp_path / "b.xlsx", {"trials": 0, **settings}).path
        return Recalculated(path)

    return run


def test_the_notes_cohort(built):
    book = Recalculated(built(trials=0))
    assert book["cohort_probability"] == approx(0.65954, abs=1e-5)
    assert book["cohort_sd"] == approx(10_279, abs=2)
    assert book["cohort_sd_with_estimation"] == approx(17_000, rel=0.02)
    assert book["base_value"] == approx(326 * book["expected_rlv"])
    assert Recalculated(built("analyst"))["cohort_sd_with_estimation"] == approx(17_000, rel=0.02)


def test_the_fft_agrees_with_plain_convolution():
    values, mass = np.round(NOTE.outcomes), np.zeros(1101)
    np.add.at(mass, values.astype(int), NOTE.probabilities)
    total = np.ones(1)
    for _ in range(30):
        total = signal.fftconvolve(total, mass)
    by_fft = Total(values, NOTE.probabilities[None], np.array([30.0])).cdf_by_convolution(
        [9000.5, 12_000.5]
    )
    assert by_fft == approx(np.cumsum(total)[[9000, 12_000]], abs=1e-7)


def test_exact_means_within_a_ten_thousandth_on_random_inputs(built):
    book, random, exact = Recalculated(built(trials=0)), np.random.default_rng(3), 0
    cells = {
        name: book.book.defined_names[name].attr_text.split("$")[-1]
        for name in book.book.defined_names
    }
    for size in np.geomspace(30, 2e7, 40).round():
        gamma, delta, rate = random.uniform([0.3, 0.8, 0.05], [3, 8, 0.2])
        one = Valuation(BetaGeometric(gamma, delta), 100, rate, 200)
        total = Total(one.outcomes, one.probabilities[None], np.array([size]))
        bounds = total.normal.mean + total.normal.sd * np.sort(random.normal(size=2))
        names = "bg_gamma", "bg_delta", "discount_rate", "cohort_size", "cohort_low", "cohort_high"
        for name, value in zip(names, (gamma, delta, rate, size, *bounds), strict=True):
            book.engine.set_value("Inputs", int(cells[name]), 2, float(value))
        book.engine.evaluate_all()
        if book["cohort_probability"] != "not exact":
            exact += 1
            assert book["cohort_probability"] == approx(
                np.diff(total.cdf_by_convolution(bounds))[0], abs=1e-4
            )
            fifth = book.beside("Exact CoV", "5%")
            assert total.cdf_by_convolution([fifth])[0] == approx(0.05, abs=1e-4)
    assert exact >= 38


@pytest.mark.parametrize(
    "inputs",
    [
        {"cohort_size": 3},
        {"cohort_size": 24, "discount_rate": 0.61, "bg_gamma": 0.35, "bg_delta": 0.61},
        {"bg_gamma": 900, "bg_delta": 0.05},
        {"discount_rate": 0, "bg_gamma": 4},
    ],
)
def test_where_it_cannot_be_exact_it_says_so(built, inputs):
    book = Recalculated(built(trials=0), **inputs)
    assert book["cohort_probability"] == book.beside("Exact CoV", "50%") == "not exact"


def test_the_whole_base(build):
    book = build("analyst", cohort_counts=[[90, 60, 47, 40], [110, 70, 56], [80]], period="year")
    model = BetaGeometric(book["bg_gamma"], book["bg_delta"])
    kinds = [Valuation(model, 100, 0.1, 200, renewals) for renewals in (3, 2, 0)]
    total = Total(
        kinds[0].outcomes, np.array([k.probabilities for k in kinds]), np.array([40.0, 56, 80])
    )
    assert (book["base_value"], book["base_sd"]) == approx((total.normal.mean, total.normal.sd))
    found = [book.beside("Exact Base", label) for label in ("1%", "50%", "95%")]
    assert total.cdf_by_convolution(found) == approx([0.01, 0.5, 0.95], abs=1e-4)


def test_the_intervals_cover_as_they_claim():
    assert all(0.92 < share < 0.98 for share in coverage(0.76, 1.286, 1000, 4, 1, repeats=400))


PACKAGES = {"package_cash_flows": [50, 200], "package_gammas": [2, "-"], "package_deltas": [1, "-"]}


def test_packages_against_a_simulation(build):
    book, random = (
        build(**PACKAGES, package_shares=[0.7, 0.3], retention_spend=10),
        np.random.default_rng(1),
    )
    cheap = random.random(400_000) < 0.7
    churn = np.where(cheap, random.beta(2, 1, len(cheap)), random.beta(0.76, 1.286, len(cheap)))
    life, spend = np.minimum(200, random.geometric(churn.clip(1e-9))), np.where(cheap, 40, 190)
    clv = np.sort(spend * 11 * (1 - 1.1**-life))
    assert (book["package_clv"], book["package_cohort_sd"]) == approx(
        (clv.mean(), clv.std() * 1000**0.5), rel=0.01
    )
    assert book.beside("Packages", "Value held by the top 10%") == approx(
        clv[-40_000:].sum() / clv.sum(), abs=0.005
    )
    assert book.beside("Packages", "Correlation of the two") == approx(
        np.corrcoef(spend, life)[0, 1], abs=0.01
    )


def test_shares_from_few_counts_add_risk(build):
    means = [Valuation(BetaGeometric(2, 1), 50, 0.1, 200).expected, 2 * NOTE.expected]
    fixed, counted = (
        build(**PACKAGES, package_shares=[0.7, 0.3]),
        build(**PACKAGES, package_counts=[6, 2]),
    )
    extra = 1000 * 999 * stats.beta(7, 3).var() * np.diff(means)[0] ** 2
    assert counted["package_cohort_sd"] ** 2 == approx(fixed["package_cohort_sd"] ** 2 + extra)


def test_gamma_gamma_against_a_simulation(build):
    book, random = build(spend_p=6, spend_q=5, spend_gamma=50), np.random.default_rng(2)
    annuity = random.choice(NOTE.outcomes / 100, 500_000, p=NOTE.probabilities)
    clv = np.sort(annuity * 6 * 50 / random.gamma(5, size=len(annuity)))
    assert book["gamma_gamma_clv"] == approx(75 * NOTE.expected / 100)
    assert book.beside("Gamma-Gamma", "Variance") == approx(clv.var(), rel=0.03)
    top = book.beside("Gamma-Gamma", "Value held by the top 10%, about")
    assert top == approx(clv[-50_000:].sum() / clv.sum(), abs=0.005)
    points, above = (book.under("Gamma-Gamma", header, 45) for header in ("CLV", "Share above"))
    assert above == approx((clv > np.array(points)[:, None]).mean(axis=1), abs=0.002)
    assert (
        build(spend_p=6, spend_q=1.5, spend_gamma=50).beside("Gamma-Gamma", "Variance")
        == "infinite"
    )
    with pytest.raises(InputError, match="no finite mean"):
        build(spend_p=6, spend_q=1, spend_gamma=50)


def test_gamma_gamma_is_fitted_from_spend(build, tmp_path):
    random = np.random.default_rng(4)
    payments = random.integers(1, 12, 20_000)
    spend = random.gamma(6 * payments, 15 / random.gamma(4, size=len(payments))) / payments
    pd.DataFrame({"average": spend.round(4), "payments": payments}).to_csv(
        tmp_path / "s.csv", index=False
    )
    book = build(spend_data=tmp_path / "s.csv", spend_column="average", payments_column="payments")
    assert (book["spend_p"], book["spend_q"], book["spend_gamma"]) == approx((6, 4, 15), rel=0.1)


def test_acquisition(build):
    book = build(acquisition_cost=300, retention_spend=10)
    assert book["expected_clv"] == approx(0.9 * NOTE.expected)
    assert book.beside("Acquisition", "Payments needed to cover it") == 4  # 90, 172, 246, 314
    assert book["customer_payback_probability"] == approx(NOTE.survival[3])
    total = Total(0.9 * NOTE.outcomes, NOTE.probabilities[None], np.array([1000.0]))
    assert book["cohort_payback_probability"] == approx(
        1 - total.cdf_by_convolution([3e5])[0], abs=1e-5
    )
    half = np.argmax(0.9 * NOTE.expected_by_cut_off >= 300) + 1
    assert book.beside("Acquisition", "Payments until that is 50% likely") == half


def test_a_total_of_few_values_is_not_called_exact(build):
    few = {"horizon": 4, "discount_rate": 0.441, "bg_gamma": 1.082, "bg_delta": 0.2693}
    assert build(**few, cohort_size=376, renewals=3)["cohort_probability"] == "not exact"


def test_a_base_that_mostly_outlasts_the_horizon_is_exact(build):
    counts = [[400, 300, 280, 272, 268]]
    book = build("analyst", cohort_counts=counts, period="year", horizon=40)
    assert book.beside("Exact Base", "50%") == approx(book["base_value"], rel=0.01)
