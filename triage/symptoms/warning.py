"""A warning as the symptom, whether `warnings` or `logging` emits it."""

import re
import shlex
from collections.abc import Sequence

from triage.model.observation import Observation, Outcome, Raised
from triage.model.symptom import Warned, gist
from triage.symptoms.endings import ending_of, falls_short
from triage.symptoms.error import find
from triage.symptoms.protocol import CannotLearn, Judgement, Reported

# What a user sees is likelier to be meant than what Python hides.
_OBSCURITY = {
    "DeprecationWarning": 1,
    "PendingDeprecationWarning": 2,
    "ImportWarning": 3,
    "ResourceWarning": 4,
}
_MOST_LISTED = 3
_LEAST_WORDS = 3


def learn(reported: Reported) -> list[Warned]:
    declared, emitted = reported.sought.declared, reported.run.readings.warnings
    distinct = {_identity(each): each for each in sorted(emitted, key=_obscurity)[::-1]}
    ranked = sorted(distinct.values(), key=lambda each: (_obscurity(each), emitted.index(each)))
    chosen = find(declared, ranked) if declared else next(iter(ranked), None)
    if not chosen:
        others = f". It gives {_listed(ranked)}" if ranked else ""
        raise CannotLearn(f"it gives no warning{f' that is {declared}' if declared else ''}{others}")
    if ranked[1:] and not declared:
        reported.notes.add(
            f"Of {len(ranked)} warnings, this one was taken: {_listed([chosen])}. "
            f"It also gives {_listed(ranked[1:])}. "
            f"Choose another with --message, as in --message {shlex.quote(_telling_words(ranked[1], ranked))}."
        )
    return [Warned(*_identity(chosen), declared, ending_of(reported.run))]


def judge(symptom: Warned, observation: Observation) -> Judgement:
    emitted = observation.readings.warnings
    worded_alike = [each for each in emitted if _identity(each)[1] == symptom.gist]
    shown = (
        find(symptom.declared, emitted)
        if symptom.declared
        else next((each for each in worded_alike if each.exception == symptom.category), None)
    )
    if shown:
        return Judgement(Outcome.BUG, shown)
    remark = f"says the same as a {worded_alike[0].exception}" if worded_alike else None
    return falls_short(observation, symptom.ending) or Judgement(Outcome.PASS, remark=remark)


def _identity(warning: Raised) -> tuple[str, str]:
    return warning.exception, gist(warning.exception, warning.message)


def _obscurity(warning: Raised) -> int:
    return max((_OBSCURITY.get(kind.removeprefix("builtins."), 0) for kind in warning.ancestry), default=0)


def _listed(warnings: Sequence[Raised]) -> str:
    shown = "; ".join(f"`{' '.join(str(each).split())[:120]}`" for each in warnings[:_MOST_LISTED])
    return shown + (f" and {len(warnings) - _MOST_LISTED} more" if warnings[_MOST_LISTED:] else "")


def _telling_words(warning: Raised, among: Sequence[Raised]) -> str:
    """The shortest beginning of its message that no other has, with numbers left open."""
    words = warning.message.split()
    patterns = (
        re.sub(r"\d+", r"\\d+", re.escape(" ".join(words[:count]))).replace("\\ ", " ")
        for count in range(_LEAST_WORDS, len(words) + 1)
    )
    unique = (each for each in patterns if [w for w in among if re.search(each, w.message)] == [warning])
    return next(unique, warning.exception)
