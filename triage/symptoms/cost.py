"""Time or memory as the symptom. One run says only what it cost: `search.comparison` says whether that is more."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Final

from triage.model.observation import Observation, Outcome, Raised
from triage.model.symptom import Cost
from triage.symptoms.endings import ending_of, falls_short
from triage.symptoms.error import relays_a_status
from triage.symptoms.protocol import CannotLearn, Judgement, Reported

_PARTS: Final = ("work", "imports")
_CPU_BOUND = 0.75
# Imports are a question of their own from this share of the whole, and from this many seconds or megabytes.
_TELLING_SHARE = 0.2
_TELLING_IMPORTS = {"cpu": 0.05, "elapsed": 0.05, "memory": 25}


def learn(reported: Reported) -> list[Cost]:
    run, sought = reported.run, reported.sought
    if run.errors and run.errors[0].test is None and not relays_a_status(run.errors[0]):
        raise CannotLearn("it fails before its end. To ask about that error, leave out the symptom")
    ending = ending_of(run)
    whole = [each.readings for each in reported.runs if not falls_short(each, ending)]
    parts = []
    for part in _PARTS:
        used = [usage for each in whole if (usage := getattr(each, part))]
        is_cpu_bound = any(each.cpu >= _CPU_BOUND * each.elapsed for each in used)
        timed = Cost(part, "cpu" if is_cpu_bound else "elapsed", sought.factor, ending)
        parts.append(replace(timed, gauge="memory") if sought.kind == "memory" else timed)
    work, imports = (min(values_of(part, reported.runs)) for part in parts)
    is_telling = imports >= max(_TELLING_SHARE * (work + imports), _TELLING_IMPORTS[parts[1].gauge])
    return parts if is_telling else parts[:1]


def judge(symptom: Cost, observation: Observation) -> Judgement:
    """A whole run counts as the bug until it has been compared."""
    if short := falls_short(observation, symptom.ending):
        return short
    return Judgement(Outcome.BUG, Raised("", describe(symptom, value_of(symptom, observation))))


def value_of(symptom: Cost, run: Observation) -> float:
    return float(getattr(getattr(run.readings, symptom.part), symptom.gauge))


def values_of(symptom: Cost, runs: Sequence[Observation]) -> list[float]:
    return [value_of(symptom, each) for each in runs if not falls_short(each, symptom.ending)]


def describe(symptom: Cost, value: float) -> str:
    amount = {
        "cpu": f"{value:.3g} s of CPU time",
        "elapsed": f"{value:.3g} s",
        "memory": f"{value:,.0f} MB of memory",
    }[symptom.gauge]
    return f"its imports take {amount}" if symptom.part == "imports" else f"takes {amount}"
