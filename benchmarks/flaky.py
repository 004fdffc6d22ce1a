"""1,000 simulated histories whose bug shows in 30 to 90% of runs."""

import random
from pathlib import Path
from statistics import mean

from benchmarks.measuring import Rows
from tests.support.histories import flaky_trial


def measure(folder: Path) -> Rows:
    chance = random.Random(1)
    trials = [flaky_trial(chance) for _ in range(1000)]
    claims = [claim for trial in trials for claim in trial.claims]
    yield "Boundaries planted", "Named", "Right", "Mean stated confidence", "Mean probes for a history"
    yield (
        sum(trial.planted for trial in trials),
        len(claims),
        f"{mean(claim.is_right for claim in claims):.1%}",
        f"{mean(claim.confidence for claim in claims):.1%}",
        f"{mean(trial.probes for trial in trials):.1f}",
    )
