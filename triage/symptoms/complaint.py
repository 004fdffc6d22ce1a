"""What a failing command prints as the symptom, where it raises nothing: a linter's or a formatter's verdict."""

import re
from collections import defaultdict

from triage.model.errors import BadInput
from triage.model.observation import Observation, Outcome, Raised
from triage.model.symptom import Complaint, DeclaredSymptom, gist
from triage.symptoms.error import own_output, relays_a_status
from triage.symptoms.lines import read_lines
from triage.symptoms.protocol import CannotLearn, Judgement, Reported

_FILE = re.compile(r"(?<![\w/.-])(?:\./)?((?:[\w.-]+/)*[\w-][\w.-]*\.[A-Za-z]\w{0,7})\b(?::\d+)*")
_ALARM = re.compile(
    r"error|fatal|fail|invalid|cannot|could not|unable|unknown|not found|no such", re.IGNORECASE
)
_ASIDE = re.compile(r"\bnote:|Warning: |^(---|\+\+\+|-->|File \")|\bconfigfile:")
# A whole number may be the meaning itself, as a status or an error's code is.
_WHOLE_NUMBER = re.compile(r"(?<![\w.:/-])\d{1,4}(?![\w:/-]|\.\d| ?m?s\b)")
_NEVER_BEGAN = re.compile(
    r"/python[\d.]*: (No module named|can't open file)|"
    r"^ERROR: (file or directory )?not found|^=* ?no tests ran|^NO TESTS RAN"
)
_MOST_LINES = 200


def learn(reported: Reported) -> list[Complaint]:
    """Remarks about the user's files, with those that are worded alike together. Or else the last alarm."""
    lines = _lines(reported.run)
    if not lines:
        raise CannotLearn(
            "it raised nothing and printed nothing, and an exit status alone could mean anything"
        )
    if mistake := next(filter(_NEVER_BEGAN.search, lines.values()), None):
        raise BadInput(
            f"The command did not get going: {mistake.rpartition('/bin/')[2]}. "
            "Change it until it fails by itself as you expect, or name another environment with --env."
        )
    alike = defaultdict(list)
    for key, line in lines.items():
        if not _ASIDE.search(line) and any(map(reported.source_of, _FILE.findall(line))):
            alike[_FILE.sub("", key)].append(key)
    located = [key for keys in alike.values() for key in keys][:_MOST_LINES]
    if located:
        groups = sorted(alike.values(), key=len, reverse=True)[:_MOST_LINES]
        return [Complaint(tuple(keys), tuple(key for key in located if key not in keys)) for keys in groups]
    alarms = [key for key in lines if _ALARM.search(key)]
    return [Complaint(((alarms or list(lines))[-1],))]


def judge(symptom: Complaint, observation: Observation) -> Judgement:
    lines = _lines(observation)
    shown = next((lines[key] for key in symptom.lines if key in lines), None)
    if shown:
        return Judgement(Outcome.BUG if observation.failed else Outcome.OTHER, Raised("", shown))
    if not observation.failed:
        return Judgement(Outcome.PASS)
    # A checker that goes on with all its other remarks, and has no new one, got as far as it did before.
    files = {file for key in (*symptom.lines, *symptom.others) for file in _FILE.findall(key)}
    remarks = {key for key in lines if files.intersection(_FILE.findall(key)) and not _ASIDE.search(key)}
    if symptom.others and all(map(relays_a_status, observation.errors)) and remarks == set(symptom.others):
        return Judgement(Outcome.PASS)
    return Judgement(Outcome.OTHER)


def matching(observation: Observation, declared: DeclaredSymptom) -> list[Complaint]:
    lines = _lines(observation) if declared.message and not declared.exception else {}
    keys = tuple(key for key, line in lines.items() if re.search(declared.message or "", line))[:_MOST_LINES]
    return [Complaint(keys)] if keys else []


def last_words(observation: Observation) -> str:
    lines = list(_lines(observation).values())
    alarms = [line for line in lines if _ALARM.search(line)]
    return (list(filter(_FILE.search, alarms)) or alarms or lines or [""])[-1][:200]


def _lines(observation: Observation) -> dict[str, str]:
    """Each line that has a word in it, by what is left of it without positions, paths and measurements."""

    def key(line: str) -> str:
        line = _FILE.sub(r"\1", line)
        has_file = bool(_FILE.search(line))
        marked = line if has_file else _WHOLE_NUMBER.sub(r"__\g<0>__", line)
        return re.sub(r"__(\d+)__", r"\1", gist("", marked))

    lines = [line.text.strip()[:500] for line in read_lines(own_output(observation))]
    return {key(line): line for line in lines if re.search(r"[^\W\d]{2}", line)}
