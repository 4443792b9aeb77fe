"""The settings of the sheets on risk, which the `paper` and `analyst` templates share."""

from dataclasses import dataclass

from workbook_builder.errors import InputError
from workbook_builder.spec.base import CHANCE, MONEY, ValuationSpec, require_one_each, setting
from workbook_builder.spec.kinds import Number, Several, Text

MAX_PACKAGES = 12
SHAPE = Number(0.001, 1e6)
GAMMA_GAMMA = ("spend_p", "spend_q", "spend_gamma")
_SHAPES = Several(SHAPE, 0, MAX_PACKAGES, blanks=True)


@dataclass(frozen=True, kw_only=True)
class RiskSpec(ValuationSpec):
    packages: tuple[str, ...] = setting(Several(Text(), 0, MAX_PACKAGES), default=())
    package_cash_flows: tuple[float, ...] = setting(Several(MONEY, 0, MAX_PACKAGES), default=())
    package_shares: tuple[float, ...] = setting(Several(CHANCE, 0, MAX_PACKAGES), default=())
    package_counts: tuple[float, ...] = setting(
        Several(Number(0, 1e9), 0, MAX_PACKAGES), default=()
    )
    package_gammas: tuple[float | None, ...] = setting(_SHAPES, default=())
    package_deltas: tuple[float | None, ...] = setting(_SHAPES, default=())

    spend_p: float | None = setting(Number(0.01, 1e4), default=None)
    spend_q: float | None = setting(Number(0.01, 1e3), default=None)
    spend_gamma: float | None = setting(Number(1e-6, 1e12), default=None)
    spend_source: str = ""
    """How the gamma-gamma's parameters were fitted, if they were."""

    def __post_init__(self) -> None:
        lists = [key for key in self.kinds() if key.startswith("package_") and self.value(key)]
        if lists or self.packages:
            if bool(self.package_shares) == bool(self.package_counts):
                raise InputError(
                    "Packages need package_shares or package_counts. Give one of them."
                )
            require_one_each(self, "packages", "package_cash_flows", *lists)
            if self.package_shares and not any(self.package_shares):
                raise InputError("package_shares are all 0. Make them add up to 100%.")
        given = [key for key in GAMMA_GAMMA if self.value(key) is not None]
        if 0 < len(given) < len(GAMMA_GAMMA):
            raise InputError(f"The gamma-gamma model needs all of {', '.join(GAMMA_GAMMA)}.")
        if self.spend_q is not None and self.spend_q <= 1:
            raise InputError(
                f"With spend_q = {self.spend_q:.4g}, spend has no finite mean. Give a spend_q "
                "above 1, or use packages."
            )
