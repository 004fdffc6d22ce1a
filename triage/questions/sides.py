"""The two sides that `--good` and `--bad` name, as environments."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from packaging.version import Version

from triage.envs.baseline import Baseline
from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.side import AtBranch, AtRelease, Side
from triage.oracle.baselines import Baselines
from triage.oracle.locker import Cell
from triage.oracle.oracle import Oracle
from triage.oracle.reproduction import reproduce
from triage.questions.suspects import suspects_of


def with_packages(oracle: Oracle, sides: Sequence[Side | None], named: Sequence[str]) -> list[Side | None]:
    """A bare version or branch is of the package that is named elsewhere, or that alone has such a release."""
    of_a_package = [side for side in sides if isinstance(side, AtRelease | AtBranch)]
    if not (bare := [side for side in of_a_package if not side.package]):
        return list(sides)
    names = (
        [side.package for side in of_a_package if side.package]
        or named
        or list(oracle.baselines.reporter.pins)
    )
    names = _likeliest(oracle, names, [side.version for side in bare if isinstance(side, AtRelease)])
    if len(names) != 1:
        raise _unclear(bare[0], names)
    oracle.progress.note(f"--good and --bad are taken to be of {names[0]}.")
    return [
        replace(s, package=s.package or names[0]) if isinstance(s, AtRelease | AtBranch) else s for s in sides
    ]


def _likeliest(oracle: Oracle, names: Sequence[str], versions: Sequence[Version]) -> Sequence[str]:
    if names[1:]:
        names = [name for name in names if all(oracle.locker.index.release(name, each) for each in versions)]
    if not names[1:]:
        return names
    suspects = suspects_of(reproduce(oracle, Cell(oracle.baselines.reporter))[0])
    return (
        [n for n in suspects.pointed if n in names][:1] or [n for n in suspects.ranked if n in names] or names
    )


def _unclear(bare: AtRelease | AtBranch, names: Sequence[str]) -> BadInput:
    example = f"=={bare.version}" if isinstance(bare, AtRelease) else f"@{bare.reference}"
    problem = (
        "It is not clear which package that is" if names else "No package of the environment has that release"
    )
    return BadInput(
        f"{example.lstrip('=@')}: {problem}. Name it, as in {names[0] if names else 'PACKAGE'}{example}."
    )


def baseline_at(baselines: Baselines, base: Baseline, side: Side, option: str) -> Baseline:
    if isinstance(side, Environment):
        return baselines.stated(side, base)
    if isinstance(side, datetime):
        return baselines.as_of(side, base)
    assert isinstance(side, AtRelease)
    return baselines.moved(base, baselines.checked({str(side.package): side.version}, option))
