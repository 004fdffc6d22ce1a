"""What is watched for a symptom that raises nothing, and what the watching showed."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from triage.envs.guests import Guests
from triage.model.observation import Frame, Raised, Readings
from triage.model.usage import Usage
from triage.probe.launch import HARNESS, Launch
from triage.probe.report import checked, read_events
from triage.process.supervisor import Finished
from triage.symptoms.stacks import read_stacks

# By what is watched for, the module of the harness that every Python process of the probe starts.
_WATCHERS = {
    "warning": "triage_warnings",
    "hang": "triage_stacks",
    "slow": "triage_usage",
    "memory": "triage_usage",
    "profile": "triage_profile",
    "calls": "triage_calls",
}
_MOST_WARNINGS = 500


@dataclass(frozen=True)
class _Process:
    """Each triple is CPU time, time on the clock, and peak memory."""

    pid: int
    parent: int
    began: tuple[float, float, float]
    ended: tuple[float, float, float]
    importing: tuple[float, float, float]
    compiling: tuple[float, float, float]
    queued: float
    children: float


def watchers(watch: str, site: str, file: Path) -> Guests:
    if not (module := _WATCHERS.get(watch)):
        return {}
    # In a virtualenv, Python reads each such file twice.
    start = f"{module!a} in sys.modules or __import__({module!a}).start({str(file)!a})"
    line = f"import sys; sys.path.append({str(HARNESS)!a}); {start}\n"
    return {f"{site}/{module}.pth": line.encode()}


def take_readings(
    watch: str, file: Path, launch: Launch, finished: Finished, storable: Callable[[str], str]
) -> Readings:
    events = read_events(file)

    def placed(frame: Frame) -> Frame:
        return launch.place(replace(frame, file=frame.file.rpartition("/site-packages/")[2]))

    warnings = [
        replace(each, message=storable(each.message), frames=tuple(map(placed, each.frames)))
        for each in checked(tuple[Raised, ...], events["warning"][:_MOST_WARNINGS]) or ()
    ]
    profile: dict[str, float] = defaultdict(float)
    for entries in checked(list[list[tuple[str, str, float]]], events["profile"]) or ():
        for path, function, seconds in entries:
            place = placed(Frame(path, 0, function)).file
            profile[f"{function} in {_short(place)}"] += seconds
    work, imports = (
        _usage(checked(list[_Process], events["usage"]) or (), finished, launch.is_python)
        if watch in ("slow", "memory")
        else (None, None)
    )
    return Readings(
        warnings=tuple(warnings),
        printed=finished.printed and storable(finished.printed),
        stacks=read_stacks(finished.output, placed) if watch == "hang" else (),
        work=work,
        imports=imports,
        profile=dict(profile),
        calls=tuple(sorted(set().union(*checked(list[list[tuple[str, int]]], events["calls"]) or ()))),
    )


def _short(file: str) -> str:
    """The standard library lies elsewhere on each machine."""
    before, _, inside = file.rpartition("/lib/python")
    return inside.partition("/")[2] if before and os.path.isabs(file) else file.removeprefix("./")


def _usage(processes: Sequence[_Process], finished: Finished, is_python: bool) -> tuple[Usage, Usage]:
    """Of the work, and of the imports. Neither has Python's own start and end, or compiling to bytecode."""
    pids = {each.pid for each in processes}
    main = processes[-1] if is_python and processes and processes[-1].parent not in pids else None
    starting = sum(each.began[0] + each.importing[0] for each in processes)
    importing = sum(each.importing[0] - each.compiling[0] for each in processes)
    queued = sum(each.queued for each in processes if each is not main)
    if main:
        cpu = main.ended[0] + main.children + finished.orphans_cpu
        elapsed, growth = main.ended[1] - main.began[1] - main.importing[1], main.importing[2]
        imports = Usage(importing, main.importing[1] - main.compiling[1], main.began[2] + growth)
    else:
        cpu, elapsed, growth = finished.cpu, finished.seconds - starting, 0
        imports = Usage(importing, importing, max((each.importing[2] for each in processes), default=0))
    return Usage(max(cpu - starting, 0), max(elapsed - queued, 0), finished.memory - growth), imports
