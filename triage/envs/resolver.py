"""Requirements to a lock, through uv, with the answers cached."""

import platform
import sys
import threading
import time
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from packaging.requirements import Requirement

from triage.envs.uv import Uv
from triage.model.cause import Unavailable
from triage.model.files import digest, read_cached, write_cached
from triage.model.lock import Interpreter, Lock
from triage.model.pins import NEVER, name_of, pinned_version
from triage.model.uv_output import UvOutput
from triage.process.supervisor import scratch_folder

PLATFORM = f"{sys.platform}-{platform.machine()}"

FAILURE_LIFETIME = 24 * 3600
"""A failure can be cured by a compiler or a new upload, so it is not believed for ever."""
# Otherwise uv passes over a release whose download is damaged without a word.
_SAY_WHAT_IS_SKIPPED = {"RUST_LOG": "uv_resolver=warn"}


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
    wheels_only: tuple[str, ...] = ()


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
            output = ""
            try:
                packages, output = self._compile(request, undated)
                known = {"packages": packages}
            except Unavailable as failure:
                # An index that answered with an error page looks like one that lists nothing.
                if (said := UvOutput.of(failure)).unlisted or said.met_damaged_download:
                    return failure
                known = {
                    "failure": failure.args,
                    "expires": time.time() + FAILURE_LIFETIME,
                }
            self.undated |= undated
            # Only the past stays as it is. A folder or an undated index may hold more tomorrow.
            in_the_past = request.as_of and request.as_of < datetime.now(UTC)
            is_local = self._uv.sources.find_links or any("file:" in each for each in request.requirements)
            if in_the_past and not (undated or is_local or UvOutput(output).met_damaged_download):
                write_cached(entry, known)
        if "failure" in known:
            return Unavailable(*known["failure"])
        return Lock(request.python, known["packages"], {}, request.as_of, request.build_constraints)

    def name_at(self, address: str, python: Interpreter) -> str:
        """Of the package in a repository or an archive. Finding out may build it. Raises Unavailable."""
        with scratch_folder() as folder:
            (folder / "address.in").write_text(address)
            options = ["--no-deps", "--no-header", "--no-annotate", *self._uv.index_options(None, ())]
            command = [
                "pip",
                "compile",
                "address.in",
                "--output-file=lock.txt",
                f"--python={python.executable}",
            ]
            self._uv.run([*command, *options], cwd=folder)
            return next(iter(parse_lock((folder / "lock.txt").read_text())))

    def _compile(self, request: Request, undated: set[str]) -> tuple[dict[str, str], str]:
        """The packages, and what uv printed.

        uv ties only a package that is asked for by name to its index. So the other tied packages are
        first replaced by empty stand-ins. Those that turn out to be needed are named, and uv runs again.
        """
        overrides = {name_of(each): each for each in map(Requirement, request.overrides)}
        settled = {name for name, each in overrides.items() if each.url or str(each.marker) == NEVER}
        named = {name_of(each) for each in map(Requirement, request.requirements)}
        tied = dict(self._uv.sources.package_indexes).keys() - settled
        if overridden := tied & named & overrides.keys():  # An override would undo the tie.
            kept = [each for each in request.requirements if name_of(Requirement(each)) not in overridden]
            others = [str(each) for name, each in overrides.items() if name not in overridden]
            instead = [str(overrides[name]) for name in sorted(overridden)]
            request = replace(request, requirements=(*kept, *instead), overrides=tuple(others))
        packages, output = self._run_uv(request, undated, unnamed := tied - named)
        if needed := sorted(unnamed & packages.keys()):
            return self._compile(replace(request, requirements=(*request.requirements, *needed)), undated)
        return packages, output

    def _run_uv(self, request: Request, undated: set[str], replaced: Set[str]) -> tuple[dict[str, str], str]:
        def of_the_rest(lines: Sequence[str]) -> list[str]:
            return [line for line in lines if name_of(Requirement(line)) not in replaced]

        exact = map(Requirement, (*request.requirements, *request.constraints, *request.build_constraints))
        pinned = {name_of(requirement) for requirement in exact if pinned_version(requirement)}
        preferences = Lock(request.python, request.prefer).requirements()
        with scratch_folder() as folder:
            inputs = {
                "--constraints=": of_the_rest(request.constraints),
                "--overrides=": [
                    *of_the_rest(request.overrides),
                    *(_stand_in(folder, name) for name in replaced),
                ],
                "--build-constraints=": list(request.build_constraints),
            }
            command = ["pip", "compile", "--no-header", "--no-annotate"]
            command.append(self._uv.requirements_file(folder, request.requirements))
            command += [f"--only-binary={name}" for name in request.wheels_only]
            if request.python.executable:
                command.append(f"--python={request.python.executable}")
            else:  # Only a cluster's workers have it.
                command += [f"--python={sys.executable}", f"--python-version={request.python.version}"]
            for number, (option, lines) in enumerate(inputs.items()):
                if lines:
                    (folder / f"{number}.in").write_text("\n".join(lines))
                    command.append(f"{option}{number}.in")
            lock = folder / "lock.txt"
            output = self._uv.run_dated(
                [*command, f"--output-file={lock.name}"],
                request.as_of,
                pinned,
                undated,
                folder,
                # uv takes an existing output file as preferences.
                prepare=lambda: lock.write_text("\n".join(preferences)),
                variables=_SAY_WHAT_IS_SKIPPED,
            )
            return parse_lock(lock.read_text()), output


def _stand_in(folder: Path, package: str) -> str:
    """An override with an empty wheel of that name, for which uv asks no index."""
    stem = f"{package.replace('-', '_')}-0"
    with zipfile.ZipFile(path := folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: 0\n")
    return f"{package} @ {path.as_uri()}"


def parse_lock(text: str) -> dict[str, str]:
    requirements = [Requirement(line) for line in text.splitlines() if line[:1].isalnum()]
    return {name_of(each): each.url or next(iter(each.specifier)).version for each in requirements}
