"""What `parse` and `new` report, as JSON and for the terminal."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import RenderableType

from triage.findings.affected import Standing
from triage.model.finding import Finding, plain
from triage.model.observation import Outcome, Raised, Result
from triage.model.pins import describe_pins
from triage.model.report import Report
from triage.render.terminal import outcome_text, show_options, text
from triage.render.wording import count, sentence, shorten

Known = Sequence[tuple[Finding, Standing]]


def _failure(chain: Sequence[Raised]) -> dict[str, object]:
    return {
        "exception": chain[0].exception if chain else None,
        "message": (chain[0].message or None) if chain else None,
        "chain": [error.exception for error in reversed(chain)],
        "frames": [plain(frame) for frame in chain[0].frames] if chain else [],
    }


def parse_document(report: Report, known: Known) -> dict[str, object]:
    return {
        "schema": 1,
        "python": report.environment.python,
        "packages": report.environment.packages,
        "known_good": report.known_good,
        "also_failing": report.also_failing,
        **_failure(report.errors[0] if report.errors else ()),
        "errors": [_failure(chain) for chain in report.errors],
        "matches": [{"scenario": finding.scenario, "standing": standing} for finding, standing in known],
        "notes": report.environment.notes,
    }


def show_parse(report: Report, known: Known) -> Iterator[RenderableType]:
    yield text(f"Python      {report.environment.python or 'not stated'}")
    yield text(f"Packages    {describe_pins(report.environment.packages) or 'none stated'}")
    if report.known_good:
        yield text(f"Known good  {describe_pins(report.known_good)}")
    for package, versions in report.also_failing.items():
        yield text(f"Also fails  {package} {', '.join(versions)}")
    for chain in report.errors:
        yield text(f"Error       {shorten(str(chain[0]), 200)}") + text(
            f" ({count(len(chain[0].frames), 'frame')})", "dim"
        )
    yield from (text(f"Note: {note}", "yellow") for note in report.environment.notes)
    for finding, standing in known:
        if standing == "good":
            yield text(
                f"\nThe error is that of {finding.scenario}, but these versions do not have that bug.", "bold"
            )
        else:
            lead = "Looks like" if standing == "unknown" else "Known as"
            yield text(f"\n{lead} {finding.scenario}. {sentence(finding.headline)}", "bold")
            yield from show_options(finding.options)


def draft_document(
    path: Path, result: Result | None, changes: Sequence[str], obstacles: Sequence[str]
) -> dict[str, object]:
    return {
        "schema": 1,
        "path": str(path),
        "outcome": result.outcome if result else None,
        "error": result.explanation if result else None,
        "changes": list(changes),
        "obstacles": list(obstacles),
    }


def show_draft(
    path: Path, result: Result | None, changes: Sequence[str], obstacles: Sequence[str]
) -> Iterator[RenderableType]:
    if result:
        yield outcome_text(result.outcome) + text(f" {shorten(result.explanation or '', 300)}")
    yield from (text(f"- {each}") for each in (*changes, *obstacles))
    if result and result.outcome is Outcome.BUG:
        yield text(f"The draft shows the bug. Next: triage bisect {shlex.quote(str(path))}", "bold")
    else:
        yield text(
            f"The draft does not show the bug yet. Edit it, and then: triage run {shlex.quote(str(path))}",
            "bold",
        )
