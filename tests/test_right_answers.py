"""Answers that are easy to get wrong: yanked fixes, several causes, lucky runs, and a name that came back."""

from dataclasses import replace

import pytest
from packaging.version import Version

from tests.support import questions
from tests.support.findings import plant
from tests.support.simulation import PRIVATE_INDEX, machine_in
from tests.support.worlds import World
from triage.findings.changes import changes
from triage.findings.checkup import check_up
from triage.findings.cures import fitted_options
from triage.findings.headline import headline
from triage.findings.support import Unsupported, check_support
from triage.model.blame import Blame, Culprit
from triage.model.bounds import Bound, Bounds, Failing
from triage.model.cause import Cause
from triage.model.clue import ABSENT, Clue
from triage.model.environment import Environment
from triage.model.lock import Interpreter, Lock
from triage.model.observation import Frame, Outcome, Raised, Result
from triage.model.pair_table import PairTable
from triage.oracle.locker import Cell
from triage.oracle.loop import drive
from triage.oracle.repeats import runs_to_rule_out_luck
from triage.oracle.reproduction import reproduce
from triage.oracle.revision import until_settled
from triage.questions.bisect import bisect
from triage.questions.question import Question
from triage.render.site.machines import badge_text
from triage.search.bisection import Bisection
from triage.search.history import History
from triage.symptoms.error import is_steady

RESULTS = {"o": Result(Outcome.PASS), "x": Result(Outcome.BUG), "-": Result(Outcome.OTHER)}


def world_of(histories, **fields):
    """Each history is of releases 1.0.0, 1.1.0 and so on. X is the reporter's."""
    states = {
        name: {f"1.{n}.0": state for n, state in enumerate(each.lower())} for name, each in histories.items()
    }
    reporter = {name: f"1.{each.index('X')}.0" for name, each in histories.items()}
    return replace(World(1, states, {}, tuple(histories), reporter, True, 1.0, False, 0, None), **fields)


def bisected(world):
    with machine_in(world) as machine:
        return machine.ask(lambda bench: bisect(bench, machine.subject(), Question()))


def blame_in(world, good):
    with machine_in(world) as machine:
        return questions.blamed(machine, good)


def yanking(finding, *versions):
    return replace(finding, axes=(replace(finding.axes[0], yanked=versions),))


@pytest.mark.parametrize(
    ("history", "said"),
    [
        ("oX--", "fail in another way"),
        ("oXuu", "could not be tested"),
        ("oX-u", "fail in another way or could not be tested"),
        ("oXt", "exit with 0 without passing"),
    ],
)
def test_a_release_that_ran_is_not_called_untested(history, said):
    assert bisected(world_of({"lib": history})).headline.endswith(f"lib 1.1.0 (later releases {said})")


@pytest.mark.parametrize(
    ("history", "said", "offered"),
    [
        ("oXo" + "o" * 12, "fixed by lib 1.3.0 (1.2.0 works, but was yanked)", "1.3.0"),
        ("oXo-oo", "fixed by lib 1.4.0 (1.2.0 works, but was yanked)", "1.4.0"),
        ("oXo", "gone only in lib 1.2.0, which was yanked", "1.0.0"),
        ("oXoxo", "gone only in lib 1.2.0, which was yanked; back in lib 1.3.0, gone by 1.4.0", "1.4.0"),
    ],
)
def test_a_yanked_release_is_not_named_as_the_fix(history, said, offered):
    finding = bisected(world_of({"lib": history}, yanked=frozenset({("lib", "1.2.0")})))
    assert finding.headline == f"broke in lib 1.1.0; {said}"
    assert finding.axes[0].ranges[0].first_fixed == "1.2.0"
    assert finding.options[0].changes == {"lib": offered}
    assert "1.2.0" not in badge_text(finding)


def test_the_news_of_a_fix_waits_for_a_release_that_can_be_installed():
    broken, yanked, fixed = (yanking(plant("bug", {"lib": each})[0], "1.2") for each in ("oX", "oXo", "oXoo"))
    assert not [each for each in changes(broken, yanked) if each.kind == "fixed"]
    assert [each.version for each in changes(yanked, fixed) if each.kind == "fixed"] == ["1.3"]


def test_a_fix_that_was_not_run_says_so():
    finding = yanking(plant("bug", {"lib": "oXo.o"})[0], "1.2")
    assert headline(finding).endswith("fixed by lib 1.3 (inferred; 1.2 works, but was yanked)")


def test_fixes_that_were_never_run_together_say_so():
    bugs = [plant(name, {name: "oXo"})[0] for name in ("lib", "addon")]
    options = fitted_options(bugs, Environment.of({"lib": "1.1", "addon": "1.1"}), bugs)
    assert (
        options[0].description
        == "Upgrade lib to 1.2 and upgrade addon to 1.2 (each was run, but not together)"
    )


