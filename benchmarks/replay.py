"""The search played against the recorded histories of real bugs, each with a prior that has not seen its package."""

from collections.abc import Collection, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks.corpus_data import LACKS_FEATURE, MINED, RESULTS, Record, load_records
from benchmarks.corpus_fit import fit
from benchmarks.measuring import Rows
from triage.model.observation import Result
from triage.search.bisection import Bisection, Step
from triage.search.history import Mark, Seen, decisive, marks, transitions
from triage.search.posterior import Prior
from triage.search.strategy import Results, Wanted

_FOLDS = 5


class Played(NamedTuple):
    record: Record
    seen: Seen

    @property
    def probes(self) -> int:
        """A release that does not install is never run."""
        return sum(self.record.outcomes[position] != "u" for position in self.seen)

    @property
    def is_exact(self) -> bool:
        truth = self.record.truth
        return (transitions(self.seen), _ranges(self.seen)) == (transitions(truth), _ranges(truth))

    @property
    def further_ranges(self) -> list[bool]:
        """For each range but the reporter's, whether it was found."""
        found = _ranges(self.seen)
        spans = _ranges(self.record.truth)
        return [span in found for span in spans if not span[0] <= self.record.start <= span[1]]


def _ranges(seen: Seen) -> list[tuple[int, int]]:
    spells = [
        list(spell) for mark, spell in groupby(decisive(seen), key=seen.__getitem__) if mark is Mark.BAD
    ]
    return [(spell[0], spell[-1]) for spell in spells]


def play(record: Record, prior: Prior) -> Played:
    """Probes end in the order in which they began."""
    history, known, running = record.history, dict[Step, Result](), list[Step]()
    search = Bisection(
        len(history),
        record.start,
        lambda: history,
        lacks_feature=lambda r: r.reason == LACKS_FEATURE,
        prior=prior,
        forecast=lambda: record.foretold,
        yanked=record.yanked,
    )
    while True:
        try:
            return Played(record, marks(search(Results(known, running))))
        except Wanted as wanted:
            running += [step for step in wanted.cells if step not in running]
            step = running.pop(0)
            known[step] = RESULTS[record.outcomes[step.position]]


def play_plainly(record: Record) -> Played:
    """Both ends, then halving on each side of the reporter's release, for the last release that shows the bug."""
    truth = record.truth
    seen = {record.start: Mark.BAD}
    for left in (list(range(record.start))[::-1], list(range(record.start + 1, len(truth)))):
        position = len(left) - 1
        while left:
            mark = seen[left[position]] = truth[left[position]]
            left = left[position + 1 :] if mark is Mark.BAD else left[:position]
            position = len(left) // 2
    return Played(record, seen)


def held_out(records: Sequence[Record]) -> list[tuple[Record, Prior]]:
    packages = sorted({record.package for record in records})
    folds: list[Collection[str]] = [packages[number::_FOLDS] for number in range(_FOLDS)]
    priors = [fit([each for each in records if each.package not in fold]) for fold in folds]
    return [
        (each, prior)
        for fold, prior in zip(folds, priors, strict=True)
        for each in records
        if each.package in fold
    ]


def row(name: str, games: Sequence[Played]) -> Sequence[object]:
    probes, further = (
        [game.probes for game in games],
        [each for game in games for each in game.further_ranges],
    )
    return (
        name,
        median(len(game.record.outcomes) for game in games),
        median(probes),
        f"{mean(probes):.1f}",
        f"{sum(game.is_exact for game in games)} of {len(games)}",
        f"{sum(further)} of {len(further)}",
    )


def measure(folder: Path) -> Rows:
    yield "Search", "Median releases", "Median probes", "Mean", "Exact", "Further ranges found"
    reported = load_records()
    cases = held_out([*reported, *load_records(MINED)])
    scopes = {
        "reported bugs, a window": [(each.window(), prior) for each, prior in cases if each in reported],
        "reported bugs, the whole history": [case for case in cases if case[0] in reported],
        "of those, a missing name": [case for case in cases if case[0] in reported and case[0].forecast],
        "packages' own tests": [case for case in cases if case[0] not in reported],
    }
    for scope, chosen in scopes.items():
        yield row(f"triage, {scope}", [play(*case) for case in chosen])
        yield row(f"plain bisection, {scope}", [play_plainly(record) for record, _ in chosen])
