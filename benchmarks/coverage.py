"""How often the 95% intervals hold the truth: python -m benchmarks.coverage"""

import numpy as np

from workbook_builder.oracle import newton
from workbook_builder.oracle.estimation import EstimationError
from workbook_builder.oracle.retention import BetaGeometric, InverseLinear, survival
from workbook_builder.oracle.risk import Z_95, Renewals
from workbook_builder.oracle.value import Valuation, per_period

CASES = [
    # gamma, delta, customers, renewals seen, periods a year
    (0.76, 1.286, 1000, 4, 1),
    (0.76, 1.286, 10_000, 4, 1),
    (3.8, 15.2, 1000, 7, 1),
    (0.6, 5, 1000, 24, 12),
    (2, 30, 5000, 36, 12),
    (0.76, 1.286, 100, 4, 1),
    (3.8, 15.2, 1000, 3, 1),
    (2, 30, 1000, 6, 12),
    (50, 200, 1000, 4, 1),
]


def coverage(gamma, delta, customers, periods, per_year, repeats=4000):
    """For E(CLV), for E(RLV) at the last tenure seen, and for a new cohort as large as the old."""
    random, rate, horizon = np.random.default_rng(0), per_period(0.1, per_year), 100 * per_year

    def valuations(model):
        return [Valuation(model, 1, rate, horizon, renewals) for renewals in (None, periods)]

    new, tenured = valuations(truth := BetaGeometric(gamma, delta))
    leaving, hits = -np.diff(survival(truth.retention(periods)), append=0), []
    for _ in range(repeats):
        lost = random.multinomial(customers, leaving).astype(float)
        data = Renewals(np.cumsum(lost[::-1])[::-1][:-1], lost[:-1])
        model = InverseLinear(*newton.steps(data)[-1][:2])
        clv, rlv = valuations(model)
        error = EstimationError(model, data.at_risk, clv.discount)
        spreads = [error.standard_error(each) for each in error.gradients(np.array([periods]))]
        variance = clv.probabilities @ (clv.outcomes - clv.expected) ** 2
        spreads.append(np.sqrt(variance / customers + spreads[0] ** 2))
        realised = random.multinomial(customers, new.probabilities) @ new.outcomes / customers
        gaps = np.array([new.expected, tenured.expected, realised]) - [
            clv.expected,
            rlv.expected,
            clv.expected,
        ]
        hits.append(abs(gaps) <= Z_95 * np.array(spreads))
    return np.mean(hits, axis=0).tolist()


if __name__ == "__main__":
    print("gamma, delta, customers, renewals seen, periods a year: E(CLV), E(RLV), cohort")
    for case in CASES:
        print(f"{case}: {', '.join(f'{share:.1%}' for share in coverage(*case))}", flush=True)
