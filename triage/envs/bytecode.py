"""Bytecode shared between virtualenvs, by the hash of its source.

Probes never write bytecode, since a later probe would run it. They report what they imported, and
those files are compiled here, by a process that runs no package's code.
"""

import json
import os
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from triage.envs.contents import Contents, stamp
from triage.model.files import read_cached, write_cached
from triage.model.lock import Interpreter
from triage.model.settings import usable_cores
from triage.process.supervisor import Supervisor, scratch_folder

_COMPILER = Path(__file__).with_name("bytecode_compiler.py")
_WORTH_A_PROCESS = 100


def bytecode_path(source: str, python: Interpreter) -> str:
    folder, _, name = source.rpartition("/")
    return f"{folder}/__pycache__/{name.removesuffix('.py')}.cpython-3{python.version.minor}.pyc"


class Bytecode:
    def __init__(self, cache: Path, supervisor: Supervisor) -> None:
        self.folder = cache / "bytecode"
        self._supervisor = supervisor
        self._compiling = threading.Lock()

    def imported_by(self, code: str) -> set[str]:
        """The files, relative to site-packages, that this scenario has imported in any probe."""
        return set(read_cached(self.folder / "imports" / f"{code}.json") or ())

    def remember(self, code: str, imported: Iterable[str]) -> None:
        known = self.imported_by(code)
        if not known.issuperset(imported):
            write_cached(self.folder / "imports" / f"{code}.json", sorted(known.union(imported)))

    def supply(self, root: Path, contents: Contents, python: Interpreter, sources: Iterable[str]) -> bool:
        """Give these sources their bytecode. Returns whether the virtualenv changed."""
        store = self.folder / str(python.version)
        lacking = {
            source
            for source in sources
            if source in contents.stamps and bytecode_path(source, python) not in contents.stamps
        }
        stored = {
            source: store / f"{files[source].replace('/', '_')}.pyc"
            for files in contents.records.values()
            for source in lacking.intersection(files)
            if files[source]
        }
        if not all(path.exists() for path in stored.values()):
            # One at a time, since two virtualenvs mostly lack the same files.
            with self._compiling:
                store.mkdir(parents=True, exist_ok=True)
                jobs = [
                    (str(root / source), str(path)) for source, path in stored.items() if not path.exists()
                ]
                count = min(usable_cores(), len(jobs) // _WORTH_A_PROCESS + 1)
                with ThreadPoolExecutor(count) as pool:
                    list(pool.map(partial(self._compile, python), (jobs[n::count] for n in range(count))))
        changed = False
        for source, path in stored.items():
            try:
                data = path.read_bytes()
            except FileNotFoundError:  # Evicted just now. The probe compiles it for itself.
                continue
            if data:
                target = bytecode_path(source, python)
                (root / target).parent.mkdir(exist_ok=True)
                # A copy, not a link, so that the probe cannot reach the stored file through it.
                (root / target).write_bytes(data)
                contents.add(target, stamp(os.stat(root / target)))
                changed = True
        return changed

    def _compile(self, python: Interpreter, jobs: list[tuple[str, str]]) -> None:
        with scratch_folder() as scratch:
            (scratch / "jobs.json").write_text(json.dumps(jobs))
            command = [python.executable, "-I", "-S", "-B", str(_COMPILER), "jobs.json"]
            # A failure here only costs time, so its status is not looked at.
            self._supervisor.run(command, scratch=scratch, env={"LANG": "C.UTF-8"}, seconds=600)
