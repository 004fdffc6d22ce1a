"""No claim is false in any of a few seeded worlds. `nox -s bench -- worlds` tries ten thousand."""

from dataclasses import replace

import pytest

from tests.support.simulation import blame_in, judge, judge_world
from tests.support.worlds import plant_world


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_every_claim_holds_in_its_world(first):
    judged = [judge_world(seed) for seed in range(first, first + 50)]
    steady = [each for each in judged if each.world.failure_rate == 1]
    assert [(each.world.seed, each.false_claims) for each in steady if each.false_claims] == []
    curable = [each for each in steady if each.world.has_a_cure() and not each.world.trouble_rate]
    assert sum(each.has_answered for each in curable) >= 0.85 * len(curable) > 5


def test_what_blame_says_holds_and_its_way_back_works():
    worlds = [each for each in map(plant_world, range(600)) if each.seed < 60 or each.second_bug]
    steady = [each for each in worlds if each.failure_rate == 1 and each.working_environment()]
    answers = [(world, *blame_in(world, world.working_environment())) for world in steady]
    assert [(world.seed, false) for world, _, false in answers if false] == []
    calm = [found for world, found, _ in answers if not world.trouble_rate]
    assert sum(bool(each.way_back) for each in calm) >= 0.85 * len(calm) > 15


@pytest.mark.parametrize("seed", [100495, 102343, 107179, 109322])
def test_a_release_that_is_run_again_still_says_which_pins_gave_way(seed):
    judged = judge(replace(plant_world(seed), yanked=frozenset(), second_bug="", seconds=0.1))
    assert judged.world.failure_rate < 1
    # Which run is lucky depends on the order of threads, so a flaky world's passes can differ.
    assert [claim for claim in judged.false_claims if claim.endswith("was run")] == []


def test_a_fix_past_a_yanked_release_still_names_what_moved_with_it():
    judged = judge_world(101462)
    assert "but was yanked) (or the lib 1.7.2 that came with it)" in judged.headline
    assert judged.false_claims == []
