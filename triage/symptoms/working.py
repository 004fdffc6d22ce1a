"""Whether a run shows that the subject works, where no one failure is sought."""

import re
from collections.abc import Collection
from dataclasses import replace

from triage.model.cause import Cause
from triage.model.observation import Observation, Outcome, Raised, Result
from triage.symptoms import failing_tests

_LONGEST_ERROR = 300
_PLACE_OR_ADDRESS = re.compile(r"""\w+://[^\s'")]+|(?<![\w.])/(?:[^\s/'"()]+/)+""")
_UNPROVEN = (Cause.DOES_NOT_APPLY, Cause.CUT_SHORT)


def judge_working(result: Result, required: Collection[str] = ()) -> Result:
    """`pass`, `bug` for any failure, or `unavailable`. With `required` tests, no others count."""
    seen = result.observation
    if not seen or result.outcome is Outcome.UNAVAILABLE or result.cause in _UNPROVEN:
        return replace(result, outcome=Outcome.UNAVAILABLE)
    if result.outcome is Outcome.CLEAR:
        return replace(result, outcome=Outcome.UNAVAILABLE, cause=Cause.NO_GPU, reason="needs a GPU")
    if required and seen.exit_status is not None:
        troubled = failing_tests.troubled(seen)
        if errors := broken_tests(seen, required):
            error = next((each for each in errors if each.test not in troubled), errors[0])
            outcome = Outcome.UNAVAILABLE if error.test in troubled else Outcome.BUG
            return replace(result, outcome=outcome, error=error, reason=None)
        if not seen.failed and failing_tests.named_as_in(seen, required).isdisjoint(seen.passed):
            reason = "none of the tests that pass in your environment ran"
            return replace(result, outcome=Outcome.UNAVAILABLE, cause=Cause.CUT_SHORT, reason=reason)
        # After a crash the remaining tests are not run. Both runners exit with 1 where tests only failed.
        if seen.passed and seen.exit_status in (0, 1):
            return replace(result, outcome=Outcome.PASS, error=None, cause=None, reason=None)
    works = result.outcome is Outcome.PASS and not seen.failed
    return replace(result, outcome=Outcome.PASS if works else Outcome.BUG)


def broken_tests(seen: Observation, required: Collection[str]) -> list[Raised]:
    """The errors of the required tests, and of the files that hold them."""
    wanted = failing_tests.named_as_in(seen, required) - set(seen.passed)
    return [
        chain[0]
        for test, chain in failing_tests.failures(seen)
        if test in wanted or any(failing_tests.is_within(each, test) for each in wanted)
    ]


def not_passed(seen: Observation, required: Collection[str]) -> set[str]:
    """A case may run under another id, so it is enough that its function passed and no case of it failed."""
    failed = {test for test, _ in failing_tests.failures(seen)}
    functions = set(map(failing_tests.function_of, seen.passed))
    missing = set(required).difference(seen.passed)
    return {test for test in missing if test in failed or failing_tests.function_of(test) not in functions}


def root_error(result: Result) -> Raised | None:
    """Lazy imports wrap the error that says what is missing."""
    errors = result.observation.errors if result.observation and result.error else ()
    causes = [each for each in errors if each.relation == "cause" and each.test == errors[0].test]
    return causes[-1] if causes and result.error and result.error.test is None else result.error


def why_not(result: Result) -> str:
    return publishable(result.reason or str(root_error(result) or ""))


def publishable(text: str) -> str:
    """On one line, and without folders and addresses."""
    return _PLACE_OR_ADDRESS.sub("…", " ".join(text[: 10 * _LONGEST_ERROR].split()))[:_LONGEST_ERROR]
