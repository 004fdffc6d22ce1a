"""Imports heavy packages once, and then runs each command that it is asked for in a fork of itself.

    python triage_parent.py                        serves in the current folder, which holds `modules` and `barred`
    python -S triage_parent.py FOLDER FILE ARGS    stands in for `python FILE ARGS`, and ends as that does

The one who asks may be in another virtualenv, with the same releases of the imported packages.
"""

from __future__ import annotations

import array
import marshal
import os
import signal
import socket
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_exit = os._exit
_STREAMS = (0, 1, 2)


def ask(folder: str, arguments: list[str]) -> NoReturn:
    request = marshal.dumps((sys.executable, os.getcwd(), dict(os.environ), arguments))
    # A socket's whole path may be longer than an address can be.
    os.chdir(folder)
    with socket.socket(socket.AF_UNIX) as parent:
        try:
            parent.connect("socket")
            streams = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", _STREAMS))
            parent.sendmsg([b"."], [streams])
            parent.sendall(request)
            status = int(parent.recv(16))
        except (OSError, ValueError):  # The parent is gone. To be killed says that this is no outcome.
            status = signal.SIGKILL
    if os.WIFSIGNALED(status):
        if os.WTERMSIG(status) != signal.SIGKILL:
            signal.signal(os.WTERMSIG(status), signal.SIG_DFL)
        os.kill(os.getpid(), os.WTERMSIG(status))
    _exit(os.WEXITSTATUS(status))


class _Barred(BaseException):
    """Not an ImportError, or the importer would conclude that the package is missing."""


class _Bar:
    def __init__(self, names: list[str]) -> None:
        self._names = names

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._names:
            raise _Barred


def _import_all(given: dict[str, str]) -> None:
    """Without the modules that import the package under search. Those leave traces, so it then starts afresh."""
    import contextlib

    with open("modules") as modules, open("barred") as barred:
        wanted, bar = modules.read().split(), _Bar(barred.read().split())
    sys.meta_path.insert(0, bar)
    kept = []
    for name in wanted:
        with contextlib.suppress(_Barred):
            with contextlib.suppress(Exception, SystemExit):
                __import__(name)
            kept.append(name)
    sys.meta_path.remove(bar)
    if kept != wanted:
        with open("modules", "w") as modules:
            modules.write("\n".join(kept))
        os.execve(sys.executable, [sys.executable, __file__], given)


def serve() -> NoReturn:
    import gc

    given = dict(os.environ)
    _import_all(given)
    with open("loaded", "w") as listing:
        files = (vars(module).get("__file__") for module in _modules())
        listing.write("\n".join(file for file in files if isinstance(file, str)))
    set_by_imports = {name: value for name, value in os.environ.items() if given.get(name) != value}
    # Or each fork's first collection would copy every page that holds an object.
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    server = socket.socket(socket.AF_UNIX)
    server.bind("socket")
    server.listen()
    os.write(1, b"\nTRIAGE_SERVING\n")
    while True:
        asker = server.accept()[0]
        if not os.fork():
            server.close()
            _keep(asker, set_by_imports)
        asker.close()


def _modules() -> list[Any]:
    # Any attribute of a LazyLoader's module would make it load.
    listed = [each for each in list(sys.modules.values()) if type(each).__module__ != "importlib.util"]
    return [each for each in listed if issubclass(type(each), type(sys))]


def _keep(asker: socket.socket, set_by_imports: dict[str, str]) -> NoReturn:
    """Runs the command, and ends its processes when it ends or the one who asked does."""
    import contextlib
    import threading

    def end() -> None:
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)

    def end_when_left() -> None:
        with contextlib.suppress(OSError):
            asker.recv(1)
        end()

    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        streams = array.array("i", asker.recvmsg(1, socket.CMSG_LEN(4 * len(_STREAMS)))[1][0][2])
        with asker.makefile("rb") as request:
            python, folder, variables, arguments = marshal.load(request)
        child = os.fork()
        if not child:
            os.setpgid(0, 0)
            asker.close()
            for stream, number in zip(streams, _STREAMS):
                os.dup2(stream, number)
                os.close(stream)
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(variables, **set_by_imports)
            _move_to(python)
            _exit(_run(arguments))
        with contextlib.suppress(OSError):
            os.setpgid(child, child)
        threading.Thread(target=end_when_left, daemon=True).start()
        status = os.waitpid(child, 0)[1]
        end()
        asker.sendall(str(status).encode())
    finally:
        # A child that gets here failed before the command began, which is no outcome either.
        os.kill(os.getpid(), signal.SIGKILL)
        _exit(1)


def _move_to(python: str) -> None:
    """Has all that is not yet imported come from that interpreter's virtualenv."""
    import importlib
    import site

    old, new = sys.prefix, os.path.dirname(os.path.dirname(python))

    def moved(path: Any) -> Any:
        return new + path[len(old) :] if isinstance(path, str) and path.startswith(old + "/") else path

    for module in _modules():
        fields = vars(module)
        if "__file__" in fields:
            fields["__file__"] = moved(fields["__file__"])
        if type(fields.get("__path__")) is list:
            fields["__path__"][:] = map(moved, fields["__path__"])
    sys.prefix = sys.exec_prefix = new
    sys.executable, sys.path[:], site.PREFIXES[:] = python, map(moved, sys.path), [new]
    sys.path_importer_cache.clear()
    importlib.invalidate_caches()
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = None
    site.addsitepackages(set(sys.path))


def _run(arguments: list[str]) -> int:
    """As Python would, but without taking the modules apart at the end, which is slow."""
    import atexit
    import contextlib
    import threading

    module, status = type(sys)("__main__"), 0
    module.__file__ = arguments[0]
    sys.modules["triage_parent"] = sys.modules["__main__"]
    sys.modules["__main__"], sys.argv, sys.path[0] = module, arguments, os.path.dirname(arguments[0])
    try:
        with open(arguments[0], "rb") as file:
            code = compile(file.read(), arguments[0], "exec", dont_inherit=True)
        exec(code, vars(module))
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        if status and not isinstance(ending.code, int):
            print(ending.code, file=sys.stderr)
    except BaseException as error:
        status, sys.last_value = 1, error
        sys.excepthook(type(error), error, error.__traceback__)
    vars(threading)["_shutdown"]()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    return status & 255


if __name__ == "__main__":
    if sys.argv[1:]:
        ask(sys.argv[1], sys.argv[2:])
    serve()
