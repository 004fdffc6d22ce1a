"""A finding's first form, before cures are looked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from packaging.version import Version

from triage.findings.ranges import overall_verdict
from triage.model.files import digest
from triage.model.finding import Axis, Cell, Finding, Trial, Verdict, Visibility
from triage.model.lock import Summary
from triage.model.observation import Outcome, Result
from triage.model.pins import PYTHON, describe_pins
from triage.model.subject import Subject
from triage.model.symptom import Hang, NotInstalled, Symptom
from triage.model.uv_output import UvOutput
from triage.symptoms.hang import stack_text


def outline(
    subject: Subject,
    id: str,
    environment: Summary,
    reported: Result,
    symptom: Symptom | None,
    axes: Sequence[Axis] = (),
    cleared: Sequence[str] = (),
) -> Finding:
    frames = reported.error.frames if reported.error and reported.outcome is Outcome.BUG else ()
    axes = [_with_prerequisites(axis, environment) for axis in axes]
    return Finding(
        scenario=subject.name,
        verdict=Verdict.VERSION_INDEPENDENT
        if cleared and not axes
        else overall_verdict(axes, reported.outcome),
        probes=0,
        axes=tuple(axes),
        headline="",
        title=subject.options.title or subject.name,
        reporter=trial_of(
            "reporter",
            "As reported" if subject.scenario else f"In {subject.needs.origin}",
            environment,
            reported,
            (),
        ),
        derived_at=datetime.now(UTC),
        code=subject.code_digest,
        setting=digest(environment.identity, symptom),
        script=subject.scenario.source if subject.scenario else "",
        packages=tuple(subject.axes(environment) or [axis.package for axis in axes]),
        symptom=symptom,
        frames=tuple(f"{frame.file}:{frame.function}" for frame in frames if not frame.is_own)[-16:],
        issues=subject.options.issues,
        id=id,
        location=subject.location,
        saved=bool(subject.scenario),
        cleared=tuple(() if axes else cleared),
        kind=subject.kind,
        draft=subject.draft,
        common_error=subject.options.common_error,
        excerpt=_excerpt(symptom, reported) if reported.outcome is Outcome.BUG else "",
        visibility=_visibility(subject),
    )


def _visibility(subject: Subject) -> Visibility:
    if subject.options.private:
        return "private"
    return "public" if subject.draft and subject.options.issues else "own"


def _excerpt(symptom: Symptom | None, reported: Result) -> str:
    if isinstance(symptom, Hang) and reported.error:
        return stack_text(reported.error.frames)
    return (
        UvOutput(reported.observation.log).last_lines(12)
        if isinstance(symptom, NotInstalled) and reported.observation
        else ""
    )


def _with_prerequisites(axis: Axis, environment: Summary) -> Axis:
    reported = {name: str(version) for name, version in environment.versions.items()}
    return replace(axis, prerequisites=tuple(n for n, v in axis.held.items() if reported.get(n, v) != v))


def is_same_setting(earlier: Finding, later: Finding) -> bool:
    """Whether the cells of the one are worth looking up for the other."""
    same_run = not later.saved and earlier.reporter.cell.observation == later.reporter.cell.observation
    return earlier.code == later.code and (same_run or earlier.setting == later.setting)


def trial_of(
    name: str, description: str, environment: Summary, result: Result, axes: Sequence[Axis]
) -> Trial:
    names = sorted([*environment.versions, *(axis.package for axis in axes)], key="python".__eq__)
    versions = {name: result.lock.version_of(name) for name in names} if result.lock else environment.versions
    return Trial(
        name, description, {name: str(each) for name, each in versions.items() if each}, Cell.of(result)
    )


def companion_notes(axes: Sequence[Axis], reported: Mapping[str, str]) -> Iterator[str]:
    for axis in axes:
        for version in axis.sides:
            if moved := axis.cells[version].moved:
                held = {name: axis.held.get(name) or reported[name] for name in moved}
                yield (
                    f"{axis.package} {version} does not go with {describe_pins(held)}, "
                    f"so it was run with {describe_pins(moved)}."
                )


def python_notes(axes: Sequence[Axis]) -> Iterator[str]:
    """A headline names a minor version of Python even where its first release could not be had."""
    edges = [
        each for axis in axes if axis.package == PYTHON for span in axis.ranges for each in span.boundaries
    ]
    for before, after in ((Version(each.before), Version(each.after)) for each in edges):
        if after.micro > (before.micro + 1 if before.minor == after.minor else 0):
            yield f"No Python between {before} and {after} could be had, so the change may lie in one of those."