def searched(states, clues):
    history = History([0] * len(states), start=len(states) - 1, clues=clues)
    search = Bisection(len(states), history.start, lambda: history, lacks_feature=lambda result: True)
    return drive(search, lambda step: RESULTS[states[step.position]], 1)


@pytest.mark.parametrize("states", ["xoxxoox", "x" * 9 + "oo" + "x" * 20 + "ooox"])
def test_an_earlier_break_is_not_older_than_the_feature(states):
    found = searched(states, [Clue([{"o": "defined", "x": ABSENT}[each] for each in states], 8)])
    too_old = [n for n, each in found.items() if each.cause is Cause.DOES_NOT_APPLY]
    assert 0 <= max(too_old) < states.index("o")
    assert all("older than the feature" in found[n].reason for n in too_old)


def test_without_the_source_a_release_is_only_said_to_lack_the_name():
    found = searched("x" * 20 + "ooox", [])
    assert found[19].reason.startswith("does not apply: no release this old was seen to have the name")


@pytest.mark.parametrize("is_scenario", [True, False])
@pytest.mark.parametrize("second_bug", ["x", "-"], ids=["the same error", "one behind the other"])
def test_both_of_two_causes_are_named_and_undone(second_bug, is_scenario):
    world = world_of({"lib": "ooxX", "addon": "oxX"}, second_bug=second_bug, is_scenario=is_scenario)
    blamed, false = blame_in(world, {"lib": "1.0.0", "addon": "1.0.0"})
    assert {(each.package, each.first_bad) for each in blamed.culprits} == {
        ("lib", "1.2.0"),
        ("addon", "1.1.0"),
    }
    assert (blamed.way_back.changes, false) == ({"lib": "1.1.0", "addon": "1.0.0"}, [])
    finding = bisected(world)
    assert "lib 1.2.0" in finding.headline
    assert "addon 1.1.0" in finding.headline
    assert finding.options[0].changes == {"lib": "1.1.0", "addon": "1.0.0"}


@pytest.mark.parametrize(
    ("addon", "said"),
    [("oXo", " together with addon 1.2.0"), ("oX", ", but not fixed as of addon 1.1.0")],
)
def test_the_fix_of_one_cause_is_not_said_to_be_enough(addon, said):
    finding = bisected(world_of({"lib": "oXo", "addon": addon}, second_bug="x", is_scenario=False))
    assert finding.headline.endswith(f"fixed by lib 1.2.0{said}")


def test_the_way_back_passes_over_a_yanked_release():
    blamed, false = blame_in(
        world_of({"lib": "oooX"}, yanked=frozenset({("lib", "1.2.0")})), {"lib": "1.0.0"}
    )
    assert (blamed.culprits[0].last_good, blamed.way_back.changes, false) == ("1.2.0", {"lib": "1.1.0"}, [])


@pytest.mark.slow
def test_a_slow_subject_that_fails_by_chance_is_found_out():
    worlds = [world_of({"lib": "ooxxxXx"}, seed=seed, failure_rate=0.6, seconds=60) for seed in range(30)]
    breaks = [axis.ranges[0].first_bad for each in map(bisected, worlds) for axis in each.axes if axis.ranges]
    # A bad release passes three runs 6% of the time, and one run 40% of the time.
    assert breaks.count("1.2.0") >= 0.8 * len(breaks) > 10


@pytest.mark.parametrize(
    ("states", "is_explained", "runs"),
    [
        ("oxo", False, {0: 3, 1: 3, 2: 3}),
        ("oxxx", False, {0: 3, 1: 2}),
        ("oxx", True, {1: 2}),
        ("oxxx", True, {}),
        ("xxx", False, {}),
    ],
)
def test_repeats_go_where_luck_would_change_the_answer(states, is_explained, runs):
    results = {n: RESULTS[state] for n, state in enumerate(states)}
    assert runs_to_rule_out_luck(results, 1, lambda low, high: is_explained) == runs


@pytest.mark.parametrize(
    ("exception", "message", "source", "steady"),
    [
        ("ImportError", "cannot import name 'mask'", "from lib import mask", True),
        ("AttributeError", "module 'lib' has no attribute 'mask'", "lib.mask()", True),
        ("TypeError", "work() got an unexpected keyword argument 'mask'", "work(mask=1)", True),
        (
            "TypeError",
            "work() got an unexpected keyword argument 'mask'",
            "if late: raise TypeError(words)",
            False,
        ),
        ("AttributeError", "'NoneType' object has no attribute 'send'", "self.pipe.send()", False),
        ("KeyError", "'mask'", "cache[name]", False),
    ],
)
def test_a_missing_name_needs_no_repeats(exception, message, source, steady):
    assert is_steady(Raised(exception, message, frames=(Frame("lib/core.py", 1, "work", source),))) is steady


