"""A release that is held in memory, so that thousands of names can be looked up in it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from triage.names.files import Files, dotted
from triage.names.modules import Module, Modules, is_real
from triage.names.scopes import Scope, parse
from triage.releases.sdists import Sdist
from triage.releases.wheels import Wheel

_DEFINED = re.compile(r"^(?:class|def|async def) (\w+)", re.MULTILINE)
_QUOTED = re.compile(r"""["']([A-Za-z_]\w*)(?=["'])""")


def quoted_in(text: str) -> frozenset[str]:
    return frozenset(_QUOTED.findall(text))


class Source:
    """One file, which every release shares until it changes."""

    def __init__(self, checksum: int, text: str) -> None:
        self.checksum, self.text = checksum, text
        self.listed = quoted_in(text.partition("\n__all__")[2])
        self.words = self.listed.union(_DEFINED.findall(text))
        """Those for which a search of many files must not pass over this one."""

    @cached_property
    def scope(self) -> Scope | None:
        tree = parse(self.text)
        return Scope(tree.body) if tree else None


class _InMemory(NamedTuple):
    paths: Collection[str]
    sources: Mapping[str, Source]

    def names(self) -> Collection[str]:
        return self.paths

    def text(self, name: str, *, keep: bool = True) -> str | None:
        return self.sources[name].text if name in self.sources else None

    def prefetch(self, names: Collection[str]) -> None:
        pass


class WholeFiles(Files):
    def __init__(self, archive: Wheel | Sdist, tops: Collection[str], before: Mapping[str, Source]) -> None:
        """Only what differs from `before` is fetched."""
        paths = [each for each in archive.names() if re.split(r"[/.]", each)[0] in tops]
        checksums = archive.checksums()
        wanted = [each for each in paths if each.endswith((".py", ".pyi")) and is_real(each)]
        self.read = {
            each: before[each]
            for each in wanted
            if each in before and before[each].checksum == checksums[each]
        }
        archive.prefetch(changed := [each for each in wanted if each not in self.read])
        for path in changed:
            if (text := archive.text(path, keep=False)) is not None:
                self.read[path] = Source(checksums[path], text)
        super().__init__(_InMemory(paths, self.read))

    def scope(self, path: str) -> Scope | None:
        return self.read[path].scope if path in self.read else None


class WholeModules(Modules):
    def __init__(self, files: WholeFiles) -> None:
        super().__init__(files)
        self.read = files.read
        self._folders: dict[str, str | None] = {}

    @cached_property
    def names(self) -> set[str]:
        """Of all its modules. Folders of data are none."""
        found = {dotted(each.removesuffix("i")) for each in self.read} | set(map(dotted, self.files.compiled))
        for name in list(found):
            while (name := name.rpartition(".")[0]) and name not in found:
                found.add(name)
        return {
            each
            for each in found
            if all(map(str.isidentifier, each.split("."))) and is_real(f"{each}.") and self.get(each)
        }

    @cached_property
    def _paths_by_word(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in sorted(each for each in self.read if each.endswith(".py")):
            for word in self.read[path].words:
                paths[word].append(path)
        return paths

    def gathered_folder(self, module: Module) -> str | None:
        if module.path not in self._folders:
            self._folders[module.path] = super().gathered_folder(module)
        return self._folders[module.path]

    def mentioning(self, word: str, folder: str) -> Iterator[tuple[str, str]]:
        for path in self._paths_by_word.get(word, ()):
            if path.startswith((f"{folder}/", f"{folder}.py")):
                yield path, self.read[path].text
