"""Moving packages until the failure goes: back by `find_good`, or forward to those that may have adapted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from packaging.version import Version

from triage.model.lock import Way
from triage.model.observation import Result
from triage.model.pins import PYTHON, describe_move
from triage.model.release import Release
from triage.oracle.loop import together
from triage.questions.inquiry import Inquiry
from triage.questions.suspects import suspects_of
from triage.search.find_good import Found
from triage.search.history import Mark
from triage.search.moves import Move, WayBack


@dataclass(frozen=True)
class Moves:
    inquiry: Inquiry
    in_vain: dict[str, set[Version]] = field(default_factory=dict)
    """The packages that were moved with the failure still there, each with the releases that it alone went to."""

    def back(self, *, quick: bool) -> Found | None:
        inquiry, oracle = self.inquiry, self.inquiry.oracle
        earlier = {
            name: [
                oracle.locker.index.release(name, version) or Release(version),
                *self._others(name, later=False),
            ]
            for name, version in self._movable.items()
        }
        strategy = WayBack(
            earlier,
            [name for name in suspects_of(oracle).pointed if name in earlier],
            self._mark,
            oracle.locker.heavy(inquiry.base),
            () if PYTHON in inquiry.holds else oracle.locker.older_pythons(inquiry.base),
            quick,
            oracle.subject.last_commit,
            inquiry.said_to_work,
        )
        return oracle.search(strategy, self._probe)

    def forward(self, *, has_culprit: bool, everything: bool) -> list[Result]:
        """Another package may have adapted to the culprit. Without a culprit, that may be the only fix."""
        suspects = suspects_of(self.inquiry.oracle)
        later = {name: found for name in self._movable if (found := self._others(name, later=True))}
        heavy = {name for name in later if later[name][-1].is_heavy(self.inquiry.base.python.version)}
        # With a culprit known, only the likeliest suspect is worth a large download.
        worth_a_download = [name for name in suspects.pointed if name in later][: 1 if has_culprit else None]
        for names, among in (
            (suspects.pointed, later.keys() - heavy),
            (suspects.callers, later.keys() - heavy),
            (worth_a_download, heavy),
        ):
            results = together(
                lambda name: self._upgrade(name, later[name]), [n for n in names if n in among]
            )
            if good := self._good(results):
                return good
        if everything and later.keys() - suspects.pointed:
            return self._good(
                [self._probe(Move(tuple((name, each[-1].version) for name, each in later.items())))]
            )
        return []

    def keeping(self, names: Collection[str]) -> "Moves":
        """With these held where they are."""
        pins = self.inquiry.base.pins
        return replace(
            self, inquiry=self.inquiry.holding({name: pins[name] for name in names if name in self._movable})
        )

    @property
    def _movable(self) -> dict[str, Version]:
        return {
            name: version
            for name, version in self.inquiry.base.pins.items()
            if name not in self.inquiry.holds
        }

    def _good(self, results: Sequence[Result]) -> list[Result]:
        return [each for each in results if self._mark(each) is Mark.GOOD]

    def _upgrade(self, name: str, later: Sequence[Release]) -> Result:
        result = self._probe(Move(((name, later[-1].version),)))
        if self._mark(result) is not Mark.SKIP:
            return result
        # Where the newest fails in another way, the fix may still lie in the next series.
        nearer = next((each for each in later if each.series > later[0].series), later[0])
        return self._probe(Move(((name, nearer.version),)))

    def _others(self, name: str, *, later: bool) -> list[Release]:
        """The releases on one side of the installed one that could replace it, the nearest first."""
        base = self.inquiry.base
        releases = self.inquiry.oracle.locker.index.releases(name)
        usable = [each for each in releases if each.is_stable and not each.python_needed(base.python.version)]
        if later:
            return [each for each in usable if each.version > base.pins[name]]
        return [each for each in reversed(usable) if each.version < base.pins[name]]

    def _probe(self, move: Move) -> Result:
        oracle, versions = self.inquiry.oracle, dict(move.versions)
        likeliest_first = {name: versions[name] for name in suspects_of(oracle).pointed if name in versions}
        cell = self.inquiry.cell(versions, Way.LOOSENED if len(versions) == 1 else Way.NEAR)
        result = oracle.outcome(cell, describe_move(likeliest_first | versions))
        if result.lock and self._mark(result) is Mark.BAD:
            for name in self.inquiry.base.displaced(result.lock, ()):
                self.in_vain.setdefault(name, set()).update(
                    [versions[name]] if versions.keys() == {name} else ()
                )
        return result

    def _mark(self, result: Result) -> Mark:
        """Good if any of the symptoms is gone. Else the commonest decides, or trouble with a rare one would end it."""
        if not result.outcome.is_good and result.observation and self.inquiry.oracle.cured_in(result):
            return Mark.GOOD
        return Mark.of(result.outcome)
