"""A value as its cell shows it, for the number formats that the sheets use."""

import re

from workbook_builder.layout.parts import GENERAL

_FORMAT = re.compile(r'(?:"(?P<sign>[^"]*)")?(?P<digits>[#,0]+)(?:\.(?P<places>[0#]+))?(?P<pc>%?)$')


def as_shown(value: object, number_format: str = GENERAL) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return "empty" if value is None else str(value)
    match = _FORMAT.search(number_format)
    if not match:
        return f"{value:.12g}"
    grouping, places = "," * ("," in match["digits"]), len(match["places"] or "")
    digits = f"{abs(value):{grouping}.{places}{match['pc'] or 'f'}}"
    return f"{'-' * bool(value < 0)}{match['sign'] or ''}{digits}"
