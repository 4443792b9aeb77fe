"""Small specs that between them reach every sheet of every template."""

from tests.conftest import SMALL

SAMPLES = {
    "paper": ("paper", SMALL),
    "paper-seeded": (
        "paper",
        SMALL
        | {"seed": 7, "period": "quarter", "period_discount_rate": "45%", "currency": "€"}
        | {"renewals": 0, "horizon": 30, "net_cash_flow": 4.99},
    ),
}
