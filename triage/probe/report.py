"""What the harness wrote down and the probe printed, as chains of errors."""

import json
import re
import signal
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from triage.model.finding import adapter
from triage.model.observation import Frame, Raised
from triage.symptoms.lines import Line
from triage.symptoms.tracebacks import find_errors
from triage.symptoms.trouble import trouble_of

_PROCESS_ENTRIES = ("_run_module_as_main", "_bootstrap")
_MOST_CHILDREN = 8
_MOST_FAILED_LINKS = 2000
_LARGEST_REPORT = 20 * 10**6
_LARGEST_EVENTS = 200 * 10**6
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Link(Raised):
    child_status: int | None = None
    child_output: str = ""


@dataclass(frozen=True)
class Report:
    started: bool = True
    errors: tuple[Link, ...] = ()
    imported: tuple[str, ...] = ()
    executed: tuple[tuple[str, int], ...] = ()
    failed_tests: tuple[Link, ...] = ()
    passed: tuple[str, ...] = ()
    last_stack: tuple[Frame, ...] | None = None
    """Where the script exited: empty after its last line, and None if it vanished without a word."""
    inputs: tuple[str, ...] = ()
    claims: bool = False
    """Whether it listened on a fixed address, or rewrote a file outside its own folders."""
    has_runner: bool = False
    """Whether a test runner began to run tests."""
    unfinished: tuple[tuple[str, int | None], ...] = ()
    """The tests in which a process died, each with that process's exit status, unless that is the command's own."""
    broken: str = ""
    """The error of the harness itself, if it had one."""

    @property
    def why_no_proof(self) -> str:
        return "no test ran and passed" if self.has_runner and not self.passed else ""


def read_report(path: Path) -> Report:
    """The harness writes `{}` when a scenario starts, and the rest when it ends.

    The script can write to the file too, so whatever is there is checked.
    """
    try:
        size = path.stat().st_size
        return (
            as_report(json.loads(path.read_bytes()))
            if 0 < size < _LARGEST_REPORT
            else Report(started=size > 0)
        )
    except (OSError, ValueError, RecursionError):
        return Report()


def as_report(fields: object) -> Report:
    """Raises ValueError."""
    report: Report = _validated(Report, fields)
    return report


def checked(kind: Any, value: object) -> Any:
    """None unless the value is of that type."""
    try:
        return _validated(kind, value) if value else None
    except ValueError:
        return None


def _validated(kind: Any, value: object) -> Any:
    return adapter(kind).validate_json(_LONE_SURROGATE.sub("?", json.dumps(value, ensure_ascii=False)))


def read_events(path: Path) -> dict[str, list[Any]]:
    """What the harness appended to the file, by kind."""
    events: dict[str, list[Any]] = defaultdict(list)
    with path.open(encoding="utf-8", errors="replace") as file:
        for line in file.readlines(_LARGEST_EVENTS):
            kind, _, value = line.rstrip("\n").partition(" ")
            with suppress(ValueError, RecursionError):
                events[kind].append(value if kind == "used" else json.loads(value))
    return events


def command_report(path: Path, program: str) -> Report:
    """From the events of all of a command's processes. The command can write to the file too."""
    try:
        return _from_events(read_events(path), program)
    except (ValueError, TypeError, LookupError):
        return Report()


def _from_events(events: dict[str, list[Any]], program: str) -> Report:
    # The command's own process is the last to end, and an earlier one's error may be what it relays.
    *children, main = events["raised"] or [[]]
    relays = main and "child_status" in main[0]
    errors = [*main, *(chain[0] | {"relation": "child"} for chain in children[-1:] if relays)]
    recovered = set(events["retried"]) & set(events["passed"])
    failed = [link for chain in events["failed"] for link in chain if link["test"] not in recovered]
    if main and not (failed or events["passed"]) and _is_pytest(program, main[0]):
        failed = [link | {"test": ""} for link in main]
    # pytest names the plugin that it cannot load.
    rejected = [link["message"] for link in main if "triage_pytest" in link["message"]]
    return as_report(
        {
            "errors": errors,
            "failed_tests": failed[:_MOST_FAILED_LINKS],
            "passed": events["passed"],
            "imported": [re.sub(r"__pycache__/([^/.]+)\.[^/]+$", r"\1.py", path) for path in events["used"]],
            "last_stack": events["ended"][-1] if events["ended"] else None,
            "inputs": [path for paths in events["inputs"] for path in paths],
            "claims": bool(events["claims"]),
            "has_runner": bool(events["runner"]),
            "unfinished": _unfinished(events),
            "broken": next(iter(events["broken"] + rejected), ""),
        }
    )


