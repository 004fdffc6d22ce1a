"""torch's CPU build in place of the default one, whose CUDA libraries take gigabytes."""

import re
import threading
import time
from dataclasses import replace
from pathlib import Path

from triage.envs.resolver import FAILURE_LIFETIME, PLATFORM, Request, Resolver
from triage.envs.uv import Uv
from triage.model.cause import Unavailable
from triage.model.errors import MachineFault
from triage.model.files import digest, read_cached, write_cached
from triage.model.lock import CPU_BUILD, Lock
from triage.model.progress import Notes
from triage.model.sources import Sources
from triage.process.supervisor import scratch_folder
from triage.releases.evidence import Evidence
from triage.releases.index import Index
from triage.releases.wheels import source_wheel

_FAMILY = ("torch", "torchaudio", "torchvision")
_CUDA = ("nvidia-", "cuda-")
_NEEDS_TORCH = re.compile(r"torch(?![\w.-])(?!.*\bextra\b)")
_IMPATIENT = {"UV_HTTP_RETRIES": "0", "UV_HTTP_TIMEOUT": "5", "UV_HTTP_CONNECT_TIMEOUT": "3"}
_NOTE = "torch ran as its CPU build. If the bug needs the default build, set TRIAGE_CPU_TORCH=false."


def cpu_sources(sources: Sources, mirror: str | None) -> Sources:
    """Without a mirror, uv knows where PyTorch's own index is."""
    if not mirror:
        return replace(sources, torch_backend="cpu")
    return sources.over(
        Sources(package_indexes=tuple((name, mirror) for name in _FAMILY), refusing=(mirror,))
    )


class CpuBuilds:
    def __init__(
        self, uv: Uv, resolver: Resolver, index: Index, evidence: Evidence, cache: Path, notes: Notes
    ) -> None:
        """`uv` and `resolver` have the `cpu_sources`."""
        self._uv, self._resolver, self._index, self._evidence = uv, resolver, index, evidence
        self._folder, self._notes = cache / "locks", notes
        self._asking = threading.Lock()

    def in_place_of(self, lock: Lock, request: Request) -> Lock:
        """The lock itself, where there is no such build or it could change what the subject shows."""
        family = {name: lock.packages[name] for name in _FAMILY if name in lock.packages}
        is_published = lock.local_builds.keys().isdisjoint(family) and all(
            (version := lock.version_of(name)) and not version.local for name in family
        )
        if not ("torch" in family and is_published and any(name.startswith(_CUDA) for name in lock.packages)):
            return lock
        entry = self._entry(family, sorted(lock.packages), lock.python.minor)
        with self._asking:
            if (needless := read_cached(entry)) is None and self._is_reachable(lock):
                if (needless := self._needless(lock, request)) is not None:
                    write_cached(entry, needless)
        if not needless:
            return lock
        self._notes.add(_NOTE)
        return replace(
            lock,
            packages={name: version for name, version in lock.packages.items() if name not in needless},
            local_builds={**lock.local_builds, **dict.fromkeys(family, CPU_BUILD)},
        )

    def _entry(self, *key: object) -> Path:
        return self._folder / f"cpu-{digest(key, self._uv.sources, PLATFORM)}.json"

    def _is_reachable(self, lock: Lock) -> bool:
        """Asked once and briefly, since a firewall may let each request wait."""
        entry = self._entry("reachable")
        expires, answer = read_cached(entry) or (0, False)
        if time.time() > expires:
            try:
                with scratch_folder() as folder:
                    listing = self._uv.requirements_file(folder, ["torch"])
                    command = ["pip", "compile", "--no-deps", f"--python={lock.python.executable}", listing]
                    options = self._uv.index_options(None, ())
                    self._uv.run([*command, *options], cwd=folder, retry=False, variables=_IMPATIENT)
                answer = True
            except (Unavailable, MachineFault):
                answer = False
            write_cached(entry, (time.time() + FAILURE_LIFETIME, answer))
        return bool(answer)

    def _needless(self, lock: Lock, request: Request) -> list[str] | None:
        """What only the default build needs. Nothing if that build has to stay, and None if that is not known."""
        if any(self._is_compiled_against_torch(name, lock) for name in lock.packages.keys() - {*_FAMILY}):
            return []
        # That index gives no dates. The pins stand in for them.
        pinned = replace(request, as_of=None, prefer={}, constraints=tuple(lock.requirements()))
        try:
            lighter = self._resolver.resolve(pinned).packages
        except Unavailable:
            return []
        except MachineFault:
            return None
        return sorted(lock.packages.keys() - lighter.keys()) if lighter.keys() <= lock.packages.keys() else []

    def _is_compiled_against_torch(self, name: str, lock: Lock) -> bool:
        version = None if name.startswith(_CUDA) else lock.version_of(name)
        release = self._index.release(name, version) if version else None
        if not (release and (wheel := source_wheel(release))) or "-none-any" in wheel.name:
            return False
        needs = self._evidence.headers(release).get_all("Requires-Dist", [])
        return any(map(_NEEDS_TORCH.match, needs))
