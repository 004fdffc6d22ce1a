"""Why no draft showed a report's symptom, and the one thing to ask its writer for."""

from collections.abc import Mapping

from triage.drafting.brief import Attempt, Brief
from triage.drafting.packages import Packages
from triage.model.cause import Cause

_FREEZE = "The output of `pip freeze` would help."
_SCRIPT = "A complete script that shows the error would help."


def nothing_to_run(brief: Brief, *, has_script: bool) -> str | None:
    if not brief.symptom and brief.report.is_request:
        return "The report reads as a question or a request, and shows no error."
    if not has_script:
        return f"The report has no Python script, and no traceback that implies one. {_SCRIPT}"
    return None


def obstacle_after(best: Attempt, brief: Brief, packages: Packages) -> str:
    if not (result := best.result):
        if best.refused:
            return f"The script needs {', '.join(best.refused)}, which the bot may not install."
        return f"The report's code uses no package that it shows to be installed. {_FREEZE}"
    words = " ".join((result.explanation or "").split())[:300].rstrip(".")
    unstated = [name for name in best.candidate.requirements if not packages.stated_version(name)]
    if not best.lock or result.cause in (Cause.BUILD, Cause.NO_PYTHON):
        return f"The reported environment cannot be installed: it {words}. {_FREEZE}"
    if result.cause is Cause.NO_GPU:
        return f"The script {words}. One that shows the error on a CPU would help."
    if result.cause is Cause.NO_NETWORK:
        return f"The script {words}, and is run with no network. One that needs none would help."
    if not brief.symptom:
        return (
            "The report shows no error to look for. Its traceback, or an `assert` in the script, would help."
        )
    if result.outcome.is_good and best.candidate.guesses:
        names = ", ".join(list(best.candidate.guesses)[:4])
        return f"The script ran to the end, with guessed values for {names}. {_SCRIPT}"
    if result.outcome.is_good and unstated:
        return f"The script ran to the end, with guessed versions of {', '.join(unstated[:4])}. {_FREEZE}"
    if result.outcome.is_good:
        return f"With the reported versions the script ran to the end. {_SCRIPT}"
    return f"The script failed in another way than the report shows: {words}. {_SCRIPT}"


def no_good_side(said_to_work: Mapping[str, str]) -> str:
    """For a draft that shows the error, and never works."""
    if said := ", ".join(f"{name} {version}" for name, version in said_to_work.items()):
        return f"The report says that {said} works. A script that runs to the end there would help."
    return "What was guessed may itself cause the error. The versions on which it once worked would help."
