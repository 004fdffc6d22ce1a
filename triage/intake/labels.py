"""Versions beside a label: `Torch version: 2.1.2`, or a form's question and answer."""

import re

from triage.intake.remarks import own_outcome
from triage.intake.stated import GIT_URL, NAME, UNIT, VERSION, Authority, Stated, Verdict, git_requirement
from triage.intake.verdicts import outcome, verdict_of, without_verdict
from triage.model.names import (
    distribution,
    is_machine_part,
    is_popular,
    is_well_known,
    may_be_package,
    unabbreviated,
)
from triage.model.pins import PYTHON

_LABELLED = re.compile(r"([A-Za-z][\w .()?/-]{0,70}?) *(?::|：|\?(?= )|\.{3,}|=(?= )| - ) *(\S.*)")
_VALUE = re.compile(
    rf"(?:[✅❌☑✓✔✗] ?)?[\"'(]?(?:version |v|==|Python )?(?:(?P<number>{VERSION})(?![\w%]|\.\d|{UNIT})"
    rf"|(?:pip install (?:-U )?)?(?P<address>{GIT_URL})"
    r"|(?:(?:latest|current|git|github|installed|built|from|the|branch) ){0,4}(?:https://\S{1,200}/tree/)?"
    r"(?P<branch>main|master|(?<=from )source)\b(?! (?!branch|at|as|commit|from)[a-z])|(?P<latest>latest)\b)",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(r"[\[(](?:e\.?g|for example|such as)\b[^\])]{0,80}[\])]", re.IGNORECASE)
# As in "Version or commit hash" and "Python version and distribution".
_ALSO_ASKED = re.compile(r" ?(?:/|and|&) ?OS\b|(?<=[Vv]ersion) ?(?:/|and |& |or )(?P<other>.*)")
_FILLER = re.compile(
    r"\b(versions?|info|installed|library|package|of|what|which|is|was|are|the|that|your?|do|did|use|used|using|running"
    r"|last|first|known|current|number|on|with)\b|(?<=[a-z]{3})[_-]?version\b|\([^()]*\)|\.?__version__|\?",
    re.IGNORECASE,
)


def version_in(text: str) -> str | None:
    """The version that the text starts with: a number, `latest`, a branch or a git address."""
    if not (found := _VALUE.match(text)):
        return None
    if found["address"]:
        return git_requirement(found["address"])[1]
    return found["number"] or (found["branch"] or found["latest"]).lower().replace("source", "main")


def changed_to(text: str) -> str | None:
    """The second version in `1.2 -> 1.3`."""
    sides = re.split(r"[`\s]*(?:-+>|=>|→)[`\s]*", text[:200])
    return version_in(sides[1]) if len(sides) == 2 and " " not in sides[0] else None


def labelled_package(label: str) -> str | None:
    """`PyTorch version (GPU?)` is torch, `Version` is the report's own package, and `CUDA version` is none."""
    words = without_verdict(_FILLER.sub(" ", _ALSO_ASKED.sub(_unless_a_package, label))).split()
    if not words:
        return "" if "version" in label.lower() or outcome(label) is not Verdict.NONE else None
    if is_popular(distribution("-".join(words))):
        words = ["-".join(words)]
    name = distribution(unabbreviated(words[0])) if len(words) == 1 and re.fullmatch(NAME, words[0]) else ""
    return name if may_be_package(name) else None


def _unless_a_package(also_asked: re.Match[str]) -> str:
    names = map(distribution, (also_asked["other"] or "").split())
    return also_asked[0] if any(name == PYTHON or is_popular(name) for name in names) else ""


def read_label(text: str) -> list[Stated] | None:
    """None where the line is not a label with a value."""
    text = _EXAMPLE.sub("", re.sub(r"^[-*•+] +|[`*]", "", text))
    if not (found := _LABELLED.fullmatch(text)) or re.search(r"\w\. [A-Z]", found[1]):
        return None
    label, rest = found[1], found[2]
    if " " not in label and re.fullmatch(r"None|not installed|N/A", rest, re.IGNORECASE):
        return []
    value = _VALUE.match(rest)
    remark = rest[value.end() :] if value else ""
    # Several on one line, or a remark on how it went, is for the reader of sentences.
    if (
        re.search(rf"[A-Za-z]: *{VERSION}|^[,;] *{NAME}[ =]+{VERSION}|^(?: ?/| \(\S+\),) ?{VERSION}", remark)
        or own_outcome(remark) is not Verdict.NONE
        or changed_to(rest)
    ):
        return None
    name, version = labelled_package(label), version_in(rest)
    if value and version and name is not None and (value["number"] or name != PYTHON):
        name = PYTHON if value[0].lower().startswith("python ") else name
        # An assignment in a script, such as `margin = 0.5`, has the same shape.
        if " = " not in text or (name and version.count(".") > 1) or name == PYTHON:
            is_doubtful = "version" not in label.lower() and is_any_number(name, version)
            return [Stated(name, version, Authority.LABEL, heading_verdict(label), is_doubtful)]
    about_machine = not re.search(rf"{VERSION}, ", label) and any(
        is_machine_part(distribution(word)) for word in label.split()[:4]
    )
    goes_on = any(
        is_popular(distribution(name)) for name in re.findall(rf"(?:[,;] |\()({NAME}):? v?\d", text)
    )
    is_all_machine = not (goes_on or "python" in text.lower() or "==" in rest or re.match("env", label, re.I))
    return [] if about_machine and is_all_machine and len(label.split()) < 6 else None


def is_any_number(name: str, version: str) -> bool:
    return bool(re.fullmatch(r"\d+\.\d+", version)) and not is_well_known(name)


def heading_verdict(heading: str) -> Verdict:
    verdict = verdict_of(heading)
    return Verdict.NONE if verdict is Verdict.HEARSAY else verdict
