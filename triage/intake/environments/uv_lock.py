"""uv.lock. uv itself says which of its packages are installed, through `uv export`."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from packaging.utils import canonicalize_name
from uv import find_uv_bin

from triage.intake.environments import requirements
from triage.intake.environments.file import File, repository_address
from triage.intake.environments.wanted import Wanted
from triage.model.environment import Environment, FromAddress, FromFolder, FromIndex, Package, Source
from triage.model.errors import BadInput

Entry = dict[str, Any]
_FOLDERS = ("editable", "directory", "virtual")


def read_lock(lock: dict[str, Any], file: File, wanted: Wanted) -> Environment:
    locked = [(entry, _package(entry, file)) for entry in lock.get("package", ())]
    members = lock.get("manifest", {}).get("members", ())
    own = [entry for entry, package in locked if package.name in members or _folder(entry) == "."]
    if own or "manifest" in lock:
        entries = list(_installed(_export(lock, file, own, wanted), locked))
    else:  # Part of a lock, as people paste it, has no project to start from.
        entries = [package for _, package in locked]
    used = {(each.name, each.version) for each in entries}
    return Environment(
        tuple(entries),
        is_complete=True,
        requires_python=lock.get("requires-python", ""),
        unused=tuple(package for _, package in locked if (package.name, package.version) not in used),
    )


def _folder(entry: Entry) -> str | None:
    return next((entry["source"][kind] for kind in _FOLDERS if kind in entry.get("source", {})), None)


def _package(entry: Entry, file: File) -> Package:
    source = _source(entry, file)
    version = entry.get("version") if source is None or isinstance(source, FromIndex) else None
    forks = " or ".join(f"({each})" for each in entry.get("resolution-markers", ()))
    return Package(canonicalize_name(entry["name"]), version, forks, source)


def _source(entry: Entry, file: File) -> Source | None:
    source = entry.get("source", {})
    if "registry" in source:
        return FromIndex(file.locate(source["registry"]))
    if "git" in source:
        url = urlsplit(source["git"])
        inside = dict(parse_qsl(url.query)).get("subdirectory")
        return repository_address(
            "git", source["git"].partition("#")[0].partition("?")[0], url.fragment, inside
        )
    if "url" in source:
        return FromAddress(
            source["url"] + (f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else "")
        )
    place = _folder(entry) or source.get("path")
    return file.source_at(place) if place else None


def _installed(exported: str, locked: list[tuple[Entry, Package]]) -> Iterator[Package]:
    """The export's lines, each with the source that the lock gives it."""
    by_name: dict[str, list[Package]] = {}
    for _, package in locked:
        by_name.setdefault(package.name, []).append(package)
    folders = {os.path.normpath(folder): package for entry, package in locked if (folder := _folder(entry))}
    for line in exported.splitlines():
        text, _, marker = line.removeprefix("-e ").partition(" ; ")
        if local := folders.get(os.path.normpath(text.removeprefix("file://"))):
            yield local._replace(marker=marker)
            continue
        asked = requirements.parse_package(text, File("", ""))
        named = by_name.get(asked.name) or [
            p for _, p in locked if (p.address or "").endswith(text.lstrip("./"))
        ]
        fitting = [each for each in named if each.version == text.partition("==")[2]] or named
        for each in fitting:
            # One version can be locked from two indexes, each for its own platforms.
            fork = each.marker if fitting[1:] else ""
            yield each._replace(marker=" and ".join(f"({part})" for part in (marker, fork) if part))


def _export(lock: dict[str, Any], file: File, own: list[Entry], wanted: Wanted) -> str:
    root = next((each for each in own if _folder(each) == "."), None)
    meant = (each for each in own if wanted.member and _source(each, file) == FromFolder(wanted.member))
    member = next(meant, root)
    # Tests that are run from the top of a workspace may be any member's.
    if member and not (wanted.tests and member is root):
        options = [f"--package={member['name']}", *_parts(lock, file, member, [member], wanted)]
    else:
        options = ["--all-packages", *_parts(lock, file, member or {}, own, wanted)]
    done = _run_uv(file, root, options)
    if done.returncode:
        reason = " ".join(done.stderr.partition("error:")[2].split())
        raise BadInput(f"{file.origin}: uv cannot read it: {reason[:400]}")
    return done.stdout


def _parts(
    lock: dict[str, Any], file: File, member: Entry, projects: list[Entry], wanted: Wanted
) -> list[str]:
    """The options for the default groups, and for the wanted groups and extras that do not conflict with them."""
    groups = dict(lock.get("manifest", {}).get("dependency-groups", {}))
    for project in projects:
        for name, needs in project.get("dev-dependencies", {}).items():
            groups[name] = [*groups.get(name, ()), *needs]
    settings = (file.beside(f"{_folder(member) or '.'}/pyproject.toml") or file).project()
    defaults = settings.get("tool", {}).get("uv", {}).get("default-groups", ["dev"])
    chosen = [name for name in groups if defaults == "all" or name in {*map(canonicalize_name, defaults)}]
    usual = _names(member.get("dependencies", ()), *(groups[name] for name in chosen))
    optional = member.get("optional-dependencies", {}) | groups
    conflicts = [{e.get("group") or e.get("extra") for e in each} for each in lock.get("conflicts", ())]
    for name in wanted.among({name: _names(needs) for name, needs in optional.items()}, usual):
        if name not in chosen and not any(name in each and each.intersection(chosen) for each in conflicts):
            chosen.append(name)
    return ["--no-default-groups", *(f"--{'group' if name in groups else 'extra'}={name}" for name in chosen)]


def _names(*lists: Iterable[Entry]) -> set[str]:
    return {each["name"] for needs in lists for each in needs}


def _run_uv(file: File, root: Entry | None, options: list[str]) -> subprocess.CompletedProcess[str]:
    """In a folder of its own, so that a pasted lock or an old revision is read like any other."""
    project = f"[project]\nname = {json.dumps(root['name'])}\nversion = '0'\n" if root else ""
    plain = [
        "--frozen",
        "--offline",
        "--no-config",
        "--no-cache",
        "--no-hashes",
        "--no-header",
        "--no-annotate",
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "uv.lock").write_text(file.text, encoding="utf-8")
        Path(folder, "pyproject.toml").write_text(f"{project}[tool.uv.workspace]\n", encoding="utf-8")
        return subprocess.run(
            [find_uv_bin(), "export", "--format=requirements.txt", *plain, *options],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if not name.startswith("UV_")},
            capture_output=True,
            encoding="utf-8",
        )
