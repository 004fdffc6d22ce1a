"""One function for each question: values in, an answer out. The command line and the tests call these.

It is private to the project. Relative paths in an `Asked` are those of the working folder.
"""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from triage.envs.unreleased import wheel_of
from triage.model.blame import Blame
from triage.model.bounds import Bounds
from triage.model.candidate import Comparison
from triage.model.errors import BadInput, TriageError
from triage.model.finding import Finding
from triage.model.observation import Result
from triage.model.progress import Notes
from triage.model.repair import Repair
from triage.model.scenario import Scenario
from triage.model.side import Side
from triage.model.stack import STACK, fitting, nearest
from triage.model.subject import Subject
from triage.oracle.workbench import Workbench
from triage.process.supervisor import scratch_folder
from triage.questions import bisect as bisection
from triage.questions import blame as blaming
from triage.questions import bounds as bounding
from triage.questions import grid as gridding
from triage.questions import repair as repairing
from triage.questions.asked import Asked
from triage.questions.candidate import try_candidate
from triage.questions.matrix import Answered, answer_all
from triage.questions.question import Question
from triage.questions.run import Chosen, describe_lock, run_once
from triage.questions.save import save, save_answered
from triage.questions.stack import SetFinder
from triage.questions.stack_cover import cover
from triage.questions.watch import extend, to_watch
from triage.subjects.declaring import declare, file_to_write
from triage.subjects.writing import write_all, writer_for


def bisect(
    bench: Workbench, asked: Asked, question: Question, *, latest: bool | None = None, repeat: bool = False
) -> Finding:
    """With `question.advise`, this is `advise`. By default only a scenario is also tried with the `latest` releases."""
    question = replace(question, known=bench.catalogue.under(()))
    if asked.is_report:
        # Drafting takes a while to import, and most subjects need none of it.
        from triage.reports.answer import answer_report
        from triage.reports.brief import draft_asked

        drafted = draft_asked(bench, asked, "advise" if question.advise else "bisect", repeat=repeat)
        return answer_report(
            bench, drafted, replace(question, latest=bool(latest), private=True), asked.place_to_save(bench)
        )
    subject = asked.subject(bench, repeat=repeat)
    question = replace(
        question,
        bad=question.bad or asked.other_environment(subject),
        latest=question.window is None and bool(subject.scenario) if latest is None else latest,
        advise=question.advise or not subject.scenario,
    )
    finding = bisection.bisect(bench, subject, question)
    return save_answered(bench, subject, finding, path) if (path := asked.place_to_save(bench)) else finding


def blame(
    bench: Workbench, asked: Asked, good: Side, bad: Side | None, repositories: Mapping[str, str]
) -> Blame:
    subject = _subject(bench, asked, "blame")
    found = blaming.blame(bench, subject, good, bad or asked.other_environment(subject), repositories)
    _save_unanswered(bench, asked, subject)
    return found


def bounds(
    bench: Workbench, asked: Asked, packages: Sequence[str], *, full: bool = False, write: bool = False
) -> Bounds:
    subject = _in_its_own_environment(bench, asked, "bounds")
    if not write:
        return bounding.bounds(bench, subject, packages, full=full)
    if not (installed := subject.needs.installed):
        raise BadInput("--write edits a project's pyproject.toml, and not a scenario's header.")
    file = file_to_write(subject.start)
    found = bounding.bounds(bench, subject, packages, full=full)
    return replace(found, written=tuple(declare(file, found.bounds, installed.python.version)))


def repair(bench: Workbench, asked: Asked, goal: repairing.Goal, *, write: bool = False) -> Repair:
    subject = _whole_subject(bench, asked, "repair")
    return _written(asked, subject, partial(repairing.repair, bench, subject, goal), write=write)


def upgrade(bench: Workbench, asked: Asked, goal: repairing.Goal, *, write: bool = False) -> Repair:
    subject = _whole_subject(bench, asked, "upgrade")
    return _written(asked, subject, partial(repairing.upgrade, bench, subject, goal), write=write)


def _whole_subject(bench: Workbench, asked: Asked, command: str) -> Subject:
    if asked.is_report or asked.save:
        raise BadInput(f"triage {command} takes your own script, notebook or command, and keeps no scenario.")
    subject = asked.subject(bench, may_be_broken=command == "repair")
    if asked.other_environment(subject):
        raise BadInput(f"{subject.name} has its environment in its header. Leave out --env and --python.")
    return subject