def test_a_repeat_that_meets_an_outage_leaves_the_outcome_as_it_was():
    with machine_in(world_of({"lib": "oX"})) as machine:
        oracle = machine.ask(lambda bench: bench.oracle(machine.subject()))
        oracle, before = reproduce(oracle, Cell(oracle.baselines.reporter))
        machine.begin_outage(4)
        assert oracle.repeated(before, 3, "") == before
        assert machine.runs == 5


def test_learning_a_symptom_leaves_the_first_oracle_as_it_was():
    with machine_in(world_of({"lib": "oX"})) as machine:
        first = machine.ask(lambda bench: bench.oracle(machine.subject()))
        learned, shown = reproduce(first, Cell(first.baselines.reporter))
        assert (first.known(shown.lock).outcome, learned.known(shown.lock).outcome) == (
            Outcome.OTHER,
            Outcome.BUG,
        )


def test_a_slow_subject_that_passes_is_run_again_and_the_answer_says_how_often():
    finding = bisected(replace(world_of({"lib": "oX"}, seconds=60), reporter={"lib": "1.0.0"}))
    assert "It passed 3 runs. If it fails only sometimes: triage bisect bug --repeat" in finding.notes


def test_one_fixed_cause_of_two_is_not_fine():
    finding = bisected(world_of({"lib": "oX", "addon": "oX"}, second_bug="x"))
    answers = [
        check_up(Environment.of({"lib": lib, "addon": addon}), [finding]).answer
        for lib, addon in (("1.0.0", "1.1.0"), ("1.1.0", "1.0.0"), ("1.0.0", "1.0.0"))
    ]
    assert answers == ["affected", "affected", "fine"]


def test_the_fix_of_a_further_failure_does_not_clear_the_first():
    finding = bisected(world_of({"lib": "oX", "addon": "oX"}, second_bug="-"))
    assert [bool(axis.symptom) for axis in finding.axes] == [False, True]
    assert check_up(Environment.of({"lib": "1.1.0", "addon": "1.0.0"}), [finding]).answer == "not-known"


def test_a_fix_that_is_fitted_to_another_environment_names_the_private_index():
    finding = bisected(world_of({"lib": "oXxo"}, private="lib"))
    (affected,) = check_up(Environment.of({"lib": "1.2.0"}), [finding]).affected
    assert affected.options[0].command == f"pip install lib==1.3.0 --index-url {PRIVATE_INDEX}"


def test_check_says_where_fine_is_only_inferred():
    finding = plant("bug", {"lib": "o.oX"})[0]
    run, inferred = (check_up(Environment.of({"lib": each}), [finding]) for each in ("1.0", "1.1"))
    assert (run.answer, run.inferred_fine, inferred.answer, inferred.inferred_fine) == (
        "fine",
        [],
        "fine",
        [finding],
    )


@pytest.mark.parametrize(
    ("answer", "claim"),
    [
        (Blame("bug", (Culprit("lib", "1.0", "1.2"),), 2, ""), "lib 1.2 fails"),
        (Blame("bug", (Culprit("lib", "1.1", "1.0"),), 2, ""), "lib 1.1 works"),
        (Bounds("bug", (Bound("lib", "", "", "1.0", "1.1"),), None, (), 2, 0), "lib 1.1 works"),
        (
            Bounds("bug", (Bound("lib", "", "", below=Failing({"lib": "1.0"}, "")),), None, (), 2, 0),
            "lib 1.0 fails",
        ),
        (
            PairTable("t", "", ("a", "b"), ("", ""), False, ("1",), ("2",), ("P",), (), "", "cpu", ""),
            "a 1, b 2 works",
        ),
    ],
)
def test_no_kind_of_answer_may_claim_what_was_not_run(answer, claim):
    python = Interpreter(Version("3.11.0"), "")
    results = [replace(RESULTS[state], lock=Lock(python, {"lib": f"1.{n}"})) for n, state in enumerate("ox")]
    with pytest.raises(Unsupported, match=claim):
        check_support(answer, results)


def test_an_answer_that_rests_on_an_overturned_pass_is_made_again():
    def ask(oracle):
        asked.append(oracle.ledger.overturned)
        if len(asked) == 1:
            for outcome in (Outcome.PASS, Outcome.BUG):
                oracle.ledger.enter(None, replace(shown, outcome=outcome))
        raise Unsupported("it works")

    with machine_in(world_of({"lib": "oX"})) as machine:
        oracle, asked = machine.ask(lambda bench: bench.oracle(machine.subject())), []
        shown = oracle.once(Cell(oracle.baselines.reporter), "")
        with pytest.raises(Unsupported):
            until_settled(oracle, ask)
    assert asked == [0, 1]
