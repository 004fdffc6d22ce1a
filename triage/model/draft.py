"""The script that was made from a report, as a finding shows it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Draft:
    script: str
    dependencies: tuple[str, ...]
    changes: tuple[str, ...] = ()
    """Each thing that was supplied or replaced, in words."""
    shortest: str = ""
    """The least of it that was seen to fail on the bad side of the boundary, and to work on the good side."""
