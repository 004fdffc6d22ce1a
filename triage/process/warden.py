"""Runs commands, and ends everything that they started.

    python -I -S warden.py REQUESTS_FD

The coordinator sends four descriptors for each command: a line, the lifeline, and the command's two outputs. A fork
of this process reads the command from the line, watches over it, and writes back how it ended. Forking spares each
command the start of another Python.

These are processes of their own so that they outlive a coordinator that gets SIGKILL. The lifeline, a pipe, then
closes, and each fork clears up. Closing a line gives up that one command.
"""

import marshal
import os
import resource
import select
import signal
import socket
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


def _wait(
    leader: int, lines: list[int], wakeup: int, seconds: float, limits: list[int], peak: list[int]
) -> str:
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
        ready = select.select([*lines, wakeup], [], [], pause)[0]
        if not set(ready).isdisjoint(lines) or (ready and set(os.read(wakeup, 4096)) != {signal.SIGCHLD}):
            return "abandoned"


def _watch_over(line: int, lifeline: int) -> None:
    """`limits` are the bytes and processes of the whole tree, or 0. `closely` is as in `Supervisor.run`."""
    with open(line, "rb", closefd=False) as request:
        command, folder, variables, seconds, limits, closely, scratch = marshal.load(request)
    variables |= system.adopt_orphans()
    wakeup, notifier = os.pipe()
    os.set_blocking(notifier, False)
    signal.set_wakeup_fd(notifier)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    os.chdir(folder)
    leader = os.posix_spawn(command[0], command, variables, setpgroup=0, setsigdef=[signal.SIGPIPE])
    ending, peak = "abandoned", [0] * (closely == "memory")
    try:
        os.write(line, f"{leader} ".encode())
        ending = _wait(leader, [line, lifeline], wakeup, seconds, limits, peak)
        if ending == "timeout" and closely == "hang":
            _ask_for_stacks()
        waited_for = _cpu_of_children()
    finally:
        _end_tree(leader)
        if ending == "abandoned":
            import shutil

            shutil.rmtree(scratch, ignore_errors=True)
    cpu, largest = _cpu_of_children(), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    os.write(line, f"{ending} {cpu} {cpu - waited_for} {max([largest * _BYTES_IN_RUSAGE, *peak])}".encode())


def _serve_one(line: int, lifeline: int, stdout: int, stderr: int) -> None:
    try:
        os.dup2(stdout, 1)
        os.dup2(stderr, 2)
        for descriptor in (line, lifeline, stdout, stderr):
            os.set_inheritable(descriptor, False)
        _watch_over(line, lifeline)
    except Exception as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(0)


def main() -> None:
    requests = socket.socket(fileno=int(sys.argv[1]))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    system.prepare_to_adopt()
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if os.fork() == 0:
            requests.close()
            _serve_one(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


if __name__ == "__main__":
    main()
