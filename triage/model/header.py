"""The PEP 723 block at the top of a scenario."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Literal, Self

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from triage.model.errors import BadInput, suggestion
from triage.model.symptom import DeclaredSymptom
from triage.model.toml_table import Table, TomlText
from triage.model.uv_table import UvSources

_OPENING = re.compile(r"\s*#\s*/+\s*script\b", re.IGNORECASE)
_EXAMPLE = '# /// script\n# dependencies = ["click==8.2.2"]\n# ///'
_AGE = re.compile(r"(\d{1,5}) ?(weeks?|w|days?|d|hours?|h)(?:,? |(?![a-z]))", re.IGNORECASE)
_HOURS = {"w": 168, "d": 24, "h": 1}


def _requirement(text: str) -> str:
    try:
        Requirement(text)
    except InvalidRequirement as error:
        raise ValueError(f"{text!r} is not a requirement: {str(error).splitlines()[0]}") from error
    return text


def _specifier(text: str) -> str:
    try:
        SpecifierSet(text)
    except InvalidSpecifier as error:
        raise ValueError(f"{text!r} is not a version specifier, such as '>=1.8,<2' or '==3.10.*'") from error
    return text


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"not a valid regular expression: {error}") from error
    return text


def parse_cutoff(value: object) -> datetime:
    """uv also takes an age, such as `7 days` or `P1W`. It counts from today's start, so that a day's runs agree."""
    spelled = re.sub(r"^PT?|(?<=[DW])T| ago$", "", value) if isinstance(value, str) else ""
    if not re.fullmatch(f"({_AGE.pattern})+", spelled, re.IGNORECASE):
        return parse_moment(value)
    hours = sum(int(number) * _HOURS[unit[0].lower()] for number, unit in _AGE.findall(spelled))
    return datetime.combine(datetime.now(UTC), time(), UTC) - timedelta(hours=hours)


def parse_moment(value: object) -> datetime:
    """A timestamp, or a date, which includes its whole day. Both are UTC unless they say otherwise."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = date.fromisoformat(value) if len(value) <= 10 else datetime.fromisoformat(value)
    if isinstance(value, datetime):
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    if isinstance(value, date):
        return datetime.combine(value, time(), UTC) + timedelta(days=1)
    raise ValueError(f"{value!r} is not a date, such as 2023-10-20 or 2023-10-20T00:00:00Z")


_Requirements = tuple[Annotated[str, AfterValidator(_requirement)], ...]
_Specifier = Annotated[str, AfterValidator(_specifier)]
_Package = Annotated[str, AfterValidator(lambda name: canonicalize_name(name, validate=True))]


# Each kind of symptom, with the options that fit it.
KINDS = {
    "error": ("exception", "message"),
    "warning": ("exception", "message"),
    "output": ("message", "tolerance"),
    "hang": ("timeout",),
    "slow": ("factor",),
    "memory": ("factor",),
    "install": ("message",),
}


def _kind(text: str) -> str:
    if text not in KINDS:
        raise ValueError(
            f"{text!r} is not a kind of symptom.{suggestion(text, KINDS)} The kinds are {', '.join(KINDS)}"
        )
    return text


class SymptomTable(Table):
    kind: Annotated[str, AfterValidator(_kind)] = "error"
    exception: Annotated[str, Field(pattern=r"^[\w.]+$")] | None = None
    message: Annotated[str, AfterValidator(_pattern)] | None = None
    factor: Annotated[float, Field(gt=1, le=1e6, strict=True)] = 1.5
    tolerance: Annotated[float, Field(ge=0, le=1e6, strict=True)] = 0
    timeout: Annotated[float, Field(gt=0, le=1e6, strict=True)] | None = None

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        given = self.model_fields_set
        for option in sorted(given - {"kind", *KINDS[self.kind]}):
            fitting = " or ".join(kind for kind, options in KINDS.items() if option in options)
            raise ValueError(f"{option} goes with the symptom {fitting}, and not with {self.kind}")
        if {"message", "tolerance"} <= given:
            raise ValueError("a message is matched as it is, so it takes no tolerance")
        if not (self.exception or self.message or "kind" in given):
            raise ValueError(
                "give an exception, a message or both, or a kind, or leave the symptom out to have it learned"
            )
        return self

    @property
    def declared(self) -> DeclaredSymptom | None:
        return DeclaredSymptom(self.exception, self.message) if self.exception or self.message else None


