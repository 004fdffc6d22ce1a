"""The check that every claim of a finding has its runs. No headline is written without it."""

from collections.abc import Iterator
from itertools import pairwise

from triage.findings.ranges import overall_verdict
from triage.model.errors import MachineFault
from triage.model.finding import Axis, Finding
from triage.model.observation import Outcome


class Unsupported(MachineFault):
    pass


def check_support(finding: Finding) -> None:
    if claim := next(_unsupported(finding), None):
        raise Unsupported(
            f"No answer is given, because the runs do not show that {claim}. This is a fault in version-triage."
        )


def _unsupported(finding: Finding) -> Iterator[str]:
    for axis in finding.axes:
        yield from _unsupported_on(axis)
        for edge in (each for span in axis.ranges for each in span.boundaries):
            is_measured = any(axis.cells[side].measure for side in (edge.before, edge.after))
            if is_measured and not (axis.jump_at(edge) or edge.commit or edge.no_commit):
                yield f"{axis.package} {edge.before} and {edge.after} differ in cost"
    for option in finding.options:
        if not option.outcome.is_good or (option.proven and option.outcome is not Outcome.PASS):
            yield f"`{option.command}` helps"
        if not option.observation and not any(axis.head for axis in finding.axes):
            yield f"`{option.command}` was run"
    reporter = finding.reporter.cell.outcome
    if finding.cleared and reporter is not Outcome.BUG:
        yield "it fails at all"
    if not finding.cleared and finding.verdict is not overall_verdict(finding.axes, reporter):
        yield f"the verdict is {finding.verdict}"


def _unsupported_on(axis: Axis) -> Iterator[str]:
    run = {version: cell for version, cell in axis.cells.items() if not cell.inferred}
    position = {version: number for number, version in enumerate(axis.releases)}
    for version, cell in run.items():
        if cell.outcome.is_decisive and not cell.observation:
            yield f"{axis.package} {version} was run"
    vouched = {
        version: run[low].outcome
        for low, high in pairwise(sorted(run, key=position.__getitem__))
        if run[low].outcome is run[high].outcome
        for version in axis.releases[position[low] : position[high]]
    }
    for version in axis.cells.keys() - run.keys():
        if vouched.get(version) is not axis.cells[version].outcome:
            yield f"{axis.package} {version} is like its neighbours"
    for span in axis.ranges:
        for version in (span.first_bad, span.last_bad):
            if version not in run or run[version].outcome is not Outcome.BUG:
                yield f"{axis.package} {version} has the bug"
        for version in filter(None, (span.last_good, span.first_fixed)):
            if version not in run or not run[version].outcome.is_good:
                yield f"{axis.package} {version} works"
        for version in (side for edge in span.boundaries for side in (edge.before, edge.after)):
            if version in run and run[version].preloaded:
                yield f"{axis.package} {version} was run as a user would run it"
        named = {span.last_good, span.first_fixed}
        inside = axis.releases[
            position[span.last_good or span.first_bad] : position[span.first_fixed or span.last_bad]
        ]
        if any(run[each].outcome.is_good for each in inside if each in run and each not in named):
            yield f"{axis.package} {span.first_bad} to {span.last_bad} is one range"
