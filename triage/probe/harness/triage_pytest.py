"""A pytest plugin that reports each test's result, and runs only the selected tests.

pytest parses the command line and its settings, and this changes only the parsed options. It relies on no other
plugin, since `-p no:NAME` can turn off even those that are built in.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager

import pytest
import triage_test_names as names
import triage_watch as watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator, Iterator
    from typing import Any

_WHOLE_RUN = ""
# Where the tests could not even start, a few of them show whether they now can.
_SAMPLE = 20
# What xdist and pytest-forked give as the phase of a test whose process died.
_CRASHED = "???"
# A worker whose connection has closed is gone at once, unless it only closed its output.
_SECONDS_TO_DIE = 10
_wants_sample = watch.selected == [_WHOLE_RUN]
_selected = set(watch.selected) - {_WHOLE_RUN}
_selected_files = {test.partition("::")[0] for test in _selected}
_process = os.environ.get("PYTEST_XDIST_WORKER") or str(os.getpid())
_failed: set[str] = set()
_passed: set[str] = set()
_running: list[str] = []
_has_failures = False


@contextmanager
def _own_work() -> Iterator[None]:
    """A failure of this plugin must not look like the user's."""
    try:
        yield
    except Exception as error:
        watch.tell("broken", f"{type(error).__name__}: {error}")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Generator[None, Any, None]:
    outcome = yield
    if outcome.excinfo:
        watch.failed(_WHOLE_RUN, _unwrapped(outcome.excinfo[1]))


def pytest_internalerror(excinfo: Any) -> None:
    watch.failed(_WHOLE_RUN, _unwrapped(excinfo.value))


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: Any) -> None:
    """Before any plugin has acted on the options."""
    options = vars(config.option)
    if watch.runs_to_the_end():
        options.update(maxfail=0, continue_on_collection_errors=True, usepdb=False)
        options.update(stepwise=False, stepwise_skip=False, stepwise_reset=False, lf=False)
    # pytest empties that folder, in which another probe may be at work.
    if os.path.isabs(options.get("basetemp") or "") and "PYTEST_XDIST_WORKER" not in os.environ:
        options["basetemp"] = None


def _is_left_out(path: object, config: Any) -> bool | None:
    with _own_work():
        file = str(path)
        if _selected and os.path.isfile(file) and os.path.basename(file) != "__init__.py":
            return None if _is_within(names.of_file(file, config), _selected_files) else True
    return None


def _is_within(test: str, wanted: set[str]) -> bool:
    return test in wanted or any(test.startswith((f"{each}::", f"{each}/", f"{each}[")) for each in wanted)


# pytest 7 brought both this name and the hook's new argument.
if hasattr(pytest, "version_tuple"):

    def pytest_ignore_collect(collection_path: Any, config: Any) -> bool | None:
        return _is_left_out(collection_path, config)

else:

    def pytest_ignore_collect(path: Any, config: Any) -> bool | None:  # type: ignore[misc]
        return _is_left_out(path, config)


def _name(item: Any) -> str:
    if not hasattr(item, "_triage_name"):
        item._triage_name = names.of_new_test(item)
    return str(item._triage_name)


def pytest_itemcollected(item: Any) -> None:
    """Named now, before other plugins shuffle the tests or add to their ids."""
    with _own_work():
        _name(item)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    with _own_work():
        if _wants_sample:
            items[:] = items[:: len(items) // _SAMPLE + 1]
        elif _selected:
            # A case may be here under another id, as when that holds a version. All of its function's are run.
            wanted = _selected | {each.partition("[")[0] for each in _selected - set(map(_name, items))}
            items[:] = [item for item in items if _is_within(_name(item), wanted)]


def pytest_collection_finish(session: Any) -> None:
    with _own_work():
        watch.leave_later_runners_alone()
        if session.config.option.collectonly:
            for item in session.items:
                watch.passed(_name(item))


@pytest.hookimpl(optionalhook=True)
def pytest_warning_recorded(warning_message: Any) -> None:
    with _own_work():
        if "triage_warnings" in sys.modules:
            sys.modules["triage_warnings"].emitted(warning_message)


def pytest_exception_interact(node: Any, call: Any, report: Any) -> None:
    with _own_work():
        if getattr(report, "when", "collect") == "collect":  # Before pytest 4.2, that report does not say.
            watch.failed(names.of_node(node), _unwrapped(call.excinfo.value))


def _enter(test: str) -> None:
    """If the process dies, nothing else says which test it was in."""
    _running.append(test)
    watch.tell("running", [_process, test])


def _leave() -> None:
    _running.pop()
    watch.tell("running", [_process, _running[-1] if _running else None])


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, None]:
    with _own_work():
        _enter(names.of_node(collector))
    yield
    with _own_work():
        _leave()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: Any) -> Generator[None, Any, None]:
    with _own_work():
        _enter(_name(item))
    outcome = yield
    with _own_work():
        if outcome.excinfo and isinstance(outcome.excinfo[1], pytest.exit.Exception):
            watch.failed(_name(item), outcome.excinfo[1])
        _leave()


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    outcome = yield
    if outcome.excinfo:
        return
    with _own_work():
        report, test = outcome.get_result(), _name(item)
        if report.failed and test not in _failed:
            _failed.add(test)
            watch.failed(test, call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr)))
        elif report.passed and call.when == "call":
            _passed.add(test)
        elif report.skipped:  # Its subtests may have passed before.
            _passed.discard(test)
        if call.when == "teardown":
            if test in _passed and test not in _failed:
                watch.passed(test)
            # pytest leaves the failure here for debuggers, where it would look like the end of the process.
            vars(sys).pop("last_value", None)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: Any) -> None:
    options = vars(session.config.option)
    if not (options.get("collectonly") or options.get("setuponly")):
        watch.tell("runner", "pytest")


def pytest_collectreport(report: Any) -> None:
    global _has_failures
    _has_failures |= report.failed


def pytest_runtest_logreport(report: Any) -> None:
    global _has_failures
    _has_failures |= report.failed
    if not _running:  # This is xdist's controller, and its workers report for themselves.
        return
    if report.outcome == "rerun":
        _failed.discard(_running[-1])
        watch.tell("retried", _running[-1])
    elif report.when == _CRASHED:
        watch.failed(_running[-1], ChildProcessError(str(report.longrepr)))


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any, error: object) -> None:
    """xdist says only that a worker is gone, and not how it ended."""
    if not error or hasattr(node, "workeroutput"):
        return
    with _own_work():
        watch.tell("died", [node.gateway.id, node.gateway._io.popen.wait(_SECONDS_TO_DIE)])


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: Any, exitstatus: int) -> None:
    # A few tests cannot reach what is asked of the whole suite, such as a share of lines covered.
    if watch.selected and exitstatus == 1 and not _has_failures:
        session.exitstatus = 0


def _unwrapped(error: BaseException) -> BaseException:
    """pytest wraps what an import raised, in a message that holds the whole traceback."""
    while type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__context__:
        error = error.__context__
    return error
