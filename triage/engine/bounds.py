"""For each direct dependency, the releases on which a subject works."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.drive import drive, together
from triage.engine.moves import Moves
from triage.engine.workbench import Workbench
from triage.engine.working import Trials
from triage.envs.baseline import Baseline
from triage.findings.bounds import admits, as_failing, bound_of, raised_to, unbounded
from triage.model.bounds import Bound, Bounds, Together
from triage.model.cause import Cause, Unavailable
from triage.model.errors import BadInput, suggestion
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, holds_here, name_of
from triage.model.subject import Dependency, Subject
from triage.search.span import Choice, Span, lowest_together
from triage.symptoms.working import why_not

_FOR_DEVELOPERS = re.compile(
    r"(dev(el(op(ment)?)?)?|test(s|ing)?|docs?|lint(ing)?|typ(es|ing)|build|release)(-.*)?"
)


def bounds(bench: Workbench, subject: Subject, packages: Sequence[str], *, full: bool) -> Bounds:
    trials = Trials(bench, subject, "bounds")
    base, prober = trials.baselines.reporter, trials.prober
    dependencies = _chosen(trials, base, packages)
    base = _with_extras(trials, base, dependencies)
    own = trials.start(lambda: base.lock, only_green=True)
    if not own.observation or own.outcome is Outcome.UNAVAILABLE or own.cause is Cause.TIMED_OUT:
        hint = " Give it longer with --timeout." * (own.cause is Cause.TIMED_OUT)
        raise BadInput(f"{subject.name} could not be run in {subject.needs.origin}: {why_not(own)}.{hint}")
    names = [name_of(each.requirement) for each in dependencies]
    base = trials.baselines.focused(base, {*names, *own.observation.imported})
    search = _Search(trials, Moves(trials, base, dependencies), full)
    if own.outcome is not Outcome.PASS:
        own = search.from_a_working_release(dependencies, own)
    used = own.observation.imported if own.observation else {}

    def one(dependency: Dependency) -> Bound:
        if (name := name_of(dependency.requirement)) not in base.packages:
            return unbounded(dependency, "It cannot be installed beside the others.")
        if used and name not in used and name not in packages:
            return unbounded(
                dependency, f"{subject.name} never imports it. --package {name} tries it anyway."
            )
        return search.bound(dependency)

    found, jointly = search.jointly(together(one, dependencies, at_once=prober.jobs + 1), dependencies)
    return Bounds(
        subject.name,
        found,
        jointly,
        tuple(trials.left_out),
        prober.probes,
        prober.repeats,
        tuple(prober.notes),
    )


def _chosen(trials: Trials, base: Baseline, packages: Sequence[str]) -> list[Dependency]:
    """Each package once. What the project always requires outranks what an extra does."""
    subject = trials.prober.subject
    declared = subject.needs.direct or [Dependency(each) for each in subject.needs.requirements]
    found: dict[str, Dependency] = {}
    for each in sorted(
        declared, key=lambda each: (bool(each.extra), bool(_FOR_DEVELOPERS.fullmatch(each.extra)))
    ):
        name = name_of(each.requirement)
        is_listed = not (each.requirement.url or name in subject.needs.supplied)
        if is_listed and holds_here(each.requirement.marker, base.python.version):
            found.setdefault(name, each)
    for name in packages:
        if name not in found and name not in base.packages:
            raise BadInput(
                f"--package {name}: it is neither required nor installed.{suggestion(name, found)}"
            )
    chosen = [found.get(name) or Dependency(Requirement(name)) for name in dict.fromkeys(packages)]
    chosen = chosen or [each for each in found.values() if not _FOR_DEVELOPERS.fullmatch(each.extra)]
    if not chosen:
        raise BadInput(
            "No dependency is declared here, so there is nothing to bound. "
            "List them in pyproject.toml, or name an installed package with --package."
        )
    for each in chosen:
        trials.locks.index.required(name := name_of(each.requirement), subject.needs.where(name))
    return chosen


def _with_extras(trials: Trials, base: Baseline, dependencies: Sequence[Dependency]) -> Baseline:
    """Tests of an extra are skipped where it is not installed."""
    added = []
    for requirement in (each.requirement for each in dependencies):
        if base.packages and name_of(requirement) not in base.packages:
            with suppress(Unavailable):
                lock = trials.locks.resolve(
                    [requirement], base.python, None, base.packages, staying=base.packages
                )
                base = replace(base, resolved=lock)
                added.append(name_of(requirement))
    if added:
        trials.prober.notes.add(
            f"The runs also had {', '.join(added)}, which {trials.prober.subject.needs.origin} lacks."
        )
    return base


class _Search:
    def __init__(self, trials: Trials, moves: Moves, full: bool) -> None:
        self._trials, self._moves, self._full = trials, moves, full
        self._working: dict[str, list[str]] = {}

    def from_a_working_release(self, dependencies: Sequence[Dependency], own: Result) -> Result:
        """It fails as it is. The other packages can be judged only beside a release that cures that."""
        trials, frames = (
            self._trials,
            " ".join(frame.file for frame in (own.error.frames if own.error else ())),
        )
        for each in sorted(dependencies, key=lambda each: name_of(each.requirement) not in frames):
            if highest := self.bound(each).highest:
                pins = {name_of(each.requirement): Version(highest)}
                base = trials.baselines.moved(self._moves.base, pins)
                self._moves = Moves(trials, base, dependencies)
                trials.prober.notes.add(
                    f"It fails in {trials.prober.subject.needs.origin}, "
                    f"so the other packages were tried with {name_of(each.requirement)} {highest}."
                )
                return trials.start(lambda: self._moves.base.lock, only_green=True)
        raise BadInput(
            f"{trials.prober.subject.name} fails with every release that was tried, so it has no bounds: "
            f"{why_not(own)}"
        )

    def bound(self, dependency: Dependency) -> Bound:
        name, declared, moves = name_of(dependency.requirement), dependency.requirement.specifier, self._moves
        own = moves.base.version_of(name)
        releases = [
            each for each in self._trials.locks.index.releases(name) if each.is_stable or each.version == own
        ]
        if not releases:
            return unbounded(dependency, "It has only pre-releases.")
        versions = [each.version for each in releases]
        admitted = [at for at, version in enumerate(versions) if version in declared]
        span = Span(
            len(versions),
            versions.index(own) if own in versions else len(versions) - 1,
            # With no declared floor, the oldest releases are reached only if the others lead there.
            [at for at in (*admitted[:1], *admitted[-1:]) if at or len(admitted) < len(versions)],
            [at for at in range(1, len(releases)) if releases[at].series != releases[at - 1].series],
            self._full,
        )
        known: dict[int, Result] = {}
        while True:
            outcomes = drive(
                span, lambda at: moves.result({name: versions[at]}), self._trials.prober.jobs, known
            )
            edges = [at for at in known if Outcome.PASS in (outcomes.get(at - 1), outcomes.get(at + 1))]
            again = {at: moves.confirmed(known[at]) for at in edges}
            if all(again[at].outcome is known[at].outcome for at in edges):
                break
            known |= again
        passes = [at for at in sorted(known) if outcomes[at] is Outcome.PASS]
        self._working[name] = [
            str(versions[at]) for at in passes if at <= span.start and PYTHON not in known[at].moved
        ]
        needs = self._trials.prober.subject.needs
        is_scenarios_pin = not (needs.installed or needs.direct) and "==" in str(declared)
        return bound_of(
            dependency,
            {versions[at]: outcomes[at] for at in sorted(outcomes)},
            {versions[at]: result for at, result in known.items()},
            self._trials.required,
            is_binding=not is_scenarios_pin,
        )

    def _floors(self, bound: Bound) -> list[str]:
        """The working releases that could be its floor, oldest first."""
        # A lowest release that needs another Python is tried too, though the others may not all be had there.
        working = dict.fromkeys([bound.lowest, *self._working[bound.package]]) if bound.lowest else ()
        return [version for version in working if admits(SpecifierSet(bound.specifier), version)]

    def jointly(
        self, found: Sequence[Bound], dependencies: Sequence[Dependency]
    ) -> tuple[tuple[Bound, ...], Together | None]:
        """Raises the floors that fail in company."""
        working = {each.package: releases for each in found if (releases := self._floors(each))}
        if len(working) < 2:
            return tuple(found), None

        def probe(choice: Choice) -> Result:
            return self._moves.confirmed(self._moves.result({name: Version(v) for name, v in choice}))

        known: dict[Choice, Result] = {}
        chosen, blocked = drive(partial(lowest_together, working), probe, self._trials.prober.jobs, known)
        declared = {name_of(each.requirement): each.requirement.specifier for each in dependencies}
        floors = {choice[-1][0]: dict(chosen).get(choice[-1][0]) for choice in blocked}
        is_admitted = False
        if blocked:
            lowest_declared = tuple(
                (name, version)
                for name, versions in working.items()
                if (version := next(iter(declared[name].filter(versions)), None))
            )
            is_admitted = probe(lowest_declared).outcome is Outcome.BUG or any(
                all(version in declared[name] for name, version in choice) for choice in blocked
            )
        return (
            tuple(raised_to(each, floor) if (floor := floors.get(each.package)) else each for each in found),
            Together(
                dict(chosen),
                tuple(as_failing(dict(choice), known[choice], self._trials.required) for choice in blocked),
                is_admitted,
            ),
        )
