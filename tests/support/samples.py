"""Small specs that between them reach every sheet of every template."""

from pathlib import Path

from tests.conftest import SMALL

SEGMENTS = Path(__file__).with_name("segments.csv")
GAMMA_GAMMA = {"spend_p": 6, "spend_q": 4, "spend_gamma": 15}

SAMPLES = {
    "paper": ("paper", SMALL),
    "paper-seeded": (
        "paper",
        SMALL
        | {"seed": 7, "period": "quarter", "period_discount_rate": "45%", "currency": "€"}
        | {"renewals": 0, "horizon": 30, "net_cash_flow": 4.99}
        | {"acquisition_cost": 6, "package_cash_flows": [2, 9], "package_shares": [0.7, 0.3]}
        | GAMMA_GAMMA,
    ),
    "analyst": (
        "analyst",
        {"cohort_counts": [[900, 600, 470, 400, 350], [1100, 700, 560], [800]], "period": "year"}
        | {"horizon": 40, "discount_rate": 0.3, "trials": 2, "cohort_size": 40}
        | {"package_cash_flows": [50, 90, 200], "package_counts": [30, 20, 0]}
        | {"package_gammas": [1, "-", 0.5], "package_deltas": [1, "-", 3]}
        | GAMMA_GAMMA,
    ),
    "analyst-segments": (
        "analyst",
        {"data": SEGMENTS, "by": "plan", "period": "quarter", "horizon": 24, "net_cash_flow": 30}
        | {"period_discount_rate": "60%", "segment_cash_flows": [10, 50]},
    ),
    "retention": ("retention", {"horizon": 30, "period_discount_rate": "40%"}),
    "retention-strata": (
        "retention",
        {"data": SEGMENTS, "by": "plan", "period": "year", "horizon": 12, "covariates": "plan"}
        | {"contract_periods": 3, "cancellation_penalty": 20, "early_cash_flows": [1, 2]},
    ),
    "migration": ("migration", {"horizon": 25}),
}
