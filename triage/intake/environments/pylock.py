"""pylock.toml, the standard lock file.

`packaging.pylock` selects files for one known interpreter. Here the Python may be chosen later, so the
markers are kept.
"""

from typing import Any

from packaging.utils import canonicalize_name

from triage.intake.environments.file import File, repository_address
from triage.intake.environments.wanted import Wanted
from triage.model.environment import Environment, FromAddress, FromFiles, FromIndex, Package, Source
from triage.model.pins import for_parts, holds_here


def read_lock(lock: dict[str, Any], file: File, wanted: Wanted) -> Environment:
    locked = [_package(entry, file) for entry in lock.get("packages", ())]
    usual = list(map(canonicalize_name, lock.get("default-groups", ())))

    def names_with(parts: list[str]) -> set[str]:
        return {each.name for each in locked if holds_here(for_parts(each.marker, parts))}

    optional = map(canonicalize_name, (*lock.get("dependency-groups", ()), *lock.get("extras", ())))
    chosen = [*usual, *wanted.among({part: names_with([part]) for part in optional}, names_with([*usual]))]
    return Environment(
        tuple(each._replace(marker=for_parts(each.marker, chosen)) for each in locked),
        is_complete=True,
        requires_python=lock.get("requires-python", ""),
    )


def _package(entry: dict[str, Any], file: File) -> Package:
    version = None if "vcs" in entry or "directory" in entry else entry.get("version")
    return Package(canonicalize_name(entry["name"]), version, entry.get("marker", ""), _source(entry, file))


def _source(entry: dict[str, Any], file: File) -> Source | None:
    def place(table: dict[str, Any]) -> str:
        return file.locate(table.get("url") or table["path"])

    if vcs := entry.get("vcs"):
        return repository_address(vcs["type"], place(vcs), vcs.get("commit-id"), vcs.get("subdirectory"))
    if folder := entry.get("directory"):
        return file.source_at(f"{folder['path']}/{folder.get('subdirectory', '')}")
    if archive := entry.get("archive"):
        inside = f"#subdirectory={archive['subdirectory']}" if "subdirectory" in archive else ""
        return FromAddress(place(archive) + inside)
    if "index" in entry:
        return FromIndex(entry["index"])
    files = [*entry.get("wheels", ()), *([entry["sdist"]] if "sdist" in entry else ())]
    return FromFiles(tuple(map(place, files))) if files else None
