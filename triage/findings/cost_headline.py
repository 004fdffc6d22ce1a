"""The headline where time or memory is the symptom: each step, with its size."""

from collections.abc import Iterator, Sequence

from triage.findings.phrases import ending, place_of, placed
from triage.model.finding import Axis, Finding, Jump, Range
from triage.model.symptom import Cost


def cost_headline(finding: Finding) -> str:
    spans = [(axis, span) for axis in finding.axes if (span := axis.main_range) and span.boundaries]
    told: list[Jump | None] = []
    clauses = list(_boundaries(finding, spans, told)) if spans else [_without_a_step(finding)]
    others = (_step(finding, axis, each) for axis in finding.axes for each in axis.jumps if each not in told)
    return "; ".join([*clauses, *(f"also {each}" if spans else f"but {each}" for each in others)])


def size_of(jump: Jump, kind: str) -> str:
    more, less = ("more memory", "less memory") if kind == "memory" else ("slower", "faster")
    times = max(jump.factor, 1 / jump.factor)
    size = f"{times:.{int(times < 10)}f}× {more if jump.factor > 1 else less}"
    return f"{size} to import" if jump.part == "imports" else size


def _takes(finding: Finding) -> str:
    is_imports = isinstance(finding.symptom, Cost) and finding.symptom.part == "imports"
    return f"{'its imports take' if is_imports else 'it takes'} about {finding.reporter.cell.measure}"


def _without_a_step(finding: Finding) -> str:
    reporter = finding.reporter
    if not reporter.cell.outcome.is_good:
        return f"inconclusive: {_takes(finding)}, and {reporter.cell.error or 'no step could be placed'}"
    return (
        f"not reproduced: {_takes(finding)} {reporter.place}, and no release that was run takes clearly less"
    )


def _boundaries(
    finding: Finding, spans: Sequence[tuple[Axis, Range]], told: list[Jump | None]
) -> Iterator[str]:
    """Adds the steps that it speaks of to `told`."""
    for axis, span in spans:
        if broke := span.boundary("break"):
            told.append(jump := axis.jump_at(broke))
            place = place_of(axis, broke)
            yield _step(finding, axis, jump, place) if jump else placed("got worse", "in", [place], "")
    if not told:
        yield f"{_takes(finding)} as far back as {spans[0][0].package} {spans[0][1].first_bad}"
    fixes = [(axis, axis.jump_at(edge)) for axis, span in spans if (edge := span.boundary("fix"))]
    if not fixes or not all(jump for _, jump in fixes):
        yield ending(spans)
        return
    for axis, jump in fixes:
        assert jump
        told.append(jump)
        fixed = ending([(axis, span) for each, span in spans if each is axis])
        yield _step(finding, axis, jump) if jump.is_gradual else f"{fixed} ({size_of(jump, finding.kind)})"


def _step(finding: Finding, axis: Axis, jump: Jump, place: str = "") -> str:
    change, package = size_of(jump, finding.kind), axis.package
    if jump.is_gradual:
        return f"{change} by a gradual drift from {package} {jump.before} to {jump.after}, with no large step"
    is_next = axis.releases.index(jump.after) - axis.releases.index(jump.before) == 1
    plain = f"{package} {jump.after}" if is_next else f"between {package} {jump.before} and {jump.after}"
    return placed(change, "in", [place or plain], "")
