"""A script from a report, with all that can be supplied before it has been run."""

import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from packaging.requirements import Requirement

from triage.drafting.candidate import Candidate
from triage.drafting.data import with_data
from triage.drafting.databases import with_database
from triage.drafting.devices import on_the_cpu
from triage.drafting.models import Configs, model_spoken_of, with_miniatures
from triage.drafting.names import taken_from_modules, with_imports, with_values, without_own_modules
from triage.drafting.packages import Packages
from triage.drafting.reported import all_frames
from triage.drafting.scripts import Script
from triage.intake.code import imported_modules
from triage.model.environment import as_version
from triage.model.errors import BadInput
from triage.model.pins import name_of
from triage.model.release import python_in_use
from triage.model.report import Report
from triage.model.scenario import Scenario, scenario_from_text

_MOST_UNKNOWN = 6


def own_scenario(code: str) -> Scenario | None:
    try:
        return scenario_from_text(Path("report.py"), code)
    except BadInput:
        return None


def complete(
    script: Script, report: Report, packages: Packages, configs: Configs, written_at: datetime | None
) -> Candidate:
    candidate = replace(script.candidate, python=_python(report, written_at), as_of=written_at)
    if own := own_scenario(candidate.code):
        return _as_written(candidate, own, packages)
    # Left in, a header that could not be read would be taken for a second one.
    candidate = candidate.changed(
        re.sub(r"^\s*#\s*/+\s*script\b.*", "# script", candidate.code, flags=re.M | re.I)
    )
    taken = list(taken_from_modules(candidate.code, report.title).items())[:_MOST_UNKNOWN]
    recognised = [name for name, used in taken if packages.of_module(name) or packages.recognise(name, used)]
    candidate = without_own_modules(
        candidate, [each for each in imported_modules(candidate.code) if not packages.of_module(each)]
    )
    candidate = with_imports(candidate, packages.home_of, [*report.installed_modules, *recognised])
    candidate = with_values(candidate, model_spoken_of(report))
    candidate = on_the_cpu(candidate, str(report.error))
    candidate = with_miniatures(candidate, report, configs)
    is_about_loading = any(
        frame.file == "datasets/load.py" and "module" in frame.function for frame in all_frames(report)
    )
    candidate = with_data(candidate, may_replace_data_sets=not is_about_loading)
    candidate = with_database(
        candidate, " ".join([str(report.error), *(each.file for each in all_frames(report))])
    )
    # The values and files that were supplied have imports of their own.
    candidate = with_imports(candidate, lambda _: None, ())
    return packages.with_needs(candidate, script.programs)


def _python(report: Report, written_at: datetime | None) -> str:
    if stated := as_version(report.environment.python):
        return f"=={stated.major}.{stated.minor}.*"
    return f"<3.{max(python_in_use(written_at), 8) + 1}" if written_at else ""


def _as_written(candidate: Candidate, own: Scenario, packages: Packages) -> Candidate:
    """Of a script's own header, only packages, versions and the date are kept."""
    candidate = replace(
        candidate,
        code=own.code,
        python=own.header.table.requires_python or candidate.python,
        as_of=own.uv.exclude_newer or candidate.as_of,
    )
    for written in own.requirements:
        name = name_of(written)
        if not packages.is_allowed(name):
            packages.refused.add(name)
        elif written.specifier and packages.releases(name):
            candidate = candidate.requiring(Requirement(str(written).partition(";")[0]))
        elif name in (candidate := packages.adding(candidate, name)).requirements:
            candidate.requirements[name].extras |= written.extras
    return candidate
