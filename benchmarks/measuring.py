"""Timing commands, and running triage on published packages with an empty database."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from triage.model.settings import load_settings

Rows = Iterator[Sequence[object]]
"""The headings, and then the figures."""

SCENARIOS = Path(__file__).resolve().parent.parent / "scenarios"
DOWNLOADS = os.environ.get("UV_CACHE_DIR") or str(load_settings(Path.cwd()).cache / "uv")


@dataclass
class Cost:
    seconds: float = 0
    disk: int = 0
    """The most bytes in use at any moment, beyond those at the start."""


@contextmanager
def costing(folder: Path) -> Iterator[Cost]:
    cost, done, before = Cost(), threading.Event(), shutil.disk_usage(folder).used

    def sample() -> None:
        while not done.wait(0.1):
            cost.disk = max(cost.disk, shutil.disk_usage(folder).used - before)

    threading.Thread(target=sample, daemon=True).start()
    began = time.monotonic()
    try:
        yield cost
    finally:
        cost.seconds = time.monotonic() - began
        done.set()


def plain_variables() -> dict[str, str]:
    """A user's: bytecode is written, and every contestant has the same downloads."""
    kept = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return kept | {"UV_CACHE_DIR": DOWNLOADS, "TRIAGE_CPU_TORCH": "false"}


def timed(command: Sequence[object], env: Mapping[str, str] | None = None) -> float:
    began = time.monotonic()
    subprocess.run(list(map(str, command)), env=env or plain_variables(), capture_output=True)
    return time.monotonic() - began


def peak_memory(command: Sequence[object], env: Mapping[str, str]) -> int:
    """Bytes. A small process starts the command, since a child's peak begins at its parent's size."""
    starter = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return 1024 * int(subprocess.check_output([sys.executable, "-c", starter, *map(str, command)], env=env))


class Triage:
    command = (sys.executable, "-m", "triage")
    progress = ""
    """What the last call printed besides its answer."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.env = plain_variables() | {"TRIAGE_CACHE": str(folder / "cache")}
        self.forget()

    def forget(self, *, cache: bool = False) -> None:
        self.env["TRIAGE_DB"] = str(self._folder / f"{time.time_ns()}.sqlite")
        if cache:
            shutil.rmtree(self.env["TRIAGE_CACHE"])

    def __call__(self, *arguments: object) -> Any:
        command = [*self.command, str(arguments[0]), "--json", *map(str, arguments[1:])]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        self.progress = done.stderr
        return json.loads(done.stdout)
