"""One release's Python files, fetched one by one or many at once."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Protocol

from triage.names.scopes import Scope, module_scope

_COMPILED = re.compile(r"(\.[\w-]+)?\.(so|pyd)$|\.pyx$")
# After this many single requests, it is quicker to fetch all the source of a package that is not huge.
_MOST_SINGLE_READS, _MOST_FILES_AT_ONCE = 12, 1200
_WORTH_SKIMMING = 200


class Archive(Protocol):
    def names(self) -> Collection[str]: ...
    def text(self, name: str, *, keep: bool = True) -> str | None: ...
    def prefetch(self, names: Collection[str]) -> None: ...


class Folder:
    """Files on this machine, such as an installed package's, read as a wheel is."""

    def __init__(self, root: Path, names: Collection[str]) -> None:
        self._root, self._names = root, names

    def names(self) -> Collection[str]:
        return self._names

    def text(self, name: str, *, keep: bool = True) -> str | None:
        try:
            return (self._root / name).read_text(encoding="utf-8", errors="replace")
        except OSError:
            return None

    def prefetch(self, names: Collection[str]) -> None:
        pass


class Files:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._texts: dict[str, str | None] = {}
        self.paths = frozenset(archive.names())

    @cached_property
    def sources(self) -> list[str]:
        return sorted(path for path in self.paths if path.endswith(".py"))

    @cached_property
    def compiled(self) -> frozenset[str]:
        """Their paths without any ending."""
        return frozenset(
            _COMPILED.sub("", path) for path in self.paths if path.endswith((".so", ".pyd", ".pyx"))
        )

    @cached_property
    def folders(self) -> frozenset[str]:
        found: set[str] = set()
        for path in self.paths:
            while (path := path.rpartition("/")[0]) and path not in found:
                found.add(path)
        return frozenset(found)

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            if len(self._texts) == _MOST_SINGLE_READS and len(self.sources) <= _MOST_FILES_AT_ONCE:
                self._archive.prefetch(self.sources)
            self._texts[path] = self._archive.text(path) if path in self.paths else None
        return self._texts[path]

    def scope(self, path: str) -> Scope | None:
        text = self.text(path)
        return None if text is None else module_scope(text)

    def under(self, folder: str) -> list[str]:
        return [path for path in self.sources if path.startswith((f"{folder}/", f"{folder}.py"))]

    def mentioning(self, word: str, paths: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each with its text."""
        self._archive.prefetch(paths)
        for path in paths:
            text = self._texts.get(path) or self._archive.text(path, keep=False)
            if text and word in text:
                yield path, text


def named_like(word: str, paths: Collection[str]) -> list[str]:
    """Of many files, those whose folder is named in the word, as `llama` is in `LlamaConfig`. Of a few, all."""
    if len(paths) < _WORTH_SKIMMING:
        return list(paths)
    squeezed = word.replace("_", "").lower()
    folders = {path: path.split("/")[-2].replace("_", "") for path in paths if path.count("/") > 1}
    return [path for path, folder in folders.items() if len(folder) > 1 and folder in squeezed]


def dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def top_modules(paths: Iterable[str]) -> set[str]:
    tops = {re.split(r"[/.]", path)[0] for path in paths if path.endswith((".py", ".so", ".pyd"))}
    return set(filter(str.isidentifier, tops))
