"""A script that may show a report's bug, with all that it needs, and the scenario that it amounts to."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from packaging.requirements import Requirement

from triage.model.lock import Lock
from triage.model.pins import name_of
from triage.model.scenario import Scenario, scenario_from_text


@dataclass(frozen=True)
class Candidate:
    code: str
    changes: tuple[str, ...] = ()
    """What was supplied or replaced in the code, in words."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    guesses: Mapping[str, int] = field(default_factory=dict)
    """For each name that was given a value, how many other values were tried before it."""
    requirements: Mapping[str, Requirement] = field(default_factory=dict)
    remarks: Mapping[str, str] = field(default_factory=dict)
    """For each package that is not simply as the report states it, why."""
    python: str = ""
    as_of: datetime | None = None
    forced: bool = False
    """Its pins rule each other out, and are installed all the same, as pip would."""
    builds: bool = False
    """Some package has no wheel."""
    is_cut: bool = False
    """A statement that failed was left out, so a run to the end says little."""

    def changed(self, code: str, *changes: str, files: Mapping[str, bytes] = {}) -> Self:
        said = tuple(dict.fromkeys((*self.changes, *changes)))
        return replace(self, code=code, changes=said, files={**self.files, **files})

    def requiring(self, requirement: Requirement, remark: str = "") -> Self:
        name = name_of(requirement)
        if known := self.requirements.get(name):
            requirement = Requirement(str(requirement))
            requirement.extras |= known.extras
        remarks = {**self.remarks, name: remark} if remark else self.remarks
        return replace(self, requirements={**self.requirements, name: requirement}, remarks=remarks)

    def pinned_to(self, lock: Lock, also: Iterable[str] = ()) -> Self:
        pinned = replace(self, python=f"=={lock.python.minor}.*")
        for name in dict.fromkeys([*self.requirements, *also]):
            if version := lock.version_of(name):
                pinned = pinned.requiring(Requirement(f"{name}=={version}"))
        return pinned

    def without(self, package: str, remark: str = "") -> Self:
        requirements = {name: each for name, each in self.requirements.items() if name != package}
        remarks = {name: each for name, each in {**self.remarks, package: remark}.items() if each}
        return replace(self, requirements=requirements, remarks=remarks)

    @property
    def all_changes(self) -> tuple[str, ...]:
        return (*self.changes, *self.remarks.values())

    def scenario(self, path: Path, options: Mapping[str, object]) -> Scenario:
        """`options` are the keys of `[tool.triage]`."""
        lines = list(map(str, self.requirements.values()))
        uv = {
            "exclude-newer": self.as_of and f"{self.as_of.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            "override-dependencies": [line for line in lines if "==" in line and self.forced],
        }
        tables: dict[str, Mapping[str, object]] = {
            "": {"requires-python": self.python, "dependencies": lines},
            "[tool.uv]": uv,
            "[tool.triage]": {**options, "sdists": self.builds and "sandbox"},
        }
        header = ["/// script"]
        for title, table in tables.items():
            keys = [
                f"{key} = {_toml(value)}" for key, value in table.items() if value or key == "dependencies"
            ]
            header += [*(("", title) if title and keys else ()), *keys]
        block = "".join(f"# {line}".rstrip() + "\n" for line in (*header, "///"))
        return replace(
            scenario_from_text(path, f"{block}\n{self.code.strip()}\n"), companions=dict(self.files)
        )


def _toml(value: object) -> str:
    """JSON's strings are TOML's too, once the characters that end a line for Python are gone."""
    if isinstance(value, Mapping):
        return (
            "{ "
            + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items() if each is not None)
            + " }"
        )
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str):
        value = "".join(each if each.isprintable() else " " for each in value)
    return json.dumps(value, ensure_ascii=False)
