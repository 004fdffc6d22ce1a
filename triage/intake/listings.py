"""Versions as tools print them: freezes, lists, install logs, environment reports and tables."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from packaging.utils import canonicalize_name

from triage.model.names import distribution, is_machine_part, may_be_package, plugin_distribution
from triage.model.pins import PYTHON

NAME = r"[A-Za-z][\w.-]{0,60}"
VERSION = (
    r"\d{1,8}(?:\.\d{1,14}){1,5}(?:\.?(?:a|b|rc)\d{1,4})?(?:[.-]?post\d{1,9})?(?:[.-]?dev\d{0,14})?"
    r"(?:\+[A-Za-z\d]+(?:[._-][A-Za-z\d]+){0,9})?"
)
GIT_URL = r"git\+[a-z]+://[^\s\"'`<>)]{1,300}"
_ANY_VERSION = rf"(?:{VERSION}|\d{{1,14}}(?:\.post\d+)?)"
_EXTRAS = r"(?:\[[\w, .-]{0,80}\])?"

_PIN = re.compile(
    rf"(?:\[pip3?\] |[-+*] )?[\"']?({NAME}){_EXTRAS} ?===? ?({_ANY_VERSION})[\"',]*(?: *(?:;|#|\\|--hash).*)?"
)
_DIRECT = re.compile(rf"(?:\[pip3?\] |[-+*] )?({NAME}){_EXTRAS} ?@ ?(\S+)(?: .*)?")
_EDITABLE = re.compile(r"(?:-e|--editable) (.+)|(git\+\S+)")
_CONDA = re.compile(rf"(?:\[conda\] )?(_?{NAME}) +(\d[\w.+!]*) +([\w.]+_[\w.]+|\d+|<pip>)(?: +[\w./:<>-]+)?")
_CONDA_EXPORT = re.compile(rf"(?:- )?(?:[\w-]+::)?(_?{NAME})=(\d[\w.+!]*)(?:=([\w.]+))?")
_COLUMNS = re.compile(rf"({NAME})( +)(?:\(!\) +)?({_ANY_VERSION})(?: +(\S.*))?")
_TREE = re.compile(
    rf"(?:[│├└─ ]*|- Installing |• Installing )({NAME}) (?:v({VERSION})|\(({VERSION})\))(?: \(.*)?"
)
_LABELLED = re.compile(r"([A-Za-z][\w .()?/-]{0,50}?) *(?::|\.{3,}|=(?= )| - ) *(\S.*)")
_VALUE = re.compile(
    rf"[\"'(]?(?:version |v|==|Python )?({VERSION}(?![\w%]|\.\d)|latest\b|main\b|master\b|{GIT_URL})", re.I
)
_PAIR = re.compile(rf"({NAME}?)-({_ANY_VERSION})")
_SATISFIED = re.compile(rf"Requirement already satisfied: ({NAME}).* \(({_ANY_VERSION})\)")
# Lines of an install log that name versions which are not the installed ones.
_NOISE = re.compile(
    r"(Collecting|Downloading|Using cached|Uninstalling|Successfully uninstalled|Found existing|Attempting uninstall"
    r"|Building wheel|Created wheel|Obtaining|Requirement already|Requires|Required-by|Summary|\[notice\]|\[WARNING\]"
    r"|deepspeed wheel compiled|WARNING: You are using pip|You should consider upgrading|ERROR: |INFO: pip)\b"
    r"|\[(notice|WARNING)\]|\S+ \S+ requires \S"
)
_GOOD_HEADING = re.compile(r"\b(work(s|ed|ing)?|good|before|old|previous|pass(es|ing)?|ok)\b", re.IGNORECASE)
_BAD_HEADING = re.compile(
    r"\b(not|doesn.?t|no longer|non|broken?|bad|fail\w*|after|new|now|current)\b", re.IGNORECASE
)


class Authority(IntEnum):
    PROSE = 1
    LABEL = 2
    TOOL = 3


class Stated(NamedTuple):
    package: str
    version: str
    authority: Authority
    good: bool = False
    """It is said to work there."""


def git_requirement(url: str) -> tuple[str, str]:
    """The package's name, and the address without `#egg=`."""
    url = url.rstrip(".,")
    egg = re.search(r"[#&]egg=([\w.-]+)[^&]*&?", url)
    if egg:
        url = f"{url[: egg.start() + 1]}{url[egg.end() :]}".rstrip("#&")
    path = url.partition("://")[2].partition("/")[2].partition("#")[0].partition("@")[0]
    return distribution(egg[1] if egg else path.rstrip("/").rpartition("/")[2].removesuffix(".git")), url


