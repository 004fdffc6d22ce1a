"""Which package a pasted error asks for a name, and which one did the asking.

Anyone may publish a package under the name of the user's own module. So the index is asked only about a package that is
installed, that the text shows installed, or that is widely used.
"""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from packaging.version import Version

from triage.intake.code import imported_modules
from triage.model.names import distribution, is_popular, is_well_known
from triage.model.observation import Frame
from triage.model.release import Release
from triage.model.report import Report
from triage.model.symbol import Symbol
from triage.names.chronicle import position_of, readable
from triage.names.homes import homes_of
from triage.names.library import Names
from triage.names.modules import Modules
from triage.subjects.surroundings import Surroundings

# Where nothing else says whose a class is. Their names are what people paste most.
_USUAL_OWNERS = (
    *("transformers", "trl", "peft", "accelerate", "datasets", "diffusers", "huggingface-hub"),
    *("sentence-transformers", "gradio", "pandas"),
)
_MOST_READ_WHOLE, _MOST_SKIMMED = 6, 24
_COMPOUND = re.compile(r"[a-z\d]_[a-z]|[a-z\d][A-Z]|[A-Z]{2}[a-z]")


class Package(NamedTuple):
    name: str
    releases: Sequence[Release]
    version: Version | None
    """The user's, where it is known."""

    @property
    def position(self) -> int:
        """Of the user's release, or else of the newest."""
        return position_of(self.releases, self.version)

    @property
    def release(self) -> Release:
        return self.releases[self.position]


@dataclass(frozen=True)
class Owners:
    names: Names
    around: Surroundings
    report: Report

    def of_module(self, module: str) -> Package | None:
        top, report = module.partition(".")[0], self.report
        is_shown = top in report.installed_modules
        if not is_shown and self.around.is_own_module(top):
            return None
        name = self.around.installed_with(
            module, [e.name for e in report.environment.installed]
        ) or distribution(top)
        is_listed = any(
            each.name == name for each in (*self.around.stated.installed, *report.environment.installed)
        )
        package = self._package(name) if is_shown or is_listed or is_popular(name) else None
        tops = self.names.tops(package.release) if package else ()
        # A module that an installed package has lost is found in none of its files.
        return (
            package
            if top in tops or (is_listed and name == distribution(top) != top.replace("_", "-"))
            else None
        )

    def of_symbol(self, symbol: Symbol, frames: Sequence[Frame]) -> Iterator[tuple[Package, Symbol]]:
        """Each thing that it could be, the likeliest first."""
        if symbol.module:
            yield from ((package, symbol) for package in [self.of_module(symbol.module)] if package)
            return
        if self.around.defines(symbol.path[0]):
            return
        elsewhere, around = self._pasted_elsewhere(), self.around
        locked = [e.name for e in around.stated.installed if e.name and e.name not in around.found.metadata]
        for searched in (
            self._in_the_text(symbol, frames),
            self._listed(elsewhere, symbol),
            self._installed(symbol),
            self._listed([each for each in locked if each not in elsewhere], symbol),
        ):
            is_found = False
            for each in searched:
                is_found = True
                yield each
            if is_found:
                return
        if any(map(_COMPOUND.search, symbol.path[:1])):
            unlisted = [each for each in _USUAL_OWNERS if each not in self.around.stated.packages]
            yield from self._skimmed(unlisted, symbol)

    def _pasted_elsewhere(self) -> list[str]:
        """A version that is not the installed one tells of another machine, where the error came from."""
        pasted, around = self.report.environment, self.around
        return [
            name
            for name in filter(None, (each.name for each in pasted.installed))
            if name not in around.found.metadata
            or pasted.version_of(name) not in (None, around.stated.version_of(name))
        ]

    def of_frame(self, frame: Frame) -> Package | None:
        is_installed = frame.file.partition("/")[0].removesuffix(".py") in self.report.installed_modules
        return self.of_module(frame.file.removesuffix(".py").replace("/", ".")) if is_installed else None

    def _package(self, name: str) -> Package | None:
        version = self.report.environment.version_of(name) or self.around.stated.version_of(name)
        if not self.around.is_published(name):
            return None
        releases = readable(self.around.index.releases(name), version)
        return Package(name, releases, version) if releases else None

    def _in_the_text(self, symbol: Symbol, frames: Sequence[Frame]) -> Iterator[tuple[Package, Symbol]]:
        tops = [frame.file.partition("/")[0] for frame in reversed(frames)]
        code = "\n".join([*self.report.fragments, *(frame.source for frame in frames)])
        modules = [*(each for each in tops if each in self.report.installed_modules), *imported_modules(code)]
        # The frames of a framework, such as torch's, say little about whose class it is.
        for skims in (True, False):
            for module in list(dict.fromkeys(modules))[:_MOST_READ_WHOLE]:
                if package := self.of_module(module):
                    if homes := self.names.homes(package.release, symbol, skims=skims):
                        yield from ((package, home) for home in homes)
                        return
            if self.around.found.metadata:
                return

    def _installed(self, symbol: Symbol) -> Iterator[tuple[Package, Symbol]]:
        """Their files are on this machine, so all of them can be searched."""
        name, is_distinct = symbol.path[0], bool(_COMPOUND.search(str(symbol)))
        opening = f"class {name}" if symbol.path[1:] or name[0].isupper() else f"def {name}("
        for each in sorted(self.around.found.metadata, key=_fame, reverse=True):
            if (files := self.around.files_of(each)) and any(files.mentioning(opening, files.sources)):
                # Many packages have a class with a plain name, such as `Node`, somewhere inside.
                homes = [e for e in homes_of(Modules(files), symbol) if is_distinct or "." not in e.module]
                if homes and (package := self._package(each)):
                    yield from ((package, home) for home in homes)

    def _listed(self, names: Sequence[str], symbol: Symbol) -> Iterator[tuple[Package, Symbol]]:
        """Those that are only named, in the text or in a lock file."""
        listed = list(dict.fromkeys(names))
        if len(listed) > _MOST_READ_WHOLE:
            yield from self._skimmed(list(filter(is_well_known, listed))[:_MOST_SKIMMED], symbol)
            return
        for package in filter(None, map(self._package, listed)):
            yield from ((package, home) for home in self.names.homes(package.release, symbol))

    def _skimmed(self, names: Sequence[str], symbol: Symbol) -> Iterator[tuple[Package, Symbol]]:
        def homes(name: str) -> list[tuple[Package, Symbol]]:
            package = self._package(name)
            found = self.names.homes(package.release, symbol, skims=True) if package else ()
            return [(package, home) for home in found if package]

        with ThreadPoolExecutor(3) as pool:
            try:
                yield from (each for found in pool.map(homes, names) for each in found)
            finally:
                pool.shutdown(cancel_futures=True)


def _fame(package: str) -> int:
    return is_well_known(package) + is_popular(package)
