"""Failing tests as the symptom: which ones, and how."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from triage.model.observation import Observation, Outcome, Raised
from triage.model.symptom import FailingTests, LearnedError, LearnedStatement
from triage.symptoms import error
from triage.symptoms.protocol import Judgement, Reported
from triage.symptoms.trouble import trouble_of

_ANY_VERSION = r"\d+(\.\d+)+[\w.+]*"


def learn(reported: Reported) -> list[FailingTests]:
    alike: dict[LearnedError | LearnedStatement, dict[str, None]] = defaultdict(dict)
    for test, chain in failures(reported.run):
        alike[error.learn_from_chain(chain, reported.source_of)][test] = None
    symptoms = [FailingTests(tuple(sorted(tests)), how) for how, tests in alike.items()]
    return sorted(symptoms, key=lambda symptom: (-len(symptom.tests), symptom.tests))


def troubled(observation: Observation) -> set[str]:
    """The tests that failed for a reason outside the code, such as a database that is down."""
    return {test for test, chain in failures(observation) if trouble_of(chain)}


def judge(symptom: FailingTests, observation: Observation) -> Judgement:
    """Good only if each of its tests ran and passed. One that is skipped or has gone proves nothing."""
    passed, tests = set(observation.passed), named_as_in(observation, symptom.tests)
    chains = [
        (test, chain)
        for test, chain in failures(observation)
        if any(is_within(test, each) or is_within(each, test) for each in tests)
    ]
    for _, chain in chains:
        if shown := error.find(symptom.how, chain):
            return Judgement(Outcome.BUG, shown)
    # A function stands for all its cases.
    failed = {name for test, _ in chains for name in (test, function_of(test))}
    # For a file that could not be imported, it is enough that it now is and that some of it passes.
    if all(
        each not in failed and (each in passed or any(is_within(t, each) for t in passed)) for each in tests
    ):
        return Judgement(Outcome.PASS)
    if chains:
        return Judgement(Outcome.OTHER, chains[0][1][0])
    if observation.failed and not (passed or observation.errors):
        return Judgement(Outcome.OTHER)
    uncaught = next((each for each in observation.errors if each.test is None), None)
    return Judgement(Outcome.OTHER, uncaught or Raised("", "the failing tests were skipped, or did not run"))


def function_of(test: str) -> str:
    """Without the parameters of its case."""
    file, colons, rest = test.partition("::")
    return f"{file}{colons}{rest.partition('[')[0]}"


def ran_in(observation: Observation) -> set[str]:
    return {*observation.passed, *(test for test, _ in failures(observation))}


def named_as_in(observation: Observation, tests: Collection[str]) -> set[str]:
    """The names that these tests have in this run. `test_api[1.3]` is `test_api[1.2]` where lib 1.2 is installed."""
    ran, lock = ran_in(observation), observation.key.lock
    missing = {test for test in set(tests) - ran if function_of(test) != test}
    if not missing:
        return set(tests)
    versions = sorted({*lock.packages.values(), str(lock.python.version), lock.python.minor}, reverse=True)
    installed = re.compile(rf"(?<![\d.])(?:{'|'.join(map(re.escape, versions))})(?!\.?\d)")
    functions, names = set(map(function_of, missing)), set(tests)
    for new in sorted(ran - names):
        if function_of(new) not in functions:
            continue
        pattern = _ANY_VERSION.join(map(re.escape, installed.split(new)))
        if old := {test for test in missing if re.fullmatch(pattern, test)}:
            names = names - old | {new}
    return names


def failures(observation: Observation) -> Iterator[tuple[str, list[Raised]]]:
    """Each failed test with its chain of errors."""
    chains: list[list[Raised]] = []
    for each in observation.errors:
        if each.relation == "final" or not chains:
            chains.append([])
        chains[-1].append(each)
    return ((test, chain) for chain in chains if (test := chain[0].test) is not None)


def is_within(test: str, whole: str) -> bool:
    """pytest names a test by its path, and unittest by its dotted name, of which a failed import gives a part."""
    if "::" in test or "/" in test:
        return whole in ("", test) or test.startswith((f"{whole}::", f"{whole}/", f"{whole}["))
    return not whole or f".{whole}." in f".{test}."
