"""Keeping what is known when a later command asked a narrower question."""

from dataclasses import replace

from triage.findings.headline import headline
from triage.findings.ranges import derive_axis, make_range, overall_verdict
from triage.model.finding import Axis, Boundary, Finding


def merge_findings(earlier: Finding, later: Finding) -> Finding:
    """Both are of the same code, symptom and reporter's lock."""
    axes = {axis.package: axis for axis in earlier.axes}
    for axis in later.axes:
        axes[axis.package] = _merge_axes(axes[axis.package], axis) if axis.package in axes else axis
    grids = {(grid.rows, grid.columns): grid for grid in (*earlier.grids, *later.grids)}
    # A bare bisection offers only what it happened to run, so cures that were searched for are kept.
    yanked = {(axis.package, version) for axis in axes.values() for version in axis.yanked}
    kept = [option for option in earlier.options if yanked.isdisjoint(option.changes.items())]
    options = later.options if later.advised or not earlier.advised else tuple(kept)
    merged = replace(
        later,
        axes=tuple(axes.values()),
        verdict=overall_verdict(list(axes.values()), later.reporter.cell.outcome),
        grids=tuple(grids.values()),
        latest=later.latest or earlier.latest,
        options=options or tuple(kept),
        advised=later.advised or earlier.advised,
    )
    return replace(merged, headline=headline(merged))


def _merge_axes(earlier: Axis, later: Axis) -> Axis:
    same_holds = all(later.held.get(name, version) == version for name, version in earlier.held.items())
    wider = same_holds and set(later.releases) < set(earlier.releases) and not later.failure_rate
    axis = later
    if wider:
        run = {
            version: cell
            for each in (earlier, later)
            for version, cell in each.cells.items()
            if not cell.inferred
        }
        yanked = set(earlier.yanked).difference(later.releases).union(later.yanked)
        axis = derive_axis(later.package, earlier.held, earlier.releases, earlier.start, run, yanked)
    known = {(b.before, b.after): b for span in later.ranges for b in span.boundaries}
    for old in (boundary for span in earlier.ranges for boundary in span.boundaries if same_holds):
        known[old.before, old.after] = _with_commit(known.get((old.before, old.after), old), old)
    try:
        ranges = [
            make_range(r.first_bad, r.last_bad, [known[b.before, b.after] for b in r.boundaries])
            for r in axis.ranges
        ]
    except KeyError:  # Together they leave a gap that neither search closed.
        return later
    is_open = bool(ranges) and not ranges[-1].first_fixed
    return replace(axis, ranges=tuple(ranges), head=later.head or (earlier.head if is_open else None))


def _with_commit(new: Boundary, old: Boundary) -> Boundary:
    if new.commit or new.candidates or not (old.commit or old.candidates):
        return new
    return replace(
        new,
        commit=old.commit,
        candidates=old.candidates,
        compare_url=old.compare_url,
        no_commit=old.no_commit,
    )
