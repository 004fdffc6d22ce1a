"""The files beside a script that it uses: helper modules, and whatever its strings may name."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

# Patterns rather than `ast`, since a script may use newer syntax than this interpreter knows.
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE)
_STRING = re.compile(r"""(?=["']([^"'\n\\\0]{1,200})["'])""")
_PLACEHOLDER = re.compile(r"(?:\{[^{}]*\}|%[sd]|(?<![*/])\*(?!\*))+")
_LISTS_ITS_FOLDER = re.compile(
    r"""(parent|Path\((["']\.["'])?\)|cwd\(\)|HERE|here)\.iterdir|(listdir|scandir|walk)\((\)|["']\.["']|\S*dirname)"""
)
_LOOKS_UPWARD = re.compile(r"parent\.parent|parents\[1|dirname\(\S*dirname|[\"']\.\.[\"']|pardir")
_NEVER = {".git", "__pycache__", "node_modules"}
_MARKS_OF_A_CACHE = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}
_MOST_FILES, _MOST_BYTES = 5000, 200 * 10**6


class Companions(NamedTuple):
    files: dict[str, bytes]
    """Each file's content, by its path from the script's folder."""
    too_large: tuple[str, ...] = ()
    """Folders and patterns that it names, and that were left out."""


def find_companions(script: Path, code: str, packages: Collection[str] = ()) -> Companions:
    """A folder that is named like one of the `packages` is a clone of it, and no data."""
    folder, found, too_large, unread = script.parent, dict[str, bytes](), [], [code]
    while unread:
        text = unread.pop()
        paths = list(_modules(folder, text))
        for name, matches in _named(folder, text):
            files = list(
                islice((file for each in matches for file in _files_in(each, packages)), _MOST_FILES + 1)
            )
            if files[1:] and (
                files[_MOST_FILES:] or sum(file.stat().st_size for file in files) > _MOST_BYTES
            ):
                too_large.append(name)
            else:
                paths += files
        for path in paths:
            name = Path(os.path.relpath(path, folder)).as_posix()
            if (
                name not in found
                and name != script.name
                and os.path.isfile(path)
                and os.access(path, os.R_OK)
            ):
                found[name] = path.read_bytes()
                if path.suffix == ".py":
                    found[name] = found[name].replace(b"\r\n", b"\n")
                    unread.append(found[name].decode(errors="replace"))
    return Companions(dict(sorted(found.items())), tuple(dict.fromkeys(too_large)))


def named_above(start: Path, code: str, arguments: Sequence[str]) -> set[Path]:
    """What a script or its arguments name by a path such as `../data/x.csv`, as far as that path exists."""
    found = set()
    for name in (*_STRING.findall(code), *(each.rpartition("=")[2] for each in arguments)):
        if name.startswith("../"):
            path = Path(os.path.normpath(start / name))
            found.add(next(each for each in (path, *path.parents) if os.path.exists(each)))
    return found - set(start.parents)


def _modules(folder: Path, text: str) -> Iterator[Path]:
    clauses = [clause for one, several in _IMPORT.findall(text) for clause in (one or several).split(",")]
    for module in {clause.split()[0].split(".")[0] for clause in clauses if clause.strip(" \t.")}:
        yield folder / f"{module}.py"
        if any((folder / module).glob("*.py")):
            yield from (folder / module).rglob("*.py")


def _named(folder: Path, text: str) -> Iterator[tuple[str, Iterator[Path]]]:
    """Each string that may be a relative path or a pattern of them, with what it matches."""
    bases = [folder, *[folder / ".."] * bool(_LOOKS_UPWARD.search(text))]
    for name in dict.fromkeys(_STRING.findall(text)):
        # A string may go on from the folder's own name, as in `HERE + "/data"` or `f"{HERE}/data"`.
        relative = re.sub(r"^(\{[^{}]*\})?/", "", name)
        pattern = _PLACEHOLDER.sub("*", f"*{relative}" if re.fullmatch(r"\.\w+", relative) else relative)
        for base in bases if re.search(r"\w", pattern) and not pattern.startswith("/") else ():
            if os.path.exists(base / relative):
                yield name, iter([base / relative])
            elif re.fullmatch(r"(\*\*/|[\w./-]|\*(?!\*))+", pattern) and re.search(
                r"\*.*[./]|[./].*\*", pattern
            ):
                matches = (
                    base.rglob(pattern) if "rglob" in text and "/" not in pattern else base.glob(pattern)
                )
                yield name, (each for each in matches if each.suffix != ".py" or pattern.endswith("*.py"))
    if _LISTS_ITS_FOLDER.search(text) or re.search(r"""glob\(["']\*["']""", text):
        yield "its own folder", (each for each in folder.iterdir() if each.is_file() and each.suffix != ".py")


def _files_in(path: Path, packages: Collection[str]) -> Iterator[Path]:
    if os.path.isfile(path):
        yield path
    if canonicalize_name(path.name) in packages:
        return
    for parent, folders, names in os.walk(path, followlinks=True):
        is_cache = not _MARKS_OF_A_CACHE.isdisjoint([*names, *folders])
        wanted = [each for each in folders if each not in _NEVER and not _leads_back(Path(parent, each))]
        folders[:] = [] if is_cache else wanted
        yield from (file for name in names if not is_cache and (file := Path(parent, name)).is_file())


def _leads_back(folder: Path) -> bool:
    """Whether it is a link to a folder on the way to it, so that a walk would never end."""
    if not folder.is_symlink():
        return False
    end = folder.resolve()
    return any(each.resolve().is_relative_to(end) for each in folder.parents)
