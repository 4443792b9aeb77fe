import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import special, stats

from workbook_builder.oracle import uniforms
from workbook_builder.oracle.cohort import Normal, binomial_pmf
from workbook_builder.oracle.distribution import Distribution
from workbook_builder.oracle.retention import BetaGeometric
from workbook_builder.oracle.rounding import to_money
from workbook_builder.oracle.value import Valuation

models = st.builds(BetaGeometric, st.floats(0.05, 30), st.floats(0.05, 30))


@given(models, st.none() | st.integers(0, 20))
def test_survival_is_a_ratio_of_beta_functions(model, renewals):
    valuation = Valuation(model, 1, 0.1, 50, renewals)
    t = valuation.first_t + np.arange(50)
    given_tenure = special.betaln(model.gamma, model.delta + (renewals or 0))
    expected = np.exp(special.betaln(model.gamma, model.delta + t) - given_tenure)
    assert valuation.survival == approx(expected, rel=1e-10)


@given(models, st.floats(0.005, 0.5), st.integers(2, 300))
def test_the_bound_never_understates_what_the_horizon_leaves_out(model, rate, horizon):
    short, long = (Valuation(model, 1, rate, each) for each in (horizon, 9000))
    rest = (long.survival * long.discount)[horizon:].sum()
    assert rest <= short.payments_left_out * (1 + 1e-9)


def test_undiscounted_the_bound_is_exact():
    valuation = Valuation(BetaGeometric(3, 5), 1, 0, 10)
    assert valuation.expected + valuation.payments_left_out == approx((3 + 5 - 1) / (3 - 1))


@given(models, st.floats(-500, 500), st.none() | st.integers(0, 20))
def test_the_outcomes_average_to_the_expected_value(model, cash_flow, renewals):
    valuation = Valuation(model, cash_flow, 0.07, 80, renewals)
    assert valuation.probabilities.sum() == approx(1)
    assert valuation.outcomes @ valuation.probabilities == approx(valuation.expected)


@given(st.integers(1, 5000), st.floats(1e-9, 1 - 1e-9))
def test_binomial(n, p):
    assert binomial_pmf(n, p) == approx(stats.binom.pmf(np.arange(n + 1), n, p), abs=1e-12)


def test_normal():
    x = np.linspace(-30, 30, 13)
    assert Normal(2, 16).cdf(x) == approx(stats.norm.cdf(x, 2, 4), rel=1e-12)


def test_halves_round_away_from_zero_whatever_the_dust():
    assert to_money(np.array([0.5, 2.5, -2.5, 412.49999999999994]), 0).tolist() == [1, 3, -3, 413]
    assert to_money(np.array([1.005]), 2).tolist() == [1.01]


@pytest.mark.parametrize("seed", ["0", "1", "2"])
def test_seeded_draws_behave_as_independent_ones(seed):
    numbers = uniforms.uniforms(*uniforms.keys(seed, 1000, 1000))
    assert stats.kstest(numbers.ravel(), "uniform").pvalue > 0.001
    valuation = Valuation(BetaGeometric(0.76, 1.286), 100, 0.1, 200)
    one = Distribution(valuation.outcomes, valuation.probabilities)
    totals, normal = one.values[one.pick(numbers)].sum(axis=0), Normal.for_total(one, 1000)
    assert stats.kstest(totals, "norm", (normal.mean, normal.sd)).pvalue > 0.001
    assert totals.std() == approx(normal.sd, rel=0.08)
    assert abs(np.corrcoef(totals[1:], totals[:-1])[0, 1]) < 0.1
    assert len(set(totals)) == 1000
