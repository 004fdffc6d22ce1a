"""What pip, uv, poetry and conda print as they install, and diffs of two lists of versions."""

import re

from packaging.utils import canonicalize_name

from triage.intake.stated import ANY_VERSION, NAME, Authority, Stated, Verdict
from triage.model.names import distribution
from triage.model.pins import PYTHON

_BUILD = r"(?:-\S+)?"
_REPLACED = re.compile(
    rf"(?:[-•] )?(?:(?:Updat|Upgrad|Downgrad)(?:ing|ed|e) )?({NAME}) +"
    rf"\(?(?:[\w/-]+::[\w.-]+?-)?v?({ANY_VERSION}){_BUILD}"
    rf" (?:-+>|→) (?:[\w/-]+::[\w.-]+?-)?v?({ANY_VERSION}){_BUILD}\)?(?: \w+|: \w+)?"
)
_ADDED = re.compile(
    rf"(?:(?:[-•] )?(?:Installing|Added|Add) |\+ ?)({NAME})(?:==| \(?v?)({ANY_VERSION})\)?(?:[: ].*)?"
)
_REMOVED = re.compile(
    rf"(?:(?:[-•] )?(?:Removing|Removed|Remove) |Found existing installation: |Successfully uninstalled )"
    rf"({NAME}?)[ -]\(?v?({ANY_VERSION})\)?"
)
_DROPPED_PIN = re.compile(rf"- ?({NAME})==({ANY_VERSION})")
_SATISFIED = re.compile(rf"Requirement already satisfied: ({NAME}).* \(({ANY_VERSION})\)")
_CONFLICT = re.compile(
    rf"(?:ERROR: )?({NAME}) ({ANY_VERSION}) (?:requires|has requirement) \S.*,"
    rf" but you(?:'ll)? have ({NAME}) ({ANY_VERSION})\b.*"
)
_PAIR = re.compile(rf"({NAME}?)-({ANY_VERSION})")
# Lines that name versions which are not the installed ones.
_NOISE = re.compile(
    r"(Collecting|Downloading|Using cached|Uninstalling|Attempting uninstall|Building wheel|Created wheel|Obtaining"
    r"|Requirement already|Requires|Required-by|Summary|deepspeed wheel compiled|WARNING: You are using pip"
    r"|You should consider upgrading|ERROR: |INFO: pip|DEPRECATION)\b|\[(notice|WARNING)\]"
    r"|\S+ \d\S* (requires|depends on) [\w.\[\]-]+( ?\(?[<>=!~](?!.* (I|we) )|$)"
)


def hyphenated(text: str) -> list[tuple[str, str]]:
    """The names and versions in `numpy-2.0.1 six-1.16.0`."""
    return [(pair[1], pair[2]) for word in text.replace(",", " ").split() if (pair := _PAIR.fullmatch(word))]


class InstallerReader:
    """A version that was replaced is `EARLIER`. One that was uninstalled is also `REMOVED`."""

    def __init__(self) -> None:
        self._removed: dict[str, str] = {}

    def read(self, text: str) -> list[Stated] | None:
        if found := _DROPPED_PIN.fullmatch(text):
            # Until a new version follows, it is an item of a list.
            self._removed[canonicalize_name(found[1])] = found[2]
            return None
        if found := _REMOVED.fullmatch(text):
            self._removed[canonicalize_name(found[1])] = found[2]
            return [Stated(canonicalize_name(found[1]), found[2], Authority.TOOL, Verdict.REMOVED)]
        if found := _REPLACED.fullmatch(text):
            if re.search(r"\d-h[\da-f]{7}_\d", text) and distribution(found[1]) != PYTHON:
                return []  # conda's build of a system library.
            self._removed[distribution(found[1])] = found[2]
            return self._installed(distribution(found[1]), found[3])
        if found := _ADDED.fullmatch(text):
            return self._installed(canonicalize_name(found[1]), found[2])
        if text.startswith("Successfully installed "):
            pairs = hyphenated(text)
            return [
                each for name, version in pairs for each in self._installed(canonicalize_name(name), version)
            ]
        if found := _SATISFIED.fullmatch(text) or _CONFLICT.fullmatch(text):
            names, versions = found.groups()[::2], found.groups()[1::2]
            return [
                Stated(canonicalize_name(name), version, Authority.LABEL)
                for name, version in zip(names, versions, strict=True)
            ]
        return [] if _NOISE.match(text) else None

    def _installed(self, name: str, version: str) -> list[Stated]:
        old = self._removed.pop(name, version)
        replaced = [Stated(name, old, Authority.TOOL, Verdict.EARLIER)] if old != version else []
        return [Stated(name, version, Authority.TOOL), *replaced]
