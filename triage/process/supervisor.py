"""Starts commands under a warden, collects their output, and can stop them all at once."""

import contextlib
import marshal
import os
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from triage.model.errors import MachineFault
from triage.process.cancellation import check_cancelled, on_cancel
from triage.process.system import IS_LINUX

_WARDEN = Path(__file__).with_name("warden.py")
_PORTABLE = {} if IS_LINUX else {"TRIAGE_PORTABLE": "1", "TRIAGE_WARDEN_PATH": os.pathsep.join(sys.path)}
_HEAD_BYTES = 16 * 1024
_TAIL_BYTES = 112 * 1024
_PRINTED_BYTES = 10**6


class Stopped(Exception):
    """The command was given up because the whole run is ending."""


class OverLimit(Exception):
    """The command's process tree was ended for using too much `memory`, or too many `processes`."""


@dataclass(frozen=True)
class Finished:
    exit_status: int | None
    """Negative for a signal, and None when the time ran out."""
    output: str
    seconds: float
    cpu: float = 0
    orphans_cpu: float = 0
    """The part of it that went to processes which nobody waited for."""
    memory: float = 0
    """The peak, in megabytes."""
    printed: str | None = None
    """The standard output, if it was kept apart from `output`."""


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="triage-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


class _CappedOutput:
    def __init__(self, head_bytes: int = _HEAD_BYTES) -> None:
        self._head_bytes = head_bytes
        self._head = b""
        self._tail = b""
        self._size = 0

    def add(self, chunk: bytes) -> None:
        room = self._head_bytes - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-_TAIL_BYTES:]
        self._size += len(chunk)

    def __str__(self) -> str:
        dropped = self._size - len(self._head) - len(self._tail)
        gap = f"\n[{dropped:,} bytes left out]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace").replace("\0", "\ufffd")


class _Warden:
    """The process that forks a guard for each command. It is started when the first is due."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._requests: socket.socket | None = None
        self._sending = threading.Lock()

    def send(self, descriptors: Sequence[int]) -> None:
        with self._sending:
            if not (self._requests and self._process and self._process.poll() is None):
                self._requests, theirs = socket.socketpair()
                with theirs:
                    self._process = subprocess.Popen(
                        [sys.executable, "-I", "-S", "-B", str(_WARDEN), str(theirs.fileno())],
                        cwd="/",
                        env=_PORTABLE,
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                        pass_fds=[theirs.fileno()],
                        # Ctrl-C must not reach a command, or its KeyboardInterrupt would look like a result.
                        start_new_session=True,
                    )
            socket.send_fds(self._requests, [b"."], descriptors)

    def close(self) -> None:
        with self._sending:
            if self._requests and self._process:
                self._requests.close()
                self._process.wait()


class Supervisor:
    def __init__(self) -> None:
        self._stopped = threading.Event()
        # Every guard watches this pipe. Nothing is written to it: it closes, or this process dies.
        self._lifeline, self._holder = os.pipe()
        self._closing = threading.Lock()
        self._warden = _Warden()

    def stop(self) -> None:
        with self._closing:
            if not self._stopped.is_set():
                self._stopped.set()
                os.close(self._holder)

    def close(self) -> None:
        self.stop()
        self._warden.close()
        os.close(self._lifeline)

    def pause(self, seconds: float = 0) -> None:
        """Sleep, unless the run is ending."""
        if self._stopped.wait(seconds):
            raise Stopped

    @contextlib.contextmanager
    def holding(self, path: Path) -> Iterator[None]:
        """A lock between processes, whose wait ends when the run does."""
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path)
        while True:
            try:
                lock.acquire(blocking=False)
                break
            except Timeout:
                self.pause(0.05)
        try:
            yield
        finally:
            lock.release()

    def run(
        self,
        command: Sequence[str | Path],
        *,
        scratch: Path,
        env: Mapping[str, str],
        seconds: float,
        cwd: Path | None = None,
        memory: int = 0,
        processes: int = 0,
        watch: Callable[[bytes], None] = lambda chunk: None,
        closely: str = "",
        cancellable: bool = False,
    ) -> Finished:
        """Run to the end, with no standard input. `scratch` is removed if this process dies first.

        `closely` may be `output`, to keep that apart, `memory`, to add up all processes', or `hang`, to get stacks.
        A command that is `cancellable` ends when the work that started it is cancelled.
        """
        self.pause()
        began = time.monotonic()
        # As bytes, since the warden's locale may encode text in another way.
        request = (
            list(map(os.fsencode, command)),
            os.fsencode(cwd or scratch),
            {os.fsencode(name): os.fsencode(value) for name, value in env.items()},
            seconds,
            [int(memory), processes],
            closely,
            os.fsencode(scratch),
        )
        logged, printed = _CappedOutput(), _CappedOutput(_PRINTED_BYTES)
        with contextlib.ExitStack() as stack:
            line, pipes = self._connect(stack, [printed, logged] if closely == "output" else [logged])
            line.sendall(marshal.dumps(request))
            if cancellable:
                stack.enter_context(on_cancel(partial(_hang_up, line)))
            report = _collect(pipes, line.fileno(), watch)
        output, (leader, ending, *used) = str(logged), report.split(" ") if report else ("", "")
        if ending in ("", "abandoned"):
            self.pause()
            if leader and not ending:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(int(leader), signal.SIGKILL)
            if cancellable:
                check_cancelled()
            reason = output.strip().rpartition("\n")[2] if not leader else "its supervisor was killed"
            raise MachineFault(f"Could not run {command[0]}: {reason}.")
        if ending in ("memory", "processes"):
            raise OverLimit(ending)
        cpu, orphans_cpu, peak = map(float, used)
        return Finished(
            None if ending == "timeout" else int(ending),
            output,
            time.monotonic() - began,
            cpu,
            orphans_cpu,
            peak / 10**6,
            str(printed) if closely == "output" else None,
        )

    def _connect(
        self, stack: contextlib.ExitStack, outputs: Sequence[_CappedOutput]
    ) -> tuple[socket.socket, dict[int, _CappedOutput]]:
        """The line to a new guard, and a pipe for each output. With only one, it takes both streams."""
        with contextlib.ExitStack() as theirs:
            line, far_end = socket.socketpair()
            stack.enter_context(line)
            theirs.enter_context(far_end)
            pipes, inlets = {}, []
            for output in outputs:
                outlet, inlet = os.pipe()
                stack.callback(os.close, outlet)
                theirs.callback(os.close, inlet)
                pipes[outlet] = output
                inlets.append(inlet)
            self._warden.send([far_end.fileno(), self._lifeline, inlets[0], inlets[-1]])
        return line, pipes


def _hang_up(line: socket.socket) -> None:
    with contextlib.suppress(OSError):  # The guard may have ended just now.
        line.shutdown(socket.SHUT_WR)


def _collect(outputs: Mapping[int, _CappedOutput], status_fd: int, watch: Callable[[bytes], None]) -> str:
    """Read until the guard ends, not until the output does: a stray process may hold that open."""
    report, ended = b"", None
    with selectors.DefaultSelector() as selector:
        for descriptor in (*outputs, status_fd):
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map() and (events := selector.select(0 if ended else None)):
            for key, _ in events:
                chunk = os.read(key.fd, 1 << 20)
                if not chunk:
                    selector.unregister(key.fd)
                    if key.fd == status_fd:
                        ended = time.monotonic()
                elif key.fd == status_fd:
                    report += chunk
                else:
                    watch(chunk)
                    outputs[key.fd].add(chunk)
            if ended and time.monotonic() > ended + 1:
                break
    return report.decode()
