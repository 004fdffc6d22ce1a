"""An environment held against all known bugs. "Fine" and "not known" are different answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from triage.findings.affected import standing
from triage.findings.cures import fitted_options
from triage.model.environment import Environment
from triage.model.finding import Finding, Option


@dataclass(frozen=True)
class Checkup:
    affected: list[tuple[Finding, bool, list[Option]]]
    """Each with whether that is only inferred, and its cures."""
    possible: list[Finding]
    fine: list[Finding]
    unknown: list[Finding]
    """Bugs of its packages about which its versions settle nothing."""
    for_all: list[Option]
    """Where it has several bugs, what cures them together."""

    @property
    def answer(self) -> Literal["affected", "fine", "not-known"]:
        if self.affected:
            return "affected"
        return "fine" if self.fine and not (self.possible or self.unknown) else "not-known"


def check_up(environment: Environment, findings: Sequence[Finding]) -> Checkup:
    standings = [
        (each, standing(each, environment))
        for each in findings
        if any(axis.is_telling and axis.package in environment.packages for axis in each.axes)
    ]

    def those(*kinds: str) -> list[Finding]:
        return [each for each, where in standings if where in kinds]

    has = those("affected", "inferred")
    return Checkup(
        [(each, each in those("inferred"), fitted_options([each], environment, findings)) for each in has],
        those("possible"),
        those("good", "absent"),
        those("unknown"),
        fitted_options(has, environment, findings) if has[1:] else [],
    )
