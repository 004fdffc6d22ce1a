"""The machine's GPUs, and giving each to one probe at a time."""

import csv
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from triage.model.cause import Cause, Unavailable
from triage.model.errors import MachineFault
from triage.model.observation import Observation

_FIELDS = "index,uuid,name,driver_version,compute_cap,pci.bus_id,memory.used,memory.total"
_CANNOT_RUN = re.compile(
    r"no kernel image is available|driver on your system is too old|driver version is insufficient"
    r"|not compiled with CUDA|Found no NVIDIA driver|No CUDA GPUs are available|unsupported toolchain"
    r"|is not compatible with the current PyTorch installation|forward compatibility was attempted"
)
_OUT_OF_MEMORY = re.compile(r"out of memory|CUBLAS_STATUS_ALLOC_FAILED|busy or unavailable", re.IGNORECASE)
# An idle card shows a few hundred MiB in use, for the driver or a desktop.
_IDLE_SHARE = 0.05


@dataclass(frozen=True)
class Gpu:
    index: str
    uuid: str
    model: str
    driver: str
    capability: str
    bus: str
    occupied: bool

    def __str__(self) -> str:
        return f"{self.model}, driver {self.driver}, compute capability {self.capability}"

    @property
    def node(self) -> str:
        """Its file in /dev, whose number need not be its index."""
        with suppress(OSError):
            facts = Path(f"/proc/driver/nvidia/gpus/{self.bus[-12:].lower()}/information").read_text()
            if minor := re.search(r"Device Minor:\s*(\d+)", facts):
                return f"/dev/nvidia{minor[1]}"
        return f"/dev/nvidia{self.index}"


def find_gpus() -> list[Gpu]:
    """Those that CUDA_VISIBLE_DEVICES leaves, read as CUDA reads it: up to the first entry that fits none."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible == "" or not (program := shutil.which("nvidia-smi")):
        return []
    try:
        command = [program, f"--query-gpu={_FIELDS}", "--format=csv,noheader,nounits"]
        listing = subprocess.check_output(command, text=True, timeout=60, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.SubprocessError):
        return []
    gpus = [
        Gpu(row[0], row[1], row[2], row[3], row[4], row[5], _is_occupied(row[6], row[7]))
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
                lock = FileLock(Path(tempfile.gettempdir()) / f"version-triage-{gpu.uuid}.lock", mode=0o666)
                with suppress(Timeout):
                    if len(taken) < count:
                        held.enter_context(lock.acquire(blocking=False))
                        taken.append(gpu)
            if len(taken) == count:
                yield taken
                return
        pause(0.05 + os.urandom(1)[0] / 5000)


def blame_device(observation: Observation, cards: Sequence[Gpu]) -> None:
    """Raises where the failure is the card's, whatever the scenario's symptom would make of it."""
    messages = "\n".join(map(str, observation.errors))
    if observation.exit_status != 0 and (found := _CANNOT_RUN.search(f"{messages}\n{observation.log}")):
        raise Unavailable(Cause.NO_GPU, f"this build cannot run on {cards[0]}: {found[0]}")
    if _OUT_OF_MEMORY.search(messages):
        # The probe has ended, so whatever is in use now is someone else's.
        ours = {card.uuid for card in cards}
        if any(gpu.occupied for gpu in (*cards, *find_gpus()) if gpu.uuid in ours):
            raise MachineFault(
                f"A probe ran out of memory on {cards[0].model}, which another program is using."
            )
