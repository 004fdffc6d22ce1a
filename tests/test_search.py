"""The search on planted histories: `o` is good, `x` has the bug, `-` cannot be tested."""

import random
import re
from dataclasses import replace
from functools import partial
from itertools import product
from math import exp, prod
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.histories import flaky_trial, planted, search
from triage.findings.ranges import derive_axis
from triage.model.cause import Cause
from triage.model.clue import Clue
from triage.model.finding import Cell
from triage.model.observation import Outcome, Result
from triage.oracle.loop import drive
from triage.search.bisection import Bisection
from triage.search.find_good import nearest_good
from triage.search.history import Mark, transitions
from triage.search.posterior import _infer, _Turn
from triage.search.safeguards import safeguards

OUTCOMES = {Mark.GOOD: Outcome.PASS, Mark.BAD: Outcome.BUG, Mark.SKIP: Outcome.OTHER}


@st.composite
def histories(draw, one_range=False):
    def stretch(letters, least=1):
        return draw(st.sampled_from(letters)) * draw(st.integers(least, 12))

    if one_range:
        letters = "".join(stretch(each, int(each == "x")) for each in "-o-x-o-")
    else:
        letters = "".join(stretch("ox-") for _ in range(draw(st.integers(0, 8))))
        cut = draw(st.integers(0, len(letters)))
        letters = f"{letters[:cut]}x{letters[cut:]}"
    start = draw(st.sampled_from([n for n, letter in enumerate(letters) if letter == "x"]))
    letters = f"{letters[:start]}X{letters[start + 1 :]}"
    lies = draw(st.lists(st.text("abc", min_size=len(letters), max_size=len(letters)), max_size=2))
    return planted(" ".join(re.findall(f".{{1,{draw(st.integers(1, 5))}}}", letters)), lies)


@pytest.mark.slow
@settings(max_examples=400)
@given(histories(), st.integers(0, 999))
def test_no_boundary_is_claimed_falsely_whatever_the_clues_and_the_order(case, seed):
    history, truth = case
    seen = search(history, truth, random.Random(seed))
    releases = [str(n) for n in range(len(truth))]
    axis = derive_axis("lib", {}, releases, "0", {str(n): Cell(OUTCOMES[mark]) for n, mark in seen.items()})
    assert axis.ranges
    for boundary in (boundary for span in axis.ranges for boundary in span.boundaries):
        before, after = int(boundary.before), int(boundary.after)
        assert {before, after} <= seen.keys()
        assert truth[before] + truth[after] == {"break": "ox", "fix": "xo"}[boundary.side]
        assert boundary.untestable == tuple(releases[before + 1 : after])
        if after - before <= 32:
            assert set(truth[before + 1 : after]) <= {Mark.SKIP}
    assert {int(version) for version, cell in axis.cells.items() if not cell.inferred} == seen.keys()


@pytest.mark.slow
@settings(max_examples=400)
@given(histories(one_range=True), st.integers(0, 999))
def test_a_good_release_that_touches_the_bug_is_always_found(case, seed):
    history, truth = case
    touching = {(low, high) for low, high in transitions(dict(enumerate(truth))) if high - low == 1}
    assert touching <= set(transitions(search(history, truth, random.Random(seed))))


@pytest.mark.parametrize(
    "text",
    [
        "X",
        "-----------oooXxooo------------",
        "oooo--xxXxx--ooo",
        "-------oo-------xX",
        "oo xXo xxxo oo",
        "ooo xxo xXx oo",
        "oooooo xXo xxxxxxxxx xxxo ooo",
        "oXoooxxxxxxxxxxxxx-",
        "-xxxxxxxxxxxxxxxxxxxxoooXo",
    ],
)
def test_every_boundary_is_found(text):
    history, truth = planted(text)
    assert transitions(search(history, truth)) == transitions(dict(enumerate(truth)))


def test_a_lost_fix_is_found_although_the_failing_code_moves_in_another_release():
    history, truth = planted("oooooo xXx xo xxxo oooooo", ["aaaaaabbbbabbaaaaaaaa"])
    assert transitions(search(history, truth)) == transitions(dict(enumerate(truth)))


def test_clues_never_vouch_for_a_series_that_was_maintained_beside_the_next():
    history, truth = planted("oo xxxxoo xxxxXoo", ["aabbbbbbbbbbbaa"])
    days = [0, 1, 2, 3, 4, 5, 30, 31, 10, 11, 12, 13, 14, 30, 31]
    history = replace(history, uploaded=[day + 1 for day in days])
    assert transitions(search(history, truth)) == transitions(dict(enumerate(truth)))


