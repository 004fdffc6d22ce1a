"""A file that describes an environment, and the way to the files that it refers to."""

import os
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from triage.model.environment import FromAddress, FromFolder
from triage.model.errors import BadInput
from triage.model.sources import locate
from triage.model.text import decode_text, read_text
from triage.releases.index import local_path
from triage.releases.repository import git_variables

_ARCHIVES = (".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar")


@dataclass(frozen=True)
class File:
    text: str
    origin: str
    """In the user's words."""
    folder: Path | None = None
    """None for text that was pasted."""
    revision: str | None = None
    """Of git. The files beside it are then read at that revision too."""

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(read_text(path), str(path), path.parent)

    @classmethod
    def at_revision(cls, revision: str, path: Path) -> "File":
        """`path` is relative to the working folder. Raises FileNotFoundError with git's reason."""
        shown = subprocess.run(
            ["git", "show", "--end-of-options", f"{revision}:./{os.path.relpath(path)}"],
            capture_output=True,
            env=git_variables(),
        )
        if shown.returncode:
            raise FileNotFoundError(decode_text(shown.stderr).strip().partition("\n")[0])
        return cls(decode_text(shown.stdout), f"{revision}:{path}", path.parent, revision)

    def beside(self, name: str) -> "File | None":
        if self.folder is None:
            return None
        path = Path(os.path.normpath(self.folder / name))
        if not self.revision:
            return File.at(path) if path.is_file() else None
        try:
            return File.at_revision(self.revision, path)
        except FileNotFoundError:
            return None

    def project(self) -> dict[str, Any]:
        """The pyproject.toml beside it, or nothing."""
        file = self.beside("pyproject.toml")
        try:
            return tomllib.loads(file.text) if file else {}
        except tomllib.TOMLDecodeError as error:
            raise BadInput(f"{file and file.origin}: not valid TOML: {error}.") from error

    def locate(self, place: str) -> str:
        return locate(place, self.folder or Path())

    def source_at(self, place: str) -> FromFolder | FromAddress:
        """For a path or a URL that it names."""
        url = self.locate(place)
        path = local_path(url)
        if not path or path.name.endswith(_ARCHIVES):
            return FromAddress(url)
        is_project = any((path / name).is_file() for name in ("pyproject.toml", "setup.py"))
        return FromFolder(path if self.folder and is_project else None)


def repository_address(system: str, url: str, reference: str | None, subdirectory: str | None) -> FromAddress:
    if "://" not in url:  # git@host:owner/name
        url = f"ssh://{url.replace(':', '/', 1)}"
    at, inside = f"@{reference}" if reference else "", f"#subdirectory={subdirectory}" if subdirectory else ""
    return FromAddress(f"{system}+{url.removeprefix(f'{system}+')}{at}{inside}")
