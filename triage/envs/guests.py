"""Files that stay in a virtualenv for one probe only: the user's own packages, and the harness."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib.metadata import PathDistribution
from pathlib import Path

Guests = Mapping[str, bytes | Path]
"""Each file's content or source, by its path in the virtualenv."""


@contextmanager
def hosting(root: Path, guests: Guests) -> Iterator[None]:
    """Leaves the virtualenv as it found it, so that it can be used again."""
    with ExitStack() as undo:
        for name, content in guests.items():
            path = root / name
            if path.exists():  # It is a hard link into the downloads, and must not be written.
                continue
            for folder in reversed([parent for parent in path.parents if not parent.exists()]):
                folder.mkdir()
                undo.callback(shutil.rmtree, folder, ignore_errors=True)
            undo.callback(path.unlink, missing_ok=True)
            if isinstance(content, Path):
                shutil.copy(content, path)
            else:
                path.write_bytes(content)
                path.chmod(0o755)
        yield


def installed_files(info: Path, site: str, moves: Mapping[Path, Path]) -> dict[str, bytes | Path]:
    """The package with this `.dist-info` folder, as guests. Files that name one of the folders follow its move."""
    guests: dict[str, bytes | Path] = {}
    for file in PathDistribution(info).files or ():
        source, is_script = info.parent / file, file.parts[:4] == ("..", "..", "..", "bin")
        if file.suffix == ".pyc" or not source.is_file() or (".." in file.parts and not is_script):
            continue
        name = f"bin/{file.name}" if is_script else f"{site}/{file}"
        guests[name] = source
        # Scripts name their interpreter, and an editable install's few files name its sources.
        if is_script or file.name == "direct_url.json" or file.suffix == ".pth" or len(file.parts) == 1:
            content = source.read_bytes()
            guests[name] = content if b"\0" in content else _moved(content, moves)
    return guests


def folders_on_path(info: Path) -> list[Path]:
    """Those outside its environment that a package's `.pth` files put on `sys.path`, as an editable install's do."""
    record = PathDistribution(info).read_text("RECORD") or ""
    files = (info.parent / name for name in re.findall(r"^[^/,\n]+\.pth(?=,)", record, re.MULTILINE))
    lines = (line for file in files if file.is_file() for line in os.fsdecode(file.read_bytes()).splitlines())
    folders = (Path(line.rstrip()) for line in lines if line.startswith("/"))
    return [each for each in folders if each.is_dir() and not each.is_relative_to(info.parent)]


def _moved(content: bytes, moves: Mapping[Path, Path]) -> bytes:
    """In one pass and the longest first, since one of the folders may lie in another."""
    new = {bytes(old): bytes(folder) for old, folder in moves.items()}
    pattern = b"|".join(map(re.escape, sorted(new, key=len, reverse=True)))
    return re.sub(pattern, lambda found: new[found[0]], content)
