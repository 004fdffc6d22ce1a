"""The harness's report and the probe's output, as a chain of errors."""

import json
import re
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from triage.model.finding import adapter
from triage.model.observation import SCRIPT, Frame, Raised
from triage.model.scenario import Scenario

_TRACEBACK = re.compile(
    r"Traceback \(most recent call last\):\n(?P<frames>(?:[ \t].*\n)+)(?P<type>[\w.]+)(?:: ?(?P<message>.*))?$",
    re.M,
)
_FRAME = re.compile(r'  File "(.+)", line (\d+), in (.+)(?:\n    (\S.*))?')
_PROCESS_ENTRIES = ("_run_module_as_main", "_bootstrap")
_MOST_CHILDREN = 8
_LARGEST_REPORT = 20 * 10**6
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class _Link(Raised):
    child_status: int | None = None
    child_output: str = ""


@dataclass(frozen=True)
class Report:
    started: bool = True
    errors: tuple[_Link, ...] = ()
    imported: tuple[str, ...] = ()
    executed: tuple[tuple[str, int], ...] = ()


def read_report(path: Path) -> Report:
    """The harness writes `{}` when the script starts, and the rest when it ends. So can the script."""
    try:
        size = path.stat().st_size
        if 0 < size < _LARGEST_REPORT:
            storable = _LONE_SURROGATE.sub("?", json.dumps(json.loads(path.read_bytes()), ensure_ascii=False))
            report: Report = adapter(Report).validate_json(storable)
            return report
    except (OSError, ValueError, RecursionError):
        return Report()
    return Report(started=size > 0)


class ReportReader:
    def __init__(self, scenario: Scenario, script: Path) -> None:
        self._scenario = scenario
        self._script = script
        self._own_spelling = f"{script.parent}/./{script.name}"

    def errors(self, links: Sequence[_Link], exit_status: int | None, log: str) -> tuple[Raised, ...]:
        if not exit_status:
            return ()
        errors = [self._link(link) for link in links]
        if errors and errors[0].exception == "SystemExit" and errors[0].message in ("", "0", "None"):
            errors = []
        if exit_status < 0:
            # A crash while shutting down comes after the exception, and does not undo it.
            errors.append(Raised(signal_name(-exit_status), relation="context" if errors else "final"))
        elif not errors or _may_relay_a_child(errors[0]):
            texts = [log, *(link.child_output for link in links)]
            errors += list(dict.fromkeys(self._children("\n".join(texts))))[-_MOST_CHILDREN:]
            statuses = (link.child_status for link in links)
            errors += [
                Raised(signal_name(-s), relation="child") for s in statuses if isinstance(s, int) and s < 0
            ]
        return tuple(errors)

    def _link(self, link: _Link) -> Raised:
        frames = tuple(self._frame(**vars(frame)) for frame in link.frames)
        return Raised(link.exception, link.message, link.relation, link.ancestry, frames, link.errno)

    def _frame(self, file: str, line: int, function: str, source: str) -> Frame:
        if file in (self._own_spelling, str(self._script)):
            return Frame(SCRIPT, self._scenario.code_line(line), function, source)
        file = file.rpartition("/site-packages/")[2].removeprefix(f"{self._script.parent}/")
        return Frame(file, line, function, source)

    def _children(self, text: str) -> list[Raised]:
        """Tracebacks that ended another process, and not those that this one caught and logged."""
        found = []
        for match in _TRACEBACK.finditer(text):
            frames = _FRAME.findall(match["frames"])
            if not frames or frames[0][0] == self._own_spelling:
                continue
            file, _, function, _ = frames[0]
            is_main = function == "<module>" and "/site-packages/" not in file
            if is_main or function in _PROCESS_ENTRIES or file.endswith("/multiprocessing/process.py"):
                stack = tuple(
                    self._frame(file, int(line), name, source) for file, line, name, source in frames
                )
                name = match["type"].rpartition(".")[2]
                found.append(Raised(name, match["message"] or "", "child", (match["type"],), stack))
        return found


def _may_relay_a_child(error: Raised) -> bool:
    if re.search("Process|Child|SystemExit", error.exception):
        return True
    return (
        bool(error.frames)
        and error.frames[-1].file == SCRIPT
        and error.frames[-1].source.startswith(("assert", "raise"))
    )


def signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"SIG{number}"
