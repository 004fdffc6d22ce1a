"""The user's own projects, built once for each state of their files and each Python."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from triage.envs.contents import scan
from triage.envs.installer import compilers
from triage.envs.resolver import PLATFORM
from triage.envs.uv import Uv
from triage.model.cause import Cause, Unavailable
from triage.model.files import digest, fence_for_git, read_cached, write_cached
from triage.model.lock import Interpreter
from triage.model.subject import LocalProject
from triage.model.uv_output import UvOutput

_LINES_SHOWN = 6


@dataclass(frozen=True)
class Built:
    virtualenv: Path
    """One that holds the project and nothing else."""
    additions: Path
    """The files that the build wrote among the sources, such as compiled modules."""
    built_in: Path
    """The folder that the installed files name as their sources."""
    tools: str = ""
    """The older build tool that it needs, if any."""

    @property
    def info(self) -> Path:
        return next(self.virtualenv.glob("lib/*/site-packages/*.dist-info"))


class Projects:
    def __init__(self, uv: Uv, cache: Path) -> None:
        self._uv = uv
        self._folder = cache / "builds"
        self._fence = fence_for_git(cache)

    def build(
        self,
        project: LocalProject,
        files_digest: str,
        python: Interpreter,
        copy: Path,
        fill: Callable[[], None],
    ) -> Built:
        """`fill` puts the user's files in `copy`, where the build may write. Raises Unavailable."""
        folder = self._folder / digest(files_digest, project.folder, python.minor, PLATFORM, compilers())
        self._folder.mkdir(exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if (built_in := read_cached(folder / "done.json")) is None:
                shutil.rmtree(folder, ignore_errors=True)
                fill()
                self._install(project, python, copy, folder)
                write_cached(folder / "done.json", built_in := str(copy))
        return Built(
            folder / "venv", folder / "additions", Path(built_in), read_cached(folder / "tools.json") or ""
        )

    def _install(self, project: LocalProject, python: Interpreter, copy: Path, folder: Path) -> None:
        before = scan(copy).stamps
        self._uv.run(["venv", "--no-project", f"--python={python.executable}", folder / "venv"])
        install = [
            "pip",
            "install",
            "--no-deps",
            "--reinstall",
            "--link-mode=copy",
            f"--python={folder}/venv",
        ]
        install += [*["--editable"] * project.editable, str(copy / project.folder)]
        install += self._uv.index_options(None, ())
        try:
            self._with_some_tools(install, python, copy, folder)
        except Unavailable as failure:
            lines = UvOutput.of(failure).lines
            reason = f"{project.name} does not build: {' '.join(lines[-_LINES_SHOWN:])}"
            raise Unavailable(Cause.BUILD, reason, failure.detail) from failure
        for path, now in scan(copy).stamps.items():
            if (
                before.get(path) != now
                and {".git", "__pycache__"}.isdisjoint(path.split("/"))
                and os.path.isfile(copy / path)
            ):
                (folder / "additions" / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(copy / path, folder / "additions" / path)

    def _with_some_tools(self, install: list[str], python: Interpreter, copy: Path, folder: Path) -> None:
        """An old setup.py may need what setuptools has since dropped, such as pkg_resources."""
        try:
            self._uv.run(install, cwd=copy, variables=self._fence)
        except Unavailable as failure:
            if "setuptools" not in failure.detail:
                raise
            # 66 refuses old ways of writing a version, and is the first to run on Python 3.12.
            tools = "setuptools<66" if python.version.minor < 12 else "setuptools<70"
            (constraints := folder / "tools.txt").write_text(tools)
            try:
                self._uv.run(
                    [*install, f"--build-constraints={constraints}"], cwd=copy, variables=self._fence
                )
            except Unavailable:
                raise failure from None
            write_cached(folder / "tools.json", tools)
