"""A pytest plugin that reports each test's result, and runs only the selected tests.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
import sys

import pytest
import triage_watch as watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any

_WHOLE_RUN = ""
# Where the tests could not even start, a few of them show whether they now can.
_SAMPLE = 20
_wants_sample = watch.selected == [_WHOLE_RUN]
_selected = set(watch.selected) - {_WHOLE_RUN}
_selected_files = {test.partition("::")[0] for test in _selected}
_COPY = os.environ.get("TRIAGE_FILES") or os.getcwd()
_failed: set[str] = set()
_passed: set[str] = set()


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests() -> Generator[None, Any, None]:
    outcome = yield
    if outcome.excinfo:
        watch.failed(_WHOLE_RUN, _unwrapped(outcome.excinfo[1]))


def pytest_internalerror(excinfo: Any) -> None:
    watch.failed(_WHOLE_RUN, _unwrapped(excinfo.value))


def pytest_configure(config: Any) -> None:
    if watch.selected:
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True


def _named(test: str, config: Any) -> str:
    """A settings file above the copy would put the copy's own folder, which varies, into every name."""
    above = os.path.relpath(_COPY, str(config.rootdir)) + "/"
    return test[len(above) :] if test.startswith(above) and not above.startswith(("./", "../")) else test


def _is_left_out(path: str, config: Any) -> bool | None:
    if not _selected or not os.path.isfile(path) or os.path.basename(path) == "__init__.py":
        return None
    name = _named(os.path.relpath(path, str(config.rootdir)), config)
    return None if name.startswith("..") or _is_within(name, _selected_files) else True


def _is_within(test: str, wanted: set[str]) -> bool:
    return test in wanted or any(test.startswith((f"{each}::", f"{each}/")) for each in wanted)


if int(pytest.__version__.partition(".")[0]) >= 7:

    def pytest_ignore_collect(collection_path: Any, config: Any) -> bool | None:
        return _is_left_out(str(collection_path), config)

else:

    def pytest_ignore_collect(path: Any, config: Any) -> bool | None:  # type: ignore[misc]
        return _is_left_out(str(path), config)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[Any]) -> None:
    if _wants_sample:
        items[:] = items[:: len(items) // _SAMPLE + 1]
    elif _selected:
        items[:] = [item for item in items if _is_within(_named(item.nodeid, item.config), _selected)]


def pytest_collection_finish() -> None:
    # A pytest that one of the tests starts is that test's own business.
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)


@pytest.hookimpl(optionalhook=True)
def pytest_warning_recorded(warning_message: Any) -> None:
    if "triage_warnings" in sys.modules:
        sys.modules["triage_warnings"].emitted(warning_message)


def pytest_exception_interact(node: Any, call: Any, report: Any) -> None:
    if report.when == "collect":
        watch.failed(_named(node.nodeid, node.config).strip("."), _unwrapped(call.excinfo.value))


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, None]:
    report, test = (yield).get_result(), _named(item.nodeid, item.config)
    if report.failed and test not in _failed:
        _failed.add(test)
        watch.failed(test, call.excinfo.value if call.excinfo else AssertionError(str(report.longrepr)))
    elif report.passed and call.when == "call":
        _passed.add(test)
    if call.when == "teardown":
        if test in _passed and test not in _failed:
            watch.passed(test)
        # pytest leaves the failure here for debuggers, where it would look like the end of the process.
        vars(sys).pop("last_value", None)


def _unwrapped(error: BaseException) -> BaseException:
    """pytest wraps what an import raised, in a message that holds the whole traceback."""
    while type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__context__:
        error = error.__context__
    return error
