"""Commands built from checked names and versions, for findings that arrive from elsewhere or leave for it.

A stored command is only read for its pins. Whatever else it holds, such as an index's address, is dropped.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from triage.model.environment import as_version
from triage.model.finding import Finding, Option
from triage.model.pair_table import PairTable
from triage.model.pins import PYTHON
from triage.model.stack import StackSet

_NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"
_WITH_EXTRAS = rf"({_NAME})(?:\[{_NAME}(?:,{_NAME})*\])?"
_VERSION = r"[0-9][A-Za-z0-9.!+]*"
_PIN = re.compile(rf"{_WITH_EXTRAS}===?({_VERSION})")
_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma)(\[|=|$)")
_SOURCE = re.compile(r"git\+https://[\w.-]+(/[\w.-]+)+@[0-9a-f]{40}(#subdirectory=[\w./-]+)?")
_TORCH_BACKEND = re.compile(r"--torch-backend=(auto|cpu|xpu|cu\d+|rocm[\d.]+)")
_SOURCE_OPTIONS = ("--index-url", "--extra-index-url", "--find-links")
_CONSTRAINTS = "build-constraints.txt"


def with_built_commands(finding: Finding, *, from_source: bool = False) -> Finding:
    """An option that cannot be put as pins is left out, unless it installs `from_source` and that is allowed."""
    built = (_built(option, finding.scenario, from_source) for option in finding.options)
    return replace(finding, options=tuple(filter(None, built)))


def with_fetched_commands(finding: Finding) -> Finding:
    """Raises ValueError. A stranger's command may pin only packages that the finding is seen to be about."""
    check_names(finding)
    named = {*finding.packages, *finding.reporter.versions, *(axis.package for axis in finding.axes)}
    named.update(name for axis in finding.axes for span in axis.ranges for name in span.also_moved)

    def without_strays(option: Option) -> Option:
        def is_stray(word: str) -> bool:
            name = re.match(_NAME, word)
            return bool(name and _is_requirement(word) and name[0] not in {*named, *option.changes})

        return replace(option, command=shlex.join(filterfalse(is_stray, _without_sources(option.command))))

    return with_built_commands(replace(finding, options=tuple(map(without_strays, finding.options))))


def _built(option: Option, scenario: str, from_source: bool) -> Option | None:
    if option.workaround:
        words = ["triage", "run", scenario, "--workaround", option.workaround]
        return replace(option, changes={}, command=shlex.join(words))
    pins = [f"{name}=={version}" for name, version in option.changes.items()]
    if all(map(is_plain_pin, pins)):
        command = _installing(option)
        return replace(option, command=command) if command else None
    if from_source and len(option.changes) == 1:
        ((name, address),) = option.changes.items()
        if is_name(name) and _SOURCE.fullmatch(address):
            return replace(option, command=shlex.join(["pip", "install", f"{name} @ {address}"]))
    return None


def _installing(option: Option) -> str:
    """The stored command also has extras, and the pins of new dependencies. They count if all else is in order."""
    words = _without_sources(option.command)
    changed = {name: version for name, version in option.changes.items() if name != PYTHON}
    requirements = [word for word in words if _is_requirement(word)]
    pinned = {canonicalize_name(pin[1]): pin[2] for pin in map(_PIN.fullmatch, requirements) if pin}
    backend = list(filter(_TORCH_BACKEND.fullmatch, words))
    if words[:1] == ["echo"] and not option.changes and len(pinned) > 1:
        tool, *wanted = requirements
        install = shlex.join(["uv", "pip", "install", "--build-constraints", _CONSTRAINTS, *wanted])
        return f"echo {shlex.quote(tool)} >> {_CONSTRAINTS} && {install}"
    whole = _command(option.changes.get(PYTHON), requirements, backend)
    if option.changes and changed.items() <= pinned.items() and shlex.split(whole) == words:
        return whole
    pins = [f"{name}=={version}" for name, version in changed.items()]
    return _command(option.changes.get(PYTHON), pins, backend) if option.changes else ""


def _command(python: str | None, requirements: list[str], backend: list[str]) -> str:
    if not python:
        return shlex.join([*["uv"] * bool(backend), "pip", "install", *requirements, *backend])
    folder = f".venv-{python}"
    steps = [["uv", "venv", "--python", python, folder]]
    if requirements:
        steps.append(["uv", "pip", "install", "--python", folder, *requirements, *backend])
    return " && ".join(map(shlex.join, steps))


def _without_sources(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError:
        return []
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word not in _SOURCE_OPTIONS and before not in _SOURCE_OPTIONS
    ]


def _is_requirement(word: str) -> bool:
    """A name with versions. A bare name cannot be told from the words of the command."""
    if not re.fullmatch(rf"{_WITH_EXTRAS}[<>=!~][\w.*+<>=!~,]+", word) or _ARCHIVE.search(word):
        return False
    try:
        return bool(Requirement(word).specifier)
    except InvalidRequirement:
        return False


def is_plain_pin(word: str) -> bool:
    # pip takes a word that ends like an archive for a file.
    return bool(_PIN.fullmatch(word)) and not _ARCHIVE.search(word)


def is_name(word: str) -> bool:
    return bool(re.fullmatch(_NAME, word))


@lru_cache(maxsize=20_000)
def _is_version(word: str) -> bool:
    return bool(re.fullmatch(_VERSION, word))


def check_names(finding: Finding) -> None:
    """Raises ValueError unless all that other commands are made of is a package's name or a version."""
    names = {*finding.packages, *finding.supplied_by}
    versions: set[str] = set()
    for axis in finding.axes:
        names.add(axis.package)
        versions.update(axis.releases, axis.cells, [axis.start])
    for grid in finding.grids:
        names.update((grid.rows, grid.columns))
        versions.update(grid.cells, *grid.cells.values())
    for pins in _pins_of(finding):
        names.update(pins)
        versions.update(pins.values())
    odd = [
        *(each for each in names if not is_name(each)),
        *(each for each in versions if not _is_version(each)),
    ]
    _refuse(finding.scenario, odd)


def _pins_of(finding: Finding) -> Iterator[dict[str, str]]:
    yield from (axis.held for axis in finding.axes)
    yield from (trial.versions for trial in (finding.reporter, finding.latest) if trial)
    yield from (cell.moved for cell in finding.all_cells() if cell.moved)


def check_table(table: PairTable) -> None:
    pins = {pin for run in table.runs for pin in (*run.lock.split(), *run.held)}
    odd = [each for each in pins if not is_plain_pin(each)]
    odd += [each for run in table.runs for each in run.given if not _is_requirement(each)]
    odd += [each for each in (*table.packages, *table.requirements) if not re.fullmatch(_WITH_EXTRAS, each)]
    odd += [each for each in (*table.rows, *table.columns) if not _is_version(each)]
    _refuse(table.name, odd)


def check_set(found: StackSet) -> None:
    pins = (
        *found.lock.split(),
        *found.pins,
        *(f"{name}=={version}" for name, version in found.packages.items()),
    )
    odd = [each for each in pins if not is_plain_pin(each)]
    odd += [each for each in (found.python, *found.packages.values()) if not as_version(each)]
    odd += [found.platform] * (not is_name(found.platform)) + [""] * (not found.packages)
    _refuse(found.asked, odd)


def _refuse(owner: str, odd: list[str]) -> None:
    if odd:
        raise ValueError(f"{owner[:80]!a} has {min(odd)[:80]!a} in place of a package's name or version")
