"""Writing an answer into TOML: a pyproject.toml, with or without the lock of uv or Poetry, or a script's header."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version
from tomlkit.items import Array
from uv import find_uv_bin

from triage.model.errors import BadInput
from triage.model.files import write_atomically
from triage.model.header import read_header
from triage.model.pins import PYTHON
from triage.model.repair import Repair
from triage.model.text import read_text
from triage.subjects.declaring import parsed_for_editing
from triage.subjects.writing.caps import (
    OUR_REASON,
    exact_pins,
    new_requirement,
    pin_python,
    reasons,
    rewritten,
    run_tool,
    specifier_for,
)


@dataclass(frozen=True)
class Pyproject:
    path: Path

    def files(self) -> list[Path]:
        return [self.path, self.path.with_name(".python-version")]

    def write(self, answer: Repair, *, has_constraints: bool = False) -> None:
        """With `has_constraints`, a cap on what the project does not name is no new dependency."""
        mark, document = parsed_for_editing(self.path)
        unnamed = reasons(answer)
        for table, key in _lists_in(document):
            _edit_list(table, key, answer, unnamed)
        for name, reason in unnamed.items():
            if has_constraints and name not in answer.added:
                uv = document.setdefault("tool", tomlkit.table(is_super_table=True)).setdefault("uv", {})
                _append(uv, "constraint-dependencies", new_requirement(answer, name), reason)
            else:
                _append(
                    document.setdefault("project", {}), "dependencies", new_requirement(answer, name), reason
                )
        for tool in answer.build_constraints if has_constraints else ():
            uv = document.setdefault("tool", tomlkit.table(is_super_table=True)).setdefault("uv", {})
            _append(
                uv, "build-constraint-dependencies", tool, "an old release does not build with newer ones"
            )
        write_atomically(self.path, (mark + tomlkit.dumps(document)).encode())
        pin_python(answer, self.path.parent)


@dataclass(frozen=True)
class UvProject:
    lock: Path

    def files(self) -> list[Path]:
        return [*Pyproject(self.lock.with_name("pyproject.toml")).files(), self.lock]

    def write(self, answer: Repair) -> None:
        Pyproject(self.lock.with_name("pyproject.toml")).write(answer, has_constraints=True)
        # A lock is for many Pythons, and only this one's versions were run.
        minor = ".".join(str(answer.python).split(".")[:2])
        changed = [each for each in exact_pins(answer) if each.split("=")[1] in answer.changes]
        pins = [f"{each} ; python_version == '{minor}'" for each in changed]
        run_tool([find_uv_bin(), "lock", *pins], self.lock.parent)


@dataclass(frozen=True)
class Poetry:
    lock: Path

    @property
    def _path(self) -> Path:
        return self.lock.with_name("pyproject.toml")

    def files(self) -> list[Path]:
        return [*Pyproject(self._path).files(), self.lock]

    def write(self, answer: Repair) -> None:
        """Poetry cannot be told a version, so each change is pinned for one locking, and a second keeps it."""
        self._cap(answer)
        if not self.lock.exists():
            return
        if not (poetry := shutil.which("poetry")):
            raise BadInput("poetry.lock is written by Poetry, which is not on your PATH.")
        capped = self._path.read_bytes()
        mark, document = parsed_for_editing(self._path)
        pins = {
            n: f"=={Version(v).public}" for n, v in answer.changes.items() if n != PYTHON and "://" not in v
        }
        python = f"~{'.'.join(str(answer.python).split('.')[:2])}"
        table = {"dependencies": {name: {"version": pin, "python": python} for name, pin in pins.items()}}
        document.setdefault("tool", {}).setdefault("poetry", {}).setdefault("group", {})["triage"] = table
        write_atomically(self._path, (mark + tomlkit.dumps(document)).encode())
        run_tool([poetry, "lock"], self.lock.parent)
        write_atomically(self._path, capped)
        run_tool([poetry, "lock"], self.lock.parent)

    def _cap(self, answer: Repair) -> None:
        mark, document = parsed_for_editing(self._path)
        poetry, unnamed = document.get("tool", {}).get("poetry", {}), reasons(answer)
        groups = (each.get("dependencies") for each in poetry.get("group", {}).values())
        for table in filter(None, (poetry.get("dependencies"), poetry.get("dev-dependencies"), *groups)):
            for key in list(table):
                _edit_poetrys(table, key, answer, unnamed)
        for table, key in _lists_in(document):
            _edit_list(table, key, answer, unnamed)
        for name, reason in unnamed.items():
            if "dependencies" in document.get("project", {}):
                _append(document["project"], "dependencies", new_requirement(answer, name), reason)
            else:
                cap = tomlkit.string(specifier_for(answer, name, SpecifierSet()) or "*").comment(reason)
                poetry.setdefault("dependencies", {})[name] = cap
        write_atomically(self._path, (mark + tomlkit.dumps(document)).encode())
        pin_python(answer, self._path.parent)


@dataclass(frozen=True)
class Header:
    script: Path

    def files(self) -> list[Path]:
        return [self.script]

    def write(self, answer: Repair) -> None:
        header = read_header(self.script, read_text(self.script))
        saved = self.script.read_bytes().splitlines(keepends=True)
        inside = slice(header.lines.start, header.lines.stop - 2)
        if b"\0" in saved[0]:
            raise BadInput(f"{self.script} is saved as UTF-16, which Python does not read. Save it as UTF-8.")
        document = tomlkit.parse(header.toml.text + "\n")
        unnamed = reasons(answer)
        _edit_list(document, "dependencies", answer, unnamed)
        for name, reason in unnamed.items():
            _append(document, "dependencies", new_requirement(answer, name), reason)
        if PYTHON in answer.changes:
            document["requires-python"] = f"=={answer.changes[PYTHON]}.*"
        end = "\r\n" if saved[0].endswith(b"\r\n") else "\n"
        saved[inside] = [
            f"{f'# {line}'.rstrip()}{end}".encode() for line in tomlkit.dumps(document).splitlines()
        ]
        write_atomically(self.script, b"".join(saved))


def _lists_in(document: Any) -> Iterator[tuple[Any, str]]:
    """Each list of requirements, as its table and its key."""
    project, uv = document.get("project", {}), document.get("tool", {}).get("uv", {})
    yield project, "dependencies"
    yield from ((uv, key) for key in ("dev-dependencies", "constraint-dependencies"))
    for table in (project.get("optional-dependencies", {}), document.get("dependency-groups", {})):
        yield from ((table, key) for key in list(table))


def _edit_list(table: Any, key: str, answer: Repair, unnamed: dict[str, str]) -> None:
    array = table.get(key)
    for at, item in enumerate(array if isinstance(array, Array) else ()):
        if not (isinstance(item, str) and (change := rewritten(answer, item))):
            continue
        name, text = change
        unnamed.pop(name, None)
        if text != item:
            table[key][at] = tomlkit.string(text, literal='"' in text)
        if reason := reasons(answer).get(name):
            _comment(table, key, table[key][at].as_string(), reason)


def _append(table: Any, key: str, requirement: str, reason: str) -> None:
    if requirement not in table.setdefault(key, tomlkit.array()):
        table[key].append(requirement)
    _comment(table, key, tomlkit.string(requirement).as_string(), reason)


def _comment(table: Any, key: str, quoted: str, reason: str) -> None:
    """tomlkit cannot comment an item that is there already, so the list's text is edited and read again."""
    array = table[key]
    item_alone = re.compile(rf"^(\s*{re.escape(quoted)},?)([ \t]*(?:#.*?)?)(\r?)$", re.MULTILINE)
    text = array.as_string()
    if not item_alone.search(text):
        text = array.multiline(True).as_string()
    edited = item_alone.sub(
        lambda line: f"{line[1]}{OUR_REASON.sub('', line[2]).rstrip()}  # {reason}{line[3]}", text
    )
    table[key] = tomlkit.array(edited)


def _edit_poetrys(table: Any, key: str, answer: Repair, unnamed: dict[str, str]) -> None:
    from poetry.core.constraints.version import parse_constraint  # Slow to import.

    name, entry = canonicalize_name(key), table[key]
    holder, field = (entry, "version") if isinstance(entry, dict) else (table, key)
    if not isinstance(holder.get(field), str) or "://" in answer.packages.get(name, "://"):
        return
    stated = str(parse_constraint(holder[field]))
    declared = SpecifierSet(
        "" if stated == "*" or "||" in stated else stated if stated[0] in "<>=!" else f"=={stated}"
    )
    if SpecifierSet(specifier := specifier_for(answer, name, declared)) != declared:
        holder[field] = specifier or "*"
    unnamed.pop(name, None)
    if reason := reasons(answer).get(name):
        earlier = OUR_REASON.sub("", table[key].trivia.comment).lstrip("# ")
        table[key].comment(f"{earlier}  # {reason}" if earlier else reason)
