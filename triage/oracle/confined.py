"""Wheels for releases that have only an sdist, built in the sandbox."""

import re
import time
import tomllib
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version
from uv import find_uv_bin

from triage.envs.locks import Locks
from triage.envs.pythons import InterpreterChoice
from triage.envs.resolver import FAILURE_LIFETIME, PLATFORM, Resolver
from triage.envs.uv import Uv
from triage.model.cause import Cause, Unavailable
from triage.model.environment import as_version
from triage.model.files import digest, read_cached, write_atomically, write_cached
from triage.model.lock import Interpreter, Lock
from triage.model.pins import name_of, pinned_version
from triage.model.progress import Notes
from triage.model.release import Release
from triage.model.settings import SandboxTable
from triage.model.subject import Needs
from triage.model.uv_output import UvOutput
from triage.probe.sandbox import folders_of, sandboxed
from triage.process.supervisor import OverLimit, Supervisor, scratch_folder
from triage.releases.evidence import Evidence
from triage.releases.index import DAY, Index
from triage.releases.sdists import is_zip, sdist_of, sources_in
from triage.releases.wheels import Damaged, Unreadable

_SECONDS = 600
_MOST_BUILDS = 6
# Only these two files can be written from inside.
_BUILD = (
    '"$1" build --no-config --offline --no-cache --no-build-isolation --python "$2" --wheel -o out "$3"'
    " && cd out && echo *.whl > ../name && cat *.whl > ../wheel"
)


@dataclass(frozen=True)
class ConfinedBuilder:
    uv: Uv
    """One that installs only wheels."""
    evidence: Evidence
    supervisor: Supervisor
    limits: SandboxTable
    cache: Path

    def wheel(self, package: str, release: Release, python: Interpreter) -> Path:
        """Raises Unavailable."""
        folder = self.cache / "builds" / digest("sdist", package, release.files, python.minor, PLATFORM)
        with self.supervisor.holding(self.cache / "probing" / f"{folder.name[:8]}-build.lock"):
            if (known := read_cached(folder / "failed.json")) and time.time() < known["expires"]:
                raise Unavailable(Cause.BUILD, known["reason"])
            try:
                return next(folder.glob("*.whl"), None) or self._build(package, release, python, folder)
            except (Unavailable, Unreadable, OverLimit, InvalidWheelFilename, zipfile.BadZipFile) as error:
                why = str(error) or "its sdist cannot be read"
                reason = f"needs {package} {release.version}, which does not build in the sandbox: {why}"
                if (
                    not isinstance(error, Damaged)
                    and not UvOutput(getattr(error, "detail", "")).met_damaged_download
                ):
                    write_cached(
                        folder / "failed.json", {"reason": reason, "expires": time.time() + FAILURE_LIFETIME}
                    )
                raise Unavailable(Cause.BUILD, reason) from error

    def _build(self, package: str, release: Release, python: Interpreter, folder: Path) -> Path:
        archive = self.evidence.sdist(release)
        with scratch_folder() as tools, scratch_folder() as scratch:
            interpreter = tools / "venv" / "bin" / "python"
            self.uv.run(["venv", f"--python={python.executable or python.minor}", tools / "venv"])
            install = [
                "pip",
                "install",
                "--link-mode=copy",
                f"--python={interpreter}",
                *_build_tools(archive),
            ]
            # Tools that are older than the Python may not run on it. Python 3.8 came late in 2019.
            supported = datetime(2012 + python.version.minor, 1, 1, tzinfo=UTC)
            as_of = release.uploaded and max(release.uploaded + DAY, supported)
            self.uv.run_dated(install, as_of, (), set(), tools)
            (source := scratch / ("source.zip" if is_zip(archive) else "source.tar.gz")).write_bytes(archive)
            name, wheel, uv = scratch / "name", scratch / "wheel", find_uv_bin()
            for path in (name, wheel):
                path.write_bytes(b"")
            command = sandboxed(
                ["sh", "-c", _BUILD, "build", uv, interpreter, source],
                self.limits,
                scratch=scratch,
                writable=(name, wheel),
                readable=(*folders_of(interpreter), tools / "venv", Path(uv)),
                cards=(),
            )
            variables = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8"}
            finished = self.supervisor.run(
                command,
                scratch=scratch,
                env=variables,
                seconds=_SECONDS,
                memory=self.limits.memory,
                processes=self.limits.processes,
            )
            if finished.exit_status != 0:
                errors = [
                    line.strip() for line in finished.output.splitlines() if re.search("(?i)error", line)
                ]
                raise Unavailable(Cause.BUILD, (errors or ["it did not end"])[0][:200])
            built = Path(name.read_text(errors="replace").strip()).name
            with zipfile.ZipFile(wheel) as files:
                metadata = b"".join(
                    files.read(each) for each in files.namelist() if each.endswith(".dist-info/METADATA")
                )
            if parse_wheel_filename(built)[0] != package or re.search(
                rb"(?mi)^Requires-Dist:[^\n]*@", metadata
            ):
                raise Unavailable(
                    Cause.BUILD, "it builds another package, or one that installs from an address"
                )
            write_atomically(folder / built, wheel.read_bytes())
            return folder / built


