"""Packages' names on disk: those that come with triage, and those that were read further since."""

import json
import lzma
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from triage.model.files import bundled, write_atomically
from triage.model.lifetimes import Lifetimes, Listed

# It changes with the method too, so that nothing is extended by other rules than it was begun with.
_FORMAT = 1
_SUFFIX = ".json.xz"


class LifetimeFiles:
    def __init__(self, cache: Path) -> None:
        self.folder = cache / "names"

    def get(self, package: str) -> Lifetimes | None:
        """The one that reaches the later release."""
        found = (each for folder in (self.folder, bundled("db") / "names") for each in _read(folder, package))
        return max(
            found, key=lambda each: (max(e.day for e in each.releases), len(each.releases)), default=None
        )

    def keep(self, known: Lifetimes) -> None:
        tables = {kind: {k: v for k, v in table.items() if v} for kind, table in known.tables.items()}
        text = json.dumps(
            {"format": _FORMAT, "releases": known.releases, **tables}, sort_keys=True, separators=(",", ":")
        )
        write_atomically(self.folder / f"{known.package}{_SUFFIX}", lzma.compress(text.encode()))


def _read(folder: Path, package: str) -> Iterator[Lifetimes]:
    """A damaged file is only a miss."""
    with suppress(OSError, lzma.LZMAError, ValueError):
        document = json.loads(lzma.decompress((folder / f"{package}{_SUFFIX}").read_bytes()))
        if document["format"] == _FORMAT:
            known = Lifetimes(package, [Listed(*each) for each in document["releases"]])
            for kind, table in known.tables.items():
                table.update(document[kind])
            yield known