class TriageTable(Table):
    title: str | None = None
    issues: tuple[str, ...] = ()
    symptom: SymptomTable | None = None
    axes: dict[_Package, _Specifier] | None = None
    sandbox: Annotated[bool, Field(strict=True)] = False
    private: Annotated[bool, Field(strict=True)] = False
    sdists: Literal["listed", "sandbox"] = "listed"
    flaky: Annotated[bool, Field(strict=True)] = False
    supplied_by: tuple[_Package, ...] = ()
    common_error: Annotated[bool, Field(strict=True)] = False
    gpu: Literal["no", "stand-in", "required"] = "no"
    gpus: Annotated[int, Field(ge=1, strict=True)] = 1
    timeout: Annotated[float, Field(gt=0, le=1e6, strict=True)] = 120
    workarounds: dict[Annotated[str, Field(min_length=1)], str] = Field(default_factory=dict)
    folder: str | None = None
    command: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    script: str | None = None
    projects: dict[_Package, str] = Field(default_factory=dict)


class UvTable(UvSources):
    exclude_newer: Annotated[datetime, BeforeValidator(parse_cutoff)] | None = None
    constraint_dependencies: _Requirements = ()
    override_dependencies: _Requirements = ()
    build_constraint_dependencies: _Requirements = ()


class ToolTable(Table):
    model_config = ConfigDict(extra="allow")

    uv: UvTable = Field(default_factory=UvTable)
    triage: TriageTable = Field(default_factory=TriageTable)


class ScriptTable(Table):
    requires_python: _Specifier = ""
    dependencies: _Requirements = ()
    tool: ToolTable = Field(default_factory=ToolTable)


@dataclass(frozen=True)
class Header:
    table: ScriptTable
    toml: TomlText
    lines: range
    """The lines of the file that it takes up, counted from 1."""


def has_header(source: str) -> bool:
    """Whether it has one, or an attempt at one."""
    return any(map(_OPENING.match, source.split("\n")))


def read_header(path: Path, source: str) -> Header:
    # A script that was copied from a web page may have no-break spaces.
    lines = [line.rstrip() for line in source.replace("\xa0", " ").split("\n")]
    opening, closing = _find_block(path, lines)
    body = "\n".join(line[1:].removeprefix(" ") for line in lines[opening + 1 : closing])
    toml = TomlText(path, body, first_line=opening + 2)
    table = toml.validate(ScriptTable, toml.parse())
    # Other tools' tables and uv's other keys are allowed, but a slip in ours would silently do nothing.
    for under, part in (("tool", table.tool), ("tool.uv", table.tool.uv)):
        known = [field.alias or name for name, field in type(part).model_fields.items()]
        for key in part.model_extra or {}:
            near = suggestion(key, [name for name in known if abs(len(name) - len(key)) <= 2])
            if near:
                raise BadInput(f"{toml.where(*under.split('.'), key)}: unknown key '{under}.{key}'.{near}")
    return Header(table, toml, range(opening + 1, closing + 2))


def _find_block(path: Path, lines: list[str]) -> tuple[int, int]:
    openings = [number for number, line in enumerate(lines) if line == "# /// script"]
    if not openings:
        near = next((n for n, line in enumerate(lines) if _OPENING.match(line)), None)
        if near is not None:
            raise BadInput(f"{path}:{near + 1}: the header must open with exactly '# /// script'.")
        raise BadInput(f"{path}:1: the script has no header. Begin it with its dependencies:\n{_EXAMPLE}")
    if len(openings) > 1:
        raise BadInput(f"{path}:{openings[1] + 1}: a second '# /// script' header. Keep one.")
    for number in range(openings[0] + 1, len(lines)):
        if lines[number] == "# ///":
            return openings[0], number
        if lines[number] and not lines[number].startswith("#"):
            break
    raise BadInput(f"{path}:{openings[0] + 1}: the header is not closed. End it with a line '# ///'.")