def test_right_clues_save_probes_and_wrong_ones_cost_few():
    text = "o" * 90 + "x" * 40 + "X" + "x" * 40 + "o" * 89
    right, wrong = text.lower(), "a" * 120 + "b" * 20 + "a" * 120
    plain, helped, misled = (len(search(*planted(text, clues))) for clues in ([], [right], [wrong]))
    assert helped <= 7 < plain
    assert misled <= plain + 6


def test_flaky_boundaries_are_as_right_as_their_confidence_says():
    chance = random.Random(0)
    trials = [flaky_trial(chance) for _ in range(100)]
    claims = [claim for trial in trials for claim in trial.claims]
    accuracy = mean(claim.is_right for claim in claims)
    assert len(claims) >= 0.95 * sum(trial.planted for trial in trials)
    assert accuracy >= 0.97
    assert accuracy == pytest.approx(mean(claim.confidence for claim in claims), abs=0.025)


@given(st.integers(0, 40), st.integers(0, 40))
def test_the_nearest_acceptable_candidate_is_found(size, first):
    found = drive(
        partial(nearest_good, size), lambda n: Result(Outcome.PASS if n >= first else Outcome.BUG), 1
    )
    assert (found and found[0]) == (first if first < size else None)


def test_the_chances_are_those_of_a_sum_over_every_history():
    turns = [_Turn(2, 1, 0.3, 0.1), _Turn(2, 3, 0.2, 0.05), _Turn(1, 0, 0.4, 0.2), _Turn(1, 4, 0.1, 0.3)]
    known = {0: False, 3: True}

    def chance(world):
        changes = ((t.ends if world[t.near] else t.begins, world[t.near] != world[t.far]) for t in turns)
        return prod(rate if has_changed else 1 - rate for rate, has_changed in changes)

    worlds = [w for w in product((True, False), repeat=5) if w[2] and all(w[n] == known[n] for n in known)]
    total = sum(map(chance, worlds))
    fit, chances = _infer(turns, known, 2)
    assert exp(fit) == pytest.approx(total)
    assert chances == pytest.approx([sum(chance(w) for w in worlds if w[n]) / total for n in range(5)])


def test_a_stretch_is_not_settled_while_the_code_that_ran_keeps_changing_inside_it():
    text = "o" * 8 + "x" * 7 + "o" * 40 + "Xo"
    history, truth = planted(text, ["".join(chr(256 + n) for n in range(len(text)))])
    assert transitions(search(history, truth)) == transitions(dict(enumerate(truth)))


@pytest.mark.parametrize(
    ("runs", "code", "weight", "yanked", "due"),
    [
        # The release after a fix, unless its code is the fix's.
        ("xXxo..o", "aaaabbb", 0.1, [], {4}),
        ("xXxo..o", "aaabbbb", 0.1, [], set()),
        # A yanked release, if the code changed with it and again after it.
        ("x....xXx", "aabcccca", 0.1, [2], {2}),
        ("x....xXx", "aabbbbba", 0.1, [2], set()),
        # A form of the failing code that did not last.
        ("o......oX", "aaabcccde", 8, [], {3}),
        ("o......oX", "aabbbccce", 8, [], set()),
        # Before the oldest pass, and behind two untestable releases but not three.
        ("........oX", "abcdefghij", 0.1, [], {3}),
        ("........oX", "aaaaaaaaab", 0.1, [], set()),
        ("-......-oX", "abcdefghij", 0.1, [], {3}),
        ("--......-oX", "abcdefghijk", 0.1, [], set()),
    ],
)
def test_the_places_where_a_relapse_hides_are_run(runs, code, weight, yanked, due):
    history = replace(planted(runs.replace(".", "o"))[0], clues=[Clue(code, weight)], yanked=yanked)
    seen = {n: Mark(letter) for n, letter in enumerate(runs.lower()) if letter != "."}
    assert safeguards(history, seen) == due


def test_releases_between_two_that_fail_alike_are_not_run():
    history, truth = planted("xXx" + "-" * 60)
    failure = Result(Outcome.OTHER, cause=Cause.FAILED, reason="needs a newer engine")

    def runs(result_of_a_skip):
        def probe(step):
            return (
                result_of_a_skip(step.position) if truth[step.position] is Mark.SKIP else Result(Outcome.BUG)
            )

        return drive(Bisection(len(truth), history.start, lambda: history), probe, 1)

    alike, unlike = runs(lambda n: failure), runs(lambda n: replace(failure, reason="x" * n))
    assert {2, 3} <= alike.keys() < unlike.keys()
