"""The two ways in which a command ends without an answer."""

import difflib
import re
from collections.abc import Iterable


class TriageError(Exception):
    exit_status: int


class BadInput(TriageError):
    """Something that the user wrote is wrong."""

    exit_status = 2


class MachineFault(TriageError):
    """The machine or the network prevented an answer. Never a fact about a release."""

    exit_status = 3


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing when none is near."""
    near = difflib.get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean {near[0]!r}?" if near else ""


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]+@", "****@", text)
