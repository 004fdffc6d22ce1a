"""What a bug's page shows: strips of releases, and the evidence behind each cell."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from triage.model.finding import Axis, Cell, Finding
from triage.model.observation import Observation, Outcome
from triage.render.wording import output_letters

_LOG_CHARACTERS = 4000


@dataclass(frozen=True, slots=True)
class Panel:
    """What opens behind a cell."""

    id: str
    title: str
    cell: Cell | None
    releases: tuple[str, ...] = ()
    observation: Observation | None = None
    command: str = ""
    error: str = ""
    log: str = ""
    lock: str = ""


@dataclass(frozen=True, slots=True)
class Chip:
    label: str
    cell: Cell | None
    panel: str
    count: int = 1
    yanked: bool = False
    reported: bool = False
    output: str = ""

    @property
    def basis(self) -> str:
        return "unknown" if self.cell is None else "inferred" if self.cell.inferred else "run"


@dataclass(frozen=True, slots=True)
class Fold:
    """Neighbouring chips behind one summary. Without an outcome, they differ, and none is good or bad."""

    chips: list[Chip]
    outcome: Outcome | None = None
    then_fails: bool = False

    @property
    def label(self) -> str:
        return f"{self.chips[0].label.split()[0]} to {self.chips[-1].label.split()[-1]}"

    @property
    def style(self) -> str:
        bases = {chip.basis for chip in self.chips}
        return "run" if bases == {"run"} else "unknown" if bases == {"unknown"} else "inferred"

    @property
    def basis(self) -> str:
        run = sum(bool(chip.cell and chip.cell.observation) for chip in self.chips)
        return f"{run} of {sum(chip.count for chip in self.chips)} run"


class BugPage:
    def __init__(self, finding: Finding, observations: Mapping[str, Observation]) -> None:
        self.panels: list[Panel] = []
        self._finding = finding
        self._observations = observations

    def strip(self, axis: Axis) -> Iterator[Chip | Fold]:
        """The edges of each good or bad stretch stay in view, and what lies between them is folded."""

        def kind(chip: Chip) -> tuple[bool, Outcome | None, bool]:
            cell = chip.cell if chip.cell and chip.cell.outcome.is_decisive else None
            return chip.reported, cell.outcome if cell else None, bool(cell and cell.later_error)

        for (_, outcome, then_fails), alike in groupby(self._chips(axis), key=kind):
            chips = list(alike)
            if outcome and len(chips) > 3:
                yield from (chips[0], Fold(chips[1:-1], outcome, then_fails), chips[-1])
            elif not outcome and len(chips) > 2:
                outcomes = {chip.cell.outcome if chip.cell else None for chip in chips}
                yield Fold(chips, outcomes.pop() if len(outcomes) == 1 else None)
            else:
                yield from chips

    def _chips(self, axis: Axis) -> Iterator[Chip]:
        def kind(version: str) -> object:
            cell = axis.cells.get(version)
            alone = version == axis.start or (
                cell and (cell.observation or (cell.yanked and cell.outcome.is_decisive))
            )
            return version if alone else cell and (cell.outcome, cell.inferred, cell.error)

        letters = output_letters(axis)
        for _, alike in groupby(axis.releases, key=kind):
            releases = tuple(alike)
            cell, single = axis.cells.get(releases[0]), len(releases) == 1
            label = releases[0] if single else f"{releases[0]} to {releases[-1]}"
            marked = tuple(f"{each} (yanked)" if each in axis.yanked else each for each in releases)
            pins = {**axis.held, **(cell.moved if cell else {}), axis.package: releases[0]}
            panel = self._panel(f"{axis.package} {label}", cell, pins, () if single else marked)
            yield Chip(
                label,
                cell,
                panel,
                len(releases),
                single and releases[0] in axis.yanked,
                releases[0] == axis.start,
                letters.get(cell.output, "") if cell else "",
            )

    def chip(self, label: str, cell: Cell, pins: Mapping[str, str], workaround: str = "") -> Chip:
        return Chip(label, cell, self._panel(label, cell, pins, (), workaround), yanked=cell.yanked)

    def _panel(
        self,
        title: str,
        cell: Cell | None,
        pins: Mapping[str, str],
        releases: tuple[str, ...],
        workaround: str = "",
    ) -> str:
        name, reported = f"e{len(self.panels)}", self._finding.reporter.versions
        words = [
            f"--pin {package}=={version}"
            for package, version in pins.items()
            if reported.get(package) != version
        ]
        words += [f"--workaround {shlex.quote(workaround)}"] if workaround else []
        words += ["--afresh"] if cell and cell.resolved_afresh else []
        words += ["--device cuda"] if cell and cell.device == "cuda" else []
        kind = [f"--symptom {self._finding.kind}"] * (self._finding.kind != "error")
        command = " ".join(["triage run", shlex.quote(self._finding.scenario), *kind, *words])
        seen = self._observations.get(cell.observation or "") if cell else None
        error = (
            (cell.later_error or cell.error or "")
            if cell and (cell.observation or cell.outcome is not Outcome.BUG)
            else ""
        )
        log = lock = ""
        if seen:
            whole = seen.log + (seen.readings.printed or "")
            tail = (
                whole
                if len(whole) <= _LOG_CHARACTERS
                else "…\n" + whole[-_LOG_CHARACTERS:].partition("\n")[2]
            )
            log, lock = tail.strip(), "\n".join(seen.key.lock.requirements())
        self.panels.append(Panel(name, title, cell, releases, seen, command, error, log, lock))
        return name
