"""What each kind of symptom provides."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from triage.model.header import SymptomTable
from triage.model.observation import Observation, Outcome, Raised
from triage.model.progress import Notes
from triage.model.symptom import Symptom


class CannotLearn(Exception):
    """The failure is not one that can serve as a symptom. The message says why."""


class Reported(NamedTuple):
    """What a symptom is learned from."""

    run: Observation
    runs: Sequence[Observation]
    """All those of the reporter's environment, the oldest first."""
    sought: SymptomTable
    source_of: Callable[[str], str]
    """Reads a frame's file."""
    notes: Notes


class Judgement(NamedTuple):
    outcome: Outcome
    error: Raised | None = None
    """What shows the symptom, or the failure that came in its place."""
    remark: str | None = None
    """What a reader should know about a pass."""
    output: str | None = None


class Kind(Protocol):
    def learn(self, reported: Reported) -> Sequence[Symptom]:
        """The symptoms of this kind that it shows, the likeliest to be meant first."""

    def judge(self, symptom: Any, observation: Observation) -> Judgement:
        """For a run that started and, unless the symptom is a hang, ended by itself."""
