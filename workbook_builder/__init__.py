"""Customer-lifetime-value workbooks in live Excel formulas, checked against a numpy oracle."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbook_builder.errors import InputError

if TYPE_CHECKING:
    from workbook_builder.building import Built, build
    from workbook_builder.checking.diffing import diff
    from workbook_builder.checking.entry import assert_right, check
    from workbook_builder.checking.foreign.draft_map import draft_map
    from workbook_builder.checking.report import Finding, Report
    from workbook_builder.fitting import Fit, fit
    from workbook_builder.starting import init, templates
    from workbook_builder.teaching.grading import Grades, Submission, grade
    from workbook_builder.teaching.pack import Pack, teach

__all__ = [
    "Built",
    "Finding",
    "Fit",
    "Grades",
    "InputError",
    "Pack",
    "Report",
    "Submission",
    "assert_right",
    "build",
    "check",
    "diff",
    "draft_map",
    "fit",
    "grade",
    "init",
    "teach",
    "templates",
]

# Loaded on first use, so that each command pays only for its own imports.
_HOMES = {
    "building": ("Built", "build"),
    "checking.diffing": ("diff",),
    "checking.entry": ("assert_right", "check"),
    "checking.foreign.draft_map": ("draft_map",),
    "checking.report": ("Finding", "Report"),
    "fitting": ("Fit", "fit"),
    "starting": ("init", "templates"),
    "teaching.grading": ("Grades", "Submission", "grade"),
    "teaching.pack": ("Pack", "teach"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
