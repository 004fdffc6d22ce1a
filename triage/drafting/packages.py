"""Which packages a script needs, and at which versions.

Anyone may have put a package on the index under the name of someone's own `src` or `utils`. So the index is not even
asked about an import unless the report shows it installed, gives its version or is titled after it, or the name is a
widely used one.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache, cached_property

from packaging.requirements import Requirement
from packaging.version import Version

from triage.drafting.candidate import Candidate
from triage.drafting.narrowing import best_fit
from triage.drafting.reported import all_frames, dotted, module_of, root_error
from triage.intake.code import imported_modules
from triage.model.environment import as_version
from triage.model.implied import implied_needs
from triage.model.names import distribution, is_own_name, is_popular
from triage.model.pins import name_of, pinned_version
from triage.model.release import Release
from triage.model.report import Report
from triage.model.symbol import Presence, Symbol
from triage.names.chronicle import arrival, readable
from triage.names.errors import missing_in
from triage.names.library import Names
from triage.releases.evidence import Evidence
from triage.releases.index import Index

# A report that names this few packages means each of them. A longer list is just what was installed.
_CHOSEN_BY_HAND = 6
_MOST_MODULES = 30
_COMPOUND = re.compile(r"[a-z]_[a-z]|[a-z][A-Z]")
_YANKED_WITHIN = timedelta(days=30)


class Packages:
    def __init__(
        self,
        report: Report,
        index: Index,
        evidence: Evidence,
        written_at: datetime | None,
        allowed: Collection[str] | None,
    ) -> None:
        """With `allowed`, the index is asked about no other package."""
        self._report, self._index, self._evidence = report, index, evidence
        self._written_at, self._allowed = written_at, allowed
        self._stated = report.environment.packages
        self._requested = {name_of(each): each for each in map(Requirement, report.requested)}
        self._names = Names(evidence)
        self._recognised: dict[str, str] = {}
        self._listed_as = cache(self._of_module)
        self.requirement = cache(self._requirement)
        self.refused: set[str] = set()
        """Packages that a script needed, and that are not allowed."""

    @property
    def vouched(self) -> set[str]:
        return {*self._stated, *self._requested, *map(distribution, self._report.installed_modules)}

    def is_allowed(self, package: str) -> bool:
        return self._allowed is None or package in self._allowed

    def releases(self, package: str) -> list[Release]:
        """Those that the reporter can have had."""
        every = self._index.releases(package) if self.is_allowed(package) else ()
        then = [
            each
            for each in every
            if not (self._written_at and each.uploaded and each.uploaded > self._written_at)
        ]
        return [each for each in then if not each.version.is_prerelease] or then or list(every)

    def _likely_release(self, package: str) -> Release | None:
        releases, stated = self.releases(package), as_version(self._stated.get(package))
        return next((each for each in releases if each.version == stated), releases[-1] if releases else None)

    def of_module(self, module: str) -> str | None:
        """None for one that may be the reporter's own."""
        return self._recognised.get(module) or self._listed_as(module)

    def recognise(self, module: str, used: Collection[str]) -> bool:
        """Whether a package on the index offers all the names that the code takes from this module."""
        name = distribution(module)
        if is_own_name(name) or not (len(used) > 1 or any(map(_COMPOUND.search, used))):
            return False
        for package in _spellings(name):
            release = self._likely_release(package)
            if release and all(
                self._names.has(release, Symbol(module, (each,))).presence.answer for each in used
            ):
                self._recognised[module] = package
                return True
        return False

    @cached_property
    def missing(self) -> Symbol | None:
        """The name that the report's error misses, if it is one of a package's."""
        found = missing_in(error) if (error := root_error(self._report)) else None
        for symbol in found.symbols if found else ():
            if symbol.module and self.of_module(symbol.top):
                return symbol
            if home := None if symbol.module else self._home(symbol):
                return home
        return None

    def _of_module(self, module: str) -> str | None:
        name = distribution(module)
        if is_own_name(name) or module.startswith("_"):
            return None
        named = [*self._stated, *self._requested]
        spellings = _spellings(name)
        if direct := next(
            (each for each in spellings if each in named or each in (self._allowed or ())), None
        ):
            return direct
        if is_popular(name):
            return name
        alike = [each for each in named if len(named) <= 2 * _CHOSEN_BY_HAND or name[:3] in each][
            : 2 * _CHOSEN_BY_HAND
        ]
        for package in (*alike, *(spellings if module in self._report.installed_modules else ())):
            release = None if is_own_name(package) else self._likely_release(package)
            if release and module in self._evidence.modules(release):
                return package
        return name if module in self._report.installed_modules and not self.is_allowed(name) else None

    def home_of(self, name: str) -> str | None:
        """The module, among the report's, that offers this class or function."""
        frames = [frame for frame in all_frames(self._report) if module_of(frame, self._report)]
        if frame := next((each for each in frames if each.function == name), None):
            return dotted(frame)
        home = self._home(Symbol("", (name,)))
        return home.module if home else None

    def _home(self, symbol: Symbol) -> Symbol | None:
        """The packages that the code uses come first, and then those that the traceback enters."""
        report = self._report
        framed = filter(None, (module_of(frame, report) for frame in all_frames(report)))
        modules = [
            *self._recognised,
            *imported_modules("\n".join(report.fragments)),
            *framed,
            *report.installed_modules,
        ]
        packages = dict.fromkeys(
            filter(None, [*map(self.of_module, modules[:_MOST_MODULES]), *self._meant()])
        )
        for package in list(packages)[:_CHOSEN_BY_HAND]:
            release = self._likely_release(package)
            if homes := self._names.homes(release, symbol, skims=True) if release else ():
                self._recognised.setdefault(homes[0].top, package)
                return homes[0]
        return None

    def with_needs(self, candidate: Candidate, programs: Sequence[str] = ()) -> Candidate:
        modules = [*imported_modules(candidate.code), *programs][:_MOST_MODULES]
        needed = [package for module in modules if (package := self.of_module(module))]
        self.refused |= {package for package in needed if not self.is_allowed(package)}
        implied = implied_needs(needed, candidate.code)
        for package in dict.fromkeys([*needed, *implied, *self._meant(), *self._in_the_error()]):
            is_needed = package in needed or package in implied
            # A script without torch is spared its gigabytes, even if the report lists it.
            if not is_needed and package in ("torch", "tensorflow") and package not in self._in_the_error():
                continue
            candidate = self.adding(candidate, package, is_needed=is_needed)
        return candidate

    def adding(self, candidate: Candidate, package: str, *, is_needed: bool = True) -> Candidate:
        if package in candidate.requirements or not self.is_allowed(package):
            return candidate
        requirement, remark = self.requirement(package)
        if requirement and (is_needed or requirement.specifier or package in self._in_the_error()):
            lacks_wheel = not any(
                file.is_wheel for each in self._matching(requirement)[-1:] for file in each.files
            )
            builds = candidate.builds or (lacks_wheel and self._allowed is None)
            return replace(candidate.requiring(requirement, remark), builds=builds)
        return candidate.without(package, remark) if is_needed else candidate

    def _matching(self, requirement: Requirement) -> list[Release]:
        name = name_of(requirement)
        releases = self._index.releases(name) if pinned_version(requirement) else self.releases(name)
        return [each for each in releases if requirement.specifier.contains(each.version, True)]

    def _meant(self) -> list[str]:
        return [
            name
            for names in (self._stated, self._requested)
            if len(names) <= _CHOSEN_BY_HAND
            for name in names
            if not is_own_name(name) and name != "pip"
        ]

    def _in_the_error(self) -> list[str]:
        """Those of the innermost frames, and those that the message names."""
        error = root_error(self._report)
        frames = [
            module for frame in all_frames(self._report)[-3:] if (module := module_of(frame, self._report))
        ]
        words = re.findall(r"(?:module|from) '(\w+)[.']", error.message) if error else []
        words += [self.missing.top] if self.missing else []
        return [package for module in dict.fromkeys([*frames, *words]) if (package := self.of_module(module))]

    def traced(self) -> Iterator[str]:
        """The packages of the traceback and the message, the likeliest cause first."""
        modules = (module_of(frame, self._report) for frame in reversed(all_frames(self._report)))
        in_frames = (package for module in modules if module and (package := self.of_module(module)))
        return iter(dict.fromkeys([*reversed(self._in_the_error()), *in_frames]))

    def stated_version(self, package: str) -> Version | None:
        """Where the report gives it exactly, and the index has it."""
        requirement = (
            self.requirement(package)[0] if package in self._stated and self.is_allowed(package) else None
        )
        return pinned_version(requirement) if requirement else None

    def _from_before_the_name(self, package: str, releases: Sequence[Release]) -> Release | None:
        """Where the newest has the name that is missed, the reporter had an older one."""
        symbol, listed = self.missing, readable(releases)
        if not (symbol and listed and self.of_module(symbol.top) == package):
            return None
        has_it = self._names.has(listed[-1], symbol, skims=True).presence is Presence.YES
        came = arrival(self._names, listed, len(listed) - 1, symbol) if has_it else None
        return (
            came.bad if came and self._names.has(came.bad, symbol).presence is not Presence.ORPHANED else None
        )

    def _was_yanked_since(self, release: Release) -> bool:
        """The index does not say when. A release is often yanked for the bug reported in its first days."""
        age = self._written_at and release.uploaded and self._written_at - release.uploaded
        return bool(release.yanked and age and age < _YANKED_WITHIN)

    def _requirement(self, package: str) -> tuple[Requirement | None, str]:
        """With what the reader should know about it."""
        every = {each.version: each for each in self._index.releases(package)}
        if not every:
            return None, f"The script needs {package}, which is not on the index."
        stated, asked = self._stated.get(package), self._requested.get(package)
        version = as_version(stated)
        name = package + (f"[{','.join(sorted(asked.extras))}]" if asked and asked.extras else "")
        releases = self.releases(package)
        frames = [
            each
            for each in all_frames(self._report)
            if (module := module_of(each, self._report)) and self.of_module(module) == package
        ]
        if version and len(version.release) == 2 and not version.is_prerelease:
            # "numpy 1.24" is any 1.24.x.
            series = [each for each in releases if each.version.release[:2] == version.release]
            if series[1:]:
                patch = (best_fit(series, frames, self._evidence) or series[-1]).version
                return Requirement(f"{name}=={patch}"), f"{package} {stated} was taken to be {patch}."
        if version and (
            exact := next((each for each in (Version(version.public), version) if each in every), None)
        ):
            return Requirement(f"{name}=={exact}"), ""
        if version and (version.is_prerelease or is_popular(package) or frames):
            nearest = next(
                (each for each in every if each > version and not each.is_prerelease), releases[-1].version
            )
            return Requirement(
                f"{name}=={nearest}"
            ), f"{package} {stated} is not on the index. The nearest release, {nearest}, stands for it."
        if version:
            return None, f"The script needs {package} {stated}, which is not on the index."
        releases = [each for each in releases if not asked or asked.specifier.contains(each.version)]
        if before := self._from_before_the_name(package, releases):
            said = f"The report gives no version of {package}. {before.version} is the last without the missing name."
            return Requirement(f"{name}=={before.version}"), said
        if (fit := best_fit(releases, frames, self._evidence)) and fit is not releases[-1]:
            return Requirement(
                f"{name}=={fit.version}"
            ), f"The report gives no version of {package}. The traceback's lines fit {fit.version}."
        if releases and self._was_yanked_since(newest := releases[-1]):
            taken = f"The newest of that time, {newest.version}, was taken, though it is now yanked."
            return Requirement(
                f"{name}=={newest.version}"
            ), f"The report gives no version of {package}. {taken}"
        lacking = (
            f"{package} was installed from source" if stated else f"The report gives no version of {package}"
        )
        remark = (
            ""
            if stated == "latest"
            else f"{lacking}, so the newest {'of that time' if self._written_at else 'that fits'} was taken."
        )
        return Requirement(f"{name}{asked.specifier if asked and releases else ''}"), remark


def _spellings(name: str) -> tuple[str, ...]:
    return name, f"python-{name}", f"py{name}", f"{name}-py", f"{name}-python"
