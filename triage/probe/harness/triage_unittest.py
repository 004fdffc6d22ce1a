"""Makes unittest's runner report each test's result, and run only the selected tests."""

from __future__ import annotations

import sys

import triage_watch as watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_is_attached = False


def attach() -> None:
    global _is_attached
    if _is_attached:
        return
    _is_attached = True
    from unittest import loader, runner

    runner_class: Any = runner.TextTestRunner
    modules: Any = loader
    plain_run, plain_failed_import = runner_class.run, modules._make_failed_import_test

    def run(self: Any, suite: Any) -> Any:
        # A runner that one of the tests starts is that test's own business.
        runner_class.run = plain_run
        if "triage_pytest" in sys.modules:
            return plain_run(self, suite)
        make_result = self._makeResult
        self._makeResult = lambda: _reporting(make_result())
        watch.tell("runner", "unittest")
        if watch.runs_to_the_end():
            self.failfast = False
        if watch.selected and hasattr(suite, "_tests"):
            suite._tests = list(filter(_is_selected, _leaves(suite)))
        try:
            return plain_run(self, suite)
        finally:
            runner_class.run = run

    def failed_import(name: str, suite_class: Any) -> Any:
        """unittest keeps only the text of what the import raised."""
        suite, message = plain_failed_import(name, suite_class)
        for test in suite:
            test._exception = sys.exc_info()[1] or test._exception
        return suite, message

    runner_class.run, modules._make_failed_import_test = run, failed_import


def _leaves(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from _leaves(test) if hasattr(test, "_tests") else [test]


def _name(test: Any) -> str:
    """Where a module's import or a class's setup failed, that module's or class's name."""
    name = str(test.id()).replace("unittest.loader._FailedTest.", "")
    return (
        name.partition(" (")[2].rstrip(")")
        if name.startswith(("setUp", "tearDown")) and " (" in name
        else name
    )


def _is_selected(test: Any) -> bool:
    name = f".{_name(test)}."
    return any(f".{each}." in name for each in watch.selected)


def _reporting(result: Any) -> Any:
    def after(method: str, report: Any) -> None:
        plain = getattr(result, method)

        def both(*arguments: Any) -> None:
            report(*arguments)
            plain(*arguments)

        setattr(result, method, both)

    def failed(test: Any, raised: Any) -> None:
        if raised:
            watch.failed(_name(test), raised[1].with_traceback(raised[2]))

    after("addSuccess", lambda test: watch.passed(_name(test)))
    after("addError", failed)
    after("addFailure", failed)
    after("addSubTest", lambda test, _, raised: failed(test, raised))
    return result
