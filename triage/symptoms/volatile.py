"""What in a run's output depends on when and where it ran. Two runs in one second would not give it away."""

import re
from datetime import UTC, timedelta

from triage.model.observation import Observation
from triage.model.symptom import VARIES

_ALWAYS = re.compile(
    r"\b0x[0-9a-fA-F]{9,}\b"
    r"""|(?<![^\s'"(=\[])/[^\s'"]{0,300}?/(?:triage-\w{8}|envs/[0-9a-f]{10})\b[^\s'",)\]]*"""
    r"|(?<![\w.])\d+\.\d+(?= ?(?:[mnuµ]?s|secs?|seconds|it/s)\b)"
)
_DURATION = re.compile(r"\b((?:took|elapsed|duration)\b[^\d\n]{0,12})\d[\d.:e-]*", re.IGNORECASE)
_CLOCK = re.compile(r"(?<![\d:])(\d\d):(\d\d):(\d\d)(?:[.,]\d+)?")
_EPOCH = re.compile(r"(?<![\w.])(\d{10})(?:\.?\d+)?\b")
_DAY = 24 * 3600
_SLACK = 5


def without_volatile(text: str, run: Observation) -> str:
    """A date or a time counts only if it is that of the run, since others may be the very result."""
    moments = (run.observed_at.astimezone(UTC), run.observed_at.astimezone())
    length = run.seconds + 2 * _SLACK

    def clock(found: re.Match[str]) -> str:
        shown = int(found[1]) * 3600 + int(found[2]) * 60 + int(found[3])
        ends = (each.hour * 3600 + each.minute * 60 + each.second + _SLACK for each in moments)
        return VARIES if any((end - shown) % _DAY <= length for end in ends) else found[0]

    def epoch(found: re.Match[str]) -> str:
        return VARIES if 0 <= run.observed_at.timestamp() + _SLACK - int(found[1]) <= length else found[0]

    text = _EPOCH.sub(epoch, _CLOCK.sub(clock, _DURATION.sub(rf"\1{VARIES}", _ALWAYS.sub(VARIES, text))))
    for day in {(each - timedelta(seconds=back)).date() for each in moments for back in (0, length)}:
        text = text.replace(str(day), VARIES).replace(f"{day:%a %b} {day.day:2}", VARIES)
    return _without_versions(text, run)


def _without_versions(text: str, run: Observation) -> str:
    """A program that prints a package's version would differ in every release. `2.0` may be any number."""
    for name, version in {**run.key.lock.packages, "python": str(run.key.lock.python.version)}.items():
        if version in text:
            label = "" if version.count(".") > 1 else rf"(?:{re.escape(name)}|version)\W{{1,4}}v?"
            text = re.sub(rf"(?i)({label})(?<![\d.]){re.escape(version)}(?!\.?\d)", rf"\1{VARIES}", text)
    return text
