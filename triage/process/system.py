"""All that is asked of the operating system in a way that only Linux offers, each with a portable way beside it.

The warden loads this without site-packages, so Linux's ways need none. TRIAGE_PORTABLE=1 takes the others on Linux too.
"""

import os
import sys

IS_LINUX = sys.platform == "linux" and not os.environ.get("TRIAGE_PORTABLE")
MARK = "TRIAGE_WARDEN"
"""Without a way to adopt orphans, they are known by this variable, which they inherit."""
_PR_SET_CHILD_SUBREAPER = 36
_NETWORK_FILE_SYSTEMS = (
    "nfs",
    "cifs",
    "smb",
    "lustre",
    "gpfs",
    "beegfs",
    "ceph",
    "afs",
    "9p",
    "panfs",
    "wekafs",
    "fuse.",
)


def prepare_to_adopt() -> None:
    """Imports what `adopt_orphans` and `strays` need, once for all of a process's forks."""
    __import__("ctypes" if IS_LINUX else "psutil")


def adopt_orphans() -> dict[str, str]:
    """Has daemons that leave the process group stay within reach. Returns the variables that they need for it."""
    if IS_LINUX:
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        return {}
    os.environ[MARK] = f"{os.getpid()}-{os.urandom(4).hex()}"
    return {MARK: os.environ[MARK]}


def strays() -> list[int]:
    """The running processes that this one started or adopted."""
    if not IS_LINUX:
        import psutil

        marked = (each.info for each in psutil.process_iter(["pid", "environ", "status"], ad_value={}))
        return [
            each["pid"]
            for each in marked
            if each["environ"].get(MARK) == os.environ[MARK]
            and each["status"] != "zombie"
            and each["pid"] != os.getpid()
        ]
    found = []
    for entry in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{entry}/stat", "rb") as stat:
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue
        if parent == os.getpid():
            found.append(int(entry))
    return found


def tree(most: int) -> list[int]:
    """This process and its descendants, parents first. The listing stops once there are more than `most`."""
    if not IS_LINUX:
        import psutil

        return [os.getpid(), *(each.pid for each in psutil.Process().children(recursive=True))][: most + 1]
    found = [os.getpid()]
    for pid in found:
        if len(found) > most:
            break
        try:
            tasks = os.listdir(f"/proc/{pid}/task")
        except OSError:
            continue
        found += [
            int(child) for task in tasks for child in _read(f"/proc/{pid}/task/{task}/children").split()
        ]
    return found


def memory_of(pid: int, *, share: bool = False) -> int:
    """Its bytes without mapped files, or with `share`, its share of all the pages that it holds."""
    if not IS_LINUX:
        import psutil

        try:
            return psutil.Process(pid).memory_info().rss
        except psutil.Error:
            return 0
    if share and (fields := _read(f"/proc/{pid}/smaps_rollup").split()) and "Pss:" in fields:
        return int(fields[fields.index("Pss:") + 1]) * 1024
    _, resident, file_backed = map(int, (_read(f"/proc/{pid}/statm") or "0 0 0").split()[:3])
    return (resident - file_backed) * os.sysconf("SC_PAGE_SIZE")


def out_of_memory_kills() -> int:
    """Elsewhere there is no count, and such a kill is treated as any signal from outside."""
    fields = _read("/proc/vmstat").split()
    return int(fields[fields.index("oom_kill") + 1]) if "oom_kill" in fields else 0


def gpu_minor_number(bus: str) -> str | None:
    facts = _read(f"/proc/driver/nvidia/gpus/{bus[-12:].lower()}/information")
    return next(iter(facts.partition("Device Minor:")[2].split()), None)


def is_on_a_network_disk(path: str) -> bool:
    if IS_LINUX:
        mounts = [line.split()[1:3] for line in _read("/proc/self/mounts").splitlines()]
    else:
        import psutil

        mounts = [[each.mountpoint, each.fstype] for each in psutil.disk_partitions(all=True)]
    path = f"{os.path.realpath(path)}/"
    above = [
        (len(at), n, kind) for n, (at, kind) in enumerate(mounts) if path.startswith(f"{at.rstrip('/')}/")
    ]
    return bool(above) and max(above)[2].startswith(_NETWORK_FILE_SYSTEMS)


def _read(path: str) -> str:
    try:
        with open(path if IS_LINUX else os.devnull, errors="replace") as file:
            return file.read()
    except OSError:
        return ""