def _is_pytest(program: str, error: dict[str, Any]) -> bool:
    """Whether it is pytest that could not start, however it was called."""
    return program in ("pytest", "py.test") or any(
        frame["file"].endswith("/_pytest/config/__init__.py") for frame in error["frames"]
    )


def _unfinished(events: dict[str, list[Any]]) -> list[tuple[str, int | None]]:
    """An xdist worker goes by its name, and the command's own pytest by its process's number."""
    last_tests, workers = dict(events["running"]), dict(events["died"])
    deaths = [(last_tests.get(worker) or "", status) for worker, status in workers.items()]
    deaths += [(test, None) for process, test in last_tests.items() if test and process.isdecimal()]
    return list(dict.fromkeys(deaths))


def errors_of(
    report: Report, exit_status: int | None, log: str, place: Callable[[Frame], Frame], main_file: str | None
) -> tuple[Raised, ...]:
    """`place` takes the probe's own folders out of a frame. `main_file` is how the main process names its script."""

    def placed(error: Raised) -> Raised:
        frames = tuple(
            place(replace(each, file=each.file.rpartition("/site-packages/")[2])) for each in error.frames
        )
        return Raised(
            error.exception, error.message, error.relation, error.ancestry, frames, error.errno, error.test
        )

    if exit_status is not None and (report.failed_tests or report.unfinished):
        deaths = (_death(test, exit_status if own is None else own) for test, own in report.unfinished)
        return (*map(placed, report.failed_tests), *deaths)
    if not exit_status:
        return ()
    errors = list(map(placed, report.errors))
    if errors and errors[0].exception == "SystemExit" and errors[0].message in ("", "0", "None"):
        errors = []
    if exit_status < 0:
        # A crash while shutting down comes after the exception, and does not undo it.
        errors.append(Raised(signal_name(-exit_status), relation="context" if errors else "final"))
    elif main_file and (not errors or _may_relay_a_child(errors[0])):
        texts = [log, *(link.child_output for link in report.errors)]
        errors += map(placed, _children("\n".join(texts), main_file)[-_MOST_CHILDREN:])
    if exit_status > 0:
        statuses = (link.child_status or 0 for link in report.errors)
        errors += [Raised(signal_name(-status), relation="child") for status in statuses if status < 0]
    return tuple(errors)


def _death(test: str, status: int) -> Raised:
    error = Raised(signal_name(-status)) if status < 0 else Raised("Exit", f"ended with status {status}")
    # A kill from outside spoils the whole run, whichever test it met.
    return error if trouble_of([error]) else replace(error, test=test)


def _children(text: str, main_file: str) -> list[Raised]:
    """Tracebacks that ended another process, and not those that this one caught and logged."""

    def ended_a_process(first: Frame) -> bool:
        in_library = "/" in first.file and first.file[0] not in "/."
        is_main = first.function == "<module>" and not in_library and first.file != main_file
        return (
            is_main
            or first.function in _PROCESS_ENTRIES
            or first.file.endswith("/multiprocessing/process.py")
        )

    chains = find_errors([Line(line[:4000]) for line in text.splitlines()], ranked=False)[0]
    return [
        replace(last, relation="child")
        for last, *_ in chains
        if last.frames and ended_a_process(last.frames[0])
    ]


def _may_relay_a_child(error: Raised) -> bool:
    if re.search("Process|Child|SystemExit", error.exception):
        return True
    return (
        bool(error.frames)
        and error.frames[-1].is_own
        and error.frames[-1].source.startswith(("assert", "raise"))
    )


def signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"SIG{number}"
