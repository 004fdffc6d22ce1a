"""From a scenario to its finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import combinations, product

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.engine.advice import Advisor
from triage.engine.axis import AxisPlan, AxisSearch
from triage.engine.inquiry import Inquiry
from triage.engine.locks import Baseline
from triage.model.errors import BadInput, suggestion
from triage.model.files import digest
from triage.model.finding import Axis, Cell, Finding, Grid, Trial, Verdict
from triage.model.lock import Lock
from triage.model.observation import SCRIPT, Outcome, Result
from triage.model.pins import PYTHON, Pins, name_of
from triage.search.headline import headline
from triage.search.merge import merge_findings
from triage.search.ranges import overall_verdict


@dataclass(frozen=True)
class Question:
    packages: Sequence[str] = ()
    also: Sequence[str] = ()
    """Axes beyond the scenario's own."""
    window: SpecifierSet | None = None
    holds: Pins = field(default_factory=dict)
    full: bool = False
    prereleases: bool = False
    latest: bool = True
    advise: bool = False
    """Run whatever more it takes to find cures, and not only the bisection."""
    exact_edges: bool = False
    as_before: bool = False
    """Go no further back than the last finding did, so that only new releases need probes."""
    commits: bool = False
    head: bool = False
    repositories: Mapping[str, str] = field(default_factory=dict)
    only_named_repositories: bool = False


def answer(inquiry: Inquiry, question: Question, environment: Baseline | None = None) -> Finding:
    """Searches from the reporter's environment, or from someone else's, whose finding is then not kept."""
    bench, base = inquiry.bench, environment or inquiry.reporter
    holds = inquiry.checked(question.holds, "--hold")
    stored_name, earlier = _last_finding(inquiry)
    plans = _plan_axes(inquiry, base, question, holds)
    if question.as_before and earlier:
        oldest = {axis.package: f">={Version(axis.releases[0]).public}" for axis in earlier.axes}
        plans = [replace(plan, window=plan.window & oldest.get(plan.package, "")) for plan in plans]
    searches = [AxisSearch(inquiry, base, plan) for plan in plans]
    reported = _reproduce(inquiry, environment, holds)
    finding = _outline(inquiry, base, reported)
    if earlier and (earlier.code, earlier.setting) != (finding.code, finding.setting):
        earlier = None
    can_run = not (inquiry.scenario.options.gpu == "required" and reported.outcome is Outcome.UNAVAILABLE)
    if inquiry.prober.symptom and can_run:
        finding = _investigate(inquiry, base, question, holds, searches, finding, earlier)
    finding = replace(finding, probes=inquiry.prober.probes, notes=tuple(sorted(inquiry.notes)))
    finding = replace(finding, headline=headline(finding), derived_at=datetime.now(UTC))
    as_reported = all(base.version_of(name) == version for name, version in holds.items())
    if environment is None and (as_reported or not earlier):
        bench.findings.record(
            replace(merge_findings(earlier, finding) if earlier else finding, scenario=stored_name)
        )
    return finding


def _last_finding(inquiry: Inquiry) -> tuple[str, Finding | None]:
    """Many scripts are called repro.py. One about other packages does not replace the first of that name."""
    scenario, findings = inquiry.scenario, inquiry.bench.findings
    last = findings.latest(scenario.name)
    if (
        not last
        or last.code == scenario.code_digest
        or scenario.dependency_names & last.reporter.versions.keys()
    ):
        return scenario.name, last
    name = "-".join([scenario.name, *sorted(scenario.dependency_names)[:2]])
    return name, findings.latest(name)


def _reproduce(inquiry: Inquiry, environment: Baseline | None, holds: Pins) -> Result:
    if environment and inquiry.prober.symptom:
        return inquiry.reproduce(environment, {}, "your environment")
    reported = inquiry.reproduce(inquiry.reporter, {})
    if holds and not inquiry.sighting:
        inquiry.reproduce(inquiry.reporter, holds, "with the held pins")
    return inquiry.reproduce(environment, {}, "your environment") if environment else reported


def _investigate(
    inquiry: Inquiry,
    base: Baseline,
    question: Question,
    holds: Pins,
    searches: Sequence[AxisSearch],
    finding: Finding,
    earlier: Finding | None,
) -> Finding:
    axes = inquiry.bench.together(lambda search: search.run(earlier.axes if earlier else ()), searches)
    if question.commits or question.head:
        from triage.engine.commits import trace_to_commits

        named = question.repositories, question.only_named_repositories
        axes = [
            trace_to_commits(inquiry, base, axis, *named, commits=question.commits, head=question.head)
            for axis in axes
        ]
    verdict = overall_verdict(axes, finding.reporter.cell.outcome)
    pairs = combinations([axis for axis in axes if any(span.boundaries for span in axis.ranges)], 2)
    finding = replace(
        finding,
        axes=tuple(axes),
        verdict=verdict,
        grids=tuple(_grid(inquiry, base, holds, *pair) for pair in pairs),
    )
    if any(axis.ranges for axis in axes) and question.latest:
        newest = inquiry.try_lock(lambda: inquiry.locks.newest(base), "the newest releases")
        finding = replace(finding, latest=_trial("latest", "The newest releases", base, newest, axes))
    if finding.reporter.cell.outcome is Outcome.BUG:
        workarounds = Advisor(
            inquiry, base, may_probe=question.advise or verdict is not Verdict.FIXED
        ).workarounds()
        options = Advisor(inquiry, base, may_probe=question.advise).options(axes, workarounds)
        finding = replace(
            finding, workarounds=tuple(workarounds), options=tuple(options), advised=question.advise
        )
    if (
        verdict in (Verdict.VERSION_INDEPENDENT, Verdict.INCONCLUSIVE)
        and inquiry.sighting
        and not finding.options
    ):
        inquiry.note(
            "No pinned package explains the bug. If the script once worked, "
            f"`triage blame {inquiry.scenario.name} --good DATE` finds the dependency that changed."
        )
    return finding


