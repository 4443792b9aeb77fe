"""Native charts, with their saved points."""

from itertools import cycle
from typing import Any

from workbook_builder.layout import Axis, Chart, Range, Series
from workbook_builder.layout.parts import CHART_ROWS
from workbook_builder.xlsx.theme import FONT, GREY, NAVY, RULE, SERIES_COLOURS

WIDTH = 660
ROW_PIXELS = 20
_TYPES = {
    "columns": "column",
    "line": "line",
    "dashes": "line",
    "stems": "scatter",
    "curve": "scatter",
}
_TEXT = {"name": FONT, "size": 9, "color": GREY, "bold": False}


def draw(workbook: Any, chart: Chart) -> Any:
    by_kind: dict[str, Any] = {}
    for series, colour in zip(chart.series, cycle(SERIES_COLOURS)):
        if (kind := _TYPES[series.kind]) not in by_kind:
            by_kind[kind] = workbook.add_chart({"type": kind})
        by_kind[kind].add_series(
            {
                "name": series.name.lstrip("=").replace(
                    "!", "\u01c3"
                ),  # or it is read as a reference
                "categories": chart.x and str(chart.x.area),
                "categories_data": chart.x and _points(chart.x),
                "values": str(series.values.area),
                "values_data": _points(series.values),
                **_marks(series, colour),
            }
        )
    drawn, *overlays = by_kind.values()
    for overlay in overlays:
        drawn.combine(overlay)
    title_font = {"name": FONT, "size": 12, "color": NAVY}
    drawn.set_title({"name": chart.title, "name_font": title_font, "overlay": False})
    x_axis = _axis(chart.x_axis) | {"major_gridlines": {"visible": False}}
    if "scatter" not in by_kind and len(chart.series[0].values.values) > 30:
        step = len(chart.series[0].values.values) // 16 * 2
        x_axis |= {"interval_unit": step, "interval_tick": step}
        x_axis["num_font"] = _TEXT | {"rotation": -45}
    drawn.set_x_axis(x_axis)
    grid = {"visible": True, "line": {"color": RULE, "width": 0.5}}
    drawn.set_y_axis(_axis(chart.y_axis) | {"major_gridlines": grid, "line": {"none": True}})
    drawn.set_legend({"position": "bottom", "font": _TEXT, "none": len(chart.series) == 1})
    drawn.set_chartarea({"border": {"color": RULE}})
    drawn.set_size({"width": WIDTH, "height": CHART_ROWS * ROW_PIXELS})
    return drawn


def _points(cells: Range) -> list[float | str | None]:
    return [None if each == "" else each for each in cells.values.tolist()]


def _axis(axis: Axis) -> dict[str, Any]:
    return {
        "name": axis.title,
        "name_font": _TEXT | {"size": 10},
        "num_font": _TEXT,
        "num_format": axis.number,
        "max": axis.top,
        "label_position": "low",
        "line": {"color": GREY},
    }


def _marks(series: Series, colour: str) -> dict[str, Any]:
    solid = {"color": colour}
    if series.kind == "columns":
        return {"fill": solid, "gap": 15}
    if series.kind == "line":
        return {"line": solid | {"width": 2}}
    if series.kind == "dashes":
        return {"line": solid | {"width": 1.25, "dash_type": "dash"}}
    marker = {"type": "circle", "size": 4, "fill": solid, "border": solid}
    if series.kind == "curve":
        return {"marker": marker, "line": solid | {"width": 2}}
    # An error bar of 100% draws each point's stem down to the axis.
    stem = {"type": "percentage", "value": 100, "direction": "minus", "end_style": 0}
    return {
        "marker": marker,
        "y_error_bars": stem | {"line": solid | {"width": 2}},
    }
