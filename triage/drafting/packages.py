"""Which packages a script needs, and at which versions.

Anyone may have put a package on the index under the name of someone's own `src` or `utils`. So the index is not even
asked about a name unless the report shows it installed, gives its version, or the name is a widely used one.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

from packaging.requirements import Requirement
from packaging.version import Version

from triage.drafting.candidate import Candidate
from triage.drafting.narrowing import best_fit
from triage.drafting.reported import all_frames, dotted, module_of, root_error
from triage.intake.code import imported_modules
from triage.model.environment import as_version
from triage.model.implied import implied_needs
from triage.model.names import distribution, is_own_name, is_popular
from triage.model.observation import Frame
from triage.model.pins import name_of, pinned_version
from triage.model.release import Release
from triage.model.report import Report
from triage.releases.evidence import Evidence
from triage.releases.index import Index

# A report that names this few packages means each of them. A longer list is just what was installed.
_CHOSEN_BY_HAND = 6
_MOST_MODULES = 30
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
        self.of_module = cache(self._of_module)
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

    def _of_module(self, module: str) -> str | None:
        """None for one that may be the reporter's own."""
        name = distribution(module)
        if is_own_name(name) or module.startswith("_"):
            return None
        named = [*self._stated, *self._requested]
        spellings = (name, f"python-{name}", f"py{name}", f"{name}-py", f"{name}-python")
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
        modules = [*self._report.installed_modules, *(each.replace("-", "_") for each in self._meant())]
        tops = [Frame(f"{module}/__init__.py", 0, "") for module in dict.fromkeys(modules)][:_CHOSEN_BY_HAND]
        # A class that was called is defined where the traceback enters its package.
        for place in (*tops, *frames[:1]):
            package = self.of_module(dotted(place).partition(".")[0])
            if package and (release := self._likely_release(package)):
                text = self._evidence.texts(release, [place.file])[0] or ""
                if re.search(
                    rf"^(from .* import .*|class |def |\s+[\"']?)\b{name}\b[\"']?([,(:]|$)",
                    text,
                    re.MULTILINE,
                ):
                    return dotted(place)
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
