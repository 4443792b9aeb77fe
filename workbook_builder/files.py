"""Reading text and writing files without ever leaving half of one."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from workbook_builder.errors import InputError

MAX_TOML_BYTES = 1_000_000


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole."""
    target = Path(os.path.realpath(path))  # write through a link, not over it
    draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    except PermissionError as error:
        raise InputError(
            f"Cannot write {path}: it or its folder is read-only, or another program has it open. "
            "Close it, or write somewhere else."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Write somewhere else.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def decode(content: bytes, refusal: str) -> tuple[str, str]:
    """The text, and its encoding."""
    from charset_normalizer import from_bytes

    best = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if best is None:
        raise InputError(refusal)
    return str(best), best.encoding


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TOML_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > MAX_TOML_BYTES:
        raise InputError(f"{path} is over 1 MB, too large for settings. Check the path.")
    text, _ = decode(content, f"{path} is not a text file. Save it as UTF-8 text.")
    if not text.strip():
        raise InputError(f"{path} is empty. Restore it, or check the path.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Write one `key = value` a line, with a decimal "
            'point in numbers, straight quotes round text and percentages ("10%"), and / in paths.'
        ) from error


def write_new(path: Path, content: bytes, force: bool = False) -> None:
    if os.path.lexists(path) and not force:
        raise InputError(
            f"{path} exists. Write somewhere else with -o, or replace it with --force."
        )
    with replacing(path) as file:
        file.write(content)
