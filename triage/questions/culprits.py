"""Where nobody has named a package: `find_good`, then `fewest`, then the `edges` of each package that matters."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.model.cause import Cause
from triage.model.finding import Axis
from triage.model.observation import Result
from triage.model.pins import PYTHON, Pins, describe_move, describe_pins
from triage.model.symptom import missing_module
from triage.oracle.loop import together
from triage.oracle.reproduction import next_failure
from triage.questions.axis import AxisPlan, search_axis
from triage.questions.inquiry import Inquiry, Searched
from triage.questions.moves import Moves
from triage.questions.suspects import suspects_of
from triage.search.fewest import Fewest
from triage.search.find_good import Found
from triage.search.history import Mark


class _Fixes(NamedTuple):
    inquiry: Inquiry
    """About the first symptom that some move got rid of."""
    fixes: Sequence[Pins]
    """Each is the fewest moves of one environment that works. The way back comes first."""
    in_vain: Mapping[str, Collection[Version]]


def search_culprits(inquiry: Inquiry, good: Result | None = None, *, quick: bool = False) -> Searched:
    """The axes that have a boundary. `good` is an environment that is known to work."""
    oracle = inquiry.oracle
    if not (oracle.judge.sighting and (error := oracle.judge.sighting.error)):
        return Searched(oracle)
    # A module that the user's own code misses was most likely never installed.
    quick = quick or bool(missing_module(error) and error.frames and error.frames[-1].is_own)
    inquiry, fixes, in_vain = _find_fixes(inquiry, good, quick=quick)
    if not fixes:
        return Searched(oracle, [] if quick else _likeliest_axis(inquiry), sorted(in_vain))
    axes = [axis for axis in _axes_of(inquiry, fixes, in_vain) if axis.has_boundary]
    if all(axis.symptom for axis in axes):
        if fix := next(filter(None, fixes), None):
            oracle.notes.add(
                f"It works with {describe_pins(fix)}, but no one release could be shown to be the cause."
            )
        return Searched(inquiry.oracle)
    return Searched(inquiry.oracle, sorted(axes, key=lambda axis: bool(axis.symptom)))


def _find_fixes(inquiry: Inquiry, good: Result | None, *, quick: bool) -> _Fixes:
    moves, fixes = Moves(inquiry), []
    if found := Found(good) if good else moves.back(quick=quick):
        inquiry = inquiry.asking(inquiry.oracle.cured_in(found.good) or inquiry.oracle)
        fixes.append(_fewest(inquiry, found))
    moves = replace(moves, inquiry=inquiry)
    if culprits := fixes[0] if fixes else {}:
        large = inquiry.oracle.locker.heavy(inquiry.base).difference(suspects_of(inquiry.oracle).pointed[:1])
        moves = moves.keeping([*culprits, *large])
    for result in moves.forward(has_culprit=bool(culprits), everything=not (culprits or quick)):
        if cured := inquiry.oracle.cured_in(result):
            inquiry = inquiry.asking(cured)
            fixes.append(_fewest(moves.inquiry.asking(cured), Found(result)))
    return _Fixes(inquiry, fixes, moves.in_vain)


def _fewest(inquiry: Inquiry, found: Found) -> Pins:
    """The packages that have to move as they did in the good environment."""
    base, good, last_bad = inquiry.base, found.good.lock, found.last_bad and found.last_bad.lock
    assert good
    differing = [
        name for name in base.lock.differences(good) if name not in inquiry.holds and base.version_of(name)
    ]
    versions = {name: version for name in differing if (version := good.version_of(name))}
    ranked = [name for name in (*suspects_of(inquiry.oracle).ranked, PYTHON) if name in versions]
    if last_bad:  # What had already moved as far in the last failing environment is less likely.
        ranked.sort(key=lambda name: last_bad.version_of(name) == versions[name])
    strategy = Fewest(
        base.lock, Mark.GOOD, ranked, [name for name in versions if name not in ranked], with_followers=True
    )
    needed = inquiry.oracle.search(
        strategy, lambda names: inquiry.outcome({n: versions[n] for n in sorted(names)})
    )
    if not needed:
        inquiry.oracle.notes.add(
            f"It works with {describe_move(versions)}, but that could not be narrowed down."
        )
    return {name: versions[name] for name in needed}


def _likeliest_axis(inquiry: Inquiry) -> list[Axis]:
    """The moves go by leaps, and may have passed over a few good releases of the likeliest package."""
    movable = [
        name
        for name in suspects_of(inquiry.oracle).pointed
        if name in inquiry.base.pins.keys() - inquiry.holds.keys()
    ]
    axes = (search_axis(inquiry, AxisPlan(name)) for name in movable[:1])
    return [axis for axis in axes if axis.has_boundary]


def _axes_of(
    inquiry: Inquiry, fixes: Sequence[Pins], in_vain: Mapping[str, Collection[Version]]
) -> list[Axis]:
    fix_of: dict[str, Pins] = {}
    for fix in fixes:
        fix_of |= {name: fix for name in fix if name not in fix_of}
    # Once something works without moving them, a further answer is not worth gigabytes.
    large = (
        ()
        if inquiry.full
        else inquiry.oracle.locker.heavy(inquiry.base) - fix_of.keys() - inquiry.holds.keys()
    )

    def axis(name: str) -> Axis | None:
        fix = fix_of[name]
        run = sorted({fix[name], *(in_vain.get(name, ()) if len(fix) == 1 else ())})
        plan = AxisPlan(
            name,
            _window(inquiry, name, fix[name], run[0]),
            inquiry.oracle.subject.needs.origin,
            run,
            large=large,
        )
        return _axis_within(inquiry, plan, fix)

    return list(filter(None, together(axis, sorted(fix_of, key=PYTHON.__eq__), inquiry.oracle.axes_at_once)))


def _window(inquiry: Inquiry, name: str, good: Version, oldest_run: Version) -> SpecifierSet:
    """No further back than has been run."""
    if inquiry.full:
        return SpecifierSet()
    installed = inquiry.base.version_of(name) or good
    oldest = good if good < installed else min(installed, oldest_run)
    return SpecifierSet(f">={oldest.public}" + (f",<={max(installed, good)}" if name == PYTHON else ""))


def _axis_within(inquiry: Inquiry, plan: AxisPlan, fix: Pins) -> Axis | None:
    """With the rest of the fix in place. If that uncovers a second failure, the axis is about that one."""
    others = {name: version for name, version in fix.items() if name != plan.package}
    inquiry = inquiry.holding(others)
    start = inquiry.outcome({}) if others and not inquiry.oracle.subject.watch else None
    if not (start and start.lock and start.cause is Cause.FAILED):
        return search_axis(inquiry, plan)
    second = next_failure(inquiry.oracle, start.lock)
    if cured := second and second.cured_in(inquiry.asking(second).outcome(fix)):
        return replace(search_axis(inquiry.asking(cured), plan), symptom=str(cured.judge.symptom))
    return None
