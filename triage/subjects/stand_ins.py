"""For each package that the user has, the release on the index that a probe installs in its place."""

import re
import zlib
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import PathDistribution
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from packaging.version import Version

from triage.envs.toolchain import Toolchain
from triage.model.cause import Cause, Unavailable
from triage.model.environment import Environment, FromAddress, FromConda, FromFiles, Package, as_version
from triage.model.errors import BadInput, without_credentials
from triage.model.lock import Interpreter, Lock
from triage.model.names import distribution, is_popular
from triage.model.progress import Notes
from triage.model.release import Release, ReleaseFile
from triage.releases.evidence import Evidence
from triage.releases.index import Index, local_path
from triage.subjects.installed import FoundEnvironment

# How the public index, and every mirror of it, names its files.
_PUBLIC_FILE = re.compile(r"/packages/(?:[0-9a-f]{2}/){2}[0-9a-f]{60}/")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import|import[ \t]+([\w., \t]+))", re.MULTILINE)
_READERS = 12


def imported_by(code: str) -> set[str]:
    """The packages that its imports most likely mean."""
    modules = (each for one, several in _IMPORT.findall(code) for each in (one or several).split(","))
    return {distribution(re.split(r"[. \t]", each.strip())[0]) for each in modules} - {""}


@dataclass
class StandIns:
    found: FoundEnvironment
    files: Path
    """The copy of the user's files."""
    python: Interpreter
    index: Index
    tools: Toolchain
    evidence: Evidence
    may_build: bool
    notes: Notes

    def in_pips_terms(self, stated: Environment) -> Environment:
        """For this Python, with every address named, and conda's packages and bare files replaced or left out."""
        stated = stated.on(self.python.version)
        entries = (self._named(self._located(each)) for each in stated.installed if self._is_pips_too(each))
        for note in stated.notes:
            self.notes.add(note)
        for name in stated.in_missing_folders:
            self.notes.add(f"{name or 'A package'} comes from a folder that is not here, so it was left out.")
        return replace(stated, entries=tuple(entries))

    def _is_pips_too(self, package: Package) -> bool:
        """On the index, a name from conda may be a stranger's. A matching version or an import is evidence."""
        if not isinstance(package.source, FromConda) or is_popular(package.name):
            return True
        if package.source.may_be_private:
            why = "may come from a private conda channel"
        elif package.version or package.name in self._imported or self._has_series(package):
            return True
        else:
            why = "comes from conda, and nothing shows that the index has the same project"
        self.notes.add(
            f"{package.name} {why}, so it was left out. To use it, give the conda environment to --env."
        )
        return False

    def _has_series(self, package: Package) -> bool:
        wanted = package.requirement().specifier
        releases = self.index.releases(package.name) if package.specifier.startswith("==") else ()
        return any(wanted.contains(each.version) for each in releases)

    @cached_property
    def _imported(self) -> set[str]:
        texts = (path.read_text(errors="replace") for path in self.files.rglob("*.py") if path.is_file())
        return {name for text in texts for name in imported_by(text)}

    def _located(self, package: Package) -> Package:
        """Files that no known index serves are installed by their address."""
        if not isinstance(package.source, FromFiles):
            return package
        urls, hosts = (
            package.source.urls,
            {urlsplit(each).netloc.rpartition("@")[2] for each in self.index.urls},
        )
        if any(_PUBLIC_FILE.search(url) or urlsplit(url).netloc in hosts - {""} for url in urls):
            return package._replace(source=None)
        files = [ReleaseFile(unquote(urlsplit(url).path.rpartition("/")[2]), url) for url in urls]
        fitting = [each for each in files if each.is_wheel_for(self.python.version) or not each.is_wheel]
        if not fitting:
            raise BadInput(
                f"{self.found.origin} has no file of {package.name} for Python {self.python.minor} here."
            )
        return package._replace(source=FromAddress(fitting[0].url))

    def _named(self, package: Package) -> Package:
        if not package.address:
            return package
        shown = without_credentials(package.address)
        if not (self.may_build or (package.address.startswith("file:") and package.version)):
            raise BadInput(
                f"{self.found.origin} lists {shown}, and a sandboxed script cannot install from an address. "
                "Leave out --sandbox if you trust it."
            )
        if package.name:
            return package
        try:
            return package._replace(name=self.tools.resolver.name_at(package.address, self.python))
        except Unavailable as failure:
            raise BadInput(f"{self.found.origin} lists {shown}, but {failure}.") from failure

    def installable(self, packages: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
        """Those that can be installed again, and the names of those to copy from the user's installation."""
        listed = [name for name, value in packages.items() if "://" not in value]
        self.index.fetch_all(listed)
        # A notebook may ask for another release than is installed.
        installed = {
            name: value
            for name, value in packages.items()
            if name in self.found.metadata and value == self.found.stated.packages.get(name)
        }
        strangers = self._strangers(installed)
        kept, borrowed = {}, []
        for name, value in packages.items():
            try:
                kept[name] = (
                    self._at_address(name, value)
                    if "://" in value
                    else self._on_index(name, value, strangers)
                )
            except Unavailable as failure:
                if name == "pip":
                    continue
                can_copy = name in installed and (self.found.metadata[name] / "RECORD").exists()
                borrowed += [name] * can_copy
                instead = (
                    f"it is copied from {self.found.origin} and not searched"
                    if can_copy
                    else "it was left out"
                )
                self.notes.add(f"{name} {value} {failure}, so {instead}.")
        return kept, borrowed

    def _at_address(self, name: str, address: str) -> str:
        """A well-known wheel that was installed from a file is the index's own if it has the same name and size."""
        path = local_path(address)
        if path and path.is_file() and is_popular(name):
            for release in self.index.releases(name):
                if any((file.name, file.size) == (path.name, path.stat().st_size) for file in release.files):
                    return str(release.version)
        return address

    def _on_index(self, name: str, value: str, strangers: Collection[str]) -> str:
        if not (release := self._release_for(name, value)):
            raise Unavailable(Cause.CONFLICT, "is not on the index")
        if name in strangers:
            raise Unavailable(Cause.CONFLICT, "has other code than the index's package of that name")
        if release.version != (version := Version(value)) and version.local:
            self.notes.add(f"{name} {version} is not on the index, so {release.version} stands for it.")
        if not release.has_wheel_for(self.python.version):
            self.tools.installer.try_out(Lock(self.python, {name: str(release.version)}))
        return str(release.version)

    def _release_for(self, name: str, value: str) -> Release | None:
        """Itself, or else another build of it: PyTorch's own index has 2.1.0+cpu, and no 2.1.0."""
        if not (version := as_version(value)):
            return None
        builds = [each for each in self.index.releases(name) if each.version.public == version.public]
        exact = self.index.release(name, version) or self.index.release(name, Version(version.public))
        return exact or (builds[-1] if builds else None)

    def _strangers(self, installed: Mapping[str, str]) -> set[str]:
        """An installer keeps no record of its index, so the installed files are held against the index's."""

        def is_stranger(name: str) -> bool:
            release = self._release_for(name, installed[name])
            sample = self.evidence.sample(release.as_installed(self.python.version)) if release else {}
            return bool(sample) and not _has_any(self.found.metadata[name], sample)

        with ThreadPoolExecutor(_READERS) as pool:
            return {
                name
                for name, answer in zip(installed, pool.map(is_stranger, installed), strict=True)
                if answer
            }


def _has_any(info: Path, sample: Mapping[str, int]) -> bool:
    """True also where the installation does not list its files."""
    if any(_checksum(info.parent / name) == checksum for name, checksum in sample.items()):
        return True
    # An sdist may keep its files in other folders than it installs them in.
    names, checksums = {PurePosixPath(name).name for name in sample}, set(sample.values())
    files: Iterable[PurePosixPath] = PathDistribution(info).files or ()
    return not files or any(
        _checksum(info.parent / each) in checksums for each in files if each.name in names
    )


def _checksum(path: Path) -> int | None:
    with suppress(OSError):
        return zlib.crc32(path.read_bytes())
    return None
