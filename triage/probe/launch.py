"""How each kind of program is started in a virtualenv, and how its harness's report is read."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from triage.envs.copies import WorkingCopy
from triage.envs.guests import hosting
from triage.envs.virtualenvs import Virtualenv
from triage.model.cause import Cause, Unavailable
from triage.model.errors import BadInput
from triage.model.observation import SCRIPT, Frame, Raised
from triage.model.scenario import Scenario
from triage.model.subject import Command
from triage.probe.ending import why_cut_short
from triage.probe.report import Report, command_report, errors_of, read_report

HARNESS = Path(__file__).with_name("harness")


class Launch(Protocol):
    @property
    def arguments(self) -> Sequence[str | Path]: ...

    @property
    def folder(self) -> Path: ...

    @property
    def variables(self) -> Mapping[str, str]: ...

    @property
    def is_python(self) -> bool:
        """Whether the first process is the virtualenv's, and not a tool of the machine such as make."""

    def report(self) -> Report: ...

    def place(self, frame: Frame) -> Frame:
        """Without the probe's own folders."""

    def errors(self, report: Report, exit_status: int | None, log: str) -> tuple[Raised, ...]: ...

    def cut_short(self, report: Report) -> str:
        """Why its exit with 0 is no proof that it worked, if it is none."""

    def tidy(self, text: str) -> str:
        """Without the folders that differ from probe to probe."""


@dataclass(frozen=True)
class _ScenarioLaunch:
    scenario: Scenario
    script: Path
    report_file: Path
    arguments: Sequence[str | Path]
    folder: Path
    variables: Mapping[str, str]
    is_python: bool = True

    def report(self) -> Report:
        return _trusted(read_report(self.report_file))

    @property
    def _in_main_process(self) -> str:
        return f"{self.folder}/./{self.script.name}"

    def place(self, frame: Frame) -> Frame:
        if frame.file in (self._in_main_process, str(self.script)):
            return replace(frame, file=SCRIPT, line=self.scenario.code_line(frame.line))
        return replace(frame, file=frame.file.removeprefix(f"{self.folder}/"))

    def errors(self, report: Report, exit_status: int | None, log: str) -> tuple[Raised, ...]:
        return errors_of(report, exit_status, log, self.place, self._in_main_process)

    def cut_short(self, report: Report) -> str:
        if report.why_no_proof:
            return report.why_no_proof
        if report.last_stack is None and "os.exec" in self.scenario.code:
            return ""
        stack = report.last_stack and list(map(self.place, report.last_stack))
        # An exit by one of the script's helpers is the script's own.
        is_helpers = stack and stack[-1].file in self.scenario.companions
        return "" if is_helpers else why_cut_short(stack, self.scenario.source_of)

    def tidy(self, text: str) -> str:
        return text


