"""The user's own project: where it is, and what its files declare."""

import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from triage.intake.environments import pdm, poetry, read_environment
from triage.intake.environments.file import File
from triage.intake.environments.wanted import FOR_TESTS
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.header import UvTable
from triage.model.pins import name_of
from triage.model.pyproject import dependency_groups, project_requirements
from triage.model.text import read_text
from triage.model.toml_table import TomlText
from triage.model.uv_table import UvSources, address_of
from triage.releases.index import local_path
from triage.releases.repository import git_variables

if TYPE_CHECKING:
    from triage.intake.environments.poetry_graph import Declared

_MARKS = ("pyproject.toml", "setup.py", "setup.cfg")
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock")
_PYTHON_VERSION = re.compile(r"^(?:c?python[-@]?)?(3\.\d+(?:\.\d+)?)", re.MULTILINE)


@dataclass(frozen=True)
class Project:
    folder: Path

    @cached_property
    def _toml(self) -> TomlText:
        path = self.folder / "pyproject.toml"
        return TomlText(path, read_text(path) if path.is_file() else "")

    @cached_property
    def _data(self) -> dict[str, Any]:
        return self._toml.parse()

    def _table(self, *keys: str) -> dict[str, Any]:
        table = self._data
        for key in keys:
            table = table.get(key, {})
            if not isinstance(table, dict):
                raise BadInput(f"{self._toml.where(*keys)}: {key} must be a table.")
        return table

    @property
    def name(self) -> str | None:
        name = self._table("project").get("name") or self._table("tool", "poetry").get("name")
        return canonicalize_name(name) if name else None

    @property
    def requires_python(self) -> str:
        stated = self._table("project").get("requires-python")
        return str(stated or (self._poetry.python if self._poetry else ""))

    @property
    def pinned_python(self) -> str | None:
        files = (each.folder / ".python-version" for each in (self, self.workspace))
        texts = (read_text(file) for file in files if file.is_file())
        return next((found[1] for text in texts if (found := _PYTHON_VERSION.search(text))), None)

    @cached_property
    def _poetry(self) -> "Declared | None":
        if not self._table("tool", "poetry"):
            return None
        from triage.intake.environments.poetry_graph import Declared  # Slow to import.

        return Declared(self._data, self._file)

    @property
    def _file(self) -> File:
        return File("", "pyproject.toml", self.folder)

    @property
    def declares_anything(self) -> bool:
        return bool(
            self.requirements_files or self.is_package or self.requirements() or any(self.groups.values())
        )

    @property
    def is_package(self) -> bool:
        """Whether it has to be installed before its code can be imported."""
        said = self._table("tool", "uv").get("package", self._table("tool", "poetry").get("package-mode"))
        in_src = bool(self.name) and (self.folder / "src").is_dir() and "pythonpath" not in self._toml.text
        can_build = (self.folder / "setup.py").is_file() or (
            "build-system" in self._data and (self.name or (self.folder / "setup.cfg").is_file())
        )
        return bool(can_build or in_src) if said is None else bool(said)

    @property
    def is_editable(self) -> bool:
        """meson-python's editable installs build again at each import, with tools that a probe does not have."""
        return self._table("build-system").get("build-backend") != "mesonpy"

    @property
    def is_static(self) -> bool:
        """Whether its requirements can be read without building it."""
        table = self._table("project")
        is_listed = {"dependencies", "optional-dependencies"}.isdisjoint(table.get("dynamic", ()))
        in_poetrys_tables = "dependencies" in self._table("tool", "poetry")
        return not self.is_package or in_poetrys_tables or ("name" in table and is_listed)

    @cached_property
    def uv(self) -> UvSources:
        return self._toml.validate(UvSources, self._table("tool", "uv"), ("tool", "uv"))

    @property
    def indexes(self) -> Environment:
        """Where its pyproject.toml takes packages from, in the tables of uv, Poetry or pdm."""
        root = self.workspace
        own = self.uv.sources(self.folder, root.uv.named_indexes(root.folder))
        with self._complaining():
            others = poetry.declared_sources(self._data).plus(pdm.declared_sources(self._data, self._file))
        return replace(others, sources=own.over(root.uv.sources(root.folder)).over(others.sources))

    @property
    def uv_limits(self) -> UvTable:
        keys = ("constraint-dependencies", "override-dependencies", "build-constraint-dependencies")
        table = {key: value for key, value in self._table("tool", "uv").items() if key in keys}
        return self._toml.validate(UvTable, table, ("tool", "uv"))

    @cached_property
    def workspace(self) -> "Project":
        """The root of the uv workspace that it belongs to, or itself."""
        around = (Project(parent) for parent in self.folder.parents if (parent / "pyproject.toml").is_file())
        return self if self.members else next((root for root in around if self in root.members), self)

    @cached_property
    def members(self) -> list["Project"]:
        table = self._table("tool", "uv", "workspace")
        listed, excluded = (
            {path.resolve() for each in table.get(key, ()) for path in self.folder.glob(each)}
            for key in ("members", "exclude")
        )
        return [
            Project(folder) for folder in sorted(listed - excluded) if (folder / "pyproject.toml").is_file()
        ]

    @cached_property
    def sources(self) -> dict[str, "Project | str"]:
        """The packages that come from a folder, or from an address, and not from an index."""
        root = self.workspace
        found: dict[str, Project | str] = {each.name: each for each in (root, *root.members) if each.name}
        for owner in (root, self):
            for name, entry in owner.uv.sources_of_packages().items():
                if "path" in entry and (path := (owner.folder / entry["path"]).resolve()).is_dir():
                    found[name] = Project(path)
                elif address := address_of(entry, owner.folder):
                    found[name] = address
        for each in self.requirements():
            if each.url and (folder := local_path(each.url)) and folder.is_dir():
                found[name_of(each)] = Project(folder.resolve())
        return found

    def with_neighbours(self) -> set["Project"]:
        """Itself, its workspace, and every folder that these take a package from."""
        found, unread = set[Project](), [self, self.workspace]
        while unread:
            if (project := unread.pop()) not in found:
                found.add(project)
                unread += [each for each in project.sources.values() if isinstance(each, Project)]
        return found

    @property
    def lock_file(self) -> Path | None:
        paths = (project.folder / name for project in (self, self.workspace) for name in _LOCKS)
        return next(filter(Path.is_file, paths), None)

    @property
    def requirements_files(self) -> list[Path]:
        """The main one, and those for tests."""
        paths = sorted([*self.folder.glob("*requirements*.txt"), *self.folder.glob("requirements/*.txt")])
        names = {path: path.relative_to(self.folder).with_suffix("").as_posix() for path in paths}
        return [path for path, name in names.items() if name == "requirements" or FOR_TESTS.fullmatch(name)]

    @cached_property
    def listed(self) -> dict[Path, Environment]:
        """What its requirements files say. One that cannot be read must not stop a run in another environment."""
        found = {}
        for path in self.requirements_files:
            with suppress(BadInput):
                found[path] = read_environment(path)
        return found

    def requirements(self) -> list[Requirement]:
        """As a package's metadata would have them, with each extra's under a marker."""
        with self._complaining():
            return list(self._poetry.main) if self._poetry else project_requirements(self._table("project"))

    @cached_property
    def groups(self) -> Mapping[str, list[Requirement]]:
        with self._complaining():
            groups = dict(self._poetry.groups) if self._poetry else dependency_groups(self._data)
            for_uv = map(Requirement, self._table("tool", "uv").get("dev-dependencies", ()))
            return groups | {"dev": [*groups.get("dev", ()), *for_uv]}

    @property
    def default_groups(self) -> list[str]:
        if self._poetry:
            return [name for name in self.groups if name not in poetry.optional_groups(self._data)]
        named = self._table("tool", "uv").get("default-groups", ["dev"])
        return list(self.groups) if named == "all" else list(map(canonicalize_name, named))

    @contextmanager
    def _complaining(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, AttributeError, LookupError) as error:
            # packaging puts the text that it cannot read on the second line of its message.
            why, _, rest = str(error).partition("\n")
            text = rest.partition("\n")[0].strip()
            what = f"{text!r} is not a requirement" if text else f"its dependencies cannot be read: {why}"
            raise BadInput(f"{self._toml.where(text or 'dependencies')}: {what}.") from error


def find_project(start: Path) -> Project | None:
    """The nearest at or above the folder, within its repository. One that only has requirements must be right there."""
    for folder in (start, *start.parents):
        if folder != start and folder == Path.home():
            break
        with suppress(OSError):
            if any((folder / name).is_file() for name in (*_MARKS, *_LOCKS)):
                return Project(folder)
        if (folder / ".git").exists():
            break
    return next(
        (each for each in map(Project, (start, repository_of(start) or start)) if each.requirements_files),
        None,
    )


def repository_of(start: Path) -> Path | None:
    return next(
        (each for each in (start, *start.parents) if (each / ".git").exists() and each != Path.home()), None
    )


def last_commit(start: Path) -> datetime | None:
    with suppress(OSError, ValueError):
        asked = ["git", "log", "-1", "--format=%ct"]
        printed = subprocess.run(asked, cwd=start, env=git_variables(), capture_output=True).stdout
        return datetime.fromtimestamp(int(printed), UTC)
    return None
