"""Making baselines: the reporter's environment, the user's, and either of them on another day."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.model.cause import Cause, Unavailable
from triage.model.environment import Environment, FromIndex, as_version
from triage.model.errors import BadInput, MachineFault
from triage.model.lock import Interpreter, Lock, Way
from triage.model.pins import PYTHON, Pins, name_of, pinned_version, with_pins
from triage.model.progress import Notes
from triage.model.sources import bare_index
from triage.oracle.locker import Cell, Locker


def at_odds(failure: Unavailable) -> str:
    return f"The pins rule each other out ({failure.reason.partition(': ')[2]}), and were installed all the same."


class Baselines:
    def __init__(self, locker: Locker, axes: Collection[str], notes: Notes) -> None:
        """`axes` are packages that matter although the requirements may not name them."""
        self._locker, self._locks, self._needs, self._index = locker, locker.locks, locker.needs, locker.index
        self._axes, self._notes = axes, notes

    @cached_property
    def reporter(self) -> Baseline:
        return self._even_if_at_odds(self.as_declared())

    def as_declared(self) -> Baseline:
        needs = self._needs
        if needs.installed:
            return self._exactly(needs.installed, needs.installed.packages)
        self._index.fetch_all(name_of(each) for each in needs.requirements if not each.url)
        requirements = list(map(self._checked, needs.requirements))
        return self._first_that_resolves(requirements, needs.requires_python, needs.uv.exclude_newer, {})

    def _even_if_at_odds(self, base: Baseline) -> Baseline:
        """pip leaves people with versions that rule each other out, so pins that do are installed all the same."""
        failure = base.resolved
        if not (isinstance(failure, Unavailable) and failure.cause is Cause.CONFLICT):
            return base
        pinned = [str(each) for each in base.active if name_of(each) in base.pins]
        try:
            lock = self._locks.resolve(base.requirements, base.python, base.as_of, {}, overrides=pinned)
        except Unavailable:
            return base
        self._notes.add(at_odds(failure))
        return replace(base, resolved=lock, is_consistent=False)

    def focused(self, base: Baseline, used: Collection[str]) -> Baseline:
        """The user's own environment, in which only these packages are pinned and can matter."""
        if not (self._needs.installed and isinstance(base.resolved, Lock)):
            return base
        base = self._exactly(base.resolved, used)
        attempt = self._attempt(base.requirements, base.python, base.as_of, base.packages)
        if isinstance(attempt, Unavailable) and attempt.cause is Cause.CONFLICT:
            self._notes.add(
                f"The installed packages rule each other out ({attempt.reason.partition(': ')[2]})."
            )
        if isinstance(attempt, Unavailable):
            return replace(base, is_consistent=False)
        if lacking := frozenset(attempt.packages.keys() - base.packages.keys()):
            self._notes.add(
                f"The installed packages require {', '.join(sorted(lacking))}, which {self._needs.origin} lacks."
            )
        would_move = any(map(all, base.lock.differences(attempt).values()))
        return replace(base, is_consistent=not would_move, lacking=lacking)

    def moved(self, base: Baseline, pins: Pins) -> Baseline:
        """With these versions, and the fewest others moved."""
        if all(base.version_of(name) == version for name, version in pins.items()):
            return base
        try:
            lock = self._locker.lock(Cell(base, pins))
        except Unavailable as failure:
            return replace(base, resolved=failure)
        pinned = {name: lock.version_of(name) for name in {*base.pins, *pins} - {PYTHON}}
        return replace(
            base,
            requirements=tuple(with_pins(base.requirements, pinned)),
            python=lock.python,
            as_of=lock.as_of,
            resolved=lock,
        )

    def extended(self, base: Baseline, requirement: Requirement) -> Baseline:
        """With one more package installed. Raises Unavailable."""
        lock = self._locks.resolve([requirement], base.python, None, base.packages, staying=base.packages)
        return replace(base, resolved=lock)

    def as_of(self, moment: datetime, base: Baseline) -> Baseline:
        """What the requirements gave on that day. A pin that did not exist yet is freed."""
        too_new = {name: None for name, at in self._index.uploads(base.pins).items() if at > moment}
        requirements = with_pins(base.requirements, too_new)
        # An installed package that had no release yet stays as it is, since the user's code may import it.
        later = {
            name: base.packages[name]
            for name in (too_new if self._needs.installed else ())
            if all((each.uploaded or moment) > moment for each in self._index.releases(name))
        }
        requirements = [each for each in requirements if name_of(each) not in later]
        staying = {**base.bystanders, **later}
        resolved = self._attempt(requirements, base.python, moment, {}, staying)
        return Baseline(tuple(requirements), base.python, moment, resolved, staying)

    def stated(self, environment: Environment, base: Baseline) -> Baseline:
        """The subject in another environment. What that lacks comes from `base`."""
        python = as_version(environment.python)
        environment = environment.on(python or base.python.version)
        for note in (*environment.notes, *environment.gaps()):
            self._notes.add(note)
        stated = environment.versions
        needed = {*map(name_of, base.requirements), *self._axes} & stated.keys()
        self._check_sources(environment, needed)
        theirs = self.checked({name: stated[name] for name in sorted(needed)}, "The environment")
        wanted = SpecifierSet(f"=={python.major}.{python.minor}.*" if python else f"=={base.python.version}")
        prefer = {**base.packages, **{name: version.public for name, version in stated.items()}}
        if self._needs.installed:
            same_python = not python or wanted.contains(base.python.version)
            interpreter = base.python if same_python else self._locks.pythons.for_header(wanted, ())[0]
            return self._restated(base, theirs, interpreter, prefer)
        for unstated in ({}, dict.fromkeys(base.pins.keys() - stated.keys())):
            found = self._first_that_resolves(
                with_pins(base.requirements, theirs | unstated), wanted, None, prefer
            )
            if isinstance(found.resolved, Lock):
                break
        found = self._even_if_at_odds(found)
        # A preference gives way to the date, but what they have installed must not.
        late = {name: Version(prefer[name]) for name in found.packages.keys() & stated.keys() - {*needed}}
        if late := {name: version for name, version in late.items() if found.version_of(name) != version}:
            try:
                lock = self._locker.lock(Cell(found, late, Way.HELD))
                found = replace(found, resolved=lock, as_of=lock.as_of)
            except Unavailable as failure:
                self._notes.add(f"The environment's {', '.join(late)} had to be replaced: it {failure}.")
        return found

    def _check_sources(self, environment: Environment, needed: Collection[str]) -> None:
        """One search uses one source for each package, so a namesake from another must not pass for it."""
        index, tied = self._index, dict(self._index.sources.package_indexes)
        for each in environment.installed:
            url = each.source.url if isinstance(each.source, FromIndex) else None
            used = [tied[each.name]] if each.name in tied else [*index.urls, *index.sources.find_links]
            if (
                url
                and each.name in needed
                and not index.stands_for(url)
                and bare_index(url) not in map(bare_index, used)
            ):
                raise BadInput(
                    f"{environment.origin} takes {each.name} from {bare_index(url)}, and {self._needs.origin} "
                    f"from {index.place_of(each.name)}. Releases from two sources cannot be compared."
                )

    def checked(self, pins: Pins, where: str) -> dict[str, Version]:
        """For each, the release that stands for it."""
        return {name: self._known_version(name, version, where) for name, version in pins.items()}

    def _restated(
        self, base: Baseline, theirs: Pins, python: Interpreter, prefer: Mapping[str, str]
    ) -> Baseline:
        """Packages that the subject does not use stay as they are, so that they cost no download."""
        requirements = with_pins(base.requirements, {**dict.fromkeys(base.pins), **theirs})
        lock = self._attempt(
            requirements, python, None, prefer, base.bystanders if python == base.python else {}
        )
        if isinstance(lock, Unavailable):  # Its packages rule each other out, yet it may have been installed.
            exact = {**base.packages, **{name: str(version) for name, version in theirs.items()}}
            lock = self._index.with_local_builds(Lock(python, exact))
        return self._exactly(lock, base.pins)

    def _exactly(self, lock: Lock, used: Collection[str]) -> Baseline:
        self._index.fetch_all(name for name in lock.packages if lock.version_of(name))
        as_of = self._index.day_after(lock.versions)
        pinned = Lock(
            lock.python,
            {name: value for name, value in lock.packages.items() if name in used or "://" in value},
        )
        bystanders = {name: value for name, value in lock.packages.items() if name not in pinned.packages}
        return Baseline(tuple(map(Requirement, pinned.requirements())), lock.python, as_of, lock, bystanders)

    def _known_version(self, package: str, version: Version, where: str) -> Version:
        """Itself, or the nearest release to a development or local version."""
        if package == PYTHON:
            return version
        versions = [release.version for release in self._index.required(package, where)]
        # PyTorch's own index has 2.1.0+cpu, and no 2.1.0.
        builds = [each for each in versions if each.public == version.public]
        for candidate in (version, Version(version.public), *builds[-1:]):
            if candidate in versions:
                break
        else:
            finals = [each for each in versions if not each.is_prerelease] or versions
            candidate = next((each for each in finals if each > version), finals[-1])
            if not version.is_prerelease:
                near = [*[str(each) for each in finals if each < version][-1:], str(candidate)]
                raise BadInput(
                    f"{where}: {package} has no release {version}. Nearest: {', '.join(dict.fromkeys(near))}."
                )
        if candidate != version:
            self._notes.add(
                f"{package} {version} is not on the index, so {candidate}, the nearest release, stands for it."
            )
        return versions[versions.index(candidate)]

    def _checked(self, requirement: Requirement) -> Requirement:
        if requirement.url or requirement.marker:
            return requirement
        where = self._needs.where(name := name_of(requirement))
        if version := pinned_version(requirement):
            return with_pins([requirement], self.checked({name: version}, where))[0]
        if not any(
            requirement.specifier.contains(each.version, True) for each in self._index.required(name, where)
        ):
            raise BadInput(f"{where}: no release of {name} matches {requirement.specifier}.")
        return requirement

    def _first_that_resolves(
        self,
        requirements: Sequence[Requirement],
        wanted: SpecifierSet,
        as_of: datetime | None,
        prefer: Mapping[str, str],
    ) -> Baseline:
        pins = {name_of(each): version for each in requirements if (version := pinned_version(each))}
        pinned = [
            release for name, version in pins.items() if (release := self._index.release(name, version))
        ]
        if any(not release.uploaded for release in pinned):
            self._notes.add(
                "The index gives no upload times, so dependencies are today's and not those of the period."
            )
        after_pins = self._index.day_after(pins)
        # A pin that is newer than the date may need dependencies that are newer too.
        dates = [as_of, after_pins] if as_of and after_pins and after_pins > as_of else [as_of or after_pins]
        failed = None
        for python in self._locks.pythons.for_header(wanted, pinned):
            for date in dates:
                base = Baseline(
                    tuple(requirements), python, date, self._attempt(requirements, python, date, prefer)
                )
                if isinstance(base.resolved, Lock):
                    if not wanted.contains(python.version):
                        self._notes.add(
                            f"No Python{wanted} is at hand, "
                            f"so Python {python.version} was used, the nearest that resolves."
                        )
                    return base
                failed = failed or base
        if failed is None:
            raise MachineFault("No Python 3.7 or later was found to run the script on.")
        return failed

    def _attempt(
        self,
        requirements: Iterable[Requirement],
        python: Interpreter,
        as_of: datetime | None,
        prefer: Mapping[str, str],
        staying: Mapping[str, str] = {},
    ) -> Lock | Unavailable:
        try:
            return self._locks.resolve(requirements, python, as_of, prefer, staying=staying)
        except Unavailable as failure:
            return failure
