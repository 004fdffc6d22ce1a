"""Known bugs compiled to data, from which the site's scripts answer as `explain` and `check` do.

What an error's words and frames prove is a rule already. What versions prove becomes a table, which is filled by
asking `standing` once for each kind of version.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from packaging.version import Version

from triage.findings.affected import COMPLETE_LIST, bearing, clear_outside, needed_by, standing
from triage.findings.builds import BUILD_WORDS, holds_for_any_build
from triage.findings.checkup import lies_outside, standing_by_versions
from triage.findings.confirmation import confirmation, from_another_caller
from triage.findings.cures import MOST_MOVES, is_cure
from triage.findings.signature import for_any_caller, signature
from triage.findings.wordings import CALLEE, WHERE_IT_LIES, first_sign, resemblance
from triage.model.catalogue import is_difference, is_minor
from triage.model.environment import PYTHON_MINORS, Environment, as_version
from triage.model.finding import Finding
from triage.model.observation import Outcome
from triage.model.pins import PYTHON
from triage.model.symptom import CODE, TO_THE_GIST
from triage.render import wording
from triage.render.site import addresses

# Beside an error, and by the versions alone.
_STANDINGS = {
    "a": ("affected", "affected"),
    "i": ("inferred", "inferred"),
    "p": ("possible", "possible"),
    "q": ("possible", "absent"),
    "g": ("good", "good"),
    "o": ("unknown", "good"),
    "u": ("unknown", "unknown"),
}
_LETTERS = {pair: letter for letter, pair in _STANDINGS.items()}
_MOST_OPTIONS = 4
_FIRST_KIND = ord("A")

READING = {
    "gist": TO_THE_GIST,
    "whereItLies": WHERE_IT_LIES,
    "callee": CALLEE,
    "code": CODE,
    "buildWords": BUILD_WORDS.pattern,
    "completeList": COMPLETE_LIST,
    "mostMoves": MOST_MOVES,
    "standings": _STANDINGS,
}


class _Side(NamedTuple):
    """One package's versions: none, any before the first cut, and then each cut and any between it and the next."""

    package: str
    cuts: Sequence[str]
    kinds: Sequence[int]
    examples: Sequence[str | None]
    """One version of each kind."""


class Compiled(NamedTuple):
    """One bug, in the parts that are loaded apart."""

    sign: dict[str, Any]
    """For every look-up."""
    brief: dict[str, Any]
    """For one that has versions."""
    words: str
    """For one that has only some words."""
    whole: dict[str, Any]
    """For once it seems to match."""


def compiled(finding: Finding) -> Compiled:
    known = signature(finding)
    sides, cells = _standings(finding)
    brief: dict[str, Any] = {
        "name": addresses.slug(finding.scenario),
        "title": wording.shorten(wording.title(finding), 120),
        "isMinor": is_minor(finding),
        "isDifference": is_difference(finding),
        "isOfOneBuild": not holds_for_any_build(finding),
        "suppliedBy": finding.supplied_by,
        "needs": sorted(needed_by(finding)),
        # Without the difference between run and inferred, the table is a third as large.
        "table": _table(sides, {at: letter.replace("a", "i") for at, letter in cells.items()}),
    }
    narrowed = for_any_caller(finding, known.provider) if known.provider else None
    details = _answer(finding, _table(sides, cells)) | {
        "title": wording.title(finding),
        "resemblance": resemblance(finding, known.errors),
        "confirmation": confirmation(known),
        "modules": known.modules,
        "isOtherCaller": from_another_caller(known),
        "anyCaller": narrowed and _answer(narrowed, _table(*_standings(narrowed))),
    }
    brief = {key: value for key, value in brief.items() if value}
    sign = {"name": brief["name"], "sign": first_sign(finding, known.errors)}
    words = " ".join([wording.shorten(finding.error or "", 80), brief["title"], *sorted(needed_by(finding))])
    return Compiled(sign, brief, words.lower(), brief | details)


