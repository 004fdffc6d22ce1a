"""The drive loop, and the strategies that choose between packages, on made-up results."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from triage.model.lock import Interpreter, Lock
from triage.model.observation import Frame, Outcome, Raised, Result
from triage.model.release import Release
from triage.oracle.loop import drive
from triage.search.fewest import Fewest
from triage.search.history import Mark
from triage.search.moves import WayBack
from triage.search.strategy import Wanted
from triage.search.suspects import rank_suspects

PYTHON = Interpreter(Version("3.11.0"), "python")
NAMES = [f"p{number}" for number in range(30)]


def test_a_slow_probe_does_not_hold_up_the_next_ones():
    others_are_done = threading.Event()

    def probe(cell):
        if cell == "slow":
            assert others_are_done.wait(60)
        if cell == 3:
            others_are_done.set()
        return Result(Outcome.PASS)

    def strategy(results):
        chain = [number for number in (1, 2, 3) if number not in results.known]
        if wanted := [cell for cell in ("slow", *chain[:1]) if cell not in results.known]:
            raise Wanted(wanted)
        return list(results.known)

    assert drive(strategy, probe, 2)[:2] == [1, 2]


def test_a_probes_exception_ends_the_search():
    with pytest.raises(ZeroDivisionError):
        drive(lambda results: results.of(0), lambda cell: 1 / cell, 1)


@given(st.sets(st.sampled_from(NAMES), min_size=1, max_size=3), st.integers(0, 30))
def test_exactly_the_packages_that_matter_are_left(culprits, likely):
    probed = []

    def probe(mixture):
        probed.append(mixture)
        lock = Lock(PYTHON, {name: "2" if name in mixture else "1" for name in NAMES})
        return Result(Outcome.BUG if culprits <= mixture else Outcome.PASS, lock)

    fewest = Fewest(Lock(PYTHON, dict.fromkeys(NAMES, "1")), Mark.BAD, NAMES[:likely], NAMES[likely:])
    assert set(drive(fewest, probe, 1)) == culprits
    assert len(probed) <= 3 + 10 * len(culprits)


def scouted(histories, pointed=(), **options):
    """Each history is oldest first, and ends with the installed release. The first package's is the newest."""
    earlier = {
        name: [
            Release(Version(f"1.{n}"), uploaded=day(30 * (n + 1 - len(states)) - position))
            for n in reversed(range(len(states)))
        ]
        for position, (name, states) in enumerate(histories.items())
    }
    probed = []

    def probe(move):
        probed.append(move)
        versions = {name: releases[0].version for name, releases in earlier.items()} | dict(move.versions)
        states = {histories[name][version.minor] for name, version in versions.items()}
        outcome = Outcome.OTHER if "-" in states else Outcome.BUG if "x" in states else Outcome.PASS
        return Result(outcome, Lock(PYTHON, {name: str(version) for name, version in versions.items()}))

    found = drive(WayBack(earlier, pointed, lambda result: Mark.of(result.outcome), **options), probe, 1)
    return found and found.good.lock.packages, len(probed)


def day(number):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


@pytest.mark.parametrize(
    ("histories", "pointed", "good", "most"),
    [
        ({"a": "oooo", "lib": "ooox"}, ["lib"], {"1.2"}, 1),
        ({"lib": "ooox", "a": "oooo", "b": "oooo"}, [], {"1.2"}, 1),
        ({"a": "oooo", "lib": "ooox"}, ["a"], {"1.2"}, 3),
        ({"a": "oooo", "lib": "ooxxxxxxxxxxxx"}, ["lib"], {"1.0", "1.1"}, 8),
        ({"a": "oooo", "lib": "-----oxxx"}, ["lib"], {"1.5"}, 7),
        ({"wall": "---------o", "lib": "ooxxxxxx"}, [], {"1.0", "1.1"}, 14),
    ],
)
def test_an_environment_that_works_is_found(histories, pointed, good, most):
    packages, probes = scouted(histories, pointed)
    assert packages["lib"] in good
    assert probes <= most


def test_the_day_of_the_last_commit_is_tried_at_once():
    packages, probes = scouted({"a": "o" * 20, "lib": "o" * 10 + "x" * 10}, last_commit=day(-305))
    assert (packages["lib"], probes) == ("1.8", 1)


@pytest.mark.parametrize(("big", "lib", "moved"), [("ooo", "oox", "lib"), ("oox", "ooo", "big")])
def test_a_large_download_is_moved_only_after_the_others(big, lib, moved):
    packages, probes = scouted({"big": big, "lib": lib}, ["big"], heavy=frozenset({"big"}))
    assert [name for name, version in packages.items() if version != "1.2"] == [moved]
    assert probes <= (1 if moved == "lib" else 3)


@pytest.mark.slow
def test_where_nothing_works_the_search_gives_up():
    packages, probes = scouted(dict.fromkeys(NAMES, "x" * 50), NAMES[:1])
    assert packages is None
    assert probes < 20


@pytest.mark.parametrize(
    ("message", "files", "first"),
    [
        ("cannot import name 'old' from 'base'", ["./train.py", "lib/core.py"], "base"),
        ("bad value", ["./train.py", "lib/core.py", "base/parts.py"], "base"),
        ("bad value", ["_pytest/runner.py", "./test_it.py", "lib/core.py"], "lib"),
        ("No module named 'yaml.cyaml'", ["./train.py", "lib/core.py"], "pyyaml"),
    ],
)
def test_the_likeliest_package(message, files, first):
    used = {"pytest": ["_pytest"], "lib": ["lib"], "base": ["base"], "pyyaml": ["yaml"]}
    error = Raised("ImportError", message, frames=tuple(Frame(file, 1, "f", "") for file in files))
    suspects = rank_suspects([error], used, lambda file: "")
    assert suspects.pointed[0] == first
    assert "pytest" not in suspects.pointed


def test_a_package_that_only_passes_a_call_on_is_not_pointed_at():
    frames = (
        Frame("lib/core.py", 1, "f", "layer(x)"),
        Frame("base/call.py", 1, "g", "return f(*args, **kwargs)"),
    )
    error = Raised("TypeError", "missing an argument", frames=frames)
    assert rank_suspects([error], {"lib": ["lib"], "base": ["base"]}, lambda file: "").pointed == ["lib"]
