"""The user's packages and own code, as far as they can be known without running anything."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from triage.model.environment import FromConda
from triage.model.names import distribution, is_own_name, is_popular
from triage.names.files import Files, Folder, top_modules
from triage.releases.index import Index
from triage.releases.indexes import Indexes
from triage.subjects.installed import FoundEnvironment
from triage.subjects.project import find_project
from triage.subjects.sources import find_sources

MOST_OWN_FILES = 20_000
_NOT_THE_USERS = re.compile(r"\..*|build|dist|node_modules|__pycache__|site-packages|.*\.egg-info")


class Surroundings:
    def __init__(self, indexes: Indexes, found: FoundEnvironment, start: Path) -> None:
        self._indexes, self.found, self.stated = indexes, found, found.stated
        self.project = find_project(start)
        self.start, self.root = start, self.project.folder if self.project else start
        self._files: dict[str, Files | None] = {}

    @cached_property
    def index(self) -> Index:
        """It takes each package from where the user's own tool would."""
        return self._indexes.index_for(find_sources(self.stated, self.project, self._indexes))

    def is_own_module(self, top: str) -> bool:
        places = (folder / top for folder in (self.start, self.root, self.root / "src"))
        is_here = any(
            each.with_suffix(".py").is_file() or (each / "__init__.py").is_file() for each in places
        )
        return is_here or is_own_name(top) or bool(self.project and self.project.name == distribution(top))

    def is_published(self, package: str) -> bool:
        """One from a folder, an address or a private channel may have only a namesake on the index."""
        entry = next((each for each in self.stated.installed if each.name == package), None)
        is_elsewhere = entry and (not entry.is_on_an_index or entry.source == FromConda(may_be_private=True))
        return not is_elsewhere or is_popular(package)

    def installed_with(self, module: str, pasted: Iterable[str] = ()) -> str | None:
        """The package that the module is part of. Of several that share a folder, the one that has most of its path."""
        top, named = module.partition(".")[0], distribution(module.partition(".")[0])
        if (files := self.files_of(named)) and f"{top}/__init__.py" in files.paths:
            return named
        path = module.replace(".", "/")
        owners = {
            package: max(len(os.path.commonpath([path, each])) for each in files.paths)
            for package in self.found.metadata
            if (files := self.files_of(package)) and top in top_modules(files.paths)
        }
        if owners:
            return max(owners, key=owners.__getitem__)
        listed = {each.replace("-", ""): each for each in (*pasted, *(e.name for e in self.stated.installed))}
        spellings = (start + named.replace("-", "") for start in ("", "python", "py"))
        return next(filter(None, map(listed.get, spellings)), None)

    def files_of(self, package: str) -> Files | None:
        """Where it is really installed."""
        if package not in self._files:
            info = self.found.metadata.get(package)
            record = info and Folder(info, ()).text("RECORD")
            names = [
                line.partition(",")[0]
                for line in (record or "").splitlines()
                if not line.startswith(("..", "/"))
            ]
            self._files[package] = Files(Folder(info.parent, names)) if info and names else None
        return self._files[package]

    def defines(self, name: str) -> bool:
        """Whether the user's own code has a class or a function of that name."""
        defining = re.compile(rf"^\s*(class|def) {name}\b", re.MULTILINE)
        files = own_files(self.root) if self.project else self.start.glob("*.py")
        texts = (Folder(each.parent, ()).text(each.name) or "" for each in islice(files, MOST_OWN_FILES))
        return any(name in text and defining.search(text) for text in texts)


def own_files(root: Path) -> Iterator[Path]:
    """A project's scripts and notebooks."""
    for parent, folders, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names or "conda-meta" in folders
        folders[:] = [] if is_environment else sorted(e for e in folders if not _NOT_THE_USERS.fullmatch(e))
        yield from (Path(parent, each) for each in sorted(names) if each.endswith((".py", ".ipynb")))
