"""Running a script that nobody vouches for, under bubblewrap."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from triage.model.errors import MachineFault
from triage.model.settings import SandboxTable
from triage.probe.devices import Gpu

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"),
)
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Not all of /etc, which holds index passwords and the like.
_SYSTEM_FILES = ("ld.so.cache", "alternatives", "localtime", "passwd", "group", "mime.types", "ssl/certs")
# RLIMIT_NPROC counts threads, of which a numerical library starts one for each core.
_THREADS_PER_PROCESS = 16


def _base() -> list[str]:
    program, limiter = shutil.which("bwrap"), shutil.which("prlimit")
    if not (program and limiter):
        raise MachineFault(
            "The sandbox needs bubblewrap 0.8 or later and prlimit. Nothing was run without it."
        )
    command = [program, *_ISOLATION]
    for path in (*_SYSTEM, *(f"/etc/{name}" for name in _SYSTEM_FILES)):
        linked = path in _SYSTEM and os.path.islink(path)
        command += ["--symlink", os.readlink(path), path] if linked else ["--ro-bind-try", path, path]
    return command


@cache
def check_sandbox() -> None:
    trial = subprocess.run([*_base(), "true"], capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if trial.returncode:
        raise MachineFault(
            f"The sandbox does not work here ({trial.stderr.strip()}). Nothing was run without it."
        )


def sandboxed(
    command: Sequence[str | Path],
    limits: SandboxTable,
    *,
    scratch: Path,
    report: Path,
    readable: Iterable[Path],
    cards: Sequence[Gpu],
) -> list[str]:
    """The command, seeing only the system, `readable`, and a copy of `scratch` that is kept in memory."""
    check_sandbox()
    wrapped = _base()
    for folder in ("/tmp", "/dev/shm"):
        wrapped += ["--size", str(limits.disk // 4), "--tmpfs", folder]
    for path in readable:
        wrapped += ["--ro-bind", str(path), str(path)]
    wrapped += ["--size", str(limits.disk // 2), "--tmpfs", str(scratch)]
    for path in sorted(scratch.rglob("*")):
        mount = "--bind" if path == report else "--ro-bind"
        wrapped += ["--dir", str(path)] if path.is_dir() else [mount, str(path), str(path)]
    if cards:
        for node in (
            "/dev/nvidiactl",
            "/dev/nvidia-uvm",
            "/dev/nvidia-uvm-tools",
            *(card.node for card in cards),
        ):
            wrapped += ["--dev-bind-try", node, node]
        wrapped += ["--ro-bind", "/sys", "/sys"]
    wrapped += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(scratch / "work")]
    wrapped += [
        "prlimit",
        "--core=0",
        f"--fsize={limits.disk}",
        f"--nproc={limits.processes * _THREADS_PER_PROCESS}",
    ]
    return [*wrapped, *map(str, command)]
