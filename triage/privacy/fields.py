"""The allow-list: each field of a finding, a table or a run that may be published, and as what.

A field that is not listed here is published with its default value. So a new field stays private until
somebody decides otherwise.
"""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum, auto
from typing import Any, TypeVar

from triage.model import finding, observation, pair_table, repair, stack, symptom, usage
from triage.model.draft import Draft

T = TypeVar("T")


class Kind(Enum):
    FACT = auto()
    """A name, a version, a number or a digest. It is published as it is."""
    TEXT = auto()
    """Words that a program or a person wrote, or values that have an entry of their own here."""
    PATTERN = auto()
    """A regular expression."""
    LINK = auto()
    SOURCE = auto()
    """The user's code."""
    LOG = auto()


Rules = Mapping[Kind, Callable[[str], str]]


def _allow(**names: str) -> dict[str, Kind]:
    return {name: Kind[kind.upper()] for kind, listed in names.items() for name in listed.split()}


ALLOWED: dict[type, dict[str, Kind]] = {
    finding.Finding: _allow(
        fact="scenario verdict probes derived_at code setting packages advised id location saved repeats cleared "
        "runs_since kind own_words modules supplied_by common_error catalogued visibility script_digest schema",
        text="axes headline title reporter symptom frames grids latest workarounds options notes excerpt draft "
        "obstacles printed_errors removal",
        link="issues",
        source="script",
    ),
    finding.Axis: _allow(
        fact="package held releases start verdict yanked failure_rate prerequisites is_build_tool",
        text="ranges cells head symptom jumps",
    ),
    finding.Cell: _allow(
        fact="outcome inferred observation device cpu_outcome resolved_afresh runs failures yanked cause moved "
        "output preloaded unimportable",
        text="error later_error measure",
    ),
    finding.Range: _allow(
        fact="last_good first_bad last_bad first_fixed untestable first_bad_commit first_fixed_commit",
        text="also_moved boundaries",
    ),
    finding.Boundary: _allow(
        fact="side before after untestable cause confidence",
        text="also_moved change commit candidates no_commit",
        link="compare_url",
    ),
    finding.SourceChange: _allow(text="file place diff caption"),
    finding.Commit: _allow(fact="hash", text="subject", link="url pull_request"),
    finding.Head: _allow(fact="outcome", text="commit fixed_by"),
    finding.Jump: _allow(fact="before after factor confidence part is_gradual", text="gains"),
    finding.Removal: _allow(fact="package first", text="words now deprecation"),
    finding.Gain: _allow(fact="seconds", text="function"),
    finding.Grid: _allow(fact="rows columns", text="cells"),
    # Its command and its changes have been built anew by `with_built_commands`.
    finding.Option: _allow(fact="changes command outcome proven observation", text="workaround description"),
    finding.Trial: _allow(fact="versions", text="name description cell"),
    repair.Repair: _allow(
        fact="question outcome python command build_constraints probes repeats observation is_finished "
        "schema",
        text="subject headline held remaining",
    ),
    repair.Held: _allow(fact="package version first_bad", text="error tests"),
    repair.Remaining: _allow(text="test error"),
    usage.Measure: _allow(fact="value runs", text="unit"),
    Draft: _allow(text="dependencies changes", source="script shortest"),
    symptom.DeclaredSymptom: _allow(fact="kind", text="exception", pattern="message"),
    symptom.LearnedError: _allow(fact="kind codes", text="exception gist wrapper"),
    symptom.LearnedStatement: _allow(fact="kind lines", text="exception file", source="source"),
    symptom.FailingTests: _allow(fact="kind", text="tests how"),
    symptom.Complaint: _allow(fact="kind", text="lines", log="others"),
    symptom.Warned: _allow(fact="kind ending", text="category gist declared"),
    symptom.Output: _allow(fact="kind stream is_ordered tolerance ending", text="lines", pattern="pattern"),
    symptom.Hang: _allow(fact="kind", text="functions own_lines"),
    symptom.Cost: _allow(fact="kind part gauge factor ending"),
    symptom.NotInstalled: _allow(fact="kind packages", text="gist", pattern="pattern"),
    pair_table.PairTable: _allow(
        fact="name packages ranges minors rows columns marks setting device platform requirements format",
        text="title runs conflicts",
        source="script",
    ),
    pair_table.TableRun: _allow(
        fact="versions works day python as_of lock tried_older held given", text="error"
    ),
    stack.StackSet: _allow(
        fact="asked python packages ran lock pins as_of day device platform code format",
        text="held left_out added",
    ),
    # Its key has been built anew by `Publisher.run`.
    observation.Observation: _allow(
        fact="key scenario observed_at seconds time_limit exit_status started reached_kernel "
        "hardware executed imported",
        text="errors passed cut_short readings",
        log="log",
    ),
    observation.Raised: _allow(fact="relation errno", text="exception message ancestry frames test"),
    observation.Frame: _allow(fact="line", text="file function", source="source"),
    observation.Readings: _allow(
        fact="work imports not_installed build_tools preloaded",
        text="warnings stacks build_error",
        log="printed",
    ),
}


def rebuilt(value: T, rules: Rules) -> T:
    """A copy that has only the allowed fields, with each string put through the rule for its kind."""
    copy: T = _rebuilt(value, Kind.TEXT, rules, {})
    return copy


def _rebuilt(value: Any, kind: Kind, rules: Rules, done: dict[int, Any]) -> Any:
    if kind is Kind.FACT or not value:
        return value
    if isinstance(value, str):
        return rules[kind](value)
    if isinstance(value, tuple):
        return tuple(_rebuilt(each, kind, rules, done) for each in value)
    if isinstance(value, Mapping):
        return {key: _rebuilt(each, kind, rules, done) for key, each in value.items()}
    if not is_dataclass(value) or isinstance(value, type):
        return value
    # Hundreds of releases may share one cell.
    if id(value) not in done:
        allowed = ALLOWED[type(value)]
        names = (each.name for each in fields(value) if each.name in allowed)
        done[id(value)] = type(value)(
            **{name: _rebuilt(getattr(value, name), allowed[name], rules, done) for name in names}
        )
    return done[id(value)]
