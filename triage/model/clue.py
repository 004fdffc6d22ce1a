"""What the source suggests to the search."""

from collections.abc import Sequence
from dataclasses import dataclass

ABSENT = "absent"
"""The fingerprint of code that a release does not have."""


@dataclass(frozen=True)
class Clue:
    """A guess that one piece of code decides the outcome: its fingerprint in each release, where known."""

    values: Sequence[str | None]
    weight: float
