"""Cures that fit the versions that someone has, from the findings alone."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from packaging.version import Version

from triage.findings.affected import standing
from triage.findings.options import source_words
from triage.model.catalogue import is_minor
from triage.model.environment import Environment
from triage.model.finding import Cell, Finding, Option
from triage.model.observation import Outcome
from triage.model.pins import PYTHON

MOST_MOVES = 3


class _Move(NamedTuple):
    package: str
    release: str
    is_downgrade: bool
    cell: Cell


def fitted_options(
    wanted: Sequence[Finding], environment: Environment, known: Sequence[Finding]
) -> list[Option]:
    """Each cures all of the wanted bugs, and leads into no other known one. A bug's own cures fit its reporter."""
    versions, first = environment.versions, wanted[0]
    stated = {axis.package: axis.start for axis in first.axes if axis.package in versions}
    workarounds = [option for option in first.options if option.workaround and len(wanted) == 1]
    is_reporter = all(Version(versions[name].public) == Version(start) for name, start in stated.items())
    if len(wanted) == 1 and is_reporter:
        fitting = [each for each in first.options if not _new_bugs(environment, each.changes, known)]
        if fitting or not stated:
            return fitting
    plans = [_plan(wanted, environment, known, downward) for downward in (False, True)]
    sources = {name: source for each in wanted for name, source in each.own_sources.items()}
    options = {option.command: option for moves in plans if moves and (option := _option(moves, sources))}
    supplements = [
        each for each in first.options if len(wanted) == 1 and each.changes.keys() & {*first.supplied_by}
    ]
    return [*supplements, *options.values(), *workarounds]


def _new_bugs(environment: Environment, changes: dict[str, str], known: Sequence[Finding]) -> int:
    after = environment.with_versions(changes)
    touched = (
        each for each in known if any(axis.package in changes for axis in each.axes) and not is_minor(each)
    )
    return sum(
        standing(each, after) in ("affected", "inferred")
        and standing(each, environment) not in ("affected", "inferred")
        for each in touched
    )


def _plan(
    wanted: Sequence[Finding], environment: Environment, known: Sequence[Finding], downward: bool
) -> list[_Move]:
    """The move that cures most comes first. Of equals, the first in the preferred direction."""
    moves: list[_Move] = []
    for _ in range(MOST_MOVES):
        is_left = [standing(each, environment) != "good" for each in wanted]
        left = list(compress(wanted, is_left))
        packages = [{axis.package for axis in each.axes} for each in wanted]
        ranked = []
        for move in _moves(left, environment):
            after = environment.with_versions(_changes(move))
            remaining = sum(
                was if own.isdisjoint(_changes(move)) else standing(each, after) != "good"
                for each, was, own in zip(wanted, is_left, packages, strict=True)
            )
            if remaining < len(left):
                ranked.append((remaining, move.is_downgrade != downward, move, after))
        ranked.sort(key=lambda entry: entry[:2])
        if not (best := next((e for e in ranked if not _new_bugs(environment, _changes(e[2]), known)), None)):
            return []
        remaining, _is_second_choice, move, environment = best
        moves = [*(each for each in moves if each.package != move.package), move]
        if not remaining:
            return moves
    return []


def _moves(bugs: Sequence[Finding], environment: Environment) -> Iterator[_Move]:
    """To releases that were run and passed, the nearest first on each side."""
    for axis in (
        axis for bug in bugs for axis in bug.axes if axis.is_telling and axis.package in environment.versions
    ):
        current = Version(environment.versions[axis.package].public)
        moves = [
            _Move(axis.package, release, Version(release) < current, cell)
            for release, cell in axis.cells.items()
            if is_cure(cell)
        ]
        yield from (move for move in moves if not move.is_downgrade)
        yield from (move for move in reversed(moves) if move.is_downgrade)


def is_cure(cell: Cell) -> bool:
    is_whole = not (cell.later_error or cell.resolved_afresh or PYTHON in cell.moved)
    return cell.outcome.is_good and is_whole and not (cell.inferred or cell.yanked or cell.preloaded)


def _changes(move: _Move) -> dict[str, str]:
    return {move.package: move.release, **move.cell.moved}


def _option(moves: Sequence[_Move], sources: Mapping[str, tuple[str, str]]) -> Option:
    changes = {name: version for move in moves for name, version in _changes(move).items()}
    words = " and ".join(
        f"{'down' if m.is_downgrade else 'up'}grade {m.package} to {m.release}" for m in moves
    )
    words += " (each was run, but not together)" if moves[1:] else ""
    pins = [f"{name}=={version}" for name, version in changes.items()]
    command = shlex.join(["pip", "install", *pins, *source_words([sources.get(name) for name in changes])])
    is_proven = all(move.cell.outcome is Outcome.PASS for move in moves)
    outcome = Outcome.PASS if is_proven else Outcome.CLEAR
    return Option(
        changes, None, outcome, command, words[0].upper() + words[1:], is_proven, moves[0].cell.observation
    )
