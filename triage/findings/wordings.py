"""Whether an error has the words of a known bug, whichever Python or release worded it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from triage.findings.rules import Cases, Facts, Rule, all_of, any_of, begins, has, is_in, no, opens
from triage.model.finding import Finding
from triage.model.observation import Outcome
from triage.model.symptom import DeclaredSymptom, NotInstalled, Rewrite, codes_in, gist

WHERE_IT_LIES = Rewrite(r"(?<=') \((?:[^()]*[/\\]|unknown location|[^()]*\.py\b|<path>)[\s\S]*")
CALLEE = r"^(?:[\w<>]+\.)*?(?:(\w+)\.)?(\w+)\(\) "
_WRONG_COUNT = r"\(\) (?:missing \d+ required positional|takes .{1,30} positional)"
_BUILD_ERROR = re.compile(r"^\S+ does not build: ")
_MOST_WORDINGS = 8
_SHORTEST_SENTENCE, _SHORTEST_CUT = 25, 70

Certainty = Literal["same", "alike"]
"""`alike` has the bug's words or its cause, but nothing else in the report confirms it."""

Wording = tuple[str, str]
"""An exception and its message."""


class Callee(NamedTuple):
    owner: str
    name: str


def callee(message: str) -> Callee:
    found = re.match(CALLEE, message)
    return Callee(found[1] or "", found[2]) if found else Callee("", "")


def wordings(finding: Finding) -> list[Wording]:
    """Each way in which the bug was seen."""
    # A cost, a hang or an output has no words that a report would quote.
    has_words = finding.kind in ("error", "warning", "install")
    cells = (finding.reporter.cell, *finding.all_cells()) if has_words else ()
    errors = dict.fromkeys(cell.error for cell in cells if cell.error and cell.outcome is Outcome.BUG)
    parts = (_BUILD_ERROR.sub("", error).partition(": ") for error in (*errors, *finding.printed_errors))
    distinct = {
        (kind, essence(kind, message), callee(message)): (kind, message) for kind, _, message in parts
    }
    return list(distinct.values())[:_MOST_WORDINGS]


def essence(exception: str, message: str) -> str:
    return gist(exception, WHERE_IT_LIES.applied(exception, message))


def facts_of(exception: str, message: str) -> Facts:
    """An empty `exception` is a message that was quoted without one."""
    owner, function = callee(message)
    # A quotation often stops after the first line, or runs on into the writer's own words.
    quotations = dict.fromkeys([message, message.partition("\n")[0]])
    return {
        "exception": [exception],
        "message": [message],
        "line": [message, f"{exception}: {message}"],
        "owner": [owner],
        "function": [function],
        "codes": [" ".join(codes_in(each)) for each in quotations],
        "essence": [essence("", each).rstrip(".…") for each in quotations],
        "essence of a call": [essence("TypeError", each).rstrip(".…") for each in quotations],
    }


def resemblance(finding: Finding, known: Sequence[Wording]) -> Cases[Certainty | None]:
    cases: list[tuple[Rule, Certainty | None]] = []
    if declared := _declared(finding):
        kinds = ("", (declared.exception or "").rpartition(".")[2], *(kind for kind, _ in known))
        fits = all_of(any_of(not declared.exception, is_in("exception", kinds)), _has_pattern(declared))
        # Its author left the function open, so only another class's constructor is ruled out.
        is_its_class = any_of(*(of_the_class(callee(text).owner) for _, text in known))
        cases += [
            (all_of(fits, any_of(no(is_in("function", ["__init__"])), is_its_class)), "same"),
            (fits, None),
        ]
        # Its author says that the numbers matter.
        if re.search(r"(?<![{,\w])\d+(?![\w,}])", declared.message or ""):
            return cases
    same = (all_of(is_in("exception", [kind, ""]), _worded_as(kind, text)) for kind, text in known if text)
    alike = (
        all_of(is_in("exception", [kind, ""]), is_in("function", [name]), has("message", _WRONG_COUNT))
        for kind, name in _miscounted(known)
    )
    return [*cases, (any_of(*same), "same"), (any_of(*alike), "alike")]


def first_sign(finding: Finding, known: Sequence[Wording]) -> Rule:
    """A short rule that holds for every error which resembles the bug."""
    declared = _declared(finding)
    ours = [(_fact_for(kind), _opening(_own_words(kind, text))) for kind, text in known if text]
    return any_of(
        _has_pattern(declared) if declared else False,
        *(begins(fact, opening) for fact, opening in ours),
        is_in("function", (name for _, name in _miscounted(known))),
    )


def of_the_class(known: str) -> Rule:
    """Before Python 3.10, a message names no class. A subclass often ends in its base's name."""
    return has("owner", f"^$|{'^' * known.istitle()}{known}$") if known else True


def _declared(finding: Finding) -> DeclaredSymptom | None:
    symptom = finding.symptom
    if isinstance(symptom, NotInstalled):
        symptom = DeclaredSymptom(None, symptom.pattern)
    return symptom if isinstance(symptom, DeclaredSymptom) and symptom.message else None


def _has_pattern(declared: DeclaredSymptom) -> Rule:
    return has("line", declared.message or "")


def _miscounted(known: Sequence[Wording]) -> list[tuple[str, str]]:
    """A changed signature is felt from both sides: a call with too few arguments, and an override with too few."""
    called = ((kind, callee(text).name) for kind, text in known if re.search(_WRONG_COUNT, text))
    return [(kind, name) for kind, name in called if "_" in name.strip("_")]


def _fact_for(exception: str) -> str:
    return "essence of a call" if exception == "TypeError" else "essence"


def _own_words(exception: str, known: str) -> str:
    ours = essence(exception, known.removesuffix("…"))
    return ours[:-20] if known.endswith("…") else ours.rstrip(".")


def _sentences(ours: str) -> list[str]:
    """Later releases add advice to a message, and people leave it out."""
    ends = (end.start() for end in re.finditer(r"(?<!:)\. ", ours))
    return [ours[:end] for end in ends if end >= _SHORTEST_SENTENCE]


def _opening(ours: str) -> str:
    """What every accepted wording begins with."""
    return [*_sentences(ours), ours][0][:_SHORTEST_CUT]


def _worded_as(exception: str, known: str) -> Rule:
    (owner, function), fact, ours = callee(known), _fact_for(exception), _own_words(exception, known)
    goes_on = len(ours) >= _SHORTEST_SENTENCE and not ours.endswith(":")
    words = any_of(
        is_in(fact, [ours, *_sentences(ours)]),
        goes_on and begins(fact, ours if len(ours) >= _SHORTEST_CUT else f"{ours}. "),
        all_of(opens(fact, ours, _SHORTEST_CUT), no(has(fact, ":$"))),
    )
    codes = codes_in(known)
    fewer = (" ".join(codes[:length]) for length in range(len(codes) + 1))
    return all_of(
        any_of(not function, is_in("function", ["", function])),
        of_the_class(owner),
        words,
        any_of(not codes, is_in("codes", fewer), begins("codes", f"{' '.join(codes)} ")),
    )
