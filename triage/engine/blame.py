"""It worked then and fails now: which of the packages that differ is the cause."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.axis import AxisPlan, AxisSearch
from triage.engine.inquiry import Inquiry
from triage.engine.locks import Baseline
from triage.model.blame import Blame, Culprit
from triage.model.lock import Lock
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, with_pins
from triage.search.bisector import close_gap
from triage.search.history import History, Mark, transitions


def blame(inquiry: Inquiry, good: Baseline, bad: Baseline) -> Blame:
    def concluded(headline: str, culprits: Sequence[Culprit] = ()) -> Blame:
        return Blame(
            inquiry.scenario.name, tuple(culprits), inquiry.prober.probes, headline, tuple(inquiry.notes)
        )

    failing = inquiry.reproduce(bad, {}, "the bad environment")
    if failing.outcome is not Outcome.BUG or not failing.lock:
        return concluded(f"the bad environment does not show the bug: {_told(failing)}")
    working = inquiry.try_cell(good, {}, "the good environment")
    if not working.outcome.is_good or not working.lock:
        return concluded(f"the good environment does not work: {_told(working)}")
    if inquiry.is_flaky:
        inquiry.note(
            "The script is flaky, and each combination was run once, so the choice of packages may be wrong."
        )
    mixer = _Mixer(inquiry, good, working.lock, failing.lock)
    if not mixer.differing:
        return concluded("the two environments differ only in packages that one of them lacks")
    smallest = mixer.reduce()
    culprits = inquiry.bench.together(lambda name: mixer.bisect(name, smallest), smallest)
    named = " together with ".join(map(str, culprits))
    return concluded(f"caused by {named}", culprits)


def _told(result: Result) -> str:
    return f"{result.outcome} ({result.explanation})" if result.explanation else str(result.outcome)


@dataclass(frozen=True)
class _Mixer:
    """Builds the good environment with some packages taken from the bad one."""

    inquiry: Inquiry
    base: Baseline
    good: Lock
    bad: Lock

    @property
    def differing(self) -> list[str]:
        """Those in the traceback first. A package that only one side has comes and goes with what needs it."""
        error = self.inquiry.sighting.error if self.inquiry.sighting else None
        folders = {
            frame.file.partition("/")[0].replace("_", "-").lower()
            for frame in (error.frames if error else ())
        }
        names = [
            name
            for name in self.good.differences(self.bad)
            if self.good.version_of(name) and self.bad.version_of(name)
        ]
        return sorted(names, key=lambda name: name not in folders)

    def _versions(self, names: Collection[str]) -> dict[str, Version]:
        return {name: version for name in names if (version := self.bad.version_of(name))}

    def _loose(self) -> Baseline:
        """Nothing is pinned, so that whatever a mixture forces to move can do so."""
        as_of = self.good.as_of and self.bad.as_of and max(self.good.as_of, self.bad.as_of)
        requirements = with_pins(
            self.base.requirements, dict.fromkeys(self.inquiry.scenario.dependency_names)
        )
        # What the good side lacks is preferred as the bad side has it.
        preferred = replace(self.good, packages={**self.bad.packages, **self.good.packages})
        return replace(self.base, requirements=tuple(requirements), as_of=as_of, resolved=preferred)

    def _try(self, names: Collection[str]) -> Result:
        label = (
            f"good, with the bad {', '.join(names)}"
            if len(names) < 5
            else f"good, with {len(names)} bad packages"
        )
        return self.inquiry.try_cell(self._loose() if names else self.base, self._versions(names), label)

    def reduce(self) -> list[str]:
        """Finds the shortest prefix of the suspects that breaks it, keeps its end, and does so again."""
        needed: list[str] = []
        suspects = self.differing
        while suspects:
            seen = {0: Mark.GOOD, len(suspects): Mark.BAD}
            history = History([0] * (len(suspects) + 1), start=0)
            while lengths := close_gap(history, seen):
                results = self.inquiry.bench.together(lambda n: self._try([*needed, *suspects[:n]]), lengths)  # noqa: B023
                seen |= {
                    length: Mark.of(result.outcome) for length, result in zip(lengths, results, strict=True)
                }
            low, high = transitions(seen)[0]
            needed, suspects = [*needed, *suspects[low:high]], suspects[:low]
            if self._try(needed).outcome is Outcome.BUG:
                break
        # What the resolver moved along with them is as suspect as they are.
        if lock := self._try(needed).lock:
            needed += [
                name for name in self.differing if name in self.good.differences(lock) and name not in needed
            ]
        for name in list(needed):
            rest = [other for other in needed if other != name]
            if rest and (result := self._try(rest)).outcome is Outcome.BUG and result.lock:
                if result.lock.version_of(name) == self.good.version_of(name):
                    needed = rest
        return needed

    def bisect(self, package: str, culprits: Collection[str]) -> Culprit:
        """Where the other culprits need this one to move, they are left to follow it."""
        good, bad = self.good.version_of(package), self.bad.version_of(package)
        assert good
        assert bad
        window = SpecifierSet(f">={min(good, bad).public},<={max(good, bad).public}")
        others = self._versions([name for name in culprits if name != package])
        start = self._try(culprits).lock or self.bad
        base = replace(self._loose(), python=start.python, resolved=start)
        for holds in (others, {}) if others else ({},):
            axis = AxisSearch(self.inquiry, base, AxisPlan(package, window, holds, "blame")).run()
            if (span := axis.main_range) and (edge := span.boundary("break" if good < bad else "fix")):
                sides = (edge.before, edge.after) if good < bad else (edge.after, edge.before)
                return Culprit(package, *sides, edge.untestable, edge.change)
        if package != PYTHON:
            self.inquiry.note(f"{package} cannot be moved by itself, so its releases were not narrowed down.")
        return Culprit(package, str(good), str(bad), narrowed=False)
