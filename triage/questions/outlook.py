"""`check --upgrade`: the lines, of the project and of its installed packages, that would miss a name afterwards."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import PathDistribution
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from triage.envs.locks import Locks
from triage.model.cause import Unavailable
from triage.model.environment import Environment
from triage.model.errors import BadInput, MachineFault, suggestion
from triage.model.history import Break, Outlook
from triage.model.lock import Lock
from triage.model.pins import name_of, parse_requirements
from triage.model.progress import Notes
from triage.model.release import Release
from triage.model.subject import Needs
from triage.model.symbol import Presence, Symbol
from triage.model.text import read_text
from triage.names.chronicle import loss_between, readable
from triage.names.library import Names, unguarded_uses
from triage.names.uses import Use, uses_in
from triage.oracle.loop import together
from triage.oracle.workbench import Workbench
from triage.subjects.notebook import read_notebook
from triage.subjects.surroundings import MOST_OWN_FILES, Surroundings, own_files

FOR_ITS_DEVELOPERS = re.compile(r"(^|/)(tests?|testing|examples?|benchmarks?)/|(^|/)(test_|conftest)")
_NOT_PYTHON = re.compile(r"^(\s*)[%!].*", re.MULTILINE)


class _Place(NamedTuple):
    user: str | None
    file: str
    line: int


class _Move(NamedTuple):
    package: str
    old: Release
    new: Release


def outlook(bench: Workbench, around: Surroundings, upgrades: Sequence[str]) -> Outlook:
    before, index = around.stated.versions, around.index
    after = _upgraded(bench, around, list(map(_requirement, upgrades)))
    changes = {
        name: (old, new)
        for name, old in before.items()
        if (new := after.version_of(name)) and new.public != old.public
    }
    index.fetch_all(changes)
    moves = [
        _Move(name, earlier, later)
        for name, (old, new) in changes.items()
        if (earlier := index.release(name, Version(old.public))) and (later := index.release(name, new))
    ]
    with bench.progress.working("Reading what the code uses"):
        breaks = _Comparison(bench, around, after, moves).breaks()
    if bench.evidence.is_unreachable:
        raise MachineFault("The index did not send the releases' files. Try again later.")
    environment = Environment.of(after.packages, around.stated.python)
    return Outlook(
        replace(environment, origin=f"{around.stated.origin}, after the upgrade"),
        {name: (str(old), str(new)) for name, (old, new) in changes.items()},
        tuple(breaks),
    )


def _requirement(text: str) -> Requirement:
    try:
        requirement = Requirement(text)
    except InvalidRequirement as error:
        raise BadInput(
            f"--upgrade {text}: expected a package, as in transformers or 'transformers<5'."
        ) from error
    if requirement.url:
        raise BadInput(f"--upgrade {requirement.name}: only a release on an index can be read.")
    return requirement


def _upgraded(bench: Workbench, around: Surroundings, wanted: Sequence[Requirement]) -> Lock:
    """As `pip install --upgrade` leaves it: other packages move only if these need them to."""
    stated, names = around.stated, list(map(name_of, wanted))
    for name in names:
        if name not in stated.versions:
            raise BadInput(
                f"--upgrade {name}: {stated.origin} gives no version of it.{suggestion(name, stated.versions)} "
                "Name a virtualenv or a lock file that has one."
            )
    minor = SpecifierSet(f"==3.{stated.marker_python.minor}.*")
    python = around.found.interpreter or bench.pythons.for_header(minor, ())[0]
    private = tuple(name for name in stated.packages if not around.is_published(name))
    resolver = bench.toolchains[around.index.sources].resolver
    locks = Locks(Needs(stated.origin, supplied=private), around.index, resolver, bench.pythons, Notes())
    kept = {name: str(version) for name, version in stated.versions.items() if name not in names}
    try:
        return locks.resolve(wanted, python, None, kept, staying=kept)
    except Unavailable as failure:
        raise BadInput(f"On Python {python.minor}, that upgrade {failure}.") from failure


@dataclass(frozen=True)
class _Comparison:
    bench: Workbench
    around: Surroundings
    after: Lock
    moves: Sequence[_Move]

    @property
    def _names(self) -> Names:
        return self.bench.names

    def breaks(self) -> list[Break]:
        tops = together(lambda move: self._names.tops(move.old), self.moves)
        owners = {top: move for move, found in zip(self.moves, tops, strict=True) for top in found}
        owners = {top: move for top, move in owners.items() if not self.around.is_own_module(top)}
        places: defaultdict[Symbol, set[_Place]] = defaultdict(set)
        for user, file, use in (*self._own_uses(owners), *self._packages_uses(owners)):
            places[use.symbol].add(_Place(user, file, use.line))
        breaks: list[Break] = []
        for symbol in sorted(places, key=str):
            if lost := self._loss(owners, symbol):
                # Of a module and a name in it, the module is enough.
                reported = {(e.user, e.file) for e in breaks if str(symbol).startswith(f"{e.symbol}.")}
                breaks += [
                    replace(lost, file=file, line=line, user=user)
                    for user, file, line in places[symbol]
                    if (user, file) not in reported
                ]
        return sorted(set(breaks), key=lambda each: (each.user or "", each.symbol, each.file, each.line))

    def _loss(self, owners: Mapping[str, _Move], symbol: Symbol) -> Break | None:
        names, (package, old, new) = self._names, owners[symbol.top]
        reading = names.has(new, symbol, skims=True)
        if reading.presence.answer or reading.presence is Presence.ORPHANED:
            return None
        if not names.has(old, symbol).presence.answer:
            return self._inherited_loss(owners, names.has(old, symbol).elsewhere, reading.elsewhere)
        if not names.has_beside(new, symbol, self._release_with).seems_missing:
            return None
        releases = readable(self.around.index.releases(package), old.version, new.version)
        sides = loss_between(names, releases, old, new, symbol)
        now = names.way_forward(*sides, symbol).now
        return Break("", 0, str(symbol), symbol.kind, package, str(sides.bad.version), now)

    def _inherited_loss(
        self, owners: Mapping[str, _Move], before: Sequence[Symbol], after: Sequence[Symbol]
    ) -> Break | None:
        """Such as a field that a config class had from its base in another package."""
        inherited = (each for each in before if each in after and each.top in owners)
        return next(filter(None, (self._loss(owners, each) for each in inherited)), None)

    def _release_with(self, module: str) -> Release | None:
        package = self.around.installed_with(module) or ""
        version = self.after.version_of(package) if self.around.is_published(package) else None
        return self.around.index.release(package, version) if version else None

    def _own_uses(self, tops: Collection[str]) -> Iterator[tuple[None, str, Use]]:
        files = list(islice(own_files(self.around.root), MOST_OWN_FILES + 1))
        if len(files) > MOST_OWN_FILES:
            raise BadInput(
                f"{self.around.root} has over {MOST_OWN_FILES:,} Python files. Ask in one project."
            )
        for path in files:
            name = os.path.relpath(path, self.around.start)
            try:
                uses = _uses_of(path, tops)
            except BadInput:
                uses = None
            if uses is None:
                self.bench.progress.note(f"{name} could not be read as Python, and was left out.")
            yield from ((None, name, e) for e in uses or () if e.symbol.top in tops and not e.is_guarded)

    def _packages_uses(self, owners: Mapping[str, _Move]) -> Iterator[tuple[str, str, Use]]:
        published = [name for name in self.around.stated.versions if self.around.is_published(name)]
        for package, uses in zip(
            published, together(lambda e: self._uses_by(e, owners), published), strict=True
        ):
            yield from ((package, file, use) for file, use in uses if not FOR_ITS_DEVELOPERS.search(file))

    def _uses_by(self, package: str, owners: Mapping[str, _Move]) -> list[tuple[str, Use]]:
        """In the release that it will have."""
        has_moved = any(move.package == package for move in self.moves)
        files, version = self.around.files_of(package), self.after.version_of(package)
        if files and not has_moved:
            needs = PathDistribution(self.around.found.metadata[package]).requires or []
            return unguarded_uses(files, _tops_among(parse_requirements(needs), owners, package))
        if not (version and (release := self.around.index.release(package, version))):
            return []
        tops = _tops_among(self.bench.evidence.requirements(release), owners, package)
        return self._names.uses(release, tops) if tops else []


def _tops_among(needs: Sequence[Requirement], owners: Mapping[str, _Move], user: str) -> list[str]:
    required = set(map(name_of, needs)) - {user}
    return [top for top, move in owners.items() if move.package in required]


def _uses_of(path: Path, tops: Collection[str]) -> Sequence[Use] | None:
    saved = read_text(path)
    if not any(top in saved for top in tops):
        return ()
    if path.suffix == ".py":
        return uses_in(saved)
    cells = [_NOT_PYTHON.sub(r"\1pass", each) for each in read_notebook(path)[0] if not each.startswith("%%")]
    code = "\n".join(each for each in cells if uses_in(each) is not None)

    def line_in_the_file(use: Use) -> int:
        quoted = json.dumps(code.split("\n")[use.line - 1], ensure_ascii=False)[1:-1]
        return saved[: max(saved.find(quoted), 0)].count("\n") + 1

    return [each._replace(line=line_in_the_file(each)) for each in uses_in(code) or ()]
