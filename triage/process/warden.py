"""Runs one command, and ends everything that it started.

    python -I -S warden.py LIFELINE_FD STATUS_FD SECONDS BYTES PROCESSES SCRATCH COMMAND...

BYTES and PROCESSES limit the whole tree, unless they are 0.

This is a process of its own so that it outlives a coordinator that gets SIGKILL: the lifeline, a
pipe, then closes, and the warden clears up. It imports little, since every probe waits for it.
"""

import os
import select
import signal
import sys
import time

_BETWEEN_MEASUREMENTS = 0.02

# Python was started without the folders that hold this file and psutil.
sys.path += filter(
    None, [os.path.dirname(__file__), *os.environ.pop("TRIAGE_WARDEN_PATH", "").split(os.pathsep)]
)
import system  # type: ignore[import-not-found]  # noqa: E402


def _kill(pid: int) -> None:
    try:  # noqa: SIM105  # contextlib costs more to import than the rest of this file.
        os.kill(pid, signal.SIGKILL)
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
    processes, used = system.tree_size(most_processes)
    return "processes" if processes > most_processes else "memory" if used > most_bytes else None


def _wait(leader: int, lifeline: int, wakeup: int, seconds: float, limits: list[int]) -> str:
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
        ready = select.select(
            [lifeline, wakeup], [], [], _BETWEEN_MEASUREMENTS if all(limits) else remaining
        )[0]
        if lifeline in ready or (ready and set(os.read(wakeup, 4096)) != {signal.SIGCHLD}):
            return "abandoned"


def main() -> None:
    lifeline, status = int(sys.argv[1]), int(sys.argv[2])
    seconds, limits = float(sys.argv[3]), [int(limit) for limit in sys.argv[4:6]]
    scratch, command = sys.argv[6], sys.argv[7:]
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
    ending = "abandoned"
    try:
        os.write(status, f"{leader} ".encode())
        ending = _wait(leader, lifeline, wakeup, seconds, limits)
    finally:
        _end_tree(leader)
        if ending == "abandoned":
            import shutil

            shutil.rmtree(scratch, ignore_errors=True)
    os.write(status, ending.encode())


if __name__ == "__main__":
    main()
