"""The one exception that users are meant to see, and help with wording it."""

import re
from collections.abc import Iterable

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class InputError(ValueError):
    """Bad input. The message gives the cause and the remedy; the command exits with status 2."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known word, or all of them when none is near."""
    from difflib import get_close_matches

    choices = list(known)
    near = get_close_matches(word, choices, n=1) or [
        each for each in choices if word and word in each
    ]
    return f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(choices)}."


def printable(words: str) -> str:
    """A cell's text must not steer the terminal, or start a line that CI reads as a command."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], words)
