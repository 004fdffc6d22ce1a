"""Versions that paths and settings give away. Whatever the writer states counts for more."""

import re
from collections import Counter
from collections.abc import Iterator

from triage.intake.stated import NAME, VERSION, Authority, Stated
from triage.model.names import distribution

_PYTHON_IN_PATH = re.compile(
    r"[/\\ ]python(3)\.(\d{1,2})[/\\]|[/\\]Python(3)(\d{1,2})(?:-\d\d)?[/\\]|\bFROM \S{0,80}python:(3)\.([\d.]{0,5}\d)"
    r"|[/\\](?:[vV]ersions[/\\]|[pP]ython[/\\]|python@3\.\d\d?/|cpython-)(3)\.(\d{1,2}(?:\.\d{1,2})?)[/\\_-]"
    r"|\bPython\.(3)\.(\d{1,2})_|(?<![\w.-])py(3)(\d{1,2})(?![\w-]|\.\w)"
    r"|-python3?-(3)\.(\d{1,2}\.\d{1,2})[/-]|\b(?:requires-)?python ?= ?[\"']?(?:==)?(3)\.(\d{1,2})\.\*"
    r"|--python[ =](3)\.(\d{1,2}(?:\.\d{1,2})?)\b"
)
# The folders of Nix, Spack, eggs and Homebrew.
_PACKAGE_IN_PATH = [
    re.compile(pattern)
    for pattern in (
        rf"/store/\w{{32}}-python3\.\d\d?-({NAME}?)-({VERSION})/lib/",
        rf"/py-({NAME}?)-({VERSION})-\w{{32}}/lib",
        rf"[/\\](\w{{1,60}})-({VERSION})-py\d\.\d\d?[\w.-]{{0,40}}\.egg[/\\]",
        rf"/Cellar/({NAME})/({VERSION})(?:_\d)?/libexec/lib/python[\d.]{{3,4}}/site-packages/\1/",
    )
]


def packages_in_paths(text: str) -> Iterator[Stated]:
    for pattern in _PACKAGE_IN_PATH:
        for name, version in dict.fromkeys(pattern.findall(text)):
            yield Stated(distribution(name), version, Authority.LOG)


def python_in_paths(text: str) -> str | None:
    versions = Counter(".".join(filter(None, parts)) for parts in _PYTHON_IN_PATH.findall(text))
    commonest = max(versions, key=versions.__getitem__, default=None)
    return next((each for each in versions if each.startswith(f"{commonest}.")), commonest)
