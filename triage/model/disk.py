"""Noticing a full disk, and saying so in one way."""

import errno
import re
import shutil
from pathlib import Path

from triage.model.errors import MachineFault

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
NO_ROOM_WORDS = re.compile(r"No space left on device|Disk quota exceeded|database or disk is full")
"""How the system and SQLite put it, for errors that come with no number."""
# A write that fails can leave a few blocks free.
_NEARLY_FULL = 10**6


def full_disk(detail: object) -> MachineFault:
    return MachineFault(
        f"The disk is full ({detail}). Free some space, or run `triage gc --all`. Finished probes are kept."
    )


def check_room(*folders: Path) -> None:
    """To be called after a failure, since many programs do not say that a full disk was its cause."""
    for folder in folders:
        if folder.exists() and shutil.disk_usage(folder).free < _NEARLY_FULL:
            raise full_disk(f"no space left in {folder}")