@contextmanager
def launch_scenario(
    scenario: Scenario, python: Path, scratch: Path, report: Path, *, trace: bool
) -> Iterator[Launch]:
    """Among copies, so that neither the probe nor an edit in mid-run changes what the next probe runs."""
    names = [*scenario.companions, *re.findall(r"(?:\.\./)+", scenario.code)]
    depth = max((name.count("../") for name in names), default=0)
    script = scratch.joinpath("work", *scenario.path.resolve().parts[1:][-1 - depth : -1], scenario.path.name)
    script.parent.mkdir(parents=True)
    for name, data in {**scenario.companions, script.name: scenario.source.encode()}.items():
        (script.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (script.parent / name).write_bytes(data)
    arguments: list[str | Path] = [python, HARNESS / "triage_script.py", script, report, *["--trace"] * trace]
    yield _ScenarioLaunch(scenario, script, report, arguments, script.parent, {})


@dataclass(frozen=True)
class _CommandLaunch:
    command: Command
    root: Path
    report_file: Path
    arguments: Sequence[str | Path]
    folder: Path
    variables: Mapping[str, str]
    is_python: bool

    def report(self) -> Report:
        return _trusted(command_report(self.report_file, self.command.program_name))

    def place(self, frame: Frame) -> Frame:
        path = self.folder / frame.file
        if frame.file.startswith("<") or not (path.is_relative_to(self.root) and path.is_file()):
            return frame
        relative = os.path.relpath(path, self.folder)
        return replace(frame, file=relative if relative.startswith("../") else f"./{relative}")

    def errors(self, report: Report, exit_status: int | None, log: str) -> tuple[Raised, ...]:
        return errors_of(report, exit_status, log, self.place, None)

    def cut_short(self, report: Report) -> str:
        if report.why_no_proof:
            return report.why_no_proof
        main = _own_main(self.command)
        if not main or (report.last_stack is None and "os.exec" in self.command.source_of(main)):
            return ""
        stack = report.last_stack and list(map(self.place, report.last_stack))
        return why_cut_short(stack, self.command.source_of)

    def tidy(self, text: str) -> str:
        for folder in (self.folder, self.root):
            relative = os.path.relpath(folder, self.folder)
            text = text.replace(f"{folder}/", "" if relative == "." else f"{relative}/").replace(
                str(folder), relative
            )
        return text


@contextmanager
def launch_command(
    command: Command, virtualenv: Virtualenv, files: WorkingCopy, report: Path
) -> Iterator[Launch]:
    folder, python = files.root / command.folder, virtualenv.python
    start = f"triage_watch.start({str(report)!a}, {list(command.tests)!a})"
    watch = f"import sys; sys.path.append({str(HARNESS)!a}); import triage_watch; {start}\n"
    guests = {
        **files.guests(virtualenv.root, virtualenv.site),
        f"{virtualenv.site}/triage_watch.pth": watch.encode(),
    }
    with hosting(virtualenv.root, guests):
        # Not the folder of the user's own virtualenv, whose tools would run on its packages.
        tools = [each for each in os.get_exec_path() if not (Path(each).parent / "pyvenv.cfg").exists()]
        variables = {
            "PATH": os.pathsep.join([str(python.parent), *tools]),
            "TRIAGE_WATCH_TESTS": "1",
            "TRIAGE_FILES": str(files.root),
            "UV_NO_SYNC": "1",
            "UV_PROJECT_ENVIRONMENT": str(virtualenv.root),
        }
        program = _find_program(command.arguments[0], python.parent, folder, tools)
        if not program:
            name = command.arguments[0]
            raise BadInput(
                f"{name} is not installed in {command.environment}. Install it there, "
                f"or name the environment that has it: triage bisect --env PATH -- {command}"
            )
        arguments: list[str | Path] = [
            program,
            *[HARNESS / "triage_main.py"] * bool(_own_main(command)),
            *command.arguments[1:],
        ]
        yield _CommandLaunch(
            command,
            files.root,
            report,
            arguments,
            folder,
            variables,
            program.parent == python.parent,
        )


def _own_main(command: Command) -> str | None:
    """The user's file that Python starts with, as a script or by `-m`."""
    if command.script or command.arguments[:2] != ("python", "-m") or not command.arguments[2:]:
        return command.script
    module = command.arguments[2].replace(".", "/")
    # Unless it is installed as editable, what runs is a copy in the virtualenv.
    tops = ("", "src/") if all(each.editable for each in command.projects) else ("",)
    files = (f"{top}{module}{end}" for top in tops for end in ("/__main__.py", ".py"))
    return next(filter(command.source_of, files), None)


def _trusted(report: Report) -> Report:
    if report.broken:
        raise Unavailable(
            Cause.DID_NOT_START,
            f"could not be watched, because triage's own pytest plugin failed ({report.broken[:200]})",
        )
    return report


def _find_program(name: str, scripts: Path, folder: Path, tools: Sequence[str]) -> Path | None:
    if "/" in name and os.access(folder / name, os.X_OK):
        return folder / name
    if "/" not in name and (scripts / name).is_file():
        return scripts / name
    # A tool such as make or bash may come from the machine. One in Python would bring its own packages.
    if "/" not in name and (found := shutil.which(name, path=os.pathsep.join(tools))):
        with open(found, "rb") as file:
            opening = file.read(300)
        if not (opening.startswith(b"#!") and b"python" in opening) and Path(found).parent.name != "shims":
            return Path(found)
    return None
