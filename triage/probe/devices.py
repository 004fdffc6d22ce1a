"""The machine's GPUs, and giving each to one probe at a time."""

import csv
import fcntl
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from triage.model.cause import Cause, Unavailable
from triage.model.errors import MachineFault
from triage.model.observation import Observation
from triage.process.system import gpu_minor_number

_FIELDS = "index,uuid,name,driver_version,compute_cap,pci.bus_id,memory.used,memory.total"
_OUT_OF_MEMORY = re.compile(r"out of memory|CUBLAS_STATUS_ALLOC_FAILED|busy or unavailable", re.IGNORECASE)
# An idle card shows a few hundred MiB in use, for the driver or a desktop.
_IDLE_SHARE = 0.05
_BETWEEN_LOOKS = 0.1


@dataclass(frozen=True)
class Gpu:
    index: str
    uuid: str
    model: str
    driver: str
    capability: str
    bus: str
    occupied: bool
    megabytes_used: float = 0

    def __str__(self) -> str:
        return f"{self.model}, driver {self.driver}, compute capability {self.capability}"

    @property
    def node(self) -> str:
        """Its file in /dev, whose number need not be its index."""
        return f"/dev/nvidia{gpu_minor_number(self.bus) or self.index}"


def _listing(program: str) -> str:
    """A driver before 510 does not know `compute_cap`, so the index stands in that column."""
    for fields in (_FIELDS, _FIELDS.replace("compute_cap", "index")):
        command = [program, f"--query-gpu={fields}", "--format=csv,noheader,nounits"]
        try:
            asked = subprocess.run(command, text=True, timeout=60, capture_output=True)
        except (OSError, subprocess.SubprocessError) as error:
            raise MachineFault(f"nvidia-smi does not run ({error}).") from error
        if not asked.returncode:
            return asked.stdout
    raise MachineFault(f"nvidia-smi says: {' '.join((asked.stdout + asked.stderr).split())[:200]}")


def why_no_gpus() -> str:
    visible, program = os.environ.get("CUDA_VISIBLE_DEVICES"), shutil.which("nvidia-smi")
    try:
        listed = bool(program and visible != "" and _listing(program).strip())
    except MachineFault as why:
        return str(why)
    if listed and "MIG-" in (visible or ""):
        return "CUDA_VISIBLE_DEVICES names a MIG slice, and only whole cards are supported."
    if listed or visible == "":
        return f"CUDA_VISIBLE_DEVICES={visible} leaves no card."
    return "nvidia-smi lists no card." if program else "nvidia-smi is not installed."


def find_gpus() -> list[Gpu]:
    """Those that CUDA_VISIBLE_DEVICES leaves, read as CUDA reads it: up to the first entry that fits none."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible == "" or not (program := shutil.which("nvidia-smi")):
        return []
    try:
        listing = _listing(program)
    except MachineFault:
        return []
    gpus = [
        Gpu(
            row[0],
            row[1],
            row[2],
            row[3],
            row[4] if "." in row[4] else "unknown",
            row[5],
            _is_occupied(row[6], row[7]),
            int(row[6]) * 2**20 / 10**6 if row[6].isdecimal() else 0,
        )
        for row in csv.reader(listing.splitlines(), skipinitialspace=True)
        if len(row) == 8
    ]
    if visible is None:
        return gpus
    chosen = []
    for name in map(str.strip, visible.split(",")):
        named = [
            gpu
            for gpu in gpus
            if gpu.index == name or (name.startswith("GPU-") and gpu.uuid.startswith(name))
        ]
        if len(named) != 1 or named[0] in chosen:
            break
        chosen += named
    return chosen


def _is_occupied(used: str, total: str) -> bool:
    return used.isdecimal() and total.isdecimal() and int(used) > _IDLE_SHARE * int(total)


@contextmanager
def reserve(gpus: Sequence[Gpu], count: int, pause: Callable[[float], None]) -> Iterator[list[Gpu]]:
    """Waits for that many cards. The locks are the machine's, so processes with other caches obey them too."""
    if count > len(gpus):
        raise Unavailable(
            Cause.NO_GPU, f"needs {count} GPU{'s' * (count > 1)}, and this machine offers {len(gpus)}"
        )
    while True:
        # All or none, or two probes that each hold half of what they need would wait for ever.
        with ExitStack() as held:
            taken: list[Gpu] = []
            for gpu in sorted(gpus, key=lambda gpu: gpu.occupied):
                with suppress(BlockingIOError):
                    if len(taken) < count:
                        held.callback(os.close, descriptor := _open_lock(gpu))
                        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        taken.append(gpu)
            if len(taken) == count:
                yield taken
                return
        pause(0.05 + os.urandom(1)[0] / 5000)


def _open_lock(gpu: Gpu) -> int:
    """Only for reading, since in a shared folder another user's file may be neither written nor made again."""
    path = Path(tempfile.gettempdir()) / f"version-triage-{gpu.uuid}.lock"
    with suppress(FileExistsError):
        os.fchmod(descriptor := os.open(path, os.O_RDONLY | os.O_CREAT | os.O_EXCL), 0o666)
        return descriptor
    return os.open(path, os.O_RDONLY)


@contextmanager
def watching_memory(cards: Sequence[Gpu]) -> Iterator[list[float]]:
    """Gives the megabytes that these cards hold at each look, beyond what they held at first."""

    def used() -> float:
        return sum(gpu.megabytes_used for gpu in find_gpus() if gpu.uuid in {card.uuid for card in cards})

    def watch(before: float) -> None:
        while not done.wait(_BETWEEN_LOOKS):
            looks.append(used() - before)

    looks, done = [0.0], threading.Event()
    if cards:
        threading.Thread(target=watch, args=[used()], daemon=True).start()
    try:
        yield looks
    finally:
        done.set()


def blame_device(observation: Observation, cards: Sequence[Gpu]) -> None:
    """Raises where another program's use of the card is why the probe failed."""
    messages = "\n".join(map(str, observation.errors))
    if _OUT_OF_MEMORY.search(messages):
        # The probe has ended, so whatever is in use now is someone else's.
        ours = {card.uuid for card in cards}
        if any(gpu.occupied for gpu in (*cards, *find_gpus()) if gpu.uuid in ours):
            raise MachineFault(
                f"A probe ran out of memory on {cards[0].model}, which another program is using."
            )
