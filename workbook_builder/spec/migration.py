"""The settings of the `migration` template."""

from dataclasses import dataclass

from workbook_builder.errors import InputError
from workbook_builder.spec.base import CHANCE, MONEY, DiscountedSpec, require_one_each, setting
from workbook_builder.spec.kinds import Number, Several, Text

MAX_STATES = 60


@dataclass(frozen=True, kw_only=True)
class MigrationSpec(DiscountedSpec):
    template = "migration"

    states: tuple[str, ...] = setting(Several(Text(), 2, MAX_STATES))
    transitions: tuple[tuple[float, ...], ...] = setting(
        Several(Several(CHANCE, 2, MAX_STATES), 2, MAX_STATES)
    )
    state_cash_flows: tuple[float, ...] = setting(Several(MONEY, 2, MAX_STATES))
    state_customers: tuple[float, ...] = setting(Several(Number(0, 1e10), 2, MAX_STATES))

    def __post_init__(self) -> None:
        require_one_each(self, "states", "transitions", "state_cash_flows", "state_customers")
        for state, row in zip(self.states, self.transitions, strict=True):
            if len(row) != len(self.states):
                raise InputError(
                    f"The transitions from {state} have {len(row)} entries. Give one for each "
                    "state."
                )
