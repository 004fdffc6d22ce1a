"""Text without secrets, addresses, home folders and terminal escape sequences."""

import os
import re
import sys
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from triage.model import secrets
from triage.model.errors import without_credentials
from triage.model.secrets import Secrets
from triage.privacy.scanner import scan

HIDDEN = "…"
# Colours and cursor moves, then titles and links, then any other control character but a tab or a new line.
_CONTROL = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)
_ADDRESS = re.compile(r"""(?<=\w://)[^\s'"`)<>]*[^\s'"`)<>.,\\]""")
_SOURCE_OPTION = re.compile(
    r"(--(?:(?:extra-)?index(?:-url)?|default-index|find-links|trusted-host)[ =])(?!\w+://)\S+"
)
_START, _PATH = r"(?<![\w./…-])", r"""[^\s'"()\\]"""
# Each stays a path, so that an error is still recognised.
_FOLDERS = [
    (re.compile(rf"{_START}/{_PATH}{{0,300}}?/(?=(?:site|dist)-packages/)"), f"/{HIDDEN}/"),
    (re.compile(rf"{_START}/{_PATH}{{0,300}}?/envs/[0-9a-f]{{10}}/venv/"), f"/{HIDDEN}/"),
    (re.compile(rf"{_START}/{_PATH}{{0,300}}?/triage-\w{{8}}/(?:work/(?:\./)?)?"), "./"),
]
_ANY_HOME = r"""/(?:home|Users)/[^/\s'"\\]+|\b[A-Z]:\\+Users\\+[^\\\s'"]+"""
_NAMES_AN_INDEX = re.compile(r"(UV|PIP)_\w*(INDEX|LINKS)\w*")


def without_controls(text: str) -> str:
    return _CONTROL.sub("", text)


def without_addresses(text: str) -> str:
    """Any address may be a private index's or hold a token, and one that was fetched may lead anywhere."""
    return _SOURCE_OPTION.sub(rf"\1{HIDDEN}", _ADDRESS.sub(HIDDEN, without_credentials(text)))


class Redactor:
    """It knows the secrets in this process's own variables and command line, and in these indexes' addresses."""

    def __init__(self, indexes: Iterable[str] = ()) -> None:
        indexes = [*indexes, *_indexes_named_here()]
        self._known = Secrets(
            [
                *secrets.in_variables(os.environ),
                *secrets.in_passed_variables(
                    {name: os.environ.get(name, "") for name in _given("--pass-env")}
                ),
                *secrets.in_command(sys.argv[1:]),
                *(value for address in indexes for value in secrets.in_index(address)),
                *filter(None, map(_host, indexes)),
            ]
        )
        home = re.escape(str(Path.home()))
        self._home = re.compile(_ANY_HOME if home == "/" else rf"(?<![\w.-]){home}(?![\w.-])|{_ANY_HOME}")
        self.text = lru_cache(maxsize=50_000)(self._text)

    def _text(self, text: str) -> str:
        # The address comes first: once a part of it is masked, the rest is no longer known for what it is.
        text = without_controls(text)
        found = Secrets(secrets.in_text(text))
        return self.code(found.masked(without_addresses(text)))

    def code(self, text: str) -> str:
        """Code needs its addresses, so they lose only what is secret in them."""
        text = without_controls(text)
        for folder, replacement in _FOLDERS if "/" in text else ():
            text = folder.sub(replacement, text)
        found = Secrets([*secrets.in_text(text), *scan(text)])
        return self._home.sub("~", without_credentials(found.masked(self._known.masked(text))))


def _given(option: str) -> list[str]:
    words = [part for word in sys.argv[1:] for part in word.split("=", 1)]
    return [word for before, word in pairwise(words) if before == option]


def _indexes_named_here() -> list[str]:
    values = [value for name, value in os.environ.items() if _NAMES_AN_INDEX.fullmatch(name)]
    values += [*_given("--index-url"), *_given("--find-links")]
    return re.findall(r"https?://[^\s,]+", " ".join(values))


def _host(address: str) -> str | None:
    """A name without a dot is an ordinary word too."""
    try:
        host = urlsplit(address).hostname
    except ValueError:
        return None
    return host if host and "." in host else None