def says_good(heading: str) -> bool:
    return bool(_GOOD_HEADING.search(heading)) and not _BAD_HEADING.search(heading)


class ListingReader:
    """Takes one line at a time, and remembers the headings that say how to read the next."""

    def __init__(self, *, only_listings: bool = False) -> None:
        self.notes: list[str] = []
        self._only_listings = only_listings
        self._shown = ""
        self._in_list = False
        self._table: list[str] = []

    def read(self, text: str) -> list[Stated] | None:
        """None where the line is no listing's."""
        text = text.strip().expandtabs()
        if not text.startswith("|") and " | " not in text:
            self._table = []
        if re.fullmatch(r"Package +Version( .*)?", text):
            self._in_list = True
            return []
        if not text:
            self._in_list = False
        for way in (self._requirement, self._conda, self._log, self._columns, self._row, self._label):
            if (found := way(text)) is not None:
                return found
        return None

    def _requirement(self, text: str) -> list[Stated] | None:
        if found := _PIN.fullmatch(text):
            return [Stated(canonicalize_name(found[1]), found[2], Authority.TOOL)]
        if (found := _DIRECT.fullmatch(text)) and ("://" in found[2] or found[2].startswith(("/", "."))):
            name = canonicalize_name(found[1])
            wheel = re.search(rf"-({VERSION})-[\w.]+-\w+-[\w.]+\.whl", found[2].replace("%2B", "+"))
            if found[2].startswith("git+") or wheel:
                return [Stated(name, wheel[1] if wheel else git_requirement(found[2])[1], Authority.TOOL)]
            self.notes.append(
                f"{name} is installed from an address that gives no version, so it was left out."
            )
            return []
        if found := _EDITABLE.fullmatch(text):
            if (target := found[1] or found[2]).startswith("git+"):
                return [Stated(*git_requirement(target.split()[0]), Authority.TOOL)]
            self.notes.append("An editable install gives no version, so it was left out.")
            return []
        return None

    def _conda(self, text: str) -> list[Stated] | None:
        found = _CONDA.fullmatch(text) or _CONDA_EXPORT.fullmatch(text)
        if not found or not (found[3] or self._only_listings or text.startswith("- ")):
            return None
        name, build = distribution(found[1]), found[3]
        if found.re is _CONDA and re.fullmatch(r"[\da-f]{7,}", build):  # poetry, for a package from git.
            return None
        is_python_package = (build is None or "py" in build or "pip" in build) and not is_machine_part(name)
        return [Stated(name, found[2], Authority.TOOL)] if name == PYTHON or is_python_package else []

    def _log(self, text: str) -> list[Stated] | None:
        if text.startswith(("Successfully installed ", "plugins: ")) or re.match(
            r"platform \w+ -- Python", text
        ):
            naming = plugin_distribution if text.startswith("plugins") else canonicalize_name
            pairs = [pair for word in text.replace(",", " ").split() if (pair := _PAIR.fullmatch(word))]
            python = re.search(rf"-- Python ({VERSION})", text)
            stated = [Stated(naming(pair[1]), pair[2], Authority.TOOL) for pair in pairs]
            return stated + ([Stated(PYTHON, python[1], Authority.TOOL)] if python else [])
        if found := _SATISFIED.fullmatch(text):
            return [Stated(canonicalize_name(found[1]), found[2], Authority.LABEL)]
        if found := re.fullmatch(rf"(Name|name|Version|version) *: (?:({NAME})|({_ANY_VERSION}))", text):
            shown, self._shown = self._shown, found[2] or ""
            if found[2] or shown:
                return [Stated(canonicalize_name(shown), found[3], Authority.TOOL)] if found[3] else []
        return [] if _NOISE.match(text) else None

    def _columns(self, text: str) -> list[Stated] | None:
        if found := _TREE.fullmatch(text):
            name = distribution(found[1])
            return [Stated(name, found[2] or found[3], Authority.LABEL)] if may_be_package(name) else []
        if not (found := _COLUMNS.fullmatch(text)):
            return None
        if self._in_list or self._only_listings:
            return [Stated(canonicalize_name(found[1]), found[3], Authority.TOOL)]
        if len(found[2]) < 2 or "." not in found[3]:
            return None
        # The longest name in an aligned list has one space after it, so the rest of the list is trusted.
        self._in_list = bool(found[4])
        name = distribution(found[1])
        return [Stated(name, found[3], Authority.TOOL)] if may_be_package(name) else []

    def _row(self, text: str) -> list[Stated] | None:
        if not text.startswith("|") and " | " not in text:
            return None
        cells = [cell.strip(" `*") for cell in text.strip("|").split("|")][:40]
        values = [_VALUE.match(cell) for cell in cells]
        if not any(values):
            self._table = self._table or cells
            return [] if text.startswith("|") else None
        headings = self._table + [""] * len(cells)
        row_is_good = any(
            says_good(cell) or "✅" in cell for cell, value in zip(cells, values, strict=True) if not value
        )
        by_row = None if values[0] else _label_package(cells[0])
        by_column = [_label_package(heading) for heading in headings[: len(cells)]]
        # The packages run down the first column, unless the headings of the numbers name packages.
        across = (
            not by_row or sum(bool(name and value) for name, value in zip(by_column, values, strict=True)) > 1
        )
        across = across and not any(says_good(heading) for heading in self._table)
        stated = []
        for heading, column_name, value in zip(headings, by_column, values, strict=False):
            name = column_name if across else by_row
            if value and name and not re.search(r"requir|latest|minimum|support", heading, re.IGNORECASE):
                stated.append(Stated(name, value[1], Authority.LABEL, row_is_good or says_good(heading)))
        return stated

    def _label(self, text: str) -> list[Stated] | None:
        text = re.sub(r"^[-*•+] +|[`*]", "", text)
        if not (found := _LABELLED.fullmatch(text)):
            return None
        label, rest = found[1], found[2]
        value = _VALUE.match(rest)
        # Several on one line, or a remark about what works, is for the reader of prose.
        if value and re.search(rf"[A-Za-z]: *{VERSION}|\bwork", rest[value.end() :]):
            return None
        if value and (name := _label_package(label)):
            if value[1][0].isdigit() or name != PYTHON:
                version = git_requirement(value[1])[1] if value[1].startswith("git+") else value[1]
                # An assignment in a script, such as `margin = 0.5`, has the same shape.
                if " = " not in text or version.count(".") > 1 or name == PYTHON:
                    return [Stated(name, version.lower() if version.isalpha() else version, Authority.LABEL)]
        about_machine = any(is_machine_part(distribution(word)) for word in label.split()[:4])
        return [] if about_machine and "python" not in rest.lower() and len(label.split()) < 6 else None


def _label_package(label: str) -> str | None:
    """`PyTorch version (GPU?)` is torch, and `torch cuda version` is nothing."""
    label = re.sub(r"\([^()]*\)|\.?__version__", " ", label)
    label = re.sub(
        r"(?<=[a-z]{3})[_-]?version\b|\b(version|info|installed|library|package|of)\b", " ", label, flags=re.I
    )
    words = label.split()
    if [word.lower() for word in words] in (["pytorch", "lightning"], ["huggingface", "hub"]):
        words = ["-".join(words)]
    name = distribution(words[0]) if len(words) == 1 and re.fullmatch(NAME, words[0]) else ""
    return name if may_be_package(name) and not says_good(name) and not _BAD_HEADING.fullmatch(name) else None


def python_in_paths(text: str) -> Iterator[str]:
    for found in re.finditer(r"[/\\ ]python(3\.\d{1,2})[/\\]|[/\\]Python(3)(\d{1,2})[/\\]", text):
        yield found[1] or f"{found[2]}.{found[3]}"
