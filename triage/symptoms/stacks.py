"""Reads the stacks that faulthandler prints when a warden asks where each process is."""

import re
from collections import defaultdict
from collections.abc import Callable

from triage.model.observation import Frame, Stack

HEADING = re.compile(r"^\[where process (\d+) is\]\n", re.MULTILINE)
_THREAD = re.compile(r"^(?:Current t|T)hread (\w+).*\(most recent call first\):\n((?:  .*\n)*)", re.MULTILINE)
_FRAME = re.compile(r'^  File "(.*)", line (\d+|\?+) in (.*)$', re.MULTILINE)
_MOST_THREADS = 20


def read_stacks(log: str, place: Callable[[Frame], Frame]) -> tuple[tuple[Stack, ...], ...]:
    """For each thread, where it was at each look. The main thread of the first process comes first."""
    looks: dict[tuple[str, str], list[Stack]] = defaultdict(list)
    _, *parts = HEADING.split(log)
    for process, printed in zip(parts[::2], parts[1::2], strict=True):
        for thread, lines in reversed(_THREAD.findall(printed)):
            frames = [
                place(Frame(file, int(line) if line.isdecimal() else 0, function))
                for file, line, function in reversed(_FRAME.findall(lines))
                if "/probe/harness/" not in file
            ]
            looks[process, thread] += [tuple(frames)] * bool(frames)
    return tuple(tuple(each) for each in looks.values() if each)[:_MOST_THREADS]
