"""Writing the zip archive."""

from collections.abc import Iterable
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from isal import isal_zlib


def add_part(archive: ZipFile, name: str, chunks: Iterable[bytes]) -> None:
    info = ZipInfo(name)  # dated 1980, whatever the day
    info.compress_type = ZIP_DEFLATED
    info.create_system = 0
    with archive.open(info, "w") as part:
        # ISA-L deflates several times as fast as zlib, and zipfile has no public way to choose it.
        setattr(part, "_compressor", isal_zlib.compressobj(1, wbits=-15))  # noqa: B010
        for chunk in chunks:
            part.write(chunk)
