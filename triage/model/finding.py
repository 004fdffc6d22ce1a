"""What the observations prove. These classes are also the JSON that is printed, stored and published.

Versions are strings here. A field that is added later needs a default, so that older documents load.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from triage.model.cause import Cause
from triage.model.draft import Draft
from triage.model.observation import Outcome, Result
from triage.model.symptom import Symptom
from triage.model.usage import Measure

Side = Literal["break", "fix"]
Visibility = Literal["own", "public", "private", "unknown"]
"""Of the script: the user's own, or made from a public or a private issue. Earlier releases did not record it."""


class Verdict(StrEnum):
    """In order of precedence between axes."""

    FIXED = "fixed"
    REGRESSION = "regression"
    VERSION_INDEPENDENT = "version-independent"
    NOT_REPRODUCED = "not-reproduced"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Cell:
    """The outcome for one choice of versions."""

    outcome: Outcome
    inferred: bool = False
    error: str | None = None
    later_error: str | None = None
    observation: str | None = None
    device: str | None = None
    cpu_outcome: Outcome | None = None
    resolved_afresh: bool = False
    runs: int = 0
    failures: int = 0
    yanked: bool = False
    cause: Cause | None = None
    moved: dict[str, str] = field(default_factory=dict)
    """Held versions that this release rules out, each with the one that was run in its place."""
    measure: Measure | None = None
    output: str | None = None
    """Where the output is the symptom, releases that print the same have the same value here."""
    preloaded: bool = False
    """It was only run with heavy packages imported beforehand, so it is no boundary's side and no cure."""
    unimportable: str | None = None
    """The module whose plain `import` showed the bug."""

    @classmethod
    def of(cls, result: Result) -> "Cell":
        seen = result.observation
        return cls(
            result.outcome,
            error=None if result.later_error else _brief(result.explanation),
            later_error=_brief(result.later_error),
            observation=seen.id if seen else None,
            device=seen.key.device if seen else None,
            cpu_outcome=result.cpu_outcome,
            resolved_afresh=result.resolved_afresh,
            runs=result.runs,
            failures=result.failures,
            cause=result.cause,
            moved=dict(result.moved),
            measure=result.measure,
            output=result.output,
            preloaded=result.is_preloaded,
            unimportable=seen.failed_import if seen and result.outcome is Outcome.BUG else None,
        )


def _brief(text: str | None) -> str | None:
    """Without the virtualenv's path, which would make one error look like several."""
    text = text and re.sub(r"""(?<![^\s('"])/[^\s('"]*/lib/python[\d.]+/site-packages/""", "", text)
    return text if text is None or len(text) <= 400 else f"{text[:399]}…"


@dataclass(frozen=True)
class SourceChange:
    """The failing line, or the name that was missed, as it differs across a boundary."""

    file: str
    place: str
    diff: tuple[str, ...]
    caption: str = ""
    """What ties it to the failure. Older releases stored guesses, which have none and are not shown."""


@dataclass(frozen=True)
class Commit:
    hash: str
    subject: str
    url: str | None = None
    pull_request: str | None = None


@dataclass(frozen=True)
class Boundary:
    """Two releases that were both run, one good and one bad."""

    side: Side
    before: str
    after: str
    untestable: tuple[str, ...] = ()
    also_moved: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)
    cause: tuple[str, ...] = ()
    """The packages that made the difference. Empty where others moved too and no run could tell."""
    change: SourceChange | None = None
    confidence: float | None = None
    commit: Commit | None = None
    candidates: tuple[Commit, ...] = ()
    compare_url: str | None = None
    no_commit: str | None = None
    """Why no commit is named, where one was looked for."""


@dataclass(frozen=True)
class Range:
    """A stretch of releases with the bug. Null means that no good release was found on that side."""

    last_good: str | None
    first_bad: str
    last_bad: str
    first_fixed: str | None
    untestable: tuple[str, ...] = ()
    also_moved: dict[str, dict[Side, tuple[str | None, str | None]]] = field(default_factory=dict)
    first_bad_commit: str | None = None
    first_fixed_commit: str | None = None
    boundaries: tuple[Boundary, ...] = ()

    def boundary(self, side: Side) -> Boundary | None:
        return next((boundary for boundary in self.boundaries if boundary.side == side), None)


