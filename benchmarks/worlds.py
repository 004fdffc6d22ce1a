"""2,000 made-up worlds, each claim of each finding held against the truth."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import mean

from benchmarks.measuring import Rows
from tests.support.simulation import Judged, judge_world

# Apart from the tests' seeds, and from those that faults were looked for with.
_SEEDS = range(100_000, 102_000)


def _kind(judged: Judged) -> str:
    world = judged.world
    if world.failure_rate < 1:
        return "flaky, marked" if world.is_marked_flaky else "flaky, not marked"
    return "steady, with outages, limits and kills" if world.trouble_rate else "steady"


def measure(folder: Path) -> Rows:
    with ProcessPoolExecutor() as pool:
        everything = list(pool.map(judge_world, _SEEDS, chunksize=50))
    yield (
        "Worlds",
        "Number",
        "With a false claim",
        "Boundaries",
        "Right",
        "Stated confidence",
        "No boundary named, though a cure exists",
        "Inferred cells that are wrong",
        "Mean runs",
    )
    for kind in sorted(set(map(_kind, everything)), reverse=True):
        judged = [each for each in everything if _kind(each) == kind]
        boundaries = [pair for each in judged for pair in each.boundaries]
        stated = [confidence for _, confidence in boundaries if confidence]
        curable = [each for each in judged if each.world.has_a_cure()]
        inferred, wrong = (sum(each.inferred[n] for each in judged) for n in (0, 1))
        yield (
            kind,
            len(judged),
            sum(bool(each.false_claims) for each in judged),
            len(boundaries),
            f"{mean(is_true for is_true, _ in boundaries):.2%}",
            f"{mean(stated):.2%}" if stated else "",
            f"{mean(not each.has_answered for each in curable):.1%}",
            f"{wrong / inferred:.1%}",
            f"{mean(each.runs for each in judged):.0f}",
        )
