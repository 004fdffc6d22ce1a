"""Findings and observations made from planted histories, for whatever only reads the database."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from packaging.version import Version

from triage.findings.headline import headline
from triage.findings.ranges import derive_axis, overall_verdict
from triage.model.finding import Cell, Finding, Option, Trial
from triage.model.lock import Interpreter, Lock
from triage.model.observation import Observation, Outcome, ProbeKey, Raised
from triage.model.symptom import LearnedError
from triage.store.database import Database
from triage.store.findings import insert_finding
from triage.store.observations import insert_observations

MASK = "forward() got an unexpected keyword argument 'mask'"
_MOMENT = datetime(2024, 1, 1, tzinfo=UTC)
_OUTCOMES = {"o": Outcome.PASS, "c": Outcome.CLEAR, "x": Outcome.BUG, "-": Outcome.OTHER}


def plant(
    name: str,
    histories: Mapping[str, str],
    *,
    message: str = MASK,
    exception: str = "TypeError",
    frames: tuple[str, ...] = (),
    title: str = "",
    log: str = "",
) -> tuple[Finding, list[Observation]]:
    """Each history is of releases 1.0, 1.1 and so on. X is the reporter's, and a dot was not run."""
    reported = {package: f"1.{states.index('X')}" for package, states in histories.items()}
    observations, axes = [], []
    for package, states in histories.items():
        releases, cells = [f"1.{minor}" for minor in range(len(states))], {}
        for version, state in zip(releases, states.lower(), strict=True):
            if outcome := _OUTCOMES.get(state):
                errors = {"x": (Raised(exception, message),), "-": (Raised("ImportError", "gone"),)}.get(
                    state, ()
                )
                lock = Lock(Interpreter(Version("3.10.13"), ""), {**reported, package: version})
                key = ProbeKey(name, lock, "linux-x86_64", "cpu")
                observations.append(
                    Observation(key, name, _MOMENT, 1.0, 120, len(errors), True, False, errors, log)
                )
                error = str(errors[0]) if errors else None
                cells[version] = Cell(
                    outcome, error=error, observation=observations[-1].id, device="cpu", runs=1
                )
        held = {other: version for other, version in reported.items() if other != package}
        axes.append(derive_axis(package, held, releases, reported[package], cells))
    fixes = {axis.package: fix for axis in axes if (fix := axis.ranges[0].first_fixed)}
    runs = {axis.package: axis.cells for axis in axes}
    finding = Finding(
        scenario=name,
        verdict=overall_verdict(axes, Outcome.BUG),
        probes=len(observations),
        axes=tuple(axes),
        headline="",
        title=title or f"The bug called {name}",
        reporter=Trial("reporter", "As reported", reported, axes[0].cells[axes[0].start]),
        derived_at=_MOMENT,
        code=name,
        setting="",
        script=f"# {title}",
        packages=tuple(histories),
        symptom=LearnedError.of(Raised(exception, message)),
        frames=frames or (f"{axes[0].package}/layers.py:forward",),
        options=tuple(
            Option(
                {package: fix},
                None,
                Outcome.PASS,
                f"pip install {package}=={fix}",
                f"Upgrade {package}",
                True,
                runs[package][fix].observation,
            )
            for package, fix in fixes.items()
        ),
    )
    return replace(finding, headline=headline(finding)), observations


def store(path: Path, *planted: tuple[Finding, list[Observation]]) -> None:
    database = Database(path)
    with database.writing() as connection:
        for finding, observations in planted:
            insert_observations(connection, observations)
            insert_finding(connection, finding)
    database.close()
