"""Replacing the site's folder all at once, and only if it is the site's."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from triage.model.errors import BadInput

MANIFEST = ".triage-site"


def _files(folder: Path) -> list[str]:
    return sorted(
        str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()
    )


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """A draft to fill, which then takes the folder's place. Files that others put there, like CNAME, stay."""
    out = out.resolve()
    if out.exists() and not (out.is_dir() and ((out / MANIFEST).is_file() or not any(out.iterdir()))):
        raise BadInput(
            f"{out} holds something other than this site, and was left as it is. Choose another folder."
        )
    draft, old = (out.with_name(f".{out.name}.{kind}-{os.getpid()}") for kind in ("new", "old"))
    draft.mkdir(parents=True)
    try:
        yield draft
        (draft / MANIFEST).write_text("\n".join([MANIFEST, *_files(draft)]) + "\n")
        if out.exists():
            _carry_over(out, draft)
            out.rename(old)
        try:
            draft.rename(out)
        except BaseException:
            if old.exists():
                old.rename(out)
            raise
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _carry_over(out: Path, draft: Path) -> None:
    ours = set((out / MANIFEST).read_text().splitlines()) if (out / MANIFEST).exists() else set()
    theirs = [name for name in _files(out) if name not in ours]
    if clash := next((name for name in theirs if os.path.lexists(draft / name)), None):
        raise BadInput(
            f"The site would replace {out / clash}, which triage did not write. "
            "Nothing was changed. Move that file, or choose another folder."
        )
    tops = {name.partition("/")[0] for name in ours}
    # Whole, since a folder such as .git needs its empty folders too.
    for entry in out.iterdir():
        if entry.name not in tops and entry.is_dir() and not entry.is_symlink():
            shutil.copytree(entry, draft / entry.name, symlinks=True, dirs_exist_ok=True)
    for name in theirs:
        if not os.path.lexists(draft / name):
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(out / name, draft / name, follow_symlinks=False)
    shutil.copymode(out, draft)
