"""What a bisection is asked, and the axes that this names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.model.errors import BadInput, suggestion
from triage.model.finding import Finding
from triage.model.pins import PYTHON, Pins
from triage.model.side import AtRelease, Side
from triage.questions.axis import AxisPlan, list_releases
from triage.questions.inquiry import Inquiry


@dataclass(frozen=True)
class Question:
    packages: Sequence[str] = ()
    also: Sequence[str] = ()
    """Axes beyond the scenario's own."""
    window: SpecifierSet | None = None
    holds: Pins = field(default_factory=dict)
    good: Side | None = None
    bad: Side | None = None
    """In place of the reporter's environment. The finding is then not kept."""
    full: bool = False
    prereleases: bool = False
    latest: bool = True
    advise: bool = False
    """Run whatever more it takes to find cures, and not only the bisection."""
    exact_edges: bool = False
    as_before: bool = False
    """Go no further back than the last finding did, so that only new releases need probes."""
    private: bool = False
    """Keep its finding from becoming a known bug."""
    kept: bool = True
    """Store its finding."""
    known: Sequence[Finding] = ()
    """Bugs that it may turn out to be."""
    commits: bool = False
    head: bool = False
    repositories: Mapping[str, str] = field(default_factory=dict)


def plan_axes(inquiry: Inquiry, question: Question, earlier: Finding | None) -> list[AxisPlan]:
    """None where they are still to be found. Whatever is wrong with them is said here, before any probe."""
    subject, first = inquiry.oracle.subject, {}
    if subject.kind == "install" and (question.commits or question.head):
        raise BadInput(
            "A commit is tried by building it, which is the very step that fails. Leave out --commits and --head."
        )
    if isinstance(good := question.good, AtRelease):
        first = inquiry.oracle.baselines.checked({str(good.package): good.version}, "--good")
    names = _named_packages(inquiry, question, first)
    _check_named(inquiry, question, names, first)
    floors = {
        axis.package: f">={Version(axis.releases[0]).public}" for axis in (earlier.axes if earlier else ())
    }
    return [
        _plan(inquiry, question, name, floors.get(name, "") if question.as_before else "", first.get(name))
        for name in names
    ]


def _named_packages(inquiry: Inquiry, question: Question, good: Pins) -> list[str]:
    also = [name for name in question.also if inquiry.base.version_of(name)]
    if question.packages:
        return list(dict.fromkeys([*question.packages, *also]))
    own = [name for name in inquiry.oracle.subject.axes(inquiry.base.summary) if name not in inquiry.holds]
    return list(dict.fromkeys([*own, *also, *good])) if own or also else []


def _check_named(inquiry: Inquiry, question: Question, names: Sequence[str], good: Pins) -> None:
    subject = inquiry.oracle.subject
    if both := inquiry.holds.keys() & {*names, *good}:
        raise BadInput(f"{both.pop()} cannot be both held and searched. Leave out its --hold.")
    if not (names or subject.is_command or subject.needs.installed or subject.kind == "install"):
        raise BadInput(
            f"{subject.typed[-1]}: there is no package to search. Pin one in its dependencies, or give --package."
        )
    if question.window is not None and len(names) != 1:
        example = subject.command_line(
            "bisect", "--package", names[0] if names else "PACKAGE", "--range", str(question.window)
        )
        raise BadInput(f"--range applies to one axis. Choose it with --package, as in: {example}")


def _plan(inquiry: Inquiry, question: Question, name: str, floor: str, good: Version | None) -> AxisPlan:
    subject, installed = inquiry.oracle.subject, inquiry.base.packages
    where = f"--package {name}" if question.packages else subject.needs.where(name)
    if name != PYTHON and subject.kind != "install" and installed and name not in installed:
        raise BadInput(
            f"{where}: {name} is not installed in {subject.needs.origin}.{suggestion(name, installed)}"
        )
    window = SpecifierSet((subject.options.axes or {}).get(name, ""))
    if question.window is not None:
        window, where = question.window, "--range"
    plan = AxisPlan(name, window & floor, where, first=[good] if good else [])
    list_releases(inquiry, plan)
    return plan
