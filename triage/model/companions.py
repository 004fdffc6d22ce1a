"""The files beside a script that it uses: helper modules, and data files that it names."""

import re
from pathlib import Path

# Patterns rather than `ast`, since a script may use newer syntax than this interpreter knows.
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE)
_FILE_NAME = re.compile(r"""["']((?:[\w-]+/)*[\w-]+\.[\w.]+)["']""")


def find_companions(script: Path, code: str) -> dict[str, bytes]:
    """Each file's content, by its path from the script's folder."""
    folder = script.parent
    found: dict[str, bytes] = {}
    unread = [code]
    while unread:
        text = unread.pop()
        paths = [folder / name for name in _FILE_NAME.findall(text)]
        for module in _imported(text):
            paths.append(folder / f"{module}.py")
            if any((folder / module).glob("*.py")):
                paths += (folder / module).rglob("*.py")
        for path in paths:
            name = path.relative_to(folder).as_posix()
            if name not in found and path != script and len(name) < 255 and path.is_file():
                found[name] = path.read_bytes()
                if path.suffix == ".py":
                    found[name] = found[name].replace(b"\r\n", b"\n")
                    unread.append(found[name].decode(errors="replace"))
    return dict(sorted(found.items()))


def _imported(text: str) -> set[str]:
    clauses = [clause for one, several in _IMPORT.findall(text) for clause in (one or several).split(",")]
    return {clause.split()[0].split(".")[0] for clause in clauses if clause.strip(" \t.")}
