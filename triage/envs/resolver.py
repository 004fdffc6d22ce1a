"""Requirements to a lock, through uv, with the answers cached."""

import platform
import re
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from triage.envs.uv import Uv
from triage.model.cause import Unavailable
from triage.model.files import digest, read_cached, write_cached
from triage.model.lock import Interpreter, Lock
from triage.model.pins import name_of, pinned_version
from triage.process.supervisor import scratch_folder

PLATFORM = f"{sys.platform}-{platform.machine()}"

FAILURE_LIFETIME = 24 * 3600
"""A failure can be cured by a compiler or a new upload, so it is not believed for ever."""
# uv says the same of an index that answered with an error page, so this is never kept.
_NOT_LISTED = re.compile(
    r"there (?:are no versions|is no version) of `?([\w.-]+)|`?([\w.-]+)`? was not found in the"
)


def unlisted_in(failure: Unavailable) -> set[str]:
    """The packages of which uv found no release, or not the one that it needed."""
    names = (name for found in _NOT_LISTED.findall(failure.detail) for name in found if name)
    return {canonicalize_name(name) for name in names}


def is_between_two_pins(failure: Unavailable) -> bool:
    """Whether one pinned release itself excludes the other, which no later upload can change."""
    return bool(re.search(r": \S+==\S+ depends on \S+ and you require \S+==\S+$", failure.reason))


def lacks_wheels(reason: str) -> bool:
    """Whether it was this interpreter or platform that uv found nothing for, and no package that is at odds."""
    return bool(re.search(r"no (usable )?wheels|current Python version", reason))


@dataclass(frozen=True)
class Request:
    requirements: tuple[str, ...]
    python: Interpreter
    as_of: datetime | None = None
    """Nothing uploaded later is used, except what is pinned."""
    prefer: Mapping[str, str] = field(default_factory=dict)
    """Versions to keep unless the requirements force them to move."""
    constraints: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()
    build_constraints: tuple[str, ...] = ()


class Resolver:
    def __init__(self, uv: Uv, cache: Path) -> None:
        self._uv = uv
        self._folder = cache / "locks"
        self._answers: dict[str, Lock | Unavailable] = {}
        self._resolving: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self.undated: set[str] = set()
        """Packages whose index gives no upload times, and which dates therefore do not bind."""

    def resolve(self, request: Request) -> Lock:
        key = digest(request.__dict__ | {"python": request.python.version}, self._uv.sources, PLATFORM)
        with self._resolving[key]:
            if key not in self._answers:
                self._answers[key] = self._answer(request, self._folder / f"{key}.json")
        answer = self._answers[key]
        if isinstance(answer, Unavailable):
            raise Unavailable(*answer.args)
        return answer

    def _answer(self, request: Request, entry: Path) -> Lock | Unavailable:
        known = read_cached(entry)
        if known is None or time.time() > known.get("expires", float("inf")):
            undated: set[str] = set()
            try:
                known = {"packages": self._compile(request, undated)}
            except Unavailable as failure:
                if _NOT_LISTED.search(failure.detail):
                    return failure
                known = {
                    "failure": failure.args,
                    "expires": time.time() + FAILURE_LIFETIME,
                }
            self.undated |= undated
            # Only the past stays as it is. A folder or an undated index may hold more tomorrow.
            in_the_past = request.as_of and request.as_of < datetime.now(UTC)
            is_local = self._uv.sources.find_links or any("file:" in each for each in request.requirements)
            if in_the_past and not undated and not is_local:
                write_cached(entry, known)
        if "failure" in known:
            return Unavailable(*known["failure"])
        return Lock(request.python, known["packages"], {}, request.as_of, request.build_constraints)

    def _compile(self, request: Request, undated: set[str]) -> dict[str, str]:
        exact = map(Requirement, (*request.requirements, *request.constraints))
        pinned = {name_of(requirement) for requirement in exact if pinned_version(requirement)}
        preferences = Lock(request.python, request.prefer).requirements()
        inputs = {
            "--constraints=": request.constraints,
            "--overrides=": request.overrides,
            "--build-constraints=": request.build_constraints,
        }
        with scratch_folder() as folder:
            command = ["pip", "compile", "--no-header", "--no-annotate"]
            command.append(self._uv.requirements_file(folder, request.requirements))
            if request.python.executable:
                command.append(f"--python={request.python.executable}")
            else:  # Only a cluster's workers have it.
                command += [f"--python={sys.executable}", f"--python-version={request.python.version}"]
            for number, (option, lines) in enumerate(inputs.items()):
                if lines:
                    (folder / f"{number}.in").write_text("\n".join(lines))
                    command.append(f"{option}{number}.in")
            lock = folder / "lock.txt"
            self._uv.run_dated(
                [*command, f"--output-file={lock.name}"],
                request.as_of,
                pinned,
                undated,
                folder,
                # uv takes an existing output file as preferences.
                prepare=lambda: lock.write_text("\n".join(preferences)),
            )
            packages = parse_lock(lock.read_text())
        # An index binds only a package that is asked for by name, so one that came along is named too.
        tied = packages.keys() & dict(self._uv.sources.package_indexes).keys()
        if unnamed := sorted(tied - {name_of(Requirement(each)) for each in request.requirements}):
            return self._compile(replace(request, requirements=(*request.requirements, *unnamed)), undated)
        return packages


def parse_lock(text: str) -> dict[str, str]:
    requirements = [Requirement(line) for line in text.splitlines() if line[:1].isalnum()]
    return {name_of(each): each.url or next(iter(each.specifier)).version for each in requirements}