def _build_tools(archive: bytes) -> list[str]:
    with suppress(tomllib.TOMLDecodeError, KeyError, TypeError, InvalidRequirement):
        declared = map(
            Requirement, tomllib.loads(sources_in(archive)["pyproject.toml"])["build-system"]["requires"]
        )
        return [*(str(each) for each in declared if not each.url), "wheel"]
    return ["setuptools", "wheel"]


class ConfinedLocks(Locks):
    """uv may build nothing here, so it is handed a wheel for each release that it would have to."""

    def __init__(
        self,
        needs: Needs,
        index: Index,
        resolver: Resolver,
        pythons: InterpreterChoice,
        notes: Notes,
        builder: ConfinedBuilder,
    ) -> None:
        super().__init__(needs, index, resolver, pythons, notes)
        self._builder = builder

    def resolve(
        self,
        requirements: Iterable[Requirement],
        python: Interpreter,
        as_of: datetime | None,
        prefer: Mapping[str, str],
        *,
        unconstrained: bool = False,
        overrides: Sequence[str] = (),
        staying: Mapping[str, str] = {},
    ) -> Lock:
        requirements = list(requirements)
        pins = {name_of(each): version for each in requirements if (version := pinned_version(each))}
        # Left to itself, uv would go back to some old release that has a wheel.
        wanted = {
            name_of(each): pins.get(name_of(each)) or self._choice(each, as_of, prefer)
            for each in requirements
        }
        wanted |= {name: as_version(version) for name, version in staying.items() if name not in wanted}
        for _ in range(_MOST_BUILDS):
            wheels = self._wheels_for({name: version for name, version in wanted.items() if version}, python)
            try:
                lock = super().resolve(
                    requirements,
                    python,
                    as_of,
                    prefer,
                    unconstrained=unconstrained and not wheels,
                    overrides=[*overrides, *(f"{name} @ {url}" for name, url in wheels.items())],
                    staying=staying,
                )
            except Unavailable as failure:
                lacking = UvOutput.of(failure).wheels_wanted
                if lacking.keys() <= wanted.keys():
                    raise
                # A wheel that is handed over overrides every bound, so it must be of the release that was asked for.
                for name in lacking.keys() - wanted.keys():
                    asked = Requirement(f"{name}=={lacking[name]}" if lacking[name] else name)
                    wanted[name] = self._choice(asked, as_of, prefer)
                continue
            built = {name: str(wanted[name]) for name in wheels if name in lock.packages}
            return replace(
                lock,
                packages={**lock.packages, **built},
                local_builds={name: each for name, each in lock.local_builds.items() if name not in built},
                wheels={name: wheels[name] for name in built},
            )
        raise Unavailable(Cause.BUILD, "needs too many packages that have no wheel")

    def runnable(self, stored: Lock) -> Lock:
        lock = super().runnable(stored)
        versions = lock.versions
        return replace(lock, wheels=self._wheels_for(versions, lock.python))

    def _wheels_for(self, versions: Mapping[str, Version], python: Interpreter) -> dict[str, str]:
        releases = {name: self.index.release(name, version) for name, version in versions.items()}
        return {
            name: self._builder.wheel(name, release, python).as_uri()
            for name, release in releases.items()
            # A release with wheels for other Pythons is compiled, and would take minutes.
            if release and sdist_of(release) and not any(file.is_wheel for file in release.files)
        }

    def _choice(
        self, requirement: Requirement, as_of: datetime | None, prefer: Mapping[str, str]
    ) -> Version | None:
        preferred = as_version(prefer.get(name := name_of(requirement)))
        if preferred and requirement.specifier.contains(preferred, True):
            return preferred
        fitting = [
            each.version
            for each in self.index.releases(name)
            if each.is_stable
            and requirement.specifier.contains(each.version)
            and not (as_of and each.uploaded and each.uploaded > as_of)
        ]
        return fitting[-1] if fitting else None
