"""The words and groupings that the terminal, Markdown and the site share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from triage.findings.cost_headline import size_of
from triage.model.cause import Cause
from triage.model.finding import Axis, Boundary, Cell, Finding, Jump, Option, SourceChange, Trial
from triage.model.observation import Outcome
from triage.model.pins import PYTHON, describe_pins

_MOST_HELD_NAMED = 4
SYMBOLS = {
    Outcome.PASS: "✓",
    Outcome.CLEAR: "○",
    Outcome.BUG: "✗",
    Outcome.OTHER: "!",
    Outcome.UNAVAILABLE: "/",
}
MEANINGS = {
    Outcome.PASS: "ran to the end",
    Outcome.CLEAR: "got past the symptom with a stand-in for the GPU; not shown to work",
    Outcome.BUG: "showed the bug",
    Outcome.OTHER: "failed in another way",
    Outcome.UNAVAILABLE: "could not be installed or run",
}
_RESULTS: dict[Outcome | None, str] = {
    Outcome.PASS: "works",
    Outcome.CLEAR: "gets past it, without a GPU",
    Outcome.BUG: "has the bug",
    Outcome.OTHER: "fails in another way",
    Outcome.UNAVAILABLE: "cannot be installed",
}


@dataclass(frozen=True)
class Stretch:
    """Neighbouring releases that behave alike, or about which nothing is known."""

    releases: tuple[str, ...]
    cells: tuple[Cell, ...]
    output: str = ""
    """Releases that print the same have the same letter."""

    @property
    def outcome(self) -> Outcome | None:
        return self.cells[0].outcome if self.cells else None

    @property
    def span(self) -> str:
        return span(self.releases)

    @property
    def in_words(self) -> str:
        if self.cells and self.cells[0].cause is Cause.DOES_NOT_APPLY:
            return "lacks the feature"
        if self.figures:
            return self.figures
        return _RESULTS.get(self.outcome, "not known")

    @property
    def figures(self) -> str:
        """What each release that was run took, or which output they give."""
        measured = {
            v: cell.measure for v, cell in zip(self.releases, self.cells, strict=False) if cell.measure
        }
        if len(self.releases) == 1 and measured:
            return str(measured[self.releases[0]])
        return ", ".join(f"{v}: {each}" for v, each in measured.items()) or (
            self.output and f"output {self.output}"
        )

    @property
    def basis(self) -> str:
        inferred = sum(cell.inferred for cell in self.cells)
        if not self.cells:
            return f"{len(self.releases)} not run"
        tried = f"{len(self.cells) - inferred} {'checked' if self.outcome is Outcome.UNAVAILABLE else 'run'}"
        return f"{tried}, {inferred} inferred" if inferred else tried

    @property
    def remark(self) -> str:
        yanked = [version for version, cell in zip(self.releases, self.cells, strict=False) if cell.yanked]
        run = {
            v: remark(cell) for v, cell in zip(self.releases, self.cells, strict=False) if not cell.inferred
        }
        remarks = list(dict.fromkeys(filter(None, run.values())))
        parts = [f"{', '.join(yanked)} yanked"] if yanked else []
        if remarks[1:] and not self.cells[0].outcome.is_decisive:
            parts.append(f"{len(remarks)} different errors; the first: {remarks[0]}")
        elif remarks and len(set(run.values())) > 1:
            parts.append(next(f"{version}: {text}" for version, text in run.items() if text))
        else:
            parts += remarks
        return "; ".join(parts)


def remark(cell: Cell) -> str:
    parts = [
        f"then fails: {cell.later_error}" if cell.later_error else "",
        "unproven without a GPU" if cell.outcome is Outcome.CLEAR and not cell.later_error else "",
        cell.error or "" if cell.outcome is not Outcome.BUG else "",
        f"with {describe_pins(cell.moved)}" if cell.moved and cell.outcome.is_decisive else "",
        "with dependencies resolved afresh" if cell.resolved_afresh else "",
        f"on a GPU{f'; a CPU gave {cell.cpu_outcome}' if cell.cpu_outcome else ''}"
        if cell.device == "cuda"
        else "",
    ]
    return "; ".join(" ".join(part.split()) for part in parts if part)


def stretches(axis: Axis) -> list[Stretch]:
    def kind(version: str) -> tuple[Outcome, bool, str] | None:
        cell = axis.cells.get(version)
        return (cell.outcome, bool(cell.later_error), letters.get(cell.output, "")) if cell else None

    letters = output_letters(axis)
    groups = [(key, tuple(group)) for key, group in groupby(axis.releases, key=kind)]
    return [
        Stretch(group, tuple(axis.cells[v] for v in group if v in axis.cells), key[2] if key else "")
        for key, group in groups
    ]


def output_letters(axis: Axis) -> dict[str | None, str]:
    outputs = dict.fromkeys(cell.output for cell in axis.cells.values() if cell.output)
    return {each: chr(ord("A") + n) if n < 26 else str(n + 1) for n, each in enumerate(outputs)}


def jump_text(axis: Axis, jump: Jump, kind: str) -> str:
    return f"{axis.package} {jump.before} → {jump.after}: {size_of(jump, kind)}, with {jump.confidence:.0%} confidence"


def gains_text(jump: Jump) -> str:
    return "\n".join(f"+{gain.seconds:.2f} s  {gain.function}" for gain in jump.gains)


def gains_caption(jump: Jump) -> str:
    return f"Under a profiler, these take longer in {jump.after if jump.factor > 1 else jump.before}:"


def excerpt_caption(finding: Finding) -> str:
    return (
        "Where it is stuck, the innermost call last:" if finding.kind == "hang" else "The installer's error:"
    )


def telling_stretches(axis: Axis) -> list[Stretch]:
    """From the last release that worked before the bug to the ones that work after it."""
    first, last, position = axis.ranges[0], axis.ranges[-1], axis.releases.index
    # With no good release before it, how far back the bug goes matters to nobody.
    low = (
        position(first.last_good)
        if first.last_good
        else max(position(first.first_bad), min(position(axis.start), position(first.last_bad)))
    )
    shown = stretches(replace(axis, releases=axis.releases[low:]))
    return shown[
        : 1 + next(n for n, each in enumerate(shown) if (last.first_fixed or last.last_bad) in each.releases)
    ]


def boundaries(axis: Axis) -> Iterator[Boundary]:
    return (boundary for span in axis.ranges for boundary in span.boundaries)


def boundary_title(axis: Axis, boundary: Boundary) -> str:
    is_output = axis.cells[boundary.after].output
    verb = "Changed" if is_output else "Broke" if boundary.side == "break" else "Fixed"
    return f"{verb}: {axis.package} {boundary.before} → {boundary.after}"


def boundary_remarks(axis: Axis, boundary: Boundary) -> Iterator[str]:
    jump = axis.jump_at(boundary)
    if (untestable := boundary.untestable) and not (jump and jump.is_gradual):
        named = ", ".join(untestable) if len(untestable) < 6 else f"{untestable[0]} to {untestable[-1]}"
        yield f"Between them, neither good nor bad: {named}."
    if boundary.also_moved:
        one_sided = [name for name, versions in boundary.also_moved.items() if not all(versions)]
        left_out = one_sided if len(one_sided) > 3 else []
        moves = [
            f"{name} {old or 'absent'} → {new or 'absent'}"
            for name, (old, new) in boundary.also_moved.items()
            if name not in left_out
        ]
        moves += [f"{len(left_out)} packages that only one side has"] if left_out else []
        if not boundary.cause:
            settled = " No run could tell which of them matters."
        elif any(map(all, boundary.also_moved.values())):
            settled = f" A run that mixed the two sides shows that {' or '.join(boundary.cause)} matters."
        else:
            settled = ""
        yield f"Also moved: {', '.join(moves)}.{settled}"
    if boundary.confidence and not axis.jump_at(boundary):
        yield f"Confidence {boundary.confidence:.1%}."
    if boundary.no_commit:
        yield f"No commit is named: {boundary.no_commit}."


def caption(change: SourceChange) -> str:
    if not change.file:
        return f"{change.caption}:"
    return f"{change.caption}, in {change.file}{f', {change.place}' if change.place else ''}:"


def held(axis: Axis) -> str:
    if len(axis.held) > _MOST_HELD_NAMED:
        moved = describe_pins({name: axis.held[name] for name in axis.prerequisites})
        return f"with {moved}, and the rest unchanged" if moved else "with the other packages unchanged"
    return f"with {describe_pins(axis.held)}" if axis.held else ""


def reported(finding: Finding) -> str:
    """The versions that someone else needs in order to see the bug."""
    versions, telling = finding.reporter.versions, {PYTHON, *(axis.package for axis in finding.axes)}
    return describe_pins(
        {n: v for n, v in versions.items() if n in telling or len(versions) <= _MOST_HELD_NAMED + 1}
    )


def title(finding: Finding) -> str:
    """A scenario with no title has its file's name for one, which says nothing of what goes wrong."""
    is_a_name = finding.title in (finding.scenario, "") or finding.scenario.startswith(f"{finding.title}-")
    if is_a_name and finding.error and finding.kind in ("slow", "memory", "output", "hang"):
        return shorten(f"{finding.title}: {finding.error}", 160)
    return shorten(finding.error, 160) if is_a_name and finding.error else finding.title


