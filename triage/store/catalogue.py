"""The known bugs that come with triage, those fetched since, and the user's own over both."""

import json
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from triage.model.catalogue import is_borrowed
from triage.model.commands import with_fetched_commands
from triage.model.errors import BadInput
from triage.model.files import bundled, check_replaceable, write_atomically
from triage.model.finding import Finding, Verdict
from triage.model.scenario_folder import scenario_paths
from triage.store.entries import as_entry, from_entry

_OPENING = b'{\n "format": '


class Catalogue:
    """What was fetched is kept beside the database. One that is `left_out` is empty."""

    def __init__(self, database: Path, *, left_out: bool = False) -> None:
        self.folder = bundled("db") / "catalogue"
        self._fetched = database.with_name("catalogue.json")
        self._is_left_out = left_out

    @cached_property
    def entries(self) -> dict[str, Finding]:
        """By name. Of two with one name, the one that was run later."""
        if self._is_left_out:
            return {}
        found = [from_entry(_read(path), path) for path in self.folder.glob("*.json")]
        found += self._read_fetched()
        found.sort(key=lambda each: (each.scenario, each.derived_at))
        return {each.scenario: each for each in found}

    def _read_fetched(self) -> list[Finding]:
        try:
            documents = _read(self._fetched) if self._fetched.exists() else []
            # An earlier release kept their commands as they came.
            return [with_fetched_commands(from_entry(each, self._fetched)) for each in documents]
        except (BadInput, TypeError, ValueError) as error:
            raise BadInput(
                f"{error} To fetch {self._fetched.name} again: triage catalogue refresh"
            ) from error

    def under(self, own: Iterable[Finding], only: Collection[str] | None = None) -> list[Finding]:
        """The user's own findings, and the entries of these names that none of them replaces."""
        known = {name: each for name, each in self.entries.items() if only is None or name in only}
        for finding in own:
            entry = self.entries.get(finding.scenario)
            is_outdated = entry and is_borrowed(finding) and finding.derived_at < entry.derived_at
            if entry and (is_outdated or finding.verdict is Verdict.INCONCLUSIVE):
                known[finding.scenario] = entry
            else:
                known[finding.scenario] = replace(finding, catalogued=True) if entry else finding
        return [known[name] for name in sorted(known)]

    def published(self, own: Iterable[Finding], scenarios: Path) -> list[Finding]:
        """For a site. A project with scenarios of its own has an entry only if it has the script."""
        names = {path.stem for path in scenario_paths(scenarios)} if scenarios.is_dir() else None
        return self.under((each for each in own if not each.is_private), names)

    def keep_fetched(self, findings: Iterable[Finding]) -> None:
        if self._fetched.is_file() and self._fetched.stat().st_size > len("[]"):
            check_replaceable(self._fetched, b"[" + _OPENING, "a catalogue")
        write_atomically(self._fetched, f"[{','.join(map(as_entry, findings))}]".encode())


def write_entry(folder: Path, finding: Finding) -> Path:
    """An answer that has not changed keeps its date, and so makes no diff."""
    path = folder / f"{finding.scenario}.json"
    check_replaceable(path, _OPENING, "an entry of the catalogue")
    with suppress(OSError, BadInput):
        before = from_entry(_read(path), path)
        if as_entry(replace(finding, derived_at=before.derived_at)) == as_entry(before):
            return path
    write_atomically(path, as_entry(finding).encode())
    return path


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise BadInput(f"{path} is not JSON ({error}).") from error


def stored_findings(database: Path) -> list[Finding]:
    """The user's known bugs. Where there is no database, none is made, and its slow libraries are not imported."""
    if not database.exists():
        return []
    from triage.store.database import Database
    from triage.store.findings import Findings

    with closing(Database(database)) as opened:
        return list(Findings(opened).current())
