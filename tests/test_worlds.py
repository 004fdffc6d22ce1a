"""No claim is false in any of a few seeded worlds. `nox -s bench -- worlds` tries five thousand."""

from dataclasses import replace

import pytest

from tests.support.questions import QUESTIONS, applies, judge, judge_seed
from tests.support.worlds import plant_world


def assert_true_and_mostly_answered(judged):
    assert [(each.world.seed, each.false_claims) for each in judged if each.false_claims] == []
    answerable = [each for each in judged if each.has_declined is not None and not each.world.trouble_rate]
    assert sum(not each.has_declined for each in answerable) >= 0.85 * len(answerable) > 3


def steady(question, worlds):
    return [judge(question, each) for each in worlds if each.failure_rate == 1 and applies(question, each)]


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_claim_holds_in_its_world(question):
    first = 30 * list(QUESTIONS).index(question)
    assert_true_and_mostly_answered(steady(question, map(plant_world, range(first, first + 30))))


def test_what_blame_says_of_two_causes_holds_and_its_way_back_works():
    assert_true_and_mostly_answered(
        steady("blame", (each for each in map(plant_world, range(300)) if each.second_bug))
    )


@pytest.mark.parametrize("seed", [100495, 102343, 107179, 109322])
def test_a_release_that_is_run_again_still_says_which_pins_gave_way(seed):
    judged = judge("advise", replace(plant_world(seed), yanked=frozenset(), second_bug="", seconds=0.1))
    assert judged.world.failure_rate < 1
    # Which run is lucky depends on the order of threads, so a flaky world's passes can differ.
    assert [claim for claim in judged.false_claims if claim.endswith("was run")] == []


def test_a_fix_past_a_yanked_release_still_names_what_moved_with_it():
    judged = judge_seed("advise", 101462)
    assert "but was yanked) (or the lib 1.7.2 that came with it)" in judged.headline
    assert judged.false_claims == []


def test_blames_way_back_is_free_of_the_first_failure_too():
    judged = judge_seed("blame", 405186)
    assert ("and also by" in judged.headline, judged.false_claims) == (True, [])


@pytest.mark.parametrize(("question", "seed"), [("upgrade", 404379), ("repair", 405710)])
def test_a_package_is_held_only_for_a_failure_beside_the_final_companions(question, seed):
    assert judge(question, replace(plant_world(seed), trouble_rate=0)).false_claims == []
