"""The one check that every claim of an answer has its runs. No answer of any kind is given without it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from triage.findings.ranges import overall_verdict
from triage.model.blame import Blame
from triage.model.bounds import Bounds
from triage.model.environment import as_version
from triage.model.errors import MachineFault
from triage.model.finding import Axis, Boundary, Cell, Finding, Option, Range
from triage.model.observation import Outcome, Result
from triage.model.pair_table import Mark, PairTable
from triage.model.pins import describe_pins
from triage.model.repair import Repair


class Unsupported(MachineFault):
    pass


def check_support(
    answer: Finding | Blame | Bounds | PairTable | Repair, results: Sequence[Result] = ()
) -> None:
    """A finding and a table hold their own runs. The others are held against the `results` that the oracle gave."""
    match answer:
        case Finding():
            claims = _of_a_finding(answer)
        case Blame():
            claims = _of_blame(answer, results)
        case Bounds():
            claims = _of_bounds(answer, results)
        case Repair():
            claims = _of_a_repair(answer, results)
        case PairTable():
            claims = _of_a_table(answer)
    if claim := next(claims, None):
        raise Unsupported(
            f"No answer is given, because the runs do not show that {claim}. This is a fault in version-triage."
        )


def _unless_run(versions: Mapping[str, str], results: Sequence[Result], *, works: bool) -> Iterator[str]:
    for result in results:
        is_as_claimed = result.outcome.is_good if works else result.outcome is Outcome.BUG
        if is_as_claimed and result.lock and not result.is_preloaded:
            if all(result.lock.version_of(name) == as_version(version) for name, version in versions.items()):
                return
    yield f"{describe_pins(versions)} {'works' if works else 'fails'}"


def _of_blame(blame: Blame, results: Sequence[Result]) -> Iterator[str]:
    for each in blame.culprits:
        for version, works in ((each.last_good, True), (each.first_bad, False)):
            # A branch is run as a build, which goes by the version that it calls itself. A cost is compared in pairs.
            if as_version(version) and not each.jump:
                yield from _unless_run({each.package: version}, results, works=works)
    if blame.way_back:
        yield from _of_an_option(blame.way_back)
        if not any(
            r.is_advisable and r.observation and r.observation.id == blame.way_back.observation
            for r in results
        ):
            yield f"`{blame.way_back.command}` was run"


def _of_bounds(bounds: Bounds, results: Sequence[Result]) -> Iterator[str]:
    working = [{each.package: end} for each in bounds.bounds for end in (each.lowest, each.highest) if end]
    failing = [
        one.versions for each in bounds.bounds for one in (each.below, each.above, *each.between) if one
    ]
    failing += [{each.package: version} for each in bounds.bounds for version in each.admitted_failing]
    if bounds.together:
        working.append(dict(bounds.together.versions))
        failing += [each.versions for each in bounds.together.failures]
    for claims, works in ((working, True), (failing, False)):
        for versions in claims:
            yield from _unless_run(versions, results, works=works)


def _of_a_repair(repair: Repair, results: Sequence[Result]) -> Iterator[str]:
    runs = (each for each in results if each.observation and each.observation.id == repair.observation)
    if not any(each.outcome.is_good and each.lock and each.lock.packages == repair.packages for each in runs):
        yield "this environment works"
    failed = [each for each in results if not each.outcome.is_good]
    for held in repair.held:
        # A release that does not resolve has no lock.
        versions = (each.lock.version_of(held.package) if each.lock else held.first_bad for each in failed)
        if not any(f"{version}.".startswith(f"{held.first_bad}.") for version in versions):
            yield f"{held.package} {held.first_bad} fails"


def _of_a_table(table: PairTable) -> Iterator[str]:
    runs = {run.versions: run.works for run in table.runs}
    for versions, mark in table.cells():
        if mark in (Mark.WORKS, Mark.FAILS) and runs.get(versions) is not (mark is Mark.WORKS):
            pair = describe_pins(dict(zip(table.packages, versions, strict=True)))
            yield f"{pair} {'works' if mark is Mark.WORKS else 'fails'}"


def _of_an_option(option: Option) -> Iterator[str]:
    if not (option.outcome and option.outcome.is_good) or (
        option.proven and option.outcome is not Outcome.PASS
    ):
        yield f"`{option.command}` helps"


def _of_a_finding(finding: Finding) -> Iterator[str]:
    for axis in finding.axes:
        yield from _of_an_axis(axis)
    for option in finding.options:
        yield from _of_an_option(option)
        if not option.observation and not any(axis.head for axis in finding.axes):
            yield f"`{option.command}` was run"
    reporter = finding.reporter.cell.outcome
    if finding.cleared and reporter is not Outcome.BUG:
        yield "it fails at all"
    if not finding.cleared and finding.verdict is not overall_verdict(finding.axes, reporter):
        yield f"the verdict is {finding.verdict}"


def _of_an_axis(axis: Axis) -> Iterator[str]:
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
        yield from _of_a_range(axis, span, run)
        for edge in span.boundaries:
            yield from _of_a_boundary(axis, edge)


def _of_a_range(axis: Axis, span: Range, run: Mapping[str, Cell]) -> Iterator[str]:
    for version in (span.first_bad, span.last_bad):
        if version not in run or run[version].outcome is not Outcome.BUG:
            yield f"{axis.package} {version} has the bug"
    for version in filter(None, (span.last_good, span.first_fixed)):
        if version not in run or not run[version].outcome.is_good:
            yield f"{axis.package} {version} works"
    position, named = axis.releases.index, {span.last_good, span.first_fixed}
    inside = axis.releases[
        position(span.last_good or span.first_bad) : position(span.first_fixed or span.last_bad)
    ]
    if any(run[each].outcome.is_good for each in inside if each in run and each not in named):
        yield f"{axis.package} {span.first_bad} to {span.last_bad} is one range"


def _of_a_boundary(axis: Axis, edge: Boundary) -> Iterator[str]:
    sides = {version: axis.cells[version] for version in (edge.before, edge.after)}
    yield from (
        f"{axis.package} {v} was run as a user would run it" for v, cell in sides.items() if cell.preloaded
    )
    if any(cell.measure for cell in sides.values()) and not (
        axis.jump_at(edge) or edge.commit or edge.no_commit
    ):
        yield f"{axis.package} {edge.before} and {edge.after} differ in cost"
