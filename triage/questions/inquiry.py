"""What the steps of one question share: the oracle, and the environment that its cells depart from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.model.finding import Axis
from triage.model.lock import Way
from triage.model.observation import Result
from triage.model.pins import Pins, describe_move
from triage.oracle.locker import Cell
from triage.oracle.oracle import Oracle


@dataclass(frozen=True)
class Inquiry:
    oracle: Oracle
    base: Baseline
    holds: Pins = field(default_factory=dict)
    """Versions that never move."""
    full: bool = False
    prereleases: bool = False
    exact_edges: bool = False
    earlier_axes: Sequence[Axis] = ()
    """The last finding's. Starting from their cells, only what is new needs probes."""
    hunches: Mapping[str, Sequence[Version]] = field(default_factory=dict)
    """Releases to try first, such as the sides of a known bug's boundaries."""
    said_to_work: Mapping[str, str] = field(default_factory=dict)

    def asking(self, oracle: Oracle) -> Self:
        return replace(self, oracle=oracle)

    def holding(self, pins: Pins) -> Self:
        return replace(self, holds={**self.holds, **pins})

    def cell(self, pins: Pins, way: Way = Way.LOOSENED) -> Cell:
        return Cell(self.base, pins, way, holds=self.holds)

    def outcome(self, pins: Pins, way: Way = Way.LOOSENED) -> Result:
        return self.oracle.outcome(self.cell(pins, way), describe_move(pins or self.holds))


class Searched(NamedTuple):
    oracle: Oracle
    """The search may have narrowed the symptom, as to one of several failing tests."""
    axes: Sequence[Axis] = ()
    cleared: Sequence[str] = ()
    """Where no package was found to matter: those that were moved in vain."""
