"""A folder that holds one virtualenv, is used by one probe at a time, and is then used again."""

import secrets
import shutil
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from triage.model.files import own_folder, read_cached, write_cached


@dataclass(frozen=True)
class SlotState:
    kind: str
    """Virtualenvs of one kind have the same interpreter and the same sources."""
    weights: dict[str, int]
    """For each installed requirement, how many files it has."""
    releases: list[str]
    own_bytes: int
    """What it adds to the downloads, with which it shares most files."""
    last_used: float


class Slot:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.virtualenv = folder / "venv"
        self.contents_file = folder / "contents"
        self._state_file = folder / "state.json"
        self._lock_file = folder.with_suffix(".lock")
        self._lock = FileLock(self._lock_file, thread_local=False)

    def try_acquire(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        return True

    def release(self) -> None:
        self._lock.release()

    def state(self) -> SlotState | None:
        """None while it is in use. Without a holder, that means its holder was killed."""
        try:
            return SlotState(**read_cached(self._state_file))
        except TypeError:
            return None

    def mark_in_use(self) -> None:
        self._state_file.unlink(missing_ok=True)

    def mark_idle(self, state: SlotState) -> None:
        write_cached(self._state_file, asdict(state) | {"last_used": time.time()})

    def clear(self) -> None:
        self.mark_in_use()
        shutil.rmtree(self.folder, ignore_errors=True)

    def destroy(self) -> None:
        """Its name is never used again, so the lock file can go too."""
        self.clear()
        self._lock_file.unlink(missing_ok=True)


class Slots:
    def __init__(self, cache: Path) -> None:
        self.folder = own_folder(cache / "envs")
        self.folder.mkdir(parents=True, exist_ok=True)

    def __iter__(self) -> Iterator[Slot]:
        return iter([Slot(path) for path in self.folder.iterdir() if not path.suffix])

    def acquire_new(self) -> Slot:
        while not (slot := Slot(self.folder / secrets.token_hex(5))).try_acquire():
            pass
        slot.folder.mkdir()
        return slot
