"""Two environments that differ only in having a candidate or the release before it, and what that brings along."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.builder import Build
from triage.model.cause import Unavailable
from triage.model.change import Change
from triage.model.errors import BadInput
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, describe_pins, name_of, with_pins
from triage.model.progress import Notes
from triage.model.release import Release, ReleaseFile, last_patches
from triage.model.scenario import Scenario
from triage.oracle.loop import together
from triage.oracle.oracle import Oracle
from triage.oracle.prober import Prober
from triage.oracle.repeats import runs_of_any_failure
from triage.oracle.workbench import Workbench
from triage.releases.index import DAY
from triage.symptoms.working import publishable

_STILL_IN_USE = 365 * DAY


@dataclass(frozen=True)
class Runs:
    oracle: Oracle
    sides: "Sides"
    locks: tuple[Lock, Lock]
    companions: str

    def before(self) -> Result:
        return self.oracle.outcome(self.locks[0], self.sides.before_words)

    def after(self) -> Result:
        result = self.oracle.outcome(self.locks[1], "the candidate")
        if result.observation:
            self.sides.has_run = True
        else:
            self.sides.notes.add(
                f"{self.oracle.subject.name} could not be run: {publishable(result.reason or '')}"
            )
        return result

    def is_steady(self, after: Result) -> bool:
        """A failure that may have been chance is repeated, and so is the candidate's pass beside one."""
        failure = self.before() if after.outcome.is_good else after
        runs = runs_of_any_failure(replace(failure, outcome=Outcome.BUG))
        if after.outcome is Outcome.OTHER:  # Such runs are not counted, and any pass would outrank them.
            return all(
                self.oracle.again(after, "the candidate").outcome is Outcome.OTHER for _ in range(runs - 1)
            )
        again = self.oracle.repeated(after, runs, "the candidate")
        return again.outcome is after.outcome and again.failures in (0, again.runs)


class Sides:
    def __init__(self, bench: Workbench, build: Build) -> None:
        self._bench, self._index, self.build, self.notes = bench, bench.index_for(), build, Notes()
        self._probers: set[Prober] = set()
        version = Version(build.version)
        file = ReleaseFile(build.wheel.name, build.wheel.as_uri())
        headers = bench.evidence.headers(Release(version, files=(file,)))
        self.candidate = Release(version, files=(replace(file, requires_python=headers["Requires-Python"]),))
        self.has_run = False
        listed = self._index.required(build.package, "--candidate")
        if not (earlier := [each for each in listed if each.is_stable and each.version < version]):
            raise BadInput(f"--candidate: no release of {build.package} is older than {version}.")
        # Whoever has not raised the version yet means a change to the newest release.
        own = self._index.release(build.package, version)
        is_changed = own and own.is_stable and bench.evidence.content(own) != build.content
        self.before = own if own and is_changed else earlier[-1]
        self.as_of = own.uploaded - DAY if own and own.uploaded and not is_changed else None
        """A release that is out already meets the packages of the day before it."""
        self.before_words = f"{build.package} {self.before.version}"
        self.candidate_words = f"{build.package} {version}"

    @property
    def probes(self) -> int:
        return sum(each.probes for each in self._probers)

    def change(self, where: str, kind: Literal["fixed", "back", "broke"], words: str) -> Change:
        return Change(where, kind, words, self.build.package, self.build.version)

    def dependents(self, names: Collection[str]) -> dict[str, Release]:
        """Of these packages, the newest release of each that requires the candidate's package."""
        others = sorted(set(names) - {self.build.package, PYTHON})
        found = zip(others, together(self._newest_if_dependent, others), strict=True)
        return {name: release for name, release in found if release}

    def _newest_if_dependent(self, name: str) -> Release | None:
        out = self._out(name)
        return out[-1] if out and self._demands_of(out[-1]) else None

    def still_in_use(self, dependent: str) -> list[Release]:
        """Its earlier minor releases of the last year that an installer would put beside either side, oldest first."""
        since = (self.as_of or datetime.now(UTC)) - _STILL_IN_USE
        both = self.before.version, self.candidate.version
        return [
            each
            for each in last_patches(self._out(dependent))[:-1]
            if each.uploaded and each.uploaded >= since
            if all(
                one.specifier.contains(v, prereleases=True) for one in self._demands_of(each) for v in both
            )
        ]

    def _out(self, name: str) -> list[Release]:
        stable = [each for each in self._index.releases(name) if each.is_stable]
        return [e for e in stable if not (self.as_of and e.uploaded and e.uploaded > self.as_of)]

    def _demands_of(self, release: Release) -> list[Requirement]:
        needs = self._bench.evidence.requirements(release)
        return [e for e in needs if name_of(e) == self.build.package and "extra" not in str(e.marker)]

    def of(self, oracle: Oracle, script: Scenario, pins: Mapping[str, Version] | None = None) -> Runs | None:
        """With the newest of everything else. None, with a note, where that cannot be had."""
        self._probers.add(oracle.prober)
        package, locks = self.build.package, oracle.locker.locks
        named = [name_of(each) for each in script.requirements if not each.url]
        free = with_pins(script.requirements, {**dict.fromkeys(named), **(pins or {})})
        # An old bug's script may ask for a Python that no new release supports.
        wishes, both = (oracle.subject.needs.requires_python, SpecifierSet()), (self.before, self.candidate)
        python = max((locks.pythons.for_header(each, both)[0] for each in wishes), key=lambda e: e.version)
        try:
            before = locks.resolve(with_pins(free, {package: self.before.version}), python, self.as_of, {})
            kept = {name: v for name in named if name != package and (v := before.version_of(name))}
            wanted = [*with_pins(free, kept), Requirement(f"{package} @ {self.build.wheel.as_uri()}")]
            after = locks.resolve(wanted, python, self.as_of, before.packages)
        except Unavailable as failure:
            beside = f" with {describe_pins(pins)}" if pins else ""
            self.notes.add(f"{script.name} was not tried{beside}, since it {publishable(failure.reason)}")
            return None
        companions = {name: v for name, v in kept.items() if name in (script.options.axes or ())}
        after = replace(after, local_builds={**after.local_builds, package: self.build.content})
        return Runs(
            replace(oracle, built=Lock(python, {})), self, (before, after), describe_pins(companions or kept)
        )
