"""What every way of writing an answer shares: a requirement under its cap, the reason beside it, and running a tool."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.model.errors import BadInput, without_credentials
from triage.model.files import write_atomically
from triage.model.pins import PYTHON, holds_here, name_of, pinned_version
from triage.model.repair import Repair
from triage.privacy.redactor import Redactor
from triage.subjects.declaring import with_specifier

_LONGEST_REASON = 110
_PATIENCE = 1800
_FLOOR = "or the caps lead to older releases than were run"
OUR_REASON = re.compile(rf"\s*# ([\w.+!]+ fails: .*|{_FLOOR})")


class Writer(Protocol):
    def files(self) -> Sequence[Path]:
        """All that it may change or make."""

    def write(self, answer: Repair) -> None:
        """Raises BadInput."""


def reasons(answer: Repair) -> dict[str, str]:
    """The comment for each package that must be named. It goes into a shared file, so it loses any secret."""
    said = dict.fromkeys(answer.floors, _FLOOR) | dict.fromkeys(answer.added, "needed, but was not declared")
    for each in answer.held:
        error = "".join(filter(str.isprintable, Redactor().text(each.error).replace("\\", "/")))
        said[each.package] = f"{each.first_bad} fails: {error}"[:_LONGEST_REASON].rstrip()
    return {name: text for name, text in said.items() if name != PYTHON}


def specifier_for(answer: Repair, name: str, declared: SpecifierSet) -> str:
    """One that admits the version which was run, and not the next if that fails."""
    version = Version(answer.packages[name])
    if any(each.operator in ("==", "===") and "*" not in each.version for each in declared):
        return f"=={version.public}"
    clauses = sorted(declared, key=lambda each: each.operator.startswith("<"))
    kept = [each for each in clauses if each.contains(version, prereleases=True)]
    if name in answer.floors:
        kept = [each for each in kept if not each.operator.startswith(">")]
    has_lost_its_floor = any(each.operator[0] in ">~=" for each in clauses if each not in kept)
    floor = [f">={version.public}"] * (has_lost_its_floor or name in answer.floors)
    cap = next((each.first_bad for each in answer.held if each.package == name), None)
    if not cap:
        return ",".join([*floor, *map(str, kept)])
    return ",".join([*floor, *(str(each) for each in kept if not each.operator.startswith("<")), f"<{cap}"])


def rewritten(answer: Repair, text: str) -> tuple[str, str] | None:
    """The package and the new text of a requirement. None for one that the answer says nothing of."""
    requirement = Requirement(text)
    name, python = name_of(requirement), Version(answer.python or "3")
    if (
        requirement.url
        or "://" in answer.packages.get(name, "://")
        or not holds_here(requirement.marker, python)
    ):
        return None
    is_pin_as_run = pinned_version(requirement) == Version(answer.packages[name])
    specifier = specifier_for(answer, name, requirement.specifier)
    is_unchanged = is_pin_as_run or SpecifierSet(specifier) == requirement.specifier
    return name, text if is_unchanged else with_specifier(text, specifier)


def new_requirement(answer: Repair, name: str) -> str:
    return name + specifier_for(answer, name, SpecifierSet())


def pin_python(answer: Repair, folder: Path) -> None:
    if PYTHON in answer.changes:
        write_atomically(folder / ".python-version", f"{answer.changes[PYTHON]}\n".encode())


def exact_pins(answer: Repair) -> list[str]:
    """Options by which a locking tool takes the very versions that were run."""
    versions = {name: value for name, value in answer.packages.items() if "://" not in value}
    return [f"--upgrade-package={name}=={Version(value).public}" for name, value in versions.items()]


def run_tool(command: Sequence[str | Path], folder: Path) -> None:
    """The user's own, with their own settings."""
    try:
        subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            check=True,
            timeout=_PATIENCE,
            stdin=subprocess.DEVNULL,
        )
    except subprocess.SubprocessError as error:
        said = f"{getattr(error, 'stdout', '') or ''}{getattr(error, 'stderr', '') or ''}".strip()[-600:]
        raise BadInput(f"{Path(command[0]).name} said: {without_credentials(said or str(error))}") from error
