"""Putting the frame and the cells together."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO
from zipfile import ZipFile

from workbook_builder.layout import Area, Layout, Sheet
from workbook_builder.progress import Progress, silent
from workbook_builder.xlsx import stamp
from workbook_builder.xlsx.archive import add_part
from workbook_builder.xlsx.cells import sheet_rows
from workbook_builder.xlsx.frame import sheet_part, write_frame

_SHEET_DATA = re.compile(rb"<sheetData/>|<sheetData>.*</sheetData>", re.DOTALL)
_DIMENSION = re.compile(rb'<dimension ref="[^"]*"/>')


def write_workbook(
    layout: Layout, record: Mapping[str, Any], file: BinaryIO, progress: Progress = silent
) -> None:
    """Write `layout`, storing `record` with it for the checker to read back."""
    parts, styles = write_frame(layout, stamp.properties(record))
    sheets = {sheet_part(number): sheet for number, sheet in enumerate(layout.sheets, 1)}
    total = sum(block.area.size for sheet in layout.sheets for block in sheet.blocks)
    written = 0

    def with_cells(frame: bytes, sheet: Sheet) -> Iterator[bytes]:
        nonlocal written
        head, tail = _SHEET_DATA.split(frame)
        yield _DIMENSION.sub(f'<dimension ref="{_extent(sheet).address}"/>'.encode(), head)
        yield b"<sheetData>"
        for chunk, cells in sheet_rows(sheet, styles):
            yield chunk
            written += cells
            progress("Writing", written / total)
        yield b"</sheetData>" + tail

    with ZipFile(file, "w") as archive:
        custom = parts.pop(stamp.PART)
        for name, part in parts.items():
            add_part(archive, name, with_cells(part, sheets[name]) if name in sheets else [part])
        head, _, tail = custom.rpartition(stamp.UNSEALED.encode())
        add_part(archive, stamp.PART, [head, stamp.seal(archive.infolist()), tail])


def _extent(sheet: Sheet) -> Area:
    bottom = max(block.area.bottom for block in sheet.blocks)
    return Area(sheet.name, 1, 1, bottom, max(block.area.right for block in sheet.blocks))
