"""Completing the settings for varying spend, and varying them for a check."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any, TypeVar

from workbook_builder.errors import InputError
from workbook_builder.oracle.spend import GammaGamma
from workbook_builder.sheets.money_scenarios import between
from workbook_builder.spec.risk import GAMMA_GAMMA, RiskSpec

S = TypeVar("S", bound=RiskSpec)


def spend_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with each package named and the gamma-gamma fitted if its data was read."""
    settings = dict(given)
    if flows := settings.get("package_cash_flows"):
        settings["packages"] = settings.get("packages") or tuple(
            f"Package {n}" for n in range(1, len(flows) + 1)
        )
        if bool(settings.get("package_gammas")) != bool(settings.get("package_deltas")):
            raise InputError(
                "A package's own retention needs both package_gammas and package_deltas."
            )
        for key in ("package_gammas", "package_deltas"):
            settings[key] = settings.get(key) or (None,) * len(flows)
        if abs((total := sum(settings.get("package_shares") or [1])) - 1) > 1e-6:
            raise InputError(f"package_shares add up to {total:.2%}. Make them add up to 100%.")
    if spending := settings.pop("spending", None):
        amounts, payments, set_aside = spending
        fitted = vars(GammaGamma.fit(amounts, payments)).values()
        settings |= {
            key: float(f"{value:.6g}") for key, value in zip(GAMMA_GAMMA, fitted, strict=True)
        }
        settings["spend_source"] = (
            f"Snapshot: fitted to {len(amounts):,} customers ({set_aside:,} had paid nothing)"
        )
    return settings


def with_random_spend(spec: S, random: Random) -> S:
    def each(key: str, low: float, high: float, often: float = 1) -> tuple[Any, ...]:
        return tuple(
            between(random, low, high) if random.random() < often else None for _ in spec.value(key)
        )

    varied = replace(
        spec,
        package_cash_flows=each("package_cash_flows", 1, 500),
        package_shares=each("package_shares", 0.05, 1),
        package_counts=each("package_counts", 1, 900),
        package_gammas=each("package_gammas", 0.2, 5, 0.8),
        package_deltas=each("package_deltas", 0.5, 20, 0.8),
    )
    if spec.spend_p is None:
        return varied
    return replace(
        varied,
        spend_p=between(random, 1, 20),
        spend_q=between(random, 1.3, 12),
        spend_gamma=between(random, 1, 200),
    )
