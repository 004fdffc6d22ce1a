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

_PR_SET_CHILD_SUBREAPER = 36
_BETWEEN_MEASUREMENTS = 0.02


def _adopt_orphans() -> None:
    """Have daemons that leave the process group become our children rather than init's."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _children() -> list[int]:
    found = []
    for entry in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        try:
            with open(f"/proc/{entry}/stat", "rb") as stat:
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        if parent == os.getpid():
            found.append(int(entry))
    return found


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
            return
        for child in _children():
            _kill(child)
        time.sleep(0.001)


def _excess(most_bytes: int, most_processes: int) -> str | None:
    """Resource limits bind each process alone, and root not at all, so the tree is measured."""
    unread, processes, used = [str(os.getpid())], 0, 0
    while unread:
        pid = unread.pop()
        try:
            with open(f"/proc/{pid}/statm") as sizes:
                _, resident, file_backed = map(int, sizes.read().split()[:3])
            for task in os.listdir(f"/proc/{pid}/task"):
                with open(f"/proc/{pid}/task/{task}/children") as children:
                    unread += children.read().split()
        except (OSError, ValueError):
            continue
        processes += 1
        used += (resident - file_backed) * os.sysconf("SC_PAGE_SIZE")
        if processes + len(unread) > most_processes:
            return "processes"
    return "memory" if used > most_bytes else None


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
    _adopt_orphans()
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
