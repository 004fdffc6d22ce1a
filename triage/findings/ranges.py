"""What the probes prove about one axis: its ranges, the cells that can be inferred, and a verdict."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from packaging.version import Version

from triage.model.cause import Cause
from triage.model.finding import Axis, Boundary, Cell, Finding, Range, Side, Verdict
from triage.model.observation import Outcome, Result
from triage.model.release import Release
from triage.search.flaky import Belief
from triage.search.history import Mark, decisive


def axis_of(
    package: str,
    held: Mapping[str, str],
    listed: Sequence[Release],
    python: Version,
    runnable: Sequence[Version],
    start: Release,
    results: Mapping[int, Result],
    belief: Belief | None,
) -> Axis:
    """`results` goes by position in `runnable`."""
    names = list(map(str, runnable))
    cells = {names[position]: Cell.of(result) for position, result in results.items()}
    # Too few passes of a flaky script prove nothing.
    unsure = {
        names[n] for n, each in results.items() if belief and each.outcome.is_good and not belief.is_good(n)
    }
    run = {version: cell for version, cell in cells.items() if version not in unsure}
    for release in listed:
        if (needed := release.python_needed(python)) and str(release.version) not in names:
            run[str(release.version)] = Cell(
                Outcome.UNAVAILABLE, error=f"needs another Python ({needed})", cause=Cause.NO_PYTHON
            )
    yanked = {str(release.version) for release in listed if release.yanked}
    axis = derive_axis(
        package, held, [str(release.version) for release in listed], str(start.version), run, yanked
    )
    counted = {
        version: replace(axis.cells[version], runs=cells[version].runs)
        for version in unsure & axis.cells.keys()
    }
    return replace(axis, cells=axis.cells | counted, failure_rate=round(belief.rate, 2) if belief else None)


def derive_axis(
    package: str,
    held: Mapping[str, str],
    releases: Sequence[str],
    start: str,
    run: Mapping[str, Cell],
    yanked: Collection[str] = (),
) -> Axis:
    """`run` holds the cells that were tried, and no inferred ones."""
    seen = {n: Mark.of(run[version].outcome) for n, version in enumerate(releases) if version in run}
    groups = [list(group) for _, group in groupby(decisive(seen), key=seen.__getitem__)]

    def boundary(side: Side, low: int, high: int) -> Boundary:
        return Boundary(side, releases[low], releases[high], tuple(releases[low + 1 : high]))

    ranges = []
    for number, group in enumerate(groups):
        if seen[group[0]] is Mark.BAD:
            broke = [boundary("break", groups[number - 1][-1], group[0])] if number else []
            fixed = [boundary("fix", group[-1], groups[number + 1][0])] if number + 1 < len(groups) else []
            ranges.append(make_range(releases[group[0]], releases[group[-1]], (*broke, *fixed)))
    cells = {**_inferred(releases, run), **run}
    axis = Axis(
        package,
        dict(held),
        tuple(ranges),
        {
            version: replace(cells[version], yanked=version in yanked)
            for version in releases
            if version in cells
        },
        tuple(releases),
        start,
        Verdict.INCONCLUSIVE,
        tuple(version for version in releases if version in yanked),
    )
    return replace(axis, verdict=_verdict(axis))


def make_range(first_bad: str, last_bad: str, boundaries: Sequence[Boundary]) -> Range:
    sides = {boundary.side: boundary for boundary in boundaries}
    broke, fixed = sides.get("break"), sides.get("fix")
    moved = sorted({name for boundary in boundaries for name in boundary.also_moved})
    return Range(
        broke.before if broke else None,
        first_bad,
        last_bad,
        fixed.after if fixed else None,
        tuple(version for boundary in boundaries for version in boundary.untestable),
        {name: {b.side: b.also_moved[name] for b in boundaries if name in b.also_moved} for name in moved},
        broke.commit.hash if broke and broke.commit else None,
        fixed.commit.hash if fixed and fixed.commit else None,
        tuple(boundaries),
    )


def with_boundaries(axis: Axis, revised: Callable[[Sequence[Boundary]], Sequence[Boundary]]) -> Axis:
    """With what more has been found out about each range's boundaries."""
    ranges = (make_range(span.first_bad, span.last_bad, revised(span.boundaries)) for span in axis.ranges)
    return replace(axis, ranges=tuple(ranges))


def installable_fix(axis: Axis, span: Range) -> str | None:
    """The release to name as the fix: the first after the range that works and is not yanked."""
    if span.first_fixed not in axis.yanked:
        return span.first_fixed
    for version in axis.releases[axis.releases.index(span.first_fixed) :]:
        if not (cell := axis.cells.get(version)):
            continue
        if cell.outcome is Outcome.BUG:
            break
        if cell.outcome.is_good and version not in axis.yanked:
            return version
    return None


def is_back(finding: Finding) -> bool:
    """It was fixed once, and the newest releases have it again."""
    if finding.verdict is not Verdict.FIXED:
        return False
    if finding.latest and finding.latest.cell.outcome.is_decisive:
        return finding.latest.cell.outcome is Outcome.BUG
    return not any(axis.ranges[-1].first_fixed for axis in finding.axes if axis.ranges and not axis.symptom)


def _inferred(releases: Sequence[str], run: Mapping[str, Cell]) -> dict[str, Cell]:
    """Releases between two run neighbours that behave alike."""

    def behaviour(cell: Cell) -> Cell:
        # Of an unavailable release, the first words of the reason hold for its neighbours too.
        kind = (cell.error or "").partition(":")[0] if cell.outcome is Outcome.UNAVAILABLE else cell.error
        return Cell(
            cell.outcome,
            True,
            None if cell.outcome is Outcome.BUG else kind,
            cell.later_error,
            cause=cell.cause,
            output=cell.output,
        )

    inferred: dict[str, Cell] = {}
    for low, high in pairwise(n for n, version in enumerate(releases) if version in run):
        if (alike := behaviour(run[releases[low]])) == behaviour(run[releases[high]]):
            inferred |= dict.fromkeys(releases[low + 1 : high], alike)
    return inferred


def _verdict(axis: Axis) -> Verdict:
    outcomes = [cell.outcome for cell in axis.cells.values() if not cell.inferred]
    if not (span := axis.main_range):
        return (
            Verdict.NOT_REPRODUCED if any(outcome.is_good for outcome in outcomes) else Verdict.INCONCLUSIVE
        )
    if span.first_fixed:
        return Verdict.FIXED
    if span.last_good:
        return Verdict.REGRESSION
    # Where the other releases cannot even be installed, one bad release says nothing about them.
    alone = (
        outcomes.count(Outcome.BUG) == 1 and Outcome.UNAVAILABLE in outcomes and Outcome.OTHER not in outcomes
    )
    return Verdict.INCONCLUSIVE if alone else Verdict.VERSION_INDEPENDENT


def overall_verdict(axes: Sequence[Axis], reporter: Outcome) -> Verdict:
    verdicts = {axis.verdict for axis in axes}
    if not axes and reporter.is_good:
        return Verdict.NOT_REPRODUCED
    return next((verdict for verdict in Verdict if verdict in verdicts), Verdict.INCONCLUSIVE)
