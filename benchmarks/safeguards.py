"""Each safeguard and tuning constant of the search taken out in turn, to see whether its loss shows."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cache
from itertools import count, islice
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.corpus_data import MINED, Record, load_records
from benchmarks.measuring import Rows
from benchmarks.replay import held_out, play
from tests.support.questions import judge
from tests.support.worlds import World, plant_world
from triage.search import posterior
from triage.search.posterior import Prior

_FLAKY_WORLDS = 120


def _nothing(*_: object) -> list[int]:
    return []


# By its name within `triage`, with the value that switches it off.
_IN_THE_REPLAY: dict[str, object] = {
    "search.bisector._DOUBT": 1.0,
    "search.bisector._NEEDED": 0.0,
    "search.bisector._MOST_MISSES": 10**6,
    "search.bisector.Bisector._before_the_wall": _nothing,
    "search.bisector._sample_outward": _nothing,
    "search.bisection._may_have_the_feature": _nothing,
    "search.bisection._walled": _nothing,
    "search.edges._LONGEST_FULL_GAP": 0,
    "search.posterior._UNLIKE": -50.0,
    "search.posterior._WALL_ENDS": 0.08,
    "search.posterior._SUREST": 30.0,
    "search.safeguards._beside_the_report": _nothing,
    "search.safeguards._on_other_branches": _nothing,
    "search.safeguards._before_a_back_port": _nothing,
    "search.safeguards._between_agreeing_runs": _nothing,
    "search.safeguards._soon_undone": _nothing,
    "search.safeguards._beyond_the_outermost_pass": _nothing,
    "search.safeguards._SHARE_OF_CHANGES": 0.0,
    "search.safeguards._LONGEST_UNREAD": 10**6,
    "search.clues.WeighedClues.vouches_for": lambda *_: False,
    "search.clues.WeighedClues.short_lived": _nothing,
}
_IN_FLAKY_WORLDS: dict[str, object] = {
    "oracle.repeats._where_it_is_cheap": lambda *_: {},
    "oracle.repeats.runs_to_rule_out_luck": lambda *_: {},
    "oracle.repeats.runs_of_a_flaky_pass": lambda *_: 1,
}


def _without(name: str, value: object) -> AbstractContextManager[object]:
    posterior._chains.cache_clear()
    return patch(f"triage.{name}", value) if name else nullcontext()


def _replayed(name: str, cases: Sequence[tuple[Record, Prior]]) -> Sequence[object]:
    with _without(name, _IN_THE_REPLAY.get(name)):
        games = [play(*case) for case in cases]
    wrong = sum(not game.is_exact for game in games)
    return name or "nothing", f"{len(games)} histories", wrong, f"{mean(game.probes for game in games):.2f}"


@cache
def _flaky_worlds() -> list[World]:
    worlds: Iterator[World] = (plant_world(seed) for seed in count(300_000))
    unmarked = (each for each in worlds if each.failure_rate < 1 and not each.is_marked_flaky)
    return [replace(each, trouble_rate=0, killed_after=None) for each in islice(unmarked, _FLAKY_WORLDS)]


def _simulated(name: str) -> Sequence[object]:
    with _without(name, _IN_FLAKY_WORLDS.get(name)):
        judged = [judge("advise", world) for world in _flaky_worlds()]
    wrong = sum(bool(each.false_claims) for each in judged)
    return (
        name or "nothing",
        f"{len(judged)} flaky worlds",
        wrong,
        f"{mean(each.runs for each in judged):.2f}",
    )


def measure(folder: Path) -> Rows:
    yield "Taken out", "Of", "Not exact, or false", "Mean runs"
    cases = held_out([*load_records(), *load_records(MINED)])
    with ProcessPoolExecutor() as pool:
        rows = [pool.submit(_replayed, name, cases) for name in ("", *_IN_THE_REPLAY)]
        rows += [pool.submit(_simulated, name) for name in ("", *_IN_FLAKY_WORLDS)]
        yield from (each.result() for each in rows)
