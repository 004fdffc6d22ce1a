"""What `run` and `advise` report, as JSON and for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from triage.model.finding import Finding, plain
from triage.model.observation import Outcome, Result
from triage.render import wording
from triage.render.terminal import outcome_text, show_options, text

_LOG_LINES = 40


def run_document(result: Result, notes: Sequence[str]) -> dict[str, object]:
    seen, lock = result.observation, result.lock
    return {
        "schema": 1,
        "outcome": result.outcome,
        "exception": (result.error.exception or None) if result.error else None,
        "message": result.error.message if result.error else result.reason,
        "later_error": result.later_error,
        "packages": dict(lock.packages) if lock else {},
        "python": str(lock.python.version) if lock else None,
        "seconds": seen.seconds if seen else 0.0,
        "device": seen.key.device if seen else None,
        "hardware": seen.hardware if seen else None,
        "log": seen.log if seen else "",
        "notes": list(notes),
        "printed": seen.readings.printed if seen else None,
        "measure": plain(result.measure) if result.measure else None,
    }


def show_run(result: Result, notes: Sequence[str]) -> Iterator[RenderableType]:
    if (seen := result.observation) and (log := f"{seen.log}{seen.readings.printed or ''}".strip()):
        yield from (text(line[:500], "dim") for line in log.splitlines()[-_LOG_LINES:])
    if result.lock:
        yield text(f"Python {result.lock.python.version}, {' '.join(result.lock.requirements())}", "dim")
    yield from (text(f"Note: {note}", "yellow") for note in notes)
    reason = f": {wording.shorten(result.explanation, 300)}" if result.explanation else ""
    yield outcome_text(result.outcome) + text(f" ({wording.MEANINGS[result.outcome]}){reason}")


def advice_document(finding: Finding) -> dict[str, object]:
    document = plain(finding)
    kept = (
        "schema",
        "scenario",
        "verdict",
        "headline",
        "options",
        "probes",
        "repeats",
        "notes",
        "draft",
        "obstacles",
    )
    return {name: document[name] for name in kept} | {"outcome": finding.reporter.cell.outcome}


def show_advice(finding: Finding) -> Iterator[RenderableType]:
    cell = finding.reporter.cell
    changes = finding.draft.changes if finding.draft else ()
    if cell.outcome.is_good:
        yield text(f"This environment does not show the bug: it {wording.MEANINGS[cell.outcome]}.", "bold")
    elif cell.outcome is not Outcome.BUG:
        yield text(f"This environment {wording.MEANINGS[cell.outcome]}: {cell.error}", "bold")
    else:
        yield text(finding.headline, "bold")
    yield from show_options(finding.options)
    if cell.outcome is Outcome.BUG and not finding.options:
        yield text("No change that was tried gets rid of it.")
    yield from (text(f"Note: {note}", "yellow") for note in (*changes, *finding.notes, *finding.obstacles))
