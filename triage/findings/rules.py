"""Rules as data. The site's `rules.js` evaluates the very same values, so a rule is written only once.

A rule is True, False, or a tuple that begins with its operator. Its patterns must suit JavaScript too.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar

Rule = bool | tuple[Any, ...]
Facts = Mapping[str, Sequence[str]]
"""What is known of a pasted error. A rule holds for a fact if it holds for any of its values."""

_Answer = TypeVar("_Answer")
Cases = Sequence[tuple[Rule, _Answer]]
"""The first whose rule holds gives the answer."""


def all_of(*rules: Rule) -> Rule:
    return _joined("all", rules, unless=False)


def any_of(*rules: Rule) -> Rule:
    return _joined("any", rules, unless=True)


def _joined(operator: str, rules: Sequence[Rule], *, unless: bool) -> Rule:
    if unless in rules:
        return unless
    parts = list(dict.fromkeys(each for each in rules if not isinstance(each, bool)))
    return (operator, *parts) if parts[1:] else parts[0] if parts else not unless


def no(rule: Rule) -> Rule:
    return not rule if isinstance(rule, bool) else ("not", rule)


def is_in(fact: str, values: Iterable[str]) -> Rule:
    return ("is", fact, *listed) if (listed := sorted(set(values))) else False


def has(fact: str, pattern: str = ".") -> Rule:
    return ("has", fact, pattern)


def begins(fact: str, text: str) -> Rule:
    return ("begins", fact, text)


def opens(fact: str, text: str, shortest: int) -> Rule:
    """The fact is this text, cut off after at least so many characters."""
    return ("opens", fact, text, shortest) if len(text) >= shortest else False


def holds(rule: Rule, facts: Facts) -> bool:
    match rule:
        case bool():
            return rule
        case ("all", *parts):
            return all(holds(each, facts) for each in parts)
        case ("any", *parts):
            return any(holds(each, facts) for each in parts)
        case ("not", part):
            return not holds(part, facts)
        case ("is", fact, *values):
            return any(each in values for each in facts[fact])
        case ("has", fact, pattern):
            return any(map(_compiled(pattern).search, facts[fact]))
        case ("begins", fact, text):
            return any(each.startswith(text) for each in facts[fact])
        case ("opens", fact, text, shortest):
            return any(len(each) >= shortest and text.startswith(each) for each in facts[fact])
    raise ValueError(rule)


def decide(cases: Cases[_Answer], facts: Facts) -> _Answer | None:
    return next((answer for rule, answer in cases if holds(rule, facts)), None)


_compiled = lru_cache(maxsize=4096)(re.compile)