def option_text(option: Option) -> str:
    is_unproven = option.outcome is Outcome.CLEAR and not option.proven
    return option.description.rstrip(".") + " (unproven: run with a stand-in for the GPU)" * is_unproven


def latest_text(finding: Finding) -> str:
    latest = finding.latest
    assert latest
    state = {
        Outcome.PASS: "The bug is gone from the newest releases",
        Outcome.CLEAR: "The newest releases are clear of the symptom, with a stand-in for the GPU",
        Outcome.BUG: "The bug is still there in the newest releases",
        Outcome.OTHER: "The newest releases fail in another way",
        Outcome.UNAVAILABLE: "The newest releases could not be tried",
    }[latest.cell.outcome]
    if any(_is_held_back(axis, latest) for axis in finding.axes):
        state = state.replace("newest releases", "newest releases that go together")
    versions = f" ({describe_pins(latest.versions)})" if latest.cell.observation else ""
    reason = latest.cell.later_error or (
        latest.cell.error if latest.cell.outcome is not Outcome.BUG else None
    )
    versions += ", but then fail" if latest.cell.later_error else ""
    return f"{state}{versions}" + (f": {shorten(reason, 160)}" if reason else ".")


def _is_held_back(axis: Axis, latest: Trial) -> bool:
    used = latest.versions.get(axis.package, "")
    later = axis.releases[axis.releases.index(used) + 1 :] if used in axis.releases else ()
    return axis.package != PYTHON and not set(later) <= set(axis.yanked)


def failed_workarounds(finding: Finding) -> list[Trial]:
    return [
        trial for trial in finding.workarounds if not trial.cell.outcome.is_good or trial.cell.later_error
    ]


def span(versions: Sequence[str]) -> str:
    return versions[0] if len(versions) == 1 else f"{versions[0]} to {versions[-1]}"


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def sentence(headline: str) -> str:
    return f"{headline[:1].upper()}{headline[1:].rstrip('.')}."
