"""Runs one command, and ends everything that it started.

    python -I -S warden.py LIFELINE_FD STATUS_FD SECONDS BYTES PROCESSES CLOSELY SCRATCH COMMAND...

BYTES and PROCESSES limit the whole tree, unless they are 0. CLOSELY is as in `Supervisor.run`.

This is a process of its own so that it outlives a coordinator that gets SIGKILL: the lifeline, a
pipe, then closes, and the warden clears up. It imports little, since every probe waits for it.
"""

import os
import resource
import select
import signal
import sys
import time

_BETWEEN_MEASUREMENTS = 0.02
_LOOKS = 8
_MOST_LOOKED_AT = 8
_MOST_MEASURED = 1000
_BYTES_IN_RUSAGE = 1 if sys.platform == "darwin" else 1024

# Python was started without the folders that hold this file and psutil.
sys.path += filter(
    None, [os.path.dirname(__file__), *os.environ.pop("TRIAGE_WARDEN_PATH", "").split(os.pathsep)]
)
import system  # type: ignore[import-not-found]  # noqa: E402


def _kill(pid: int, number: int = signal.SIGKILL) -> None:
    try:  # noqa: SIM105  # contextlib costs more to import than the rest of this file.
        os.kill(pid, number)
    except (ProcessLookupError, PermissionError):
        pass


def _end_tree(leader: int) -> None:
    _kill(-leader)
    while True:
        try:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
        except ChildProcessError:
            if system.IS_LINUX or not system.strays():
                return
        for child in system.strays():
            _kill(child)
        time.sleep(0.001)


def _excess(most_bytes: int, most_processes: int) -> str | None:
    """Resource limits bind each process alone, and root not at all, so the tree is measured."""
    tree = system.tree(most_processes)
    if len(tree) > most_processes:
        return "processes"
    return "memory" if sum(map(system.memory_of, tree)) > most_bytes else None


def _ask_for_stacks() -> None:
    """Several times, since a busy loop is elsewhere at each look. A process with no handler ignores the signal."""
    for _ in range(_LOOKS):
        for pid in system.tree(_MOST_LOOKED_AT)[1 : _MOST_LOOKED_AT + 1]:
            os.write(2, f"\n[where process {pid} is]\n".encode())
            _kill(pid, signal.SIGURG)
            time.sleep(_BETWEEN_MEASUREMENTS)


def _cpu_of_children() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def _wait(leader: int, lifeline: int, wakeup: int, seconds: float, limits: list[int], peak: list[int]) -> str:
    """If `peak` is not empty, it gets the most memory that several processes held together."""
    deadline = time.monotonic() + seconds
    while True:
        pid, status = os.waitpid(leader, os.WNOHANG)
        if pid:
            return str(os.waitstatus_to_exitcode(status))
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            return "timeout"
        if all(limits) and (excess := _excess(*limits)):
            return excess
        if peak and len(tree := system.tree(_MOST_MEASURED)[1:]) > 1:
            peak[0] = max(peak[0], sum(system.memory_of(pid, share=True) for pid in tree))
        pause = _BETWEEN_MEASUREMENTS if peak or all(limits) else remaining
        ready = select.select([lifeline, wakeup], [], [], pause)[0]
        if lifeline in ready or (ready and set(os.read(wakeup, 4096)) != {signal.SIGCHLD}):
            return "abandoned"


def main() -> None:
    lifeline, status = int(sys.argv[1]), int(sys.argv[2])
    seconds, limits = float(sys.argv[3]), [int(limit) for limit in sys.argv[4:6]]
    closely, scratch, *command = sys.argv[6:]
    os.set_inheritable(status, False)
    system.adopt_orphans()
    wakeup, notifier = os.pipe()
    os.set_blocking(notifier, False)
    signal.set_wakeup_fd(notifier)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    # A low number, because select() cannot watch one above 1023.
    inherited, lifeline = lifeline, os.dup(lifeline)
    os.close(inherited)
    leader = os.posix_spawn(command[0], command, os.environ, setpgroup=0, setsigdef=[signal.SIGPIPE])
    ending, peak = "abandoned", [0] * (closely == "memory")
    try:
        os.write(status, f"{leader} ".encode())
        ending = _wait(leader, lifeline, wakeup, seconds, limits, peak)
        if ending == "timeout" and closely == "hang":
            _ask_for_stacks()
        waited_for = _cpu_of_children()
    finally:
        _end_tree(leader)
        if ending == "abandoned":
            import shutil

            shutil.rmtree(scratch, ignore_errors=True)
    cpu, largest = _cpu_of_children(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    os.write(status, f"{ending} {cpu} {cpu - waited_for} {max([largest * _BYTES_IN_RUSAGE, *peak])}".encode())


if __name__ == "__main__":
    main()
