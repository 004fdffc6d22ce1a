"""The packages that the failing run used, and those that it points at."""

import re
from collections.abc import Mapping, Sequence

from triage.model.lock import Lock
from triage.model.names import distribution
from triage.model.observation import SCRIPT, Frame, Raised, Result
from triage.model.subject import Command
from triage.model.symptom import missing_module
from triage.oracle.oracle import Oracle
from triage.questions.missing_name import owner_of_the_name
from triage.search.suspects import Suspects, rank_suspects
from triage.symptoms.working import why_not


def used_in(oracle: Oracle) -> Mapping[str, Sequence[str]]:
    """The packages that the failing run used, each with its top folders."""
    if not (oracle.judge.sighting and (seen := oracle.judge.sighting.observation)):
        return {}
    missing = {distribution(module) for error in seen.errors if (module := missing_module(error))}
    # A module whose import failed is not among those that were loaded.
    framed = (
        frame.file.partition("/")[0] for error in seen.errors for frame in error.frames if not frame.is_own
    )
    missing |= {distribution(top.removesuffix(".py")) for top in framed}
    # Older releases did not record what a scenario imported.
    guessed = (
        seen.key.lock.packages.keys() & missing
        if seen.imported or oracle.subject.is_command
        else seen.key.lock.packages
    )
    return {**{name: (name.replace("-", "_"),) for name in guessed}, **seen.imported}


def suspects_of(oracle: Oracle) -> Suspects:
    seen, program = oracle.judge.sighting, oracle.subject.program
    if not (seen and seen.observation and seen.error):
        return Suspects([], [])
    chain = [each for each in seen.observation.errors if each.test == seen.error.test and each != seen.error]
    if oracle.subject.watch and not seen.error.frames:
        # With no place to point at, what the script itself imports is the likeliest.
        script = f"./{program.script}" if isinstance(program, Command) else SCRIPT
        chain.append(Raised("", frames=(Frame(script, 0, ""), *oracle.judge.leads)))
    return rank_suspects([seen.error, *chain], used_in(oracle), program.source_of, oracle.subject.name)


def _named_in(failure: Result, packages: Sequence[str]) -> list[str]:
    words = {word.replace("_", "-") for word in re.findall(r"[\w-]+", why_not(failure).lower())}
    return [name for name in packages if name in words]


def suspects_between(
    oracle: Oracle, failing: Result, good: Lock, differing: Sequence[str], *, with_runner: bool = True
) -> tuple[list[str], int]:
    """Those that differ from a good environment, the likeliest first, and how many the failure points at."""
    seen, bad = failing.observation, failing.lock

    def leap(name: str) -> tuple[bool, bool, bool]:
        old, new = good.version_of(name), bad and bad.version_of(name)
        is_used = bool(seen and name in seen.imported)
        return (
            not is_used,
            not (old and new and old.major != new.major),
            not (old and new and old.minor != new.minor),
        )

    by_leap = sorted(differing, key=leap)
    named = _named_in(failing, by_leap)
    if not (seen and failing.error):
        return list(dict.fromkeys([*named, *by_leap])), len(named)
    used = {name: seen.imported.get(name, (name.replace("-", "_"),)) for name in by_leap}
    chain = [
        failing.error,
        *(each for each in seen.errors if each.test == failing.error.test and each != failing.error),
    ]
    suspects = rank_suspects(chain, used, oracle.subject.program.source_of, oracle.subject.name)
    likely = [
        owner_of_the_name(oracle, failing),
        *suspects.pointed,
        *named,
        *[oracle.subject.name] * with_runner,
    ]
    first = [name for name in dict.fromkeys(likely) if name in used]
    return list(dict.fromkeys([*filter(None, first), *suspects.ranked])), len(first)
