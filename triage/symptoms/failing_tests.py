"""Failing tests as the symptom: which ones, and how."""

from collections import defaultdict
from collections.abc import Iterator

from triage.model.observation import Observation, Outcome, Raised
from triage.model.symptom import FailingTests, LearnedError, LearnedStatement
from triage.symptoms import error
from triage.symptoms.protocol import Judgement, Reported
from triage.symptoms.trouble import trouble_of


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
    passed = set(observation.passed)
    chains = [
        (test, chain)
        for test, chain in failures(observation)
        if any(is_within(test, each) or is_within(each, test) for each in symptom.tests)
    ]
    for _, chain in chains:
        if shown := error.find(symptom.how, chain):
            return Judgement(Outcome.BUG, shown)
    failed = {test for test, _ in chains}
    # For a file that could not be imported, it is enough that it now is and that some of it passes.
    if all(
        each not in failed and (each in passed or any(is_within(t, each) for t in passed))
        for each in symptom.tests
    ):
        return Judgement(Outcome.PASS)
    if chains:
        return Judgement(Outcome.OTHER, chains[0][1][0])
    if observation.failed and not (passed or observation.errors):
        return Judgement(Outcome.OTHER)
    uncaught = next((each for each in observation.errors if each.test is None), None)
    return Judgement(Outcome.OTHER, uncaught or Raised("", "the failing tests were skipped, or did not run"))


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
        return whole in ("", test) or test.startswith((f"{whole}::", f"{whole}/"))
    return not whole or f".{whole}." in f".{test}."
