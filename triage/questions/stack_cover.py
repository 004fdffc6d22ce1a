"""Keeping a set for each minor release of the packages that the setting `stack` names."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time

from packaging.requirements import Requirement
from packaging.version import Version

from triage.model.change import Change
from triage.model.pins import describe_pins, name_of
from triage.model.release import last_patches
from triage.model.stack import STACK, StackSet
from triage.oracle.loop import together
from triage.oracle.workbench import Workbench
from triage.questions.matrix import Answered
from triage.questions.stack import NoSet, SetFinder
from triage.questions.stack_proposal import Stack


def cover(bench: Workbench, *, only_new: bool = False) -> list[Answered]:
    """Finds the sets that are missing, or with `only_new` those of releases since the last was found.

    The newest is found again once one of its packages has a new release.
    """
    folder = bench.settings.scenarios
    members = Stack.of(folder).members
    if not (wanted := [each for each in map(Requirement, bench.settings.stack) if name_of(each) in members]):
        return []
    finder, known = SetFinder(bench), bench.sets.published(folder)
    changes = together(lambda each: list(_along(bench, finder, each, known, only_new)), wanted)
    return [Answered(STACK, changes=[e for found in changes for e in found], probes=finder.probes)]


def _along(
    bench: Workbench, finder: SetFinder, covered: Requirement, known: Sequence[StackSet], only_new: bool
) -> Iterator[Change]:
    """The newest first, since what one set shows is the best guess for the next."""
    name, python = name_of(covered), finder.python(None)
    listed = (each for each in finder.locker.index.releases(name) if each.is_stable)
    releases = last_patches(each for each in listed if each.version in covered.specifier)
    stored, like = {each.asked: each for each in known if each.minor == python.minor}, None
    own = [each for each in stored.values() if each.asked.startswith(f"{name}==")]
    since = max((each.day for each in own), default=None) if only_new else None
    for release in reversed(releases):
        before = stored.get(asked := f"{name}=={release.version}")
        if before and not (release is releases[-1] and _is_outdated(finder, before)):
            like = before
            continue
        if not before and since and release.uploaded and release.uploaded.date() < since:
            continue
        try:
            like = finder.find([Requirement(asked)], python, before or like or next(iter(own), None))
        except NoSet as refusal:
            bench.progress.note(str(refusal))
            continue
        bench.sets.record(like)
        if not before or before.packages != like.packages:
            yield Change(
                STACK, "new", f"a set that works: {describe_pins(like.packages)}", name, str(release.version)
            )


def _is_outdated(finder: SetFinder, found: StackSet) -> bool:
    since = found.as_of or datetime.combine(found.day, time.max, UTC)
    return any(
        each.is_stable
        and each.uploaded
        and each.uploaded > since
        and each.version > Version(found.packages.get(name, "0"))
        for name in finder.stack.members
        for each in finder.locker.index.releases(name)
    )