def _written(asked: Asked, subject: Subject, ask: Callable[[], Repair], *, write: bool) -> Repair:
    writer = writer_for(subject, asked.env) if write else None
    found = ask()
    if not writer or found.outcome == "none" or not (found.changes or found.held):
        return found
    return replace(found, written=tuple(write_all(writer, found)))


def grid(bench: Workbench, asked: Asked, question: gridding.GridQuestion) -> gridding.GridAnswer:
    return gridding.grid(bench, _in_its_own_environment(bench, asked, "grid"), question)


def run(bench: Workbench, asked: Asked, chosen: Chosen) -> tuple[Result, Notes]:
    subject = _subject(bench, asked, "run")
    answer = run_once(bench, subject, chosen._replace(environment=asked.other_environment(subject)))
    _save_unanswered(bench, asked, subject)
    return answer


def lock(bench: Workbench, asked: Asked, chosen: Chosen) -> dict[str, Any]:
    subject = _subject(bench, asked, "lock")
    described = describe_lock(bench, subject, chosen._replace(environment=asked.other_environment(subject)))
    _save_unanswered(bench, asked, subject)
    return described


def matrix(
    bench: Workbench, scenarios: Sequence[Scenario], question: Question, *, afresh: bool = False
) -> list[Answered]:
    return answer_all(bench, scenarios, replace(question, advise=True, exact_edges=True), afresh=afresh)


def candidate(bench: Workbench, what: str, known: Sequence[Finding]) -> Comparison:
    upstreams, python = bench.upstreams(None, {}), bench.pythons.for_header(SpecifierSet(), ())[0]
    with scratch_folder() as folder:
        build = wheel_of(what, python, bench.toolchains[upstreams.index.sources].builder, upstreams, folder)
        return try_candidate(bench, build, known)


def extend_sets(bench: Workbench) -> list[Answered]:
    try:
        return cover(bench, only_new=True)
    except TriageError as error:
        return [Answered(STACK, error=error)]


def stack(
    bench: Workbench, asked: Sequence[Requirement], python: str | None, *, everything: bool = False
) -> None:
    """Stores a set that has these, unless one is known. With `everything`, all that the settings ask for."""
    known = bench.sets.published(bench.settings.scenarios)
    if everything:
        cover(bench)
    elif not fitting(known, asked, python):
        finder = SetFinder(bench)
        bench.sets.record(finder.find(asked, finder.python(python), nearest(known, asked)))


def watch(
    bench: Workbench, names: Sequence[str], *, prereleases: bool = False, latest: bool = True
) -> list[Answered]:
    bugs, tables = to_watch(bench, names)
    question = Question(prereleases=prereleases, latest=latest, advise=True, as_before=True)
    answers = [*answer_all(bench, bugs, question), *(extend(bench, table) for table in tables)]
    return [*answers, *(extend_sets(bench) if tables else ())]


def _subject(bench: Workbench, asked: Asked, command: str) -> Subject:
    if not asked.is_report:
        return asked.subject(bench)
    from triage.reports.answer import drafted_subject
    from triage.reports.brief import draft_asked

    if asked.save:
        raise BadInput(f"To keep a report as a scenario: triage new {shlex.quote(asked.words[0])}")
    return drafted_subject(bench, draft_asked(bench, asked, command), must_reproduce=command == "blame")


def _in_its_own_environment(bench: Workbench, asked: Asked, command: str) -> Subject:
    subject = _subject(bench, asked, command)
    if asked.other_environment(subject):
        raise BadInput(f"{subject.name} has its environment in its header. Leave out --env and --python.")
    if not (path := asked.place_to_save(bench)):
        return subject
    saved = save(bench, subject, None, path)
    bench.progress.note(f"Saved as {path}.")
    return replace(saved, needs=replace(saved.needs, direct=subject.needs.direct))


def _save_unanswered(bench: Workbench, asked: Asked, subject: Subject) -> None:
    if path := asked.place_to_save(bench):
        bench.progress.note(
            f"Saved as {path}. Next: {save(bench, subject, None, path).command_line('bisect')}"
        )
