"""What tells this bug from any other failure."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from triage.model.cause import Cause
from triage.model.observation import Raised, Result

VARIES = "\ufffc"
"""Stands in an output for a word that differs between two runs."""
_QUOTED_NAME = r"""(?<!\w)['"`][A-Za-z_][\w.\[\]-]*['"`]"""
CODE = (
    r"(?i)\b(?:status|code|errno|winerror|error|HTTP|signal|response|returned)(?:_code)?"
    r"['\"]?[ :=\[(]{1,3}(-?\d{1,5})(?![\w.]\w)"
    r"|^\(?(\d{1,5})(?:$|, ['\"]| (?:Client|Server) Error)"
)
_CODE = re.compile(CODE, re.ASCII)


class Rewrite(NamedTuple):
    """One step from a message to its gist. It is data, since the site takes the same steps."""

    pattern: str
    by_group: tuple[str | None, ...] = ()
    """What replaces a match, by the first group that took part. None is that group's text. With no group, nothing."""
    only_for: str | None = None
    """An exception."""

    def applied(self, exception: str, text: str) -> str:
        if self.only_for not in (None, exception):
            return text
        return re.sub(self.pattern, self._replacement, text, flags=re.ASCII)

    def _replacement(self, found: re.Match[str]) -> str:
        if not found.lastindex:
            return ""
        return found[found.lastindex] if (new := self.by_group[found.lastindex - 1]) is None else new


TO_THE_GIST = (
    Rewrite(r"\.? Did you (?:mean|forget)\b.*"),
    Rewrite(r"(\(unknown location\))", ("(/x)",)),
    # Python 3.10 put the class before the function. With a name to go by, neither counts.
    Rewrite(rf"^(?:[\w<>]+\.)*(?:[\w<>]+\(\) (?=.*{_QUOTED_NAME})|([\w<>]+\(\) ))", (None,), "TypeError"),
    Rewrite(
        rf"({_QUOTED_NAME})"
        r"""|((?<![\w/])(?:~|\.{1,2}|[A-Za-z]:)?[/\\][^\s'"`(),:;]+)"""
        r"|(\b0x[0-9a-fA-F]+\b|\b[0-9a-f]{8}(?:-?[0-9a-f]{4}){1,30}[0-9a-f]{0,3}\b)"
        r"|((?<![\w.])[-+]?v?\d+(?:\.\d+)*(?:e[-+]?\d+|\.?(?:a|b|rc|post|dev)\d+|\.(?=[,\]]))?(?:\+\w+)?)",
        (None, "<path>", "<address>", "<number>"),
    ),
    Rewrite(r"(<number>)(?:,? <number>)+", (None,)),
)


def gist(exception: str, message: str) -> str:
    """The message without its paths, addresses and numbers. Quoted names stay: they tell bugs apart."""
    text = " ".join(message.split())
    for step in TO_THE_GIST:
        text = step.applied(exception, text)
    return text


def obstacle(result: Result) -> tuple[Cause | None, str]:
    """The same for two results that could not be tested for the same reason."""
    return result.cause, gist("", "" if result.cause is Cause.CONFLICT else result.explanation or "")


def fail_alike(one: Result, other: Result) -> bool:
    return bool(one.cause) and not one.outcome.is_decisive and obstacle(one) == obstacle(other)


def codes_in(message: str) -> tuple[str, ...]:
    """The numbers that carry its meaning: a status or an error's code."""
    return tuple(next(filter(None, found)) for found in _CODE.findall(message[:2000]))


def missing_module(error: Raised) -> str | None:
    found = re.fullmatch(r"No module named '(\w+)'", error.message)
    return found[1] if found else None


@dataclass(frozen=True)
class DeclaredSymptom:
    exception: str | None
    message: str | None
    """A regular expression."""
    kind: Literal["declared"] = "declared"

    def __str__(self) -> str:
        exception = self.exception or "any exception"
        return f"{exception} matching /{self.message}/" if self.message else exception


@dataclass(frozen=True)
class LearnedError:
    """An exception's type, and its message without what varies from run to run."""

    exception: str
    gist: str
    wrapper: "LearnedError | None" = None
    """What was raised from it. Where a release raises that with no cause, it is the same bug."""
    kind: Literal["error"] = "error"
    codes: tuple[str, ...] = ()

    @classmethod
    def of(cls, error: Raised, wrapper: "LearnedError | None" = None) -> "LearnedError":
        return cls(
            error.exception, gist(error.exception, error.message), wrapper, codes=codes_in(error.message)
        )

    def __str__(self) -> str:
        text = f"{self.exception}: {self.gist}" if self.gist else self.exception
        return f"{text} (with {', '.join(self.codes)})" if self.codes else text


@dataclass(frozen=True)
class LearnedStatement:
    """A statement by which the script itself reports the bug."""

    exception: str
    lines: tuple[int, ...]
    source: str
    kind: Literal["statement"] = "statement"
    file: str | None = None
    """Which of the user's files holds it, unless that is a scenario."""

    def __str__(self) -> str:
        owner = self.file.removeprefix("./") if self.file else "the script"
        return f"{self.exception} from {owner}'s `{self.source}`"


@dataclass(frozen=True)
class FailingTests:
    """Tests that fail in one and the same way."""

    tests: tuple[str, ...]
    how: LearnedError | LearnedStatement
    kind: Literal["tests"] = "tests"

    def __str__(self) -> str:
        more = f" and {len(self.tests) - 1} more" if self.tests[1:] else ""
        return f"{self.how}, in {self.tests[0] or 'starting the tests'}{more}"


@dataclass(frozen=True)
class Complaint:
    """What a command prints when it fails with no exception, without what varies from run to run."""

    lines: tuple[str, ...]
    others: tuple[str, ...] = ()
    """What it says about the user's files besides, which may stay when this has gone."""
    kind: Literal["complaint"] = "complaint"

    def __str__(self) -> str:
        return f"prints `{self.lines[0]}`"


@dataclass(frozen=True)
class Ending:
    """How the reporter's run ended. A run that gets less far cannot show that a quiet symptom has gone."""

    failure: str = ""
    """A linter or a test suite may fail on every release."""
    passed: int = 0


@dataclass(frozen=True)
class Warned:
    category: str
    gist: str
    declared: DeclaredSymptom | None = None
    """If given, any warning that fits this counts."""
    ending: Ending = Ending()
    kind: Literal["warning"] = "warning"

    def __str__(self) -> str:
        return f"{self.category}: {self.gist}"


@dataclass(frozen=True)
class Output:
    lines: tuple[str, ...]
    stream: Literal["stdout", "stderr"] = "stdout"
    is_ordered: bool = True
    tolerance: float = 0
    pattern: str | None = None
    """If given, any output that holds this counts."""
    ending: Ending = Ending()
    kind: Literal["output"] = "output"

    def __str__(self) -> str:
        if self.pattern:
            return f"prints something that matches /{self.pattern}/"
        more = f" and {len(self.lines) - 1} more line{'s' * (len(self.lines) > 2)}" if self.lines[1:] else ""
        return (
            f"prints `{self.lines[0][:200].replace(VARIES, '…')}`{more}" if self.lines else "prints nothing"
        )


@dataclass(frozen=True)
class Hang:
    functions: tuple[str, ...]
    """Those in which it was found, the steadiest first."""
    own_lines: tuple[str, ...] = ()
    """The user's lines from which they were called."""
    kind: Literal["hang"] = "hang"

    def __str__(self) -> str:
        return f"does not end, stuck in {self.functions[0]}" if self.functions else "does not end"


@dataclass(frozen=True)
class Cost:
    part: Literal["work", "imports"]
    gauge: Literal["cpu", "elapsed", "memory"]
    factor: float
    ending: Ending = Ending()
    kind: Literal["cost"] = "cost"

    @property
    def unit(self) -> str:
        return "MB" if self.gauge == "memory" else "s"

    def __str__(self) -> str:
        what = {"cpu": "CPU time", "elapsed": "time", "memory": "peak memory"}[self.gauge]
        return f"the {what} of its imports" if self.part == "imports" else f"its {what}, imports aside"


@dataclass(frozen=True)
class NotInstalled:
    packages: tuple[str, ...]
    """The one that does not build, or those that rule each other out."""
    gist: str | None = None
    """The build's error. None where the requirements do not resolve."""
    pattern: str | None = None
    """If given, any failure whose log holds this counts."""
    kind: Literal["install"] = "install"

    def __str__(self) -> str:
        names = ", ".join(self.packages)
        return f"does not resolve: {names}" if self.gist is None else f"{names} does not build: {self.gist}"


Symptom = (
    DeclaredSymptom
    | LearnedError
    | LearnedStatement
    | FailingTests
    | Complaint
    | Warned
    | Output
    | Hang
    | Cost
    | NotInstalled
)
