"""What the database holds about one subject."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stored:
    id: str
    saved: bool = False
    title: str | None = None
    headline: str | None = None
    """None where it was run but never bisected."""
    observations: int = 0
