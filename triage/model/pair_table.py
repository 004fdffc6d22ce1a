"""Which releases of one package work with which of another."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from functools import cached_property
from typing import Literal, Self

from pydantic import model_validator

Versions = tuple[str, str]


class Mark(StrEnum):
    """A cell, as one letter. Upper case was run."""

    WORKS = "P"
    FAILS = "F"
    INFERRED_WORKS = "p"
    INFERRED_FAILS = "f"
    RULED_OUT = "-"
    """The packages' own requirements forbid the pair."""
    UNKNOWN = "?"

    @property
    def works(self) -> bool:
        return self in (Mark.WORKS, Mark.INFERRED_WORKS)

    @property
    def fails(self) -> bool:
        return self in (Mark.FAILS, Mark.INFERRED_FAILS)

    @property
    def is_inferred(self) -> bool:
        return self in (Mark.INFERRED_WORKS, Mark.INFERRED_FAILS)


@dataclass(frozen=True)
class TableRun:
    """The evidence for one cell. It holds nothing of the machine, so that it can be published."""

    versions: Versions
    works: bool | None
    """None where it could not be installed or run."""
    error: str = ""
    day: date | None = None
    python: str = ""
    as_of: datetime | None = None
    """The other packages are those that had been released by then."""
    lock: str = ""
    """Requirements, with spaces between them."""
    tried_older: bool = False
    """Whether it also failed with the other packages as of the older release's day."""
    held: tuple[str, ...] = ()
    """What had to be kept at the older release's day for it to work."""
    given: tuple[str, ...] = ()
    """Limits on other packages without which it fails, such as `numpy<2`."""


@dataclass(frozen=True)
class PairTable:
    name: str
    title: str
    packages: Versions
    ranges: Versions
    minors: bool
    """Whether it has only the last patch of each minor release."""
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    marks: tuple[str, ...]
    """For each release of the first package, a letter for each of the second."""
    runs: tuple[TableRun, ...]
    setting: str
    """A digest of the code, the requirements and the kind of machine. Runs of another setting are not reused."""
    device: str
    platform: str
    requirements: tuple[str, ...] = ()
    """What the subject asks for by name, with extras and without versions."""
    script: str = ""
    conflicts: Mapping[str, str] = field(default_factory=dict)
    """Why pairs are ruled out, by `ROW COLUMN`. Only the first of each stretch of a row is kept."""
    format: Literal[1] = 1

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if [len(row) for row in self.marks] != [len(self.columns)] * len(self.rows):
            raise ValueError("its marks do not fit its rows and columns")
        if unknown := set("".join(self.marks)) - set(Mark):
            raise ValueError(f"{min(unknown)!r} is not a mark")
        return self

    def cells(self) -> Iterator[tuple[Versions, Mark]]:
        for row, letters in zip(self.rows, self.marks, strict=True):
            for column, letter in zip(self.columns, letters, strict=True):
                yield (row, column), Mark(letter)

    @cached_property
    def run_at(self) -> dict[Versions, TableRun]:
        return {run.versions: run for run in self.runs}

    @property
    def day(self) -> date | None:
        return max((run.day for run in self.runs if run.day), default=None)
