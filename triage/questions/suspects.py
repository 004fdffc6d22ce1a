"""The packages that the failing run used, and those that it points at."""

from collections.abc import Mapping, Sequence

from triage.model.names import distribution
from triage.model.observation import SCRIPT, Frame, Raised
from triage.model.subject import Command
from triage.model.symptom import missing_module
from triage.oracle.oracle import Oracle
from triage.search.suspects import Suspects, rank_suspects


def used_in(oracle: Oracle) -> Mapping[str, Sequence[str]]:
    """The packages that the failing run used, each with its top folders."""
    if not (oracle.judge.sighting and (seen := oracle.judge.sighting.observation)):
        return {}
    missing = {distribution(module) for error in seen.errors if (module := missing_module(error))}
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
