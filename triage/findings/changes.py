"""What is new in a finding or a table since the last one."""

from collections.abc import Iterator
from typing import Literal

from triage.findings.ranges import installable_fix
from triage.model.change import Change
from triage.model.finding import Axis, Finding
from triage.model.observation import Outcome
from triage.model.pair_table import PairTable


def changes(before: Finding | None, after: Finding) -> list[Change]:
    if before is None or before.code != after.code:
        return [Change(after.scenario, "new", after.headline)]
    earlier = {axis.package: axis for axis in before.axes}
    found = [
        change
        for axis in after.axes
        if axis.package in earlier
        for change in _on_axis(after.scenario, earlier[axis.package], axis)
    ]
    if not found and before.latest and after.latest:
        old, new = before.latest.cell.outcome, after.latest.cell.outcome
        if old.is_good and new is Outcome.BUG:
            found.append(Change(after.scenario, "back", "back again with the newest releases"))
        elif old is Outcome.BUG and new.is_good:
            found.append(Change(after.scenario, "fixed", "newly fixed with the newest releases"))
    return found


def _on_axis(scenario: str, before: Axis, after: Axis) -> Iterator[Change]:
    def had(version: str) -> Outcome | None:
        return before.cells[version].outcome if version in before.cells else None

    def change(kind: Literal["fixed", "back", "broke", "yanked"], words: str, version: str) -> Change:
        return Change(scenario, kind, words.format(f"{after.package} {version}"), after.package, version)

    for number, span in enumerate(after.ranges):
        inside = after.releases[
            after.releases.index(span.first_bad) : after.releases.index(span.last_bad) + 1
        ]
        # An older range that a wider search has only now come upon is no news.
        is_news = span.first_bad not in before.releases or (number > 0 and had(span.first_bad) is not None)
        if (
            span.last_good
            and all(had(version) is not Outcome.BUG for version in inside)
            and (is_news or not before.ranges)
        ):
            yield (
                change("back", "back again in {}", span.first_bad)
                if before.ranges
                else change("broke", "broke in {}", span.first_bad)
            )
        fix = installable_fix(after, span)
        was_fixed = any(
            old.first_fixed == span.first_fixed and installable_fix(before, old) for old in before.ranges
        )
        if fix and not was_fixed:
            if had(fix) not in (Outcome.PASS, Outcome.CLEAR) or span.last_bad not in before.releases:
                yield change("fixed", "newly fixed by {}", fix)
    for version in after.yanked:
        if version in before.releases and version not in before.yanked:
            yield change("yanked", "{} was yanked", version)


def table_changes(before: PairTable, after: PairTable) -> Iterator[Change]:
    """One for each new release. It is worse if it fails beside one that its forerunner worked with."""
    if (before.setting, before.packages) != (after.setting, after.packages):
        yield Change(after.name, "new", f"the table of {' and '.join(after.packages)} was made anew")
        return
    marks = dict(after.cells())
    for side, (old, new) in enumerate(((before.rows, after.rows), (before.columns, after.columns))):
        package, other = after.packages[side], after.packages[1 - side]
        partners = after.rows if side else after.columns
        worked = {
            versions[1 - side]
            for versions, mark in before.cells()
            if mark.works and versions[side] == old[-1]
        }
        for version in (each for each in new if each not in old):
            beside = {each: marks[(each, version) if side else (version, each)] for each in partners}
            working = [each for each, mark in beside.items() if mark.works]
            lost = [
                each for each, mark in beside.items() if mark.fails and each in worked and version == new[-1]
            ]
            words = f"{package} {version} works with {len(working)} of {len(partners)} releases of {other}"
            words += f", and no longer with {', '.join(lost)}" * bool(lost)
            yield Change(after.name, "broke" if lost else "new", words, package, version)