def _default_axes(inquiry: Inquiry, base: Baseline) -> list[str]:
    direct = [name_of(requirement) for requirement in base.active if not requirement.url]
    return list(inquiry.scenario.options.axes or base.pins or direct)


def _plan_axes(inquiry: Inquiry, base: Baseline, question: Question, holds: Pins) -> list[AxisPlan]:
    scenario, declared = inquiry.scenario, inquiry.scenario.options.axes
    names = question.packages or [name for name in _default_axes(inquiry, base) if name not in holds]
    names = [*names, *(name for name in question.also if name not in names and base.version_of(name))]
    if both := holds.keys() & set(names):
        raise BadInput(f"{both.pop()} cannot be both held and searched.")
    if not names:
        raise BadInput(
            f"{scenario.path}: there is no package to search. Pin one in its dependencies, or give --package."
        )
    if question.window is not None and len(names) > 1:
        raise BadInput(f"--range applies to one axis. Choose with --package among {', '.join(names)}.")
    plans = []
    for name in dict.fromkeys(names):
        where = (
            f"--package {name}"
            if question.packages
            else scenario.header.toml.where("axes" if declared else "dependencies", name)
        )
        if name != PYTHON and base.packages and name not in base.packages:
            raise BadInput(
                f"{where}: {name} is not installed in the scenario's environment.{suggestion(name, base.packages)}"
            )
        window = SpecifierSet((declared or {}).get(name, "")) if question.window is None else question.window
        where = where if question.window is None else "--range"
        plans.append(
            AxisPlan(name, window, holds, where, question.full, question.prereleases, question.exact_edges)
        )
    return plans


def _outline(inquiry: Inquiry, base: Baseline, reported: Result) -> Finding:
    scenario = inquiry.scenario
    frames = reported.error.frames if reported.error and reported.outcome is Outcome.BUG else ()
    lock = base.resolved.digest if isinstance(base.resolved, Lock) else list(map(str, base.requirements))
    return Finding(
        scenario=scenario.name,
        verdict=overall_verdict((), reported.outcome),
        probes=0,
        axes=(),
        headline="",
        title=scenario.title,
        reporter=_trial("reporter", "As reported", base, reported, ()),
        derived_at=datetime.now(UTC),
        code=scenario.code_digest,
        setting=digest(lock, inquiry.prober.symptom),
        script=scenario.source,
        packages=tuple(_default_axes(inquiry, base)),
        symptom=inquiry.prober.symptom,
        frames=tuple(f"{frame.file}:{frame.function}" for frame in frames if frame.file != SCRIPT)[-16:],
        issues=scenario.options.issues,
    )


def _trial(name: str, description: str, base: Baseline, result: Result, axes: Sequence[Axis]) -> Trial:
    names = [*map(name_of, base.active), *(axis.package for axis in axes), PYTHON]
    versions = {name: (result.lock or base).version_of(name) for name in names}
    return Trial(
        name,
        description,
        {name: str(version) for name, version in versions.items() if version},
        Cell.of(result),
    )


def _grid(inquiry: Inquiry, base: Baseline, holds: Pins, rows: Axis, columns: Axis) -> Grid:
    def edges(axis: Axis) -> list[str]:
        sides = {
            side for span in axis.ranges for each in span.boundaries for side in (each.before, each.after)
        }
        return [version for version in axis.releases if version in sides or version == axis.start]

    def cell(versions: tuple[str, str]) -> Cell:
        row, column = versions
        for along, version, across, other in ((rows, row, columns, column), (columns, column, rows, row)):
            if base.version_of(across.package) == Version(other) and version in along.cells:
                return along.cells[version]
        pins = {**holds, rows.package: Version(row), columns.package: Version(column)}
        return replace(
            Cell.of(inquiry.try_cell(base, pins)), yanked=row in rows.yanked or column in columns.yanked
        )

    places = list(product(edges(rows), edges(columns)))
    cells = dict(zip(places, inquiry.bench.together(cell, places), strict=True))
    return Grid(
        rows.package, columns.package, {r: {c: cells[r, c] for c in edges(columns)} for r in edges(rows)}
    )
