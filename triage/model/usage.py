"""What a run used, and the figure that several runs give."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import median_low
from typing import NamedTuple


@dataclass(frozen=True)
class Usage:
    """Of one part of a run, with its child processes."""

    cpu: float
    elapsed: float
    """Seconds on the clock, less those spent waiting for a free core."""
    memory: float
    """The peak, in megabytes, with that of the GPUs."""


class Sample(NamedTuple):
    at: datetime
    value: float


def typical(samples: Sequence[Sample]) -> float:
    """Of two, the lower: a busy machine only ever adds."""
    return median_low(sample.value for sample in samples)


@dataclass(frozen=True)
class Measure:
    value: float
    unit: str
    runs: int

    def __str__(self) -> str:
        return f"{self.value:,.0f} {self.unit}" if self.value >= 100 else f"{self.value:.3g} {self.unit}"
