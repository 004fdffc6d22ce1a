"""Changes that got rid of the bug, in words and as commands."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.version import Version

from triage.model.cause import Cause
from triage.model.environment import as_version
from triage.model.finding import Axis, Cell, Option, Trial
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, name_of
from triage.model.subject import Declared, Subject

_TORCHS_OWN = re.compile(r"nvidia-|cuda-|triton\b(?!-)")


class Installation(NamedTuple):
    """What a command needs besides the changed versions, to install what was run."""

    program: Sequence[str] = ("pip",)
    options: Sequence[str] = ()
    also: Sequence[str] = ()
    """New dependencies, of which pip would choose another release."""


def source_words(sources: Sequence[tuple[str, str] | None], *, is_exclusive: bool = True) -> list[str]:
    """pip's options for packages from these sources, where None is the usual index."""
    words = [word for source in dict.fromkeys(sources) if source for word in source]
    # Given an extra index, pip may still take a stranger's package of that name and version from the main one.
    if is_exclusive and len(set(sources)) == 1 and words[:1] == ["--extra-index-url"]:
        words[0] = "--index-url"
    return words


def hopeful_releases(axis: Axis, current: Version, upward: bool, *, only_run: bool) -> list[Version]:
    """Those that might cure it, nearest first. Some that were unavailable are not, once other pins may move."""
    listed = [
        each for each in axis.releases if Version(each) != current and (Version(each) > current) == upward
    ]
    hopeful: list[Version] = []
    previous: Cell | None = None
    for version in listed if upward else reversed(listed):
        cell = axis.cells.get(version)
        is_good = bool(cell and cell.outcome.is_good)
        if only_run:
            worth_it = is_good and not (axis.cells[version].inferred or axis.cells[version].preloaded)
        elif cell and cell.cause is Cause.NO_PYTHON and previous and previous.outcome is Outcome.OTHER:
            # Another Python does not mend what the releases before it failed of.
            continue
        elif cell:
            worth_it = is_good or (
                upward
                and cell.outcome is Outcome.UNAVAILABLE
                and cell.cause not in (Cause.BUILD, Cause.OVER_LIMIT)
            )
        else:
            # Before the first good or blocked release, an unknown one lies between two that failed.
            worth_it = bool(hopeful)
        hopeful += [Version(version)] * worth_it
        previous = cell
    return hopeful


def version_option(
    before: Lock,
    result: Result,
    chosen: Sequence[str],
    requirements: Sequence[Requirement],
    declared: Sequence[Declared],
    installation: Installation,
) -> Option:
    """`chosen` are the packages that were moved on purpose."""
    assert result.lock
    assert result.observation
    lock = result.lock
    differences = sorted(before.differences(lock).items(), key=lambda entry: entry[0] not in chosen)
    changes = {name: new for name, (old, new) in differences if new and (old or name in chosen)}
    extras = {name_of(each): f"[{','.join(sorted(each.extras))}]" for each in requirements if each.extras}

    def pinned(names: Sequence[str]) -> list[str]:
        lines = dict(zip(sorted(lock.packages), lock.requirements(), strict=True))
        return [lines[name].replace(name, name + extras.get(name, ""), 1) for name in names if name != PYTHON]

    steps = []
    for name in chosen:
        old, new = before.version_of(name), lock.version_of(name)
        verb = "upgrade" if old and new and new > old else "downgrade"
        steps.append(f"{verb} {name} to {lock.python.minor if name == PYTHON else new}")
    description, names = " and ".join(steps), list(dict.fromkeys([*changes, *installation.also]))
    command = shlex.join([*installation.program, "install", *pinned(names), *installation.options])
    if PYTHON in changes:
        changes[PYTHON], folder = lock.python.minor, f".venv-{lock.python.minor}"
        # A new interpreter starts empty.
        everything = sorted({*names, *map(name_of, requirements)} & lock.packages.keys())
        command = f"uv venv --python {lock.python.minor} {folder}"
        if everything:
            words = ["uv", "pip", "install", "--python", folder, *pinned(everything), *installation.options]
            command += f" && {shlex.join(words)}"
        if PYTHON not in chosen:
            description += (
                f", which needs a newer Python: {lock.python.minor} in place of {before.python.minor}"
            )
    description = "; ".join([description, *pins_in_the_way(changes, declared)])
    if result.observation.failed and result.outcome is Outcome.PASS:
        description += " (other failures remain)"
    proven = result.outcome is Outcome.PASS
    sentence = description[0].upper() + description[1:]
    option = Option(changes, None, result.outcome, command, sentence, proven, result.observation.id)
    return (
        without_torchs_own(option)
        if "torch" in changes and not any(map(_TORCHS_OWN.match, chosen))
        else option
    )


def without_torchs_own(option: Option) -> Option:
    """torch pins these itself, and only where they exist. On a Mac, naming them would fail."""
    return replace(
        option,
        changes={name: version for name, version in option.changes.items() if not _TORCHS_OWN.match(name)},
        command=" ".join(word for word in option.command.split(" ") if not _TORCHS_OWN.match(word)),
    )


def pins_in_the_way(versions: Mapping[str, str], declared: Sequence[Declared]) -> Iterator[str]:
    broken: dict[str, dict[str, None]] = {}
    for by, requirement, package in declared:
        version = as_version(versions.get(name_of(requirement)))
        if version and package not in versions and not requirement.specifier.contains(version, True):
            broken.setdefault(by, {})[f"{requirement.name}{requirement.specifier}"] = None
    return (f"{by} requires {' and '.join(pins)}, which must change too" for by, pins in broken.items())


def workaround_options(subject: Subject, trials: Sequence[Trial]) -> Iterator[Option]:
    for trial in trials:
        if (cell := trial.cell).outcome.is_good and not cell.later_error:
            command = shlex.join(["triage", "run", subject.name, "--workaround", trial.name])
            proven = cell.outcome is Outcome.PASS
            yield Option({}, trial.name, cell.outcome, command, trial.description, proven, cell.observation)


def source_options(axes: Sequence[Axis]) -> Iterator[Option]:
    for axis in axes:
        if axis.head and (requirement := axis.head.requirement):
            changes, outcome = {axis.package: requirement.partition(" @ ")[2]}, axis.head.outcome
            command = shlex.join(["pip", "install", requirement])
            yield Option(
                changes,
                None,
                outcome,
                command,
                f"Install {axis.package} from source",
                outcome is Outcome.PASS,
            )
