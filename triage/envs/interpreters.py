"""Finding Python interpreters, and fetching one that is missing."""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.uv import DiskFull, Uv
from triage.model.cause import Unavailable
from triage.model.errors import MachineFault
from triage.model.files import digest, read_cached, write_cached
from triage.model.lock import Interpreter
from triage.model.progress import Progress

OLDEST = Version("3.7")
"""The oldest that the harness runs on."""

_OWN = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
_RETRY_DOWNLOAD_AFTER = 3600


def minors_admitted(wanted: SpecifierSet) -> list[int]:
    """Each N for which some Python 3.N satisfies the specifier."""
    return [minor for minor in range(40) if any(wanted.contains(f"3.{minor}.{patch}") for patch in range(30))]


def _usable(listing: str) -> list[dict[str, str]]:
    """uv's warnings come before its JSON."""
    return [
        each
        for each in json.loads(listing.strip().splitlines()[-1])
        if (each["implementation"], each["variant"]) == ("cpython", "default")
        and not Version(each["version"]).is_prerelease
    ]


class Interpreters:
    def __init__(self, cache: Path, uv: Uv, progress: Progress) -> None:
        self._folder = cache / "pythons"
        self._uv = uv
        self._progress = progress
        self._found: list[Interpreter] | None = None
        self._searching = threading.RLock()

    def installed(self) -> list[Interpreter]:
        """Every usable CPython, one for each version, oldest first."""
        with self._searching:
            if self._found is None:
                found = {Version(version): path for version, path in reversed(self._list())}
                self._found = [Interpreter(each, found[each]) for each in sorted(found) if each >= OLDEST]
            return self._found

    def matching(self, wanted: SpecifierSet) -> list[Interpreter]:
        """Those that satisfy it, after a download if there is none."""
        with self._searching:
            if not any(wanted.contains(python.version) for python in self.installed()):
                self._download(wanted)
            return [python for python in self.installed() if wanted.contains(python.version)]

    def downloadable(self) -> list[Version]:
        """Oldest first. None where downloads are switched off, or one has lately failed."""
        if not self._may_download():
            return []
        listing = self._uv.run(
            ["python", "list", "--only-downloads", "--all-versions", "--output-format=json"]
        )
        return sorted({Version(each["version"]) for each in _usable(listing)})

    def _may_download(self) -> bool:
        if os.environ.get("UV_PYTHON_DOWNLOADS") in ("never", "manual", "false"):
            return False
        # A failing download takes ten seconds, so it is not tried on every call.
        return bool(time.time() > (read_cached(self._folder / "failed.json") or 0) + _RETRY_DOWNLOAD_AFTER)

    def _download(self, wanted: SpecifierSet) -> None:
        if not any(map(wanted.contains, self.downloadable())):
            return
        self._progress.note(f"No Python{wanted} is installed. Asking uv to download one.")
        try:
            with self._progress.working(f"downloading Python{wanted}"):
                install = ["python", "install", "--no-bin", f"--install-dir={self._folder}", str(wanted)]
                self._uv.run(install, retry=False)
        except DiskFull:
            raise
        except (MachineFault, Unavailable):
            write_cached(self._folder / "failed.json", time.time())
        self._found = None

    def _list(self) -> list[tuple[str, str]]:
        """Each one's version and path, the preferred first. uv is asked again when one of the folders changes."""
        folders = [folder for folder in self._folders() if folder.is_dir()]
        entry = self._folder / f"listed-{digest([(each, each.stat().st_mtime_ns) for each in folders])}.json"
        if (known := read_cached(entry)) is None:
            search_path = {"UV_PYTHON_SEARCH_PATH": os.pathsep.join(map(str, folders))}
            asked = ["python", "list", "--only-installed", "--no-managed-python", "--output-format=json"]
            usable = _usable(self._uv.run(asked, variables=search_path))
            usable.sort(key=lambda each: os.path.realpath(each["path"]) != _OWN)
            write_cached(
                entry, known := [(each["version"], os.path.realpath(each["path"])) for each in usable]
            )
        return list(known)

    def _folders(self) -> Iterator[Path]:
        """uv looks on PATH alone, where a version manager offers only the active version."""
        yield Path(_OWN).parent
        yield from (Path(folder) for folder in os.get_exec_path() if Path(folder).name != "shims")
        home = Path.home()
        data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
        collections = [
            self._folder,
            Path(os.environ.get("PYENV_ROOT") or home / ".pyenv") / "versions",
            Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or data / "uv/python"),
            Path(os.environ.get("ASDF_DATA_DIR") or home / ".asdf") / "installs/python",
            data / "mise/installs/python",
            *(
                home / name / "envs"
                for name in (".conda", "anaconda3", "miniconda3", "miniforge3", "micromamba")
            ),
            Path("/Library/Frameworks/Python.framework/Versions"),
        ]
        for collection in collections:
            yield from sorted(collection.glob("*/bin"))
        if tool_cache := os.environ.get("RUNNER_TOOL_CACHE"):
            yield from sorted(Path(tool_cache).glob("Python/*/*/bin"))
