"""Finding Python interpreters, and fetching one that is missing."""

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.uv import Uv
from triage.model.errors import MachineFault
from triage.model.files import digest, read_cached, write_cached
from triage.model.lock import Interpreter, Unavailable
from triage.model.progress import Progress

OLDEST = Version("3.7")
"""The oldest that the harness runs on."""

_QUERY = "import platform as p; print(p.python_implementation() + ' ' + p.python_version())"
_RETRY_DOWNLOAD_AFTER = 3600


def minors_admitted(wanted: SpecifierSet) -> list[int]:
    """Each N for which some Python 3.N satisfies the specifier."""
    return [minor for minor in range(40) if any(wanted.contains(f"3.{minor}.{patch}") for patch in range(30))]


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
                executables = dict.fromkeys(os.path.realpath(path) for path in self._candidates())
                by_version: dict[Version, Interpreter] = {}
                for executable in executables:
                    if (version := self._version(executable)) and version >= OLDEST:
                        by_version.setdefault(version, Interpreter(version, executable))
                self._found = [by_version[version] for version in sorted(by_version)]
            return self._found

    def matching(self, wanted: SpecifierSet) -> list[Interpreter]:
        """Those that satisfy it, after a download if there is none."""
        with self._searching:
            if not any(wanted.contains(python.version) for python in self.installed()):
                self._download(wanted)
            return [python for python in self.installed() if wanted.contains(python.version)]

    def _download(self, wanted: SpecifierSet) -> None:
        # A failing download takes ten seconds, so it is not tried on every call.
        failed = self._folder / f"failed-{digest(str(wanted))}.json"
        if os.environ.get("UV_PYTHON_DOWNLOADS") in ("never", "manual", "false"):
            return
        if time.time() < (read_cached(failed) or 0) + _RETRY_DOWNLOAD_AFTER:
            return
        self._progress.note(f"No Python{wanted} is installed. Asking uv to download one.")
        try:
            with self._progress.working(f"downloading Python{wanted}"):
                install = ["python", "install", "--no-bin", f"--install-dir={self._folder}", str(wanted)]
                self._uv.run(install, retry=False)
        except (MachineFault, Unavailable):
            write_cached(failed, time.time())
        self._found = None

    def _candidates(self) -> Iterator[Path]:
        yield Path(getattr(sys, "_base_executable", sys.executable))
        for folder in os.get_exec_path():
            # Version managers' shims fail for inactive versions. Their real interpreters follow.
            if os.path.isdir(folder) and Path(folder).name != "shims":
                yield from sorted(
                    p for p in Path(folder).glob("python3*") if re.fullmatch(r"python3(\.\d+)?", p.name)
                )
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
            yield from sorted(collection.glob("*/bin/python3"))
        if tool_cache := os.environ.get("RUNNER_TOOL_CACHE"):
            yield from sorted(Path(tool_cache).glob("Python/*/*/bin/python3"))

    def _version(self, executable: str) -> Version | None:
        if not os.access(executable, os.X_OK):
            return None
        entry = self._folder / f"seen-{digest(executable, os.stat(executable).st_ctime_ns)}.json"
        if (answer := read_cached(entry)) is None:
            try:
                answer = subprocess.check_output(
                    [executable, "-I", "-S", "-c", _QUERY],
                    text=True,
                    timeout=30,
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
            except (OSError, subprocess.SubprocessError):
                return None
            write_cached(entry, answer)
        final = re.fullmatch(r"CPython (\d+\.\d+\.\d+)\s*", answer)
        return Version(final[1]) if final else None
