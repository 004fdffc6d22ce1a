"""`explain --run`: a name's history, put to the test by running both sides in the sandbox."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from triage.drafting.asking import asking_code
from triage.drafting.brief import Brief
from triage.drafting.candidate import Candidate
from triage.model.cause import Unavailable
from triage.model.environment import Environment
from triage.model.header import SymptomTable
from triage.model.history import NameHistory
from triage.model.implied import implied_needs
from triage.model.observation import Outcome, Result
from triage.model.report import Report
from triage.oracle.loop import together
from triage.oracle.workbench import Workbench
from triage.questions.explain import NamesAnswer, Told
from triage.reports.drafter import subject_of
from triage.subjects.sources import find_sources
from triage.subjects.surroundings import Surroundings


def proved(bench: Workbench, around: Surroundings, answer: NamesAnswer) -> NamesAnswer:
    """A history that the runs contradict is dropped."""
    find_sources(around.stated, around.project, bench, sandboxed=True)  # Refuses a private index.
    checked = NamesAnswer([], list(answer.remarks))
    for told in answer.told:
        history = told.history
        having, lacking = (history.last, history.first)[:: 1 if history.change == "removed" else -1]
        good, bad = together(partial(_run, bench, told), (having, lacking))
        if good.outcome.is_good and bad.outcome is Outcome.BUG:
            checked.told.append(told._replace(history=_as_run(history, having, good)))
        # An instance that could not be made properly lacks its attributes in any release.
        elif (good.outcome is Outcome.BUG and not told.symbol.on_instance) or bad.outcome.is_good:
            checked.remarks.append(
                f"The source says that {history.package} {history.first} {history.change} {history.symbol}, "
                "but the runs do not bear that out."
            )
        else:
            version, result = (lacking, bad) if good.outcome.is_good else (having, good)
            checked.told.append(told)
            checked.remarks.append(
                f"The run with {history.package} {version} settled nothing: {result.explanation}"
            )
    return checked


def _run(bench: Workbench, told: Told, version: str) -> Result:
    package, code = told.history.package, asking_code(told.symbol)
    release = bench.index_for(sandboxed=True).release(package, Version(version))
    candidate = Candidate(code, builds=not (release and any(each.is_wheel for each in release.files)))
    for line in (f"{package}=={version}", *implied_needs([package], code)):
        candidate = candidate.requiring(Requirement(line))
    # A later part of a module's path is missing along with an earlier one.
    named = "|".join(map(re.escape, told.symbol.module.split(".")[1:] or [told.symbol.name]))
    name = named if told.symbol.kind == "module" else re.escape(told.symbol.name)
    words = rf"(cannot import name|No module named|attribute|keyword argument) '?([\w.]+\.)?({name})\b"
    report = Report(f"Asking for {told.symbol}", Environment(), {}, ())
    brief = Brief(report, Path("asking.py"), sought=SymptomTable.model_validate({"message": words}))
    oracle = bench.oracle(subject_of(candidate, brief, bench))
    try:
        return oracle.outcome(oracle.baselines.reporter.lock, f"{package} {version}")
    except Unavailable as failure:
        return Result.unavailable(failure)


def _as_run(history: NameHistory, having: str, good: Result) -> NameHistory:
    """Only the one line was run, so no option is proven for the user's own code."""
    options = (
        replace(each, outcome=good.outcome) if each.changes == {history.package: having} else each
        for each in history.options
    )
    return replace(history, basis="run", options=tuple(options))
