"""Runs the `triage` command in a fork of a process that has imported it.

Imports take over a second, and the tests run the command more than a thousand times. The fork gets its own
arguments, folder, variables and standard streams, and ends as any Python program does.
"""

import gc
import importlib
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from functools import cache
from pathlib import Path

# These are read while Python or a module starts, so a fork would not see them.
_READ_AT_START = ("PYTHON", "LC_", "TZ", "TRIAGE_PORTABLE", "LD_PRELOAD")
# These read the environment when they are imported, or are seldom needed.
_NOT_PRELOADED = (
    "triage.__main__",
    "triage.cluster.",
    "triage.bot.server",
    "triage.process.warden",
)
_LIBRARIES = (
    "alembic.command",
    "alembic.ddl.sqlite",
    "bs4",
    "httpcore",
    "httpx",
    "pypi_simple",
    "sqlalchemy.dialects.sqlite",
)
_sending = threading.Lock()


def can_fork(variables):
    is_usual = variables.get("LANG") == "C.UTF-8" and not any(
        name.startswith(_READ_AT_START) for name in variables
    )
    return is_usual and sys.platform == "linux"


def run_forked(arguments, folder, variables, given, seconds):
    with ExitStack() as stack:
        streams = [stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8")) for _ in range(3)]
        streams[0].write(given)
        streams[0].seek(0)
        ours, theirs = map(stack.enter_context, socket.socketpair())
        with _sending:
            socket.send_fds(_server(), [b"."], [theirs.fileno(), *(each.fileno() for each in streams)])
        theirs.close()
        ours.settimeout(seconds)
        with ours.makefile("rw") as line:
            print(json.dumps([arguments, str(folder), variables]), file=line, flush=True)
            pid = int(line.readline())
            try:
                status = int(line.readline())
            except BaseException:
                os.kill(pid, signal.SIGKILL)
                raise
        for stream in streams:
            stream.seek(0)
        return subprocess.CompletedProcess(arguments, status, streams[1].read(), streams[2].read())


@cache
def _server():
    """It ends when this process does, and so closes the socket."""
    ours, theirs = socket.socketpair()
    kept = {
        name: os.environ[name]
        for name in ("LD_LIBRARY_PATH", "COVERAGE_PROCESS_CONFIG")
        if name in os.environ
    }
    with theirs:
        _server.process = subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            env=kept | {"LANG": "C.UTF-8", "HOME": "/nonexistent"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )
    return ours


def stop_server():
    """Coverage is written when the server ends, which must be before it is added up."""
    if _server.cache_info().currsize:
        _server().close()
        _server.process.wait()
        _server.cache_clear()


def _preload():
    import triage

    for module in pkgutil.walk_packages(triage.__path__, "triage."):
        if not module.name.startswith(_NOT_PRELOADED):
            importlib.import_module(module.name)
    for name in _LIBRARIES:
        importlib.import_module(name)
    _warm_up()
    gc.freeze()


def _warm_up():
    """What every command would build anew: the readers of its JSON, and the bundled catalogue's entries."""
    from triage.model.finding import Finding, adapter
    from triage.store import catalogue

    adapter(Finding)
    folder = catalogue.Catalogue(Path("no/database")).folder
    read = catalogue.from_entry
    bundled = {path: read(json.loads(path.read_bytes()), path) for path in folder.glob("*.json")}
    catalogue.from_entry = lambda document, path: bundled.get(path) or read(document, path)


def _serve(requests):
    """Returns True in each fork that is to run the command, and False in the server once it is closed."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(requests, 1, 4)[1]:
        if os.fork() == 0:
            requests.close()
            _become_the_command(*descriptors)
            return True
        for descriptor in descriptors:
            os.close(descriptor)
    return False


def _become_the_command(reply, *streams):
    """One fork stays behind, to report how the other ends."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with socket.socket(fileno=reply) as connection, connection.makefile("rw") as line:
        arguments, folder, variables = json.loads(line.readline())
        if pid := os.fork():
            try:
                print(pid, file=line, flush=True)
                print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), file=line, flush=True)
            finally:
                os._exit(0)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    tempfile.tempdir = None
    sys.argv[:] = ["triage", *arguments]


if __name__ == "__main__":
    _preload()
    if _serve(socket.socket(fileno=int(sys.argv[1]))):
        from triage.cli import main

        main()
