"""Names for pytest's tests that are the same in every probe.

pytest's own ids are not: each probe has its own copy of the project, virtualenv and temporary folder.
`test_load[/cache/copy-2/data/a.txt]` becomes `test_load[data/a.txt]`.
"""

from __future__ import annotations

import os
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COPY = os.environ.get("TRIAGE_FILES") or os.getcwd()
_SITE = "/site-packages/"
_ADDRESS = re.compile(r"(?<=at )0x[0-9a-f]+|\b0x[0-9a-f]{9,}\b")
# What lies directly in the temporary folder has a random name.
_TEMPORARY = re.compile(r"<tmp>/(tmp\w{8}|\w+)")
_LIBRARY = re.compile(r"(<venv>|<python>)/lib/python[\d.t]+")
_FOLDERS = {
    COPY: ".",
    os.environ.get("TMPDIR", ""): "<tmp>",
    os.environ.get("HOME", ""): "~",
    sys.base_prefix if sys.base_prefix not in ("/usr", "/usr/local") else "": "<python>",
    sys.prefix: "<venv>",
}
# pytest escapes what is not ASCII.
_SPELLINGS = {
    spelling: label
    for folder, label in _FOLDERS.items()
    if len(folder) > 1
    for path in (folder, os.path.realpath(folder))
    for spelling in (path, path.encode("unicode_escape").decode())
}
_taken: dict[str, int] = {}


def of_file(path: str, config: Any) -> str:
    """From pytest's root folder, unless that does not hold the file or lies outside the copy."""
    root = str(getattr(config, "rootpath", None) or config.rootdir)
    if _is_inside(root, COPY) and _is_inside(path, root):
        return os.path.relpath(path, root)
    if _is_inside(path, COPY) or _is_inside(COPY, path):
        return os.path.relpath(path, COPY)
    return path.rpartition(_SITE)[2]


def of_node(node: Any) -> str:
    """Empty for the whole session."""
    path = str(getattr(node, "path", None) or node.fspath)
    file = of_file(path, node.config)
    _, colons, rest = node.nodeid.partition("::")
    if not colons or os.path.isdir(path):
        return file if file.strip("./") else ""
    function, bracket, case = rest.partition("[")
    function = function.replace("::()", "")  # Before pytest 4, a class's instance is a node too.
    return f"{file}::{function}{bracket}{_steady(case)}"


def of_new_test(item: Any) -> str:
    """Cases that differed only in what varies are numbered, in the order in which they were collected."""
    name = of_node(item)
    _taken[name] = _taken.get(name, 0) + 1
    return f"{name[:-1]}#{_taken[name]}]" if _taken[name] > 1 and name.endswith("]") else name


def _steady(case: str) -> str:
    for folder in sorted(_SPELLINGS, key=len, reverse=True):
        label = _SPELLINGS[folder]
        case = case.replace(f"{folder}/", "" if label == "." else f"{label}/").replace(folder, label)
    return _ADDRESS.sub("0x", _LIBRARY.sub(r"\1/lib", _TEMPORARY.sub("<tmp>", case)))


def _is_inside(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")
