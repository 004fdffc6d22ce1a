"""What tools print of an environment: `pip list`, `conda list`, a tree, and their JSON."""

import re
from collections.abc import Iterable
from typing import Any

from packaging.utils import canonicalize_name

from triage.intake.environments import conda_specs
from triage.intake.listings import ListingReader
from triage.intake.stated import Verdict
from triage.model.environment import Environment, FromFolder, Package
from triage.model.pins import PYTHON

# A name and a version, then a build such as `py311h_0`, and perhaps a channel.
_CONDA_COLUMNS = re.compile(r"(\S+) +(\d\S*) +([\w.]+_[\w.]+|\d+|<pip>)(?: +([\w./:<>-]+))?")
_CONDA_EXPORT = re.compile(r"(?:- )?((?:\S+::)?[\w.-]+=\d[\w.+!*]*(?:=[\w.*]+)?)")


class Listing:
    def __init__(self) -> None:
        self.entries: list[Package] = []
        self._reader = ListingReader(only_listings=True)

    @property
    def notes(self) -> list[str]:
        return self._reader.notes

    def read(self, line: str) -> bool:
        """Whether it was a listing's line."""
        if export := _CONDA_EXPORT.fullmatch(line):
            self.entries += conda_specs.packages(export[1])
        elif columns := _CONDA_COLUMNS.fullmatch(line):
            name, version, build, channel = columns.groups()
            self.entries += conda_specs.packages(f"{name}={version}={build}", [channel] if channel else ())
        elif (stated := self._reader.read(line)) is not None:
            kept = (each for each in stated if each.package and each.verdict is not Verdict.EARLIER)
            self.entries += [Package(each.package, each.version) for each in kept]
        else:
            return False
        return True


def read_json(listed: Iterable[dict[str, Any]]) -> Environment:
    """Of `pip list --format=json` or `conda list --json`."""
    entries: list[Package] = []
    for each in listed:
        name, version = each["name"], str(each["version"])
        if "build_string" in each:
            entries += conda_specs.packages(
                f"{name}={version}={each['build_string']}", [each.get("channel", "")]
            )
        elif "editable_project_location" in each:
            entries.append(Package(canonicalize_name(name), source=FromFolder(None)))
        else:
            entries.append(Package("torch" if name == "pytorch" else canonicalize_name(name), version))
    python = next((each.version for each in entries if each.name == PYTHON), None)
    return Environment(tuple(each for each in entries if each.name != PYTHON), python)
