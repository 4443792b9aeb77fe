import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special

from workbook_builder.oracle import fitting, newton
from workbook_builder.oracle.fitting import Unsupported
from workbook_builder.oracle.retention import BetaDiscreteWeibull, InverseLinear
from workbook_builder.oracle.risk import Renewals
from workbook_builder.oracle.value import Valuation


def cohort(*counts):
    counts = np.array(counts, dtype=float)
    return Renewals(counts[:-1], -np.diff(counts))


def random_cohort(seed, longest=30):
    """From the beta-geometric, from constant churn, or from churn with no pattern at all."""
    random = np.random.default_rng(seed)
    t = np.arange(random.integers(2, longest))
    first, gamma = 10 ** random.uniform([-1.7, -1], [-0.2, 1.2])
    noisy = np.minimum(0.9, first * random.lognormal(size=len(t)))
    counts = [int(10 ** random.uniform(2, 5))]
    for churn in (1 / (1 / first + t / gamma), first + 0 * t, noisy)[max(0, seed % 4 - 1)]:
        counts.append(random.binomial(counts[-1], 1 - churn))
    return counts


NOTE = cohort(1000, 631, 468, 382, 326)


def test_the_published_fits():
    best, squares = fitting.beta_geometric(NOTE), fitting.least_squares(NOTE)
    assert best.parameters == approx({"gamma": 0.7637, "delta": 1.2958}, abs=5e-5)
    assert best.log_likelihood == approx(-1401.559, abs=5e-4)
    assert Valuation(best.model, 100, 0.1, 200).expected == approx(362.11, abs=5e-3)
    assert squares.parameters == approx({"gamma": 0.760, "delta": 1.286}, abs=5e-4)
    constant, weibull = fitting.constant(NOTE), fitting.beta_discrete_weibull(NOTE)
    assert (constant.model.rate, constant.log_likelihood) == approx((0.728, -1451.2), rel=5e-4)
    assert weibull.parameters == approx({"gamma": 0.523, "delta": 0.894, "c": 1.196}, abs=5e-4)
    assert weibull.log_likelihood == approx(-1401.383, abs=5e-4)


@pytest.mark.parametrize("seed", range(0, 40, 4))
def test_scipy_finds_nothing_better(seed):
    counts = random_cohort(seed)
    data, t = cohort(*counts), np.arange(len(counts))

    def misfit(logs):
        gamma, delta, c = np.exp([*logs, 0][:3])
        staying = np.exp(special.betaln(gamma, delta + t**c) - special.betaln(gamma, delta))
        chances = np.maximum([*-np.diff(staying), staying[-1]], 1e-300)
        return -np.log(chances) @ [*data.lost, counts[-1]]

    for fit, start in (fitting.beta_geometric, [0, 1]), (fitting.beta_discrete_weibull, [0, 1, 0]):
        bounds = [(-6, 4.6), (-9, 9), (-2, 1.6)][: len(start)]
        theirs = optimize.minimize(misfit, start, method="Nelder-Mead", bounds=bounds)
        if not isinstance(ours := fit(data), Unsupported):
            assert ours.log_likelihood >= -theirs.fun - 1e-6
            assert ours.log_likelihood == approx(-misfit(np.log([*ours.parameters.values()])))


def test_the_workbooks_steps_end_where_the_optimiser_does():
    for seed in range(300):
        data = cohort(*random_cohort(seed))
        end = InverseLinear(*newton.steps(data)[-1][:2])
        best = fitting.log_likelihood(data, fitting.most_likely(data))
        assert fitting.log_likelihood(data, end) == approx(best, abs=1e-6)


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ((1000, 800, 640, 512), "constant retention"),
        ((1000, 900, 700, 400), "constant retention"),
        ((1000, 600), "too short"),
        ((1000, 1000, 1000), "Nobody has left"),
    ],
)
def test_what_the_data_cannot_support_is_said(counts, reason):
    for fit in (fitting.beta_geometric, fitting.least_squares):
        assert reason in fit(cohort(*counts)).reason


def test_the_weibull_keeps_its_digits_far_out():
    assert BetaDiscreteWeibull(2, 3, 4).retention(1000)[-1] == approx(
        (3 + 999**4) * (4 + 999**4) / ((3 + 1000**4) * (4 + 1000**4)), rel=1e-13
    )
