"""The search for a step in cost, on made-up histories and a made-up machine whose speed wanders."""

import random
from datetime import UTC, datetime, timedelta
from functools import partial
from math import exp

import pytest
from packaging.version import Version

from triage.model.lock import Interpreter, Lock
from triage.model.observation import Outcome, Result
from triage.model.usage import Sample
from triage.oracle.loop import drive
from triage.search.bisection import Bisection
from triage.search.comparison import Scale, _chance_below
from triage.search.history import History, marks, transitions
from triage.search.survey import REPORTER, survey


def search(costs, start, seed=0, noise=0.08, lucky=()):
    """A cost of None is a release that fails. The `lucky` runs of the reporter's meet an idle machine."""
    chance, samples, state = random.Random(seed), {}, {"runs": 0, "speed": 1}

    def run(position):
        position = start if position == REPORTER else position
        lock = Lock(Interpreter(Version("3.11"), ""), {"lib": str(position)})
        if costs[position] is None:
            return Result(Outcome.OTHER, lock)
        state["runs"] += 1
        if chance.random() < 0.08:
            state["speed"] = 1 + chance.random() * 5 * noise
        value = costs[position] * state["speed"] * exp(chance.gauss(0, noise))
        value *= 0.7 if position == start and len(samples.get(position, ())) in lucky else 1
        moment = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=state["runs"])
        samples[position] = (*samples.get(position, ()), Sample(moment, value))
        return Result(Outcome.BUG, lock, samples=samples[position], runs=len(samples[position]))

    bisection = Bisection(len(costs), start, lambda: History([0] * len(costs), start))
    strategy = partial(survey, bisection, Scale(1.5, 0.02, 0.15), run(start))
    found = drive(strategy, lambda cell: run(cell.position), 1)
    return transitions(marks(found.results)), list(found.steps), state["runs"]


@pytest.mark.parametrize(("factor", "most_runs"), [(1.5, 70), (5, 18)])
def test_a_step_is_placed_exactly(factor, most_runs):
    trials = [(n % 19 + 1, search([1] * (n % 19 + 1) + [factor] * (19 - n % 19), 19, n)) for n in range(60)]
    assert sum(found == [(step - 1, step)] for step, (found, _, _) in trials) >= 57
    assert sum(runs for _, (*_, runs) in trials) <= most_runs * len(trials)


@pytest.mark.parametrize("lucky", [{0}, {0, 1}])
def test_a_few_quick_runs_of_the_reporters_do_not_hide_the_step(lucky):
    assert search([1] * 15 + [1.5], 15, noise=0.01, lucky=lucky)[0] == [(14, 15)]


@pytest.mark.slow
def test_noise_alone_makes_no_boundary():
    assert [seed for seed in range(100) if any(search([1] * 20, 12, seed, noise=0.15)[:2])] == []


@pytest.mark.parametrize(
    ("costs", "start", "boundaries", "steps"),
    [
        ([1] * 4 + [3] * 5 + [9] * 3, 10, [(8, 9)], [(3, 4), (8, 9)]),
        ([1] * 4 + [3] * 5 + [9] * 3, 5, [(3, 4)], [(3, 4), (8, 9)]),
        ([1] * 4 + [5] * 5 + [7] * 3, 10, [(3, 4)], [(3, 4), (8, 9)]),
        ([1] * 4 + [5] * 5, 1, [], [(3, 4)]),
        ([1, 1, 1, None, None, 5, 5, 1], 6, [(2, 5), (6, 7)], [(2, 5), (6, 7)]),
    ],
    ids=[
        "two steps",
        "a worse one later",
        "a small one after a large",
        "the reporter's is cheap",
        "untestable",
    ],
)
def test_every_step_is_told_and_the_boundary_is_the_one_that_leads_to_the_reporters_cost(
    costs, start, boundaries, steps
):
    assert search(costs, start, noise=0.01)[:2] == (boundaries, steps)


@pytest.mark.parametrize("growth", [1.05, 1.2])
def test_a_drift_is_not_put_on_one_release(growth):
    ((low, high),), steps, _ = search([growth**n for n in range(20)], 19, noise=0.02)
    assert (high - low > 10, steps) == (True, [(low, high)])


@pytest.mark.parametrize(("t", "freedom"), [(4.541, 3), (3.747, 4), (2.998, 7), (2.764, 10)])
def test_students_distribution_agrees_with_its_tables(t, freedom):
    assert _chance_below(t, freedom) == pytest.approx(0.99, abs=1e-4)
