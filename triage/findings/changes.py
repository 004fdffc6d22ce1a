"""What is new in a finding since the last one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from triage.model.finding import Axis, Finding
from triage.model.observation import Outcome


@dataclass(frozen=True)
class Change:
    scenario: str
    kind: Literal["fixed", "back", "broke", "yanked", "new"]
    text: str
    package: str | None = None
    version: str | None = None

    @property
    def is_worse(self) -> bool:
        return self.kind in ("back", "broke")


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
        if span.first_fixed and span.first_fixed not in (old.first_fixed for old in before.ranges):
            if (
                had(span.first_fixed) in (None, Outcome.BUG, Outcome.OTHER, Outcome.UNAVAILABLE)
                or span.last_bad not in before.releases
            ):
                yield change("fixed", "newly fixed by {}", span.first_fixed)
    for version in after.yanked:
        if version in before.releases and version not in before.yanked:
            yield change("yanked", "{} was yanked", version)
