"""What `triage check` reports."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from packaging.utils import canonicalize_name
from rich.console import RenderableType

from triage.findings.checkup import Affected, Checkup
from triage.model.environment import Environment
from triage.model.finding import Finding, plain
from triage.model.history import Outlook
from triage.render.history import break_text, show_outlook
from triage.render.terminal import show_options, text
from triage.render.wording import count, option_text, sentence, title

_MOST_OPTIONS = 3


@dataclass(frozen=True)
class Checked:
    checkup: Checkup
    environment: Environment
    known: int
    notes: Sequence[str]
    failing: Sequence[Affected]
    """Those that make the command fail."""
    outlook: Outlook | None = None


def check_document(checked: Checked) -> dict[str, object]:
    checkup = checked.checkup
    entries = [
        {
            "scenario": each.finding.scenario,
            "inferred": each.is_inferred,
            "severity": each.severity,
            "unimportable": each.unimportable,
            "fails": each in checked.failing,
            "options": list(map(plain, each.options)),
            "title": each.finding.title,
            "headline": each.finding.headline,
        }
        for each in checkup.affected
    ]
    outlook = checked.outlook
    upgrade = {"changes": outlook.changes, "breaks": list(map(plain, outlook.breaks))} if outlook else {}
    return upgrade | {
        "schema": 1,
        "environment": checked.environment.origin,
        "answer": checkup.answer,
        "affected": entries,
        "options": list(map(plain, checkup.for_all)),
        "differences": [each.scenario for each in checkup.differences],
        "possible": [each.scenario for each in checkup.possible],
        "unknown": [each.scenario for each in checkup.unknown],
        "inferred_fine": [each.scenario for each in checkup.inferred_fine],
        "ignored": [each.scenario for each in checkup.ignored],
        "checked": checked.known,
        "notes": list(checked.notes),
    }


def _label(each: Affected) -> str:
    return f"`import {each.unimportable}` fails" if each.unimportable else "Only if you use it"


def show_check(checked: Checked, *, everything: bool) -> Iterator[RenderableType]:
    checkup = checked.checkup
    if checked.outlook:
        yield from show_outlook(checked.outlook)
        yield ""
    yield text(f"Checking {checked.environment.origin}", "dim")
    yield from (text(f"Note: {note}", "yellow") for note in checked.notes)
    worst = [each for each in checkup.affected if each.severity == checkup.affected[0].severity]
    for each in checkup.affected:
        finding, fails = each.finding, each in checked.failing
        yield text(f"{_label(each)}: {title(finding)}", "bold red" if fails else "yellow") + text(
            f" ({finding.scenario}{'; inferred: this very combination was not run' * each.is_inferred})",
            "dim",
        )
        if fails or everything:
            yield text(sentence(finding.headline))
            yield from show_options(() if checkup.for_all and each in worst else each.options[:_MOST_OPTIONS])
            yield ""
        if checkup.for_all and each is worst[-1]:
            yield text(f"For {'both' if len(worst) == 2 else 'all'} of these:", "bold")
            yield from show_options(checkup.for_all)
            yield ""
    for finding in checkup.possible:
        yield text(
            f"May have, since no fix is known: {title(finding)}. {sentence(finding.headline)}", "yellow"
        )
    # Most entries are about packages that a short list merely does not mention.
    yield from _listed(
        "Not known for these versions",
        [each for each in checkup.unknown if everything or not each.catalogued],
    )
    yield from _listed(
        "Ruled out by the releases around yours, and not by a run",
        [each for each in checkup.inferred_fine if everything or not each.catalogued],
    )
    if everything:
        yield from _listed("Only if your code relies on it", checkup.differences)
        yield from _listed("Ignored", checkup.ignored)
    yield text(_summary(checked), "bold")
    is_brief = len(checkup.affected) > len(checked.failing) or any(
        each.catalogued for each in checkup.unknown
    )
    if not everything and (checkup.differences or is_brief):
        changes = f", and {count(len(checkup.differences), 'change')} that your own code may meet"
        yield text(f"--all shows the details{changes * bool(checkup.differences)}.", "dim")


def _listed(label: str, findings: Sequence[Finding]) -> Iterator[RenderableType]:
    return (text(f"{label}: {title(each)} ({each.scenario}).", "dim") for each in findings)


def _summary(checked: Checked) -> str:
    checkup, known = checked.checkup, count(checked.known, "known bug")
    ignored = f", apart from {len(checkup.ignored)} ignored" * bool(checkup.ignored)
    if not checked.known:
        return "No bugs are known yet. Run `triage matrix`, or give a published site with --from."
    if checkup.affected:
        quiet = " None stops a package from being imported." * (
            not checked.failing and not checkup.affected[0].unimportable
        )
        return f"This environment has {len(checkup.affected)} of {known}{ignored}.{quiet}"
    if checkup.answer == "fine":
        return f"Checked and fine: this environment has none of {known}{ignored}."
    unsettled = len(checkup.possible) + len(checkup.unknown)
    reason = (
        f"{count(unsettled, 'bug')} cannot be ruled out"
        if unsettled
        else "no known bug is about these packages"
    )
    return f"Not known: {reason}{ignored}. If something fails, run it: triage bisect -- COMMAND"


def annotations(checked: Checked, file: str | None, content: str) -> Iterator[str]:
    """GitHub's workflow commands, each on the line of the file that names one of the bug's packages."""
    from triage.privacy.publisher import Publisher  # Its scanner is slow to import.

    lines: dict[str, int] = {}
    for number, line in enumerate(content.split("\n"), start=1):
        if named := re.match(r"""(?:name = "|\s*- |\s+"(?=[\w.-]+": \{))?([A-Za-z][\w.-]*)""", line):
            lines.setdefault(canonicalize_name(named[1]), number)
    for lost in checked.outlook.breaks if checked.outlook else ():
        place = "" if lost.user else f" file={_property(lost.file)},line={lost.line}"
        yield f"::error{place}::{_escaped(break_text(lost))}"
    # Anybody who can see the run can read its annotations.
    for each in (each for each in checked.checkup.affected if not each.finding.is_private):
        finding = Publisher().finding(replace(each.finding, options=tuple(each.options)))
        moved = [name for option in each.options[:1] for name in option.changes]
        line_number = next((lines[n] for n in (*moved, *finding.packages) if n in lines), None)
        places = {"file": file, "line": line_number, "title": f"{_label(each)}: {title(finding)}"}
        properties = ",".join(f"{key}={_property(str(value))}" for key, value in places.items() if value)
        cures = [
            option_text(one) if one.workaround else one.command for one in finding.options[:_MOST_OPTIONS]
        ]
        message = "\n".join(
            [sentence(finding.headline), *cures, f"To silence it: --ignore {finding.scenario}"]
        )
        yield f"::{'error' if each in checked.failing else 'warning'} {properties}::{_escaped(message)}"


def _property(value: str) -> str:
    return _escaped(value).replace(":", "%3A").replace(",", "%2C")


def _escaped(value: str) -> str:
    return value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