def _answer(finding: Finding, table: object) -> dict[str, Any]:
    axes = [axis for axis in finding.axes if axis.is_telling and axis.package != PYTHON]
    return {
        "headline": wording.sentence(finding.headline),
        "needs": sorted(needed_by(finding)),
        "reported": finding.reporter.versions,
        "table": table,
        "starts": {axis.package: axis.start for axis in axes},
        "moves": [
            [axis.package, release, cell.moved, cell.outcome is Outcome.PASS]
            for axis in axes
            for release, cell in axis.cells.items()
            if is_cure(cell)
        ],
        "options": [
            {
                "text": wording.option_text(option),
                "command": None if option.workaround else option.command,
                "changes": option.changes,
            }
            for option in finding.options[:_MOST_OPTIONS]
        ],
    }


def _standings(finding: Finding) -> tuple[list[_Side], dict[tuple[int, ...], str]]:
    axes = {axis.package: axis for axis in finding.axes if axis.is_telling}
    outside = {package: ends for package, *ends in clear_outside(finding)}

    def kind_of(package: str) -> Callable[[Version], object]:
        if package not in axes:
            return lambda version: version == _public(finding.reporter.versions.get(package))
        ends = outside.get(package, (None, None))
        return lambda version: (bearing(finding, axes[package], version), lies_outside(version, *ends))

    def cuts_of(package: str) -> list[str]:
        own = axes[package].releases if package in axes else [finding.reporter.versions.get(package)]
        minors = [f"3.{minor}" for minor in PYTHON_MINORS] * (package == PYTHON)
        return list(map(str, sorted(set(filter(None, map(_public, [*own, *minors]))))))

    sides = [_side(name, cuts_of(name), kind_of(name)) for name in dict.fromkeys([*axes, *finding.packages])]
    cells = {}
    for kinds in product(*(range(len(side.examples)) for side in sides)):
        versions = {
            side.package: v for side, at in zip(sides, kinds, strict=True) if (v := side.examples[at])
        }
        python = versions.pop(PYTHON, None)
        environment = Environment.of(versions, python)
        cells[kinds] = _LETTERS[standing(finding, environment), standing_by_versions(finding, environment)]
    return sides, cells


def _side(package: str, cuts: Sequence[str], kind_of: Callable[[Version], object]) -> _Side:
    points = ["0.dev0", *(each for cut in cuts for each in (cut, _just_after(cut)))]
    examples: dict[object, str | None] = {None: None}
    kinds = [0]
    for point in points:
        examples.setdefault(kind := kind_of(Version(point)), point)
        kinds.append(list(examples).index(kind))
    return _Side(package, cuts, kinds, list(examples.values()))


def _table(sides: Sequence[_Side], cells: Mapping[tuple[int, ...], str]) -> dict[str, object]:
    """Kinds that always give the same answer become one, and a cut goes where nothing changes."""
    written, kept = [], []
    for number, side in enumerate(sides):
        answers = [
            "".join(cell for at, cell in cells.items() if at[number] == kind)
            for kind in range(len(side.examples))
        ]
        distinct = list(dict.fromkeys(answers))
        kept.append(list(map(answers.index, distinct)))
        letters = "".join(chr(_FIRST_KIND + distinct.index(answers[kind])) for kind in side.kinds)
        changes = [at for at in range(len(side.cuts)) if len(set(letters[2 * at + 1 : 2 * at + 4])) > 1]
        kinds = letters[:2] + "".join(letters[2 * at + 2 : 2 * at + 4] for at in changes)
        written.append([side.package, " ".join(side.cuts[at] for at in changes), kinds, len(distinct)])
    return {"sides": written, "cells": "".join(cells[at] for at in product(*kept))}


def _public(text: str | None) -> Version | None:
    return as_version((text or "").partition("+")[0])


def _just_after(release: str) -> str:
    """A version that lies before any later release."""
    version = Version(release)
    if version.dev is not None:
        return f"{release.rpartition('.dev')[0]}.dev{version.dev + 1}"
    return f"{release.partition('.post')[0]}.post{0 if version.post is None else version.post + 1}.dev0"
