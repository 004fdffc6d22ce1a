"""Wheels built from commits, each once."""

import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from packaging.utils import parse_wheel_filename

from triage.envs.installer import compilers
from triage.envs.resolver import FAILURE_LIFETIME, PLATFORM
from triage.envs.uv import Uv
from triage.model.cause import Cause, Unavailable
from triage.model.files import digest, read_cached, write_atomically, write_cached
from triage.model.lock import Interpreter
from triage.model.uv_output import UvOutput
from triage.process.supervisor import scratch_folder


@dataclass(frozen=True)
class Build:
    package: str
    version: str
    wheel: Path
    content: str
    """A digest of its files without the metadata, so commits that leave them alone share one probe."""


def build_of(wheel: Path) -> Build:
    name, version, _, _ = parse_wheel_filename(wheel.name)
    with zipfile.ZipFile(wheel) as archive:
        files = {info.filename: info.CRC for info in archive.infolist() if ".dist-info/" not in info.filename}
    return Build(name, str(version), wheel, digest(files))


class Builder:
    def __init__(self, uv: Uv, cache: Path) -> None:
        self._uv = uv
        self._folder = cache / "builds"

    def build(
        self,
        package: str,
        commit: str,
        python: Interpreter,
        as_of: datetime | None,
        check_out: Callable[[Path], Path],
    ) -> Build:
        """`check_out` fills a folder, and returns the project's place in it. Raises Unavailable."""
        folder = self._folder / digest(package, commit, python.minor, PLATFORM)
        failure = folder / f"failed-{digest(compilers(), self._uv.sources)}.json"
        if (known := read_cached(failure)) and time.time() < known["expires"]:
            raise Unavailable(Cause.BUILD, known["cause"])
        if not (wheel := next(folder.glob("*.whl"), None)):
            try:
                wheel = self.run_backend(folder, python, as_of, check_out)
            except Unavailable as error:
                reason = f"does not build: {UvOutput.of(error).lines[-1][:200]}"
                write_cached(failure, {"cause": reason, "expires": time.time() + FAILURE_LIFETIME})
                raise Unavailable(Cause.BUILD, reason, error.detail) from error
        if (built := build_of(wheel)).package != package:
            raise Unavailable(
                Cause.BUILD,
                f"builds {built.package} and not {package}; add #subdirectory=DIR to the repository",
            )
        return built

    def run_backend(
        self, folder: Path, python: Interpreter, as_of: datetime | None, check_out: Callable[[Path], Path]
    ) -> Path:
        with scratch_folder() as scratch:
            project = check_out(scratch / "source")
            if not any((project / name).is_file() for name in ("pyproject.toml", "setup.py")):
                raise Unavailable(Cause.BUILD, "it has neither pyproject.toml nor setup.py")
            interpreter = python.executable or python.minor
            command = [
                "build",
                "--wheel",
                "--no-sources",
                f"--python={interpreter}",
                "--out-dir=out",
                str(project),
            ]
            self._uv.run_dated(command, as_of, (), set(), scratch)
            built = next((scratch / "out").glob("*.whl"))
            write_atomically(folder / built.name, built.read_bytes())
            return folder / built.name
