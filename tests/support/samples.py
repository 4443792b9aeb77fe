"""Small specs that between them reach every sheet of every template."""

from tests.conftest import SMALL

SAMPLES = {
    "paper": ("paper", SMALL),
    "paper-seeded": (
        "paper",
        SMALL
        | {"seed": 7, "period": "quarter", "period_discount_rate": "6%", "currency": "€"}
        | {"renewals": 0, "net_cash_flow": 4.99},
    ),
}
