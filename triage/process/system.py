"""All that is asked of the operating system in a way that only Linux offers, each with a portable way beside it.

The warden loads this for every probe, so Linux's ways import nothing. TRIAGE_PORTABLE=1 takes the others on Linux too.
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


def adopt_orphans() -> None:
    """Has daemons that leave the process group stay within reach."""
    if IS_LINUX:
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    else:
        os.environ[MARK] = f"{os.getpid()}-{os.urandom(4).hex()}"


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


def tree_size(most_processes: int) -> tuple[int, int]:
    """This process and its descendants: how many, counted until there are too many, and their bytes of memory."""
    if not IS_LINUX:
        import psutil

        tree, used = [psutil.Process(), *psutil.Process().children(recursive=True)], 0
        for process in tree[: most_processes + 1]:
            try:
                used += process.memory_info().rss
            except psutil.Error:
                continue
        return len(tree), used
    unread, processes, used = [str(os.getpid())], 0, 0
    while unread and processes + len(unread) <= most_processes:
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
    return processes + len(unread), used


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
