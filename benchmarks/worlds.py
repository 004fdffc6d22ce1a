"""5,000 made-up worlds, each asked one of the questions, and each claim of the answer held against the truth."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import count, islice
from pathlib import Path
from statistics import mean

from benchmarks.measuring import Rows
from tests.support.questions import QUESTIONS, Judged, applies, judge_seed
from tests.support.worlds import World, plant_world

_WORLDS = 5000
# Apart from the tests' seeds, and from those that faults were looked for with.
_FIRST_SEED = 400_000
_KINDS = ("steady", "outages", "flaky, marked", "flaky, not marked")


def _kind(world: World) -> str:
    if world.failure_rate < 1:
        return "flaky, marked" if world.is_marked_flaky else "flaky, not marked"
    return "outages" if world.trouble_rate else "steady"


def _asked() -> Iterator[tuple[str, int]]:
    """The questions take turns, and each takes the next world in which it makes sense."""
    seeds = count(_FIRST_SEED)
    while True:
        for question in QUESTIONS:
            yield question, next(seed for seed in seeds if applies(question, plant_world(seed)))


def _row(question: str, kind: str, judged: Sequence[Judged]) -> Sequence[object]:
    declined = [each.has_declined for each in judged if each.has_declined is not None]
    guesses = [is_right for each in judged for is_right in each.guesses]
    false = [each.world.seed for each in judged if each.false_claims]
    return (
        question,
        kind,
        len(judged),
        len(false),
        f"{mean(declined):.1%}" if declined else "",
        f"{1 - mean(guesses):.1%}" if guesses else "",
        f"{mean(each.runs for each in judged):.0f}",
        " ".join(map(str, false[:8])),
    )


def measure(folder: Path) -> Rows:
    questions, seeds = zip(*islice(_asked(), _WORLDS), strict=True)
    with ProcessPoolExecutor() as pool:
        everything = list(
            zip(questions, pool.map(judge_seed, questions, seeds, chunksize=len(QUESTIONS)), strict=True)
        )
    yield (
        "Question",
        "Worlds",
        "Number",
        "With a false claim",
        "Declines",
        "Wrong inferences",
        "Mean runs",
        "Seeds",
    )
    for question in (*QUESTIONS, "all"):
        for kind in _KINDS:
            chosen = [
                each for asked, each in everything if question in (asked, "all") and _kind(each.world) == kind
            ]
            yield _row(question, kind, chosen)