@dataclass(frozen=True)
class Gain:
    function: str
    seconds: float


@dataclass(frozen=True)
class Jump:
    """A difference in cost between two releases, which were run in turn until it was clear."""

    before: str
    after: str
    factor: float
    """The later one's cost over the earlier one's."""
    confidence: float
    part: Literal["work", "imports"] = "work"
    is_gradual: bool = False
    """Releases between the two cost something in between."""
    gains: tuple[Gain, ...] = ()
    """The functions that take longer on the slower side, under a profiler."""


@dataclass(frozen=True)
class Head:
    """The default branch of a package in which no release has the fix."""

    commit: Commit
    outcome: Outcome
    fixed_by: Commit | None = None
    requirement: str | None = None


@dataclass(frozen=True)
class Axis:
    """One package's releases, with the other pins held."""

    package: str
    held: dict[str, str]
    ranges: tuple[Range, ...]
    cells: dict[str, Cell]
    """A release that is missing here was not run, and nothing can be inferred about it."""
    releases: tuple[str, ...]
    start: str
    verdict: Verdict
    yanked: tuple[str, ...] = ()
    failure_rate: float | None = None
    """The share of runs that show the bug on a bad release, where the script is flaky."""
    head: Head | None = None
    symptom: str | None = None
    """Set where the axis is about a further failure, which remains once the finding's own is cured."""
    prerequisites: tuple[str, ...] = ()
    """The held packages that are not at the reporter's versions."""
    jumps: tuple[Jump, ...] = ()
    """Where a cost is the symptom: those at the boundaries, and any others."""
    is_build_tool: bool = False

    @property
    def is_telling(self) -> bool:
        """Whether the installed release of it can say who has the bug.

        A build fetches its own tools, and a further failure is another bug.
        """
        return bool(self.ranges) and not (self.is_build_tool or self.symptom)

    @property
    def has_boundary(self) -> bool:
        return any(span.boundaries for span in self.ranges)

    @property
    def sides(self) -> list[str]:
        """The releases on both sides of each boundary."""
        return [
            side for span in self.ranges for each in span.boundaries for side in (each.before, each.after)
        ]

    def jump_at(self, boundary: Boundary) -> Jump | None:
        sides = boundary.before, boundary.after
        return next((each for each in self.jumps if (each.before, each.after) == sides), None)

    @property
    def main_range(self) -> Range | None:
        """The one that holds the reporter's version, or else the nearest."""
        position = self.releases.index

        def distance(span: Range) -> int:
            return max(
                position(span.first_bad) - position(self.start),
                position(self.start) - position(span.last_bad),
                0,
            )

        return min(self.ranges, key=distance, default=None)


@dataclass(frozen=True)
class Grid:
    """Two axes crossed at their boundaries. `cells` goes by the row's version and then the column's."""

    rows: str
    columns: str
    cells: dict[str, dict[str, Cell]]


@dataclass(frozen=True)
class Option:
    """A change that was run and got rid of the bug."""

    changes: dict[str, str]
    workaround: str | None
    outcome: Outcome | None
    """None for a way out that was only read from the source."""
    command: str
    description: str
    proven: bool = True
    observation: str | None = None


@dataclass(frozen=True)
class Trial:
    """One probe outside the axes: the reporter's environment, the newest stack, or a workaround."""

    name: str
    description: str
    versions: dict[str, str]
    cell: Cell

    @property
    def place(self) -> str:
        """Its description, for the middle of a sentence."""
        return self.description[:1].lower() + self.description[1:]


@dataclass(frozen=True)
class Removal:
    """The missing name, where a release took it out for good."""

    package: str
    first: str
    words: str
    now: str | None = None
    deprecation: str | None = None


