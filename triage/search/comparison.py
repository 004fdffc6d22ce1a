"""Whether two things differ in cost, from runs that were made in turn.

A machine's speed drifts, so only neighbouring runs are compared. Each such pair gives the logarithm of a
ratio. Their trimmed mean is put to a t-test, whose variance starts from a guess that is worth two pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import atan, cos, exp, log, pi, sin, sqrt
from statistics import fmean
from typing import NamedTuple

from triage.model.symptom import Cost
from triage.model.usage import Sample, typical

MOST_PAIRS = 20
_SURE = 0.995
_SURE_OF_NONE = 0.98
_STATED = 0.99
_GUESS_WEIGHT = 2
# A step of just the factor is measured as less half the time, so a little less is accepted.
_LENIENCY = 1.125


@dataclass(frozen=True)
class Scale:
    factor: float
    floor: float
    """Below this, all costs are alike."""
    noise: float
    """The spread that is expected of the logarithm of a pair's ratio."""

    @classmethod
    def of(cls, symptom: Cost) -> "Scale":
        floor, noise = (1, 0.03) if symptom.gauge == "memory" else (0.02, 0.15)
        return cls(symptom.factor, floor, min(noise, log(symptom.factor) / 2))

    @property
    def least(self) -> float:
        """The least measured ratio that counts as a step."""
        return max(self.factor / _LENIENCY, sqrt(self.factor))

    @property
    def suspect(self) -> float:
        """From this ratio on, single runs give reason to look closer."""
        return sqrt(self.least)

    def figure(self, samples: Sequence[Sample]) -> float:
        return max(typical(samples), self.floor)


class Comparison(NamedTuple):
    ratio: float
    """The second's cost over the first's."""
    pairs: int
    error: float
    """Of the ratio's logarithm."""
    is_step: bool | None
    """None until it is clear."""
    due: int
    """Which of the two to run next."""

    @property
    def confidence(self) -> float:
        """That the dearer one is dearer. Never above what the model itself deserves."""
        return min(_chance_below(abs(log(self.ratio)) / self.error, _freedom(self.pairs)), _STATED)


def compare(first: Sequence[Sample], second: Sequence[Sample], scale: Scale) -> Comparison:
    # Each one's first run is left out: it is why the two are being compared, and it may have met cold caches.
    runs = sorted((each.at, side, each.value) for side, own in enumerate((first, second)) for each in own[1:])
    differences, waiting, last = list[float](), None, 0
    for _, last, value in runs:
        logarithm = log(max(value, scale.floor))
        if waiting and waiting[0] != last:
            differences.append((logarithm - waiting[1]) * (1 if last else -1))
            waiting = None
        else:
            waiting = last, logarithm
    # A B B A, so that a steady drift favours neither.
    due, count = 1 - last if waiting else last, len(differences)
    if count < 2:
        return Comparison(scale.figure(second) / scale.figure(first), count, 1, None, due)
    ordered, cut = sorted(differences), count // 5
    kept = ordered[cut : count - cut]
    clipped = [min(max(each, kept[0]), kept[-1]) for each in ordered]
    squares = sum((each - fmean(clipped)) ** 2 for each in clipped) + _GUESS_WEIGHT * scale.noise**2
    size, error = abs(fmean(kept)), sqrt(squares / _freedom(count) / len(kept))

    def is_above(ratio: float) -> float:
        return _chance_below((size - log(ratio)) / error, _freedom(count))

    if size >= log(scale.least):
        is_step = True if is_above(1 if count >= MOST_PAIRS else scale.suspect) >= _SURE else None
    else:
        is_step = False if 1 - is_above(scale.factor) >= _SURE_OF_NONE else None
    return Comparison(exp(fmean(kept)), count, error, is_step, due)


def costs_less(
    samples: Sequence[Sample], reporters: Sequence[Sample], scale: Scale, by: float
) -> bool | None:
    """Whether the reporter's environment costs at least `by` times as much. None where more runs would tell."""
    ratio, is_repeated = scale.figure(reporters) / scale.figure(samples), len(samples) > 1
    comparison = compare(samples, reporters, scale)
    if comparison.is_step is not None or comparison.pairs >= MOST_PAIRS:
        return bool(comparison.is_step and comparison.ratio >= by)
    if ratio >= by * scale.factor**2 and is_repeated:
        return True
    return False if ratio <= by / (scale.suspect if is_repeated else scale.factor) else None


def _freedom(pairs: int) -> int:
    return pairs - 2 * (pairs // 5) - 1 + _GUESS_WEIGHT


def _chance_below(t: float, freedom: int) -> float:
    """Student's distribution, by its finite series for whole degrees of freedom."""
    angle, is_odd = atan(t / sqrt(freedom)), freedom % 2
    term, total = cos(angle) if is_odd else 1, 0.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= cos(angle) ** 2 * (power + 1) / (power + 2)
    return 0.5 + ((angle + sin(angle) * total) / pi if is_odd else sin(angle) * total / 2)
