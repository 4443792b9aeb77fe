"""The `migration` template: a Markov chain of customers who lapse and return."""

from workbook_builder.sheets.migration.assembly import layout
from workbook_builder.sheets.migration.settings import complete, scenario
from workbook_builder.sheets.money_scenarios import MONEY_EDGES
from workbook_builder.sheets.template import Label, Template
from workbook_builder.spec.migration import MigrationSpec

TEMPLATE = Template(
    MigrationSpec,
    "migration_model.xlsx",
    complete,
    layout,
    scenario,
    len(MONEY_EDGES),
    labels={
        "discount_rate": Label("input", r"discount|^d$|interest"),
        "customer_equity": Label("result", r"equity|total value"),
        "state_value": Label("series", r"\b(clv|c?ltv)\b|value"),
    },
    sums_to_the_horizon=("state_value", "customer_equity"),
)
