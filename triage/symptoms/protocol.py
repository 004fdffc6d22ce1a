"""What each kind of symptom provides."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from triage.model.observation import Observation, Outcome, Raised
from triage.model.symptom import Symptom


class CannotLearn(Exception):
    """The failure is not one that can serve as a symptom. The message says why."""


class Judgement(NamedTuple):
    outcome: Outcome
    error: Raised | None = None
    """What shows the symptom, or the failure that came in its place."""


class Kind(Protocol):
    def learn(self, observation: Observation, source_of: Callable[[str], str]) -> Sequence[Symptom]:
        """The symptoms of this kind that it shows, the commonest first. `source_of` reads a frame's file."""

    def judge(self, symptom: Any, observation: Observation) -> Judgement:
        """For a run that started and ended by itself."""
