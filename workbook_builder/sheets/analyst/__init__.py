"""The `analyst` template: a user's own customers, in a workbook that refits itself."""

from workbook_builder.sheets.analyst.assembly import layout
from workbook_builder.sheets.analyst.scenarios import EDGES, scenario
from workbook_builder.sheets.analyst.settings import complete
from workbook_builder.sheets.template import Template
from workbook_builder.spec.analyst import AnalystSpec

TEMPLATE = Template(
    AnalystSpec,
    "customer_value.xlsx",
    complete,
    layout,
    scenario,
    len(EDGES),
    tolerance=1e-7,  # an iterated fit, and GAMMALN, keep fewer digits than plain sums
    takes_data=True,
)
