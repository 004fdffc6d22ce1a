"""The uv commands that make a virtualenv hold exactly a lock."""

import os
import shutil
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from packaging.requirements import Requirement

from triage.envs.resolver import FAILURE_LIFETIME, PLATFORM
from triage.envs.uv import Uv
from triage.model.cause import Unavailable
from triage.model.errors import MachineFault
from triage.model.files import digest, read_cached, write_cached
from triage.model.lock import CPU_BUILD, Lock
from triage.model.pins import name_of, pinned_version
from triage.model.uv_output import UvOutput
from triage.process.supervisor import scratch_folder


def compilers() -> list[str | None]:
    """Part of a failed build's key, so that a machine which gains one tries again at once."""
    return [shutil.which(tool) for tool in (os.environ.get("CC", "cc"), "c++", "cargo", "gfortran", "cmake")]


class Installer:
    def __init__(self, uv: Uv, cache: Path) -> None:
        self._uv = uv
        self._failures = cache / "locks"
        self.sources = uv.sources

    def check(self, lock: Lock) -> None:
        """Raises Unavailable if this lock has lately failed to build here."""
        known = read_cached(self._failure_file(lock))
        if known and time.time() < known["expires"]:
            raise Unavailable(*known["failure"])

    def install(
        self, lock: Lock, virtualenv: Path, *, replace: Collection[str] = (), unshared: Collection[str] = ()
    ) -> None:
        """`replace` is installed again even at the same version. `unshared` shares no file with the cache."""
        if not virtualenv.exists():
            self._uv.run(["venv", "--no-project", f"--python={lock.python.executable}", virtualenv])
        target = f"--python={virtualenv}/bin/python"
        lines = dict(zip(sorted(lock.packages), lock.requirements(), strict=True))
        # Only where uv would see no difference: to reinstall, it asks the index again.
        rebuilt = {name for name, build in lock.local_builds.items() if build != CPU_BUILD}
        forced = [name for name in replace if name in rebuilt or "://" in lock.packages[name]]
        sync = [
            "sync",
            "--allow-empty-requirements",
            target,
            *(f"--reinstall-package={name}" for name in forced),
        ]
        try:
            self._pip(sync, lock, list(lines.values()))
            if unshared:
                private = ["install", "--no-deps", "--no-cache", "--reinstall", "--link-mode=copy", target]
                self._pip(private, lock, [lines[name] for name in unshared])
        except Unavailable as failure:
            entry = {"failure": failure.args, "expires": time.time() + FAILURE_LIFETIME}
            if not UvOutput.of(failure).met_damaged_download:
                write_cached(self._failure_file(lock), entry)
            raise

    def try_out(self, lock: Lock) -> None:
        """Raises Unavailable if it cannot be installed."""
        worked = self._failure_file(lock).with_suffix(".worked")
        if not worked.exists():
            self.check(lock)
            with scratch_folder() as folder:
                self.install(lock, folder / "venv")
            write_cached(worked, True)

    def build_afresh(self, lock: Lock, folder: Path, variables: Mapping[str, str]) -> None:
        """uv would use a wheel that it built before, whatever the tools were. Raises Unavailable."""
        self._uv.run(["venv", "--no-project", f"--python={lock.python.executable}", folder / "venv"])
        install = ["install", "--no-deps", "--no-cache", f"--python={folder}/venv/bin/python"]
        self._pip(install, lock, lock.requirements(), variables)

    def _pip(
        self, command: list[str], lock: Lock, requirements: list[str], variables: Mapping[str, str] = {}
    ) -> None:
        with scratch_folder() as folder:
            listing = self._uv.requirements_file(folder, requirements)
            (folder / "build.txt").write_text("\n".join(lock.build_constraints))
            files = ["--build-constraints=build.txt"] if lock.build_constraints else []
            files += [f"--requirements={listing}" if command[0] == "install" else listing]
            arguments = ["pip", *command, *files]
            tools = filter(pinned_version, map(Requirement, lock.build_constraints))
            exempt = [*lock.packages, *map(name_of, tools)]
            if "--no-cache" not in command and not any(part.startswith("--reinstall") for part in command):
                try:
                    self._uv.run(
                        [*arguments, "--offline", *self._uv.index_options(lock.as_of, exempt)],
                        cwd=folder,
                    )
                except (Unavailable, MachineFault):
                    pass  # Something is not downloaded yet.
                else:
                    return
            self._uv.run_dated(arguments, lock.as_of, exempt, set(), folder, variables=variables)

    def _failure_file(self, lock: Lock) -> Path:
        key = digest(lock.digest, lock.as_of, lock.build_constraints, self.sources, PLATFORM, compilers())
        return self._failures / f"unbuildable-{key}.json"