@dataclass(frozen=True)
class Finding:
    """Everything that is known about one subject."""

    scenario: str
    verdict: Verdict
    probes: int
    axes: tuple[Axis, ...]
    headline: str
    title: str
    reporter: Trial
    derived_at: datetime
    code: str
    """Changes with the script's code and helpers."""
    setting: str
    """Changes with whatever else the cells depend on: the reporter's lock and the symptom."""
    script: str
    packages: tuple[str, ...] = ()
    """Those whose versions may matter: the scenario's axes, whether or not each was searched."""
    symptom: Symptom | None = None
    frames: tuple[str, ...] = ()
    """The innermost frames of the reporter's error, as `file:function`."""
    issues: tuple[str, ...] = ()
    grids: tuple[Grid, ...] = ()
    latest: Trial | None = None
    workarounds: tuple[Trial, ...] = ()
    options: tuple[Option, ...] = ()
    advised: bool = False
    """Whether cures were searched for. Otherwise `options` holds only what the bisection ran."""
    notes: tuple[str, ...] = ()
    id: str = ""
    """What it is stored under. It is the scenario's name, unless another file has taken that."""
    location: str = ""
    saved: bool = True
    """Whether a scenario keeps it. Only then is it a known bug."""
    repeats: int = 0
    """Runs that only confirmed a result."""
    cleared: tuple[str, ...] = ()
    """Where no package was found to matter: those whose other releases were run, and failed alike."""
    runs_since: datetime | None = None
    """Older runs were contradicted by a newer one, and do not count."""
    kind: str = "error"
    """Of the symptom, as `--symptom` names it."""
    excerpt: str = ""
    """Where it hung, or the end of the failed build's log."""
    draft: Draft | None = None
    """For a report, the script that was made from it."""
    obstacles: tuple[str, ...] = ()
    """Why a report has no answer."""
    own_words: bool = False
    """Whether a library wrote the error's message, which Python's own messages are not."""
    printed_errors: tuple[str, ...] = ()
    """Those that the reporter's run printed on its way, and that people paste as often as the last one."""
    modules: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The names by which its packages were imported, where they differ from the package's own."""
    supplied_by: tuple[str, ...] = ()
    """Packages that were run and bring back what is missing. Whoever has one does not have the bug."""
    common_error: bool = False
    """The error has other causes too, so its words alone do not show the bug."""
    catalogued: bool = False
    """Whether the catalogue has an entry for it."""
    visibility: Visibility = "unknown"
    script_digest: str = ""
    """Where the script was not published as it is, this lets whoever has it recognise the finding."""
    own_sources: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each package that does not come from the usual index, pip's option and the address."""
    removal: Removal | None = None
    schema: Literal[1] = 1

    @property
    def is_private(self) -> bool:
        """Whether it came from an issue that is not known to be public."""
        if self.visibility != "unknown" or not self.issues:
            return self.visibility == "private"
        return bool(self.draft) or self.is_from_the_bot

    @property
    def is_from_the_bot(self) -> bool:
        """The bot names a finding OWNER-REPOSITORY-NUMBER, after its issue."""
        number = self.issues[0].rpartition("/")[2] if self.issues else None
        return self.visibility != "own" and not self.catalogued and number in self.scenario.split("-")[2:]

    def all_cells(self) -> Iterator[Cell]:
        for axis in self.axes:
            yield from axis.cells.values()
        for grid in self.grids:
            for row in grid.cells.values():
                yield from row.values()
        for trial in (self.reporter, self.latest, *self.workarounds):
            if trial:
                yield trial.cell

    @property
    def error(self) -> str | None:
        """The bug's exception, as a user would see it."""
        cells = (self.reporter.cell, *self.all_cells())
        return next((cell.error for cell in cells if cell.outcome is Outcome.BUG and cell.error), None)


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    """Reads, writes and describes any of the model's dataclasses as JSON."""
    return TypeAdapter(kind)


def plain(value: object) -> Any:
    """A dataclass as dictionaries, lists and strings."""
    kind: Any = type(value)
    return adapter(kind).dump_python(value, mode="json")
