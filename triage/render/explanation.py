"""What `triage explain` reports."""

from collections.abc import Iterator

from rich.console import RenderableType

from triage.findings.explanation import Explained, Explanation
from triage.findings.matching import Match
from triage.model.environment import Environment, as_version
from triage.model.finding import plain
from triage.model.pins import PYTHON, describe_pins
from triage.render.history import show_history
from triage.render.terminal import show_options, text
from triage.render.wording import sentence, shorten, title

_MOST_OPTIONS = 4


def _about(match: Match) -> dict[str, object]:
    finding = match.finding
    return {
        "scenario": finding.scenario,
        "packages": [axis.package for axis in finding.axes if axis.ranges],
        "title": title(finding),
        "headline": finding.headline,
        "error": str(match.error),
        "issues": finding.issues,
    }


def explanation_document(
    explanation: Explanation, installed: Environment, next_step: str
) -> dict[str, object]:
    matches = [
        _about(each.match)
        | {
            "options": list(map(plain, each.options)),
            "other_caller": each.match.is_other_caller,
            "versions": each.versions,
            "standing": each.standing,
        }
        for each in explanation.matches
    ]
    return {
        "schema": 1,
        "environment": installed.origin or None,
        "matches": matches,
        "similar": [
            {"scenario": each.finding.scenario, "title": title(each.finding)} for each in explanation.similar
        ],
        "history": list(map(plain, explanation.history)),
        "remarks": explanation.remarks,
        "next": None if matches or explanation.history else next_step,
    }


def show_explanation(
    explanation: Explanation, installed: Environment, next_step: str
) -> Iterator[RenderableType]:
    for number, each in enumerate(explanation.matches):
        yield from [""] * bool(number)
        yield from _show_match(each)
    for number, history in enumerate(explanation.history):
        yield from [""] * bool(number or explanation.matches)
        yield from show_history(history)
    was_used = any(each.version == installed.packages.get(each.package, "") for each in explanation.history)
    if installed.origin and (was_used or any(each.is_installed for each in explanation.matches)):
        yield text(
            f"Your versions were read from {installed.origin} (--env chooses another environment).", "dim"
        )
    if explanation.matches or explanation.history:
        yield from (text(f"Note: {remark}", "dim") for remark in explanation.remarks)
        return
    yield from (text(remark, "bold") for remark in explanation.remarks)
    yield text(
        "No known bug has this error."
        if explanation.has_error or explanation.similar
        else "No error was found in this text. Paste the traceback, or its last line.",
        "bold",
    )
    for match in explanation.similar[:3]:
        why = (
            "these versions do not have that bug"
            if match.standing == "good"
            else "nothing shows that it is that bug"
        )
        yield text(f"It reads like {match.finding.scenario}, but {why}.", "dim")
    yield text("To find out whether a release caused it, run it across releases:")
    yield text(f"   {next_step}", "cyan")


def _show_match(each: Explained) -> Iterator[RenderableType]:
    finding = each.match.finding
    yield text(shorten(str(each.match.error).partition("\n")[0], 160), "dim")
    yield text(title(finding), "bold red") + text(f" ({finding.scenario})", "dim")
    if each.match.is_other_caller:
        yield text(
            f"In your case other code meets the same change in {finding.axes[0].package}. It may have a fix."
        )
    yield text(sentence(finding.headline))
    if each.versions:
        whose = "The environment has" if each.is_installed else "The text gives"
        verdict = {
            "affected": "and that was run and has it",
            "inferred": "and that lies inside the bug's range",
            "possible": "and that is newer than any that was run",
            "good": "and that does not have it, so the error came from another",
        }.get(each.standing, "about which the runs settle nothing")
        yield text(f"{whose} {describe_pins(each.versions)}, {verdict}.")
    yield from show_options(each.options[:_MOST_OPTIONS])
    used, run = (as_version(one) for one in (each.python, finding.reporter.versions.get(PYTHON)))
    goes_back = any(option.description.startswith("Downgrade") for option in each.options[:_MOST_OPTIONS])
    if goes_back and used and run and used.minor > run.minor:
        yield text(
            f"This was run on Python 3.{run.minor}. An older release may not install on 3.{used.minor}.",
            "yellow",
        )
    yield from (text(f"Report: {address}", "dim") for address in finding.issues[:1])
