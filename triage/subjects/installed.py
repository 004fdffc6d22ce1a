"""What is really installed in a virtualenv, a conda environment or a Python."""

import json
import os
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import Distribution, PathDistribution
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import Version

from triage.intake.environments.file import repository_address
from triage.model.environment import Environment, FromAddress, FromFolder, Package, as_version
from triage.model.errors import BadInput
from triage.model.lock import Interpreter
from triage.releases.index import local_path

_QUERY = (
    "import json, platform, sys; "
    "print(json.dumps([platform.python_version(), getattr(sys, '_base_executable', sys.executable), sys.path[1:]]))"
)


@dataclass(frozen=True)
class FoundEnvironment:
    stated: Environment
    interpreter: Interpreter | None = None
    """Only a real installation has one. Its packages are then taken exactly as they are."""
    metadata: Mapping[str, Path] = field(default_factory=dict)
    """Each installed package's `.dist-info` or `.egg-info`."""
    from_project: bool = False
    """It is the project's own lock or requirements, so it must hold what the project declares."""

    @property
    def origin(self) -> str:
        return self.stated.origin

    def called(self, origin: str) -> "FoundEnvironment":
        return replace(self, stated=replace(self.stated, origin=origin))


def read_prefix(folder: Path) -> FoundEnvironment | None:
    """None where the folder is no environment. One that was copied without its Python still lists packages."""
    if os.path.lexists(python := folder / "bin" / "python"):
        return read_installation(python)
    if not (folders := sorted(folder.glob("lib/python3*/site-packages"))):
        return None
    return _listed_in(folders, folders[0].parent.name.removeprefix("python").rstrip("t"))


def read_installation(python: Path) -> FoundEnvironment:
    try:
        # From the root, so that no file of the user's is taken for a standard module.
        asked = [str(python.absolute()), "-E", "-B", "-c", _QUERY]
        printed = subprocess.run(
            asked, cwd="/", capture_output=True, text=True, timeout=60, check=True, stdin=subprocess.DEVNULL
        )
        version, base, folders = json.loads(printed.stdout.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError) as error:
        raise BadInput(
            f"{python} does not run ({error}). Make the environment again, or name another with --env."
        ) from error
    interpreter = Interpreter(as_version(version.rstrip("+")) or Version("0"), os.path.realpath(base))
    return replace(_listed_in(map(Path, folders), version), interpreter=interpreter).called(str(python))


def _listed_in(folders: Iterable[Path], python: str) -> FoundEnvironment:
    metadata: dict[str, Path] = {}
    packages = []
    for info in (
        i for folder in folders for kind in ("dist", "egg") for i in sorted(folder.glob(f"*.{kind}-info"))
    ):
        if (info / "METADATA").exists() or (info / "PKG-INFO").exists():
            installed = PathDistribution(info)
            fields = installed.metadata
            if (name := canonicalize_name(fields["Name"] or "")) and name not in metadata:
                metadata[name] = info
                packages.append(Package(name, fields["Version"], source=_source(installed, info)))
    return FoundEnvironment(Environment(tuple(packages), python, is_complete=True), metadata=metadata)


def _source(installed: Distribution, info: Path) -> FromFolder | FromAddress | None:
    """The folder or the address that it was installed from. Installers keep no record of an index."""
    if info.suffix == ".egg-info" and not info.parent.name.endswith("-packages"):  # By `setup.py develop`.
        return next((FromFolder(each) for each in info.parents[:2] if (each / "setup.py").exists()), None)
    try:
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
    except ValueError:
        return None
    url, inside = origin.get("url"), origin.get("subdirectory")
    if vcs := origin.get("vcs_info"):
        return repository_address(vcs["vcs"], url, vcs["commit_id"], inside)
    if not url:
        return None
    path = local_path(url)
    if path and path.is_dir():
        return FromFolder(path.resolve() / (inside or ""))
    # conda's packages name a folder of the machine that built them.
    return (
        None if path and not path.is_file() else FromAddress(url + f"#subdirectory={inside}" * bool(inside))
    )
