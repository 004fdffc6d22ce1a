"""Running a script that nobody vouches for, under bubblewrap."""

import os
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from packaging.requirements import Requirement

from triage.model.errors import BadInput, MachineFault
from triage.model.pins import name_of
from triage.model.settings import SandboxTable
from triage.model.subject import Command, Subject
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
_TOOLS_IN_OPT = ("cuda", "nvidia", "rocm", "intel", "hpcx")
_HOSTS = Path(__file__).with_name("hosts")
_ORIGINALS = "/originals"
_COPY_THEN_RUN = f'cp -RP --preserve=mode,timestamps {_ORIGINALS}/. "$1" && cd "$2" && shift 2 && exec "$@"'


def _base() -> list[str]:
    program, limiter = shutil.which("bwrap"), shutil.which("prlimit")
    if not (program and limiter):
        raise MachineFault(
            "The sandbox needs Linux, bubblewrap 0.8 or later and prlimit. Nothing was run without it."
        )
    command = [program, *_ISOLATION]
    for path in (*_SYSTEM, *(f"/etc/{name}" for name in _SYSTEM_FILES)):
        linked = path in _SYSTEM and os.path.islink(path)
        command += ["--symlink", os.readlink(path), path] if linked else ["--ro-bind-try", path, path]
    # Not all of /opt, where the bot itself may be installed with its secrets.
    tools = [f"/opt/{name}" for name in _TOOLS_IN_OPT] + os.environ.get("LD_LIBRARY_PATH", "").split(":")
    command += [word for path in tools if path.startswith("/opt/") for word in ("--ro-bind-try", path, path)]
    return [*command, "--dir", "/opt", "--hostname", "localhost", "--ro-bind", str(_HOSTS), "/etc/hosts"]


def folders_of(python: Path) -> list[Path]:
    """Its installation, under each name that its links go through. uv links 3.12 to the newest 3.12.x."""
    folders = [python.resolve().parent.parent]
    while python.is_symlink():
        python = Path(os.path.normpath(python.parent / python.readlink()))
        if python.parent.name == "bin" and (python.parent.parent / "lib").is_dir():
            folders += [python.parent.parent] * (python.parent.parent.resolve() == folders[0])
    return [
        each for each in dict.fromkeys(folders) if each != Path("/") and not str(each).startswith(_SYSTEM)
    ]


@cache
def check_sandbox() -> None:
    python = Path(getattr(sys, "_base_executable", sys.executable))
    mounts = [word for folder in folders_of(python) for word in ("--ro-bind", str(folder), str(folder))]
    command = [*_base(), *mounts, str(python.resolve()), "-IS", "-c", "pass"]
    trial = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if trial.returncode:
        raise MachineFault(
            f"The sandbox does not work here ({trial.stderr.strip()}). Nothing was run without it."
        )


def why_no_sandbox() -> str:
    try:
        check_sandbox()
    except MachineFault as why:
        return str(why)
    return ""


def check_confinable(subject: Subject) -> None:
    """Installing happens outside the sandbox, so nothing may be installed whose build would run the subject's code."""
    needs, uv = subject.needs, subject.needs.uv
    limits = (*uv.constraint_dependencies, *uv.override_dependencies, *uv.build_constraint_dependencies)
    # Its wheels are those that were built here.
    installed = replace(needs.installed, wheels={}).requirements() if needs.installed else ()
    for requirement in (*needs.requirements, *map(Requirement, (*limits, *installed))):
        if requirement.url:
            raise BadInput(
                f"{needs.where(name_of(requirement))}: a sandboxed script cannot install from an address."
            )
    if isinstance(subject.program, Command) and subject.program.projects:
        name = subject.program.projects[0].name
        raise BadInput(
            f"Building {name} would run its code outside the sandbox. If you trust it: {subject.command_line('bisect')}"
        )


def _places_of(hidden: Iterable[Path], seen: Sequence[Path]) -> list[Path]:
    """Where the sandbox would show those files, or the settings of a Python's pip, which may have a password."""
    settings = [folder / "pip.conf" for folder in (*seen, Path("/usr/local"))]
    files = {each.resolve() for each in (*hidden, *settings) if os.path.isfile(each)}
    return sorted(
        folder / file.relative_to(folder.resolve())
        for folder in seen
        for file in files
        if file.is_relative_to(folder.resolve())
    )


def sandboxed(
    command: Sequence[str | Path],
    limits: SandboxTable,
    *,
    scratch: Path,
    writable: Collection[Path],
    readable: Collection[Path],
    cards: Sequence[Gpu],
    start: Path | None = None,
    files: Path | None = None,
    hidden: Iterable[Path] = (),
) -> list[str]:
    """The command, seeing only the system, `readable`, and copies of `scratch` and `files` that are kept in memory.

    The files in `hidden` cannot be read, even where they lie in what it sees.
    """
    check_sandbox()
    wrapped = _base()
    for folder in ("/tmp", "/dev/shm"):
        wrapped += ["--size", str(limits.disk // 4), "--tmpfs", folder]
    for path in readable:
        wrapped += ["--ro-bind-try", str(path), str(path)]
    for path in _places_of(hidden, [Path("/usr"), *readable]):
        wrapped += ["--ro-bind", os.devnull, str(path)]
    wrapped += ["--size", str(limits.disk // 2), "--tmpfs", str(scratch)]
    for path in sorted(scratch.rglob("*")):
        mount = "--bind" if path in writable else "--ro-bind"
        if path.is_symlink():
            wrapped += ["--symlink", os.readlink(path), str(path)]
        else:
            wrapped += ["--dir", str(path)] if path.is_dir() else [mount, str(path), str(path)]
    if files:
        wrapped += ["--ro-bind", str(files), _ORIGINALS, "--size", str(limits.disk), "--tmpfs", str(files)]
        command = ["sh", "-c", _COPY_THEN_RUN, "sandbox", files, start or files, *command]
    if cards:
        for node in (
            "/dev/nvidiactl",
            "/dev/nvidia-uvm",
            "/dev/nvidia-uvm-tools",
            *(card.node for card in cards),
        ):
            wrapped += ["--dev-bind-try", node, node]
        wrapped += ["--ro-bind", "/sys", "/sys"]
    wrapped += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(files or start or scratch)]
    wrapped += [
        "prlimit",
        "--core=0",
        f"--fsize={limits.disk}",
        f"--nproc={limits.processes * _THREADS_PER_PROCESS}",
    ]
    return [*wrapped, *map(str, command)]
