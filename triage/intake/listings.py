"""Versions as tools list them: freezes, columns, trees, records and dictionaries."""

import re

from packaging.utils import canonicalize_name

from triage.intake.installers import InstallerReader, hyphenated
from triage.intake.labels import TableReader, is_any_number, read_label
from triage.intake.stated import ANY_VERSION, NAME, VERSION, Authority, Stated, git_requirement
from triage.intake.verdicts import outcome
from triage.model.names import distribution, is_machine_part, is_own_name, may_be_package, plugin_distribution
from triage.model.pins import PYTHON

_EXTRAS = r"(?:\[[\w, .-]{0,80}\])?"

_PIN = re.compile(
    rf"(?:\[pip3?\] |[-+*] )?[\"']?({NAME}){_EXTRAS} ?===? ?({ANY_VERSION})[\"',]*(?: *(?:;|#(.*)|\\|--hash).*)?"
)
_DIRECT = re.compile(rf"(?:\[pip3?\] |[-+*] )?({NAME}){_EXTRAS} ?@ ?(\S+)(?: .*)?")
_EDITABLE = re.compile(r"(?:-e|--editable) (.+)|(git\+\S+)")
_CONDA = re.compile(rf"(?:\[conda\] )?(_?{NAME}) +(\d[\w.+!]*) +([\w.]+_[\w.]+|\d+|<pip>)(?: +[\w./:<>-]+)?")
_CONDA_EXPORT = re.compile(rf"(?:- )?(?:[\w-]+::)?(_?{NAME})=(\d[\w.+!]*)(?:=([\w.]+))?")
_COLUMNS = re.compile(rf"({NAME})( +)(?:\(!\) +)?({ANY_VERSION})(?: +(\S.*))?")
_BRANCH = r"[│├└─┬╰|`+ -]*"
_TREE = re.compile(
    rf"{_BRANCH}({NAME}){_EXTRAS}(?: v({VERSION})| \(({VERSION})\)|==({VERSION})"
    rf"| \[required: .*, installed: ({VERSION})\])"
    r"(?: [(\[](?:\*|extra|group|latest|required|requires).*)?"
)
_FIELD = re.compile(
    rf"[\"']?(name|version)[\"']? *[:=] *[\"']?(?:({NAME})|({ANY_VERSION}))[\"']?,?", re.IGNORECASE
)
_OPEN_ENTRY = re.compile(rf"[\"']({NAME})[\"']: *\{{")
_ENTRY = re.compile(
    rf"[\"']({NAME})[\"'](?:: *\{{|,) *[\"']version[\"']: *[\"'](?:==)?({VERSION})"
    rf"|[\"']({NAME})[\"']: *[\"']({VERSION})"
)
# The start of a program's answer to --version.
_BANNER = re.compile(rf"({NAME})(?:,(?: version)?| \(\w+\)) ({VERSION})(?: \([^()]*\))?")


class ListingReader:
    """Takes one line at a time, and remembers the headings that say how to read the next."""

    def __init__(self, *, only_listings: bool = False) -> None:
        self.notes: list[str] = []
        self._only_listings = only_listings
        self._shown = ""
        self._in_list = False
        self._is_own_project = False
        self._installers = InstallerReader()
        self._tables = TableReader()

    def read(self, text: str) -> list[Stated] | None:
        """None where the line is no listing's."""
        text = text.strip().expandtabs()
        if re.fullmatch(r"Package +Version( .*)?", text):
            self._in_list = True
            return []
        if not text:
            self._in_list = False
        row = self._tables.read(text)
        ways = (
            self._installers.read,
            self._requirement,
            self._conda,
            self._header,
            self._record,
            self._columns,
        )
        for way in ways:
            if (found := way(text)) is not None:
                return found
        return read_label(text) if row is None else row

    def _requirement(self, text: str) -> list[Stated] | None:
        if found := _PIN.fullmatch(text):
            return [Stated(canonicalize_name(found[1]), found[2], Authority.TOOL, outcome(found[3] or ""))]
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

    def _header(self, text: str) -> list[Stated] | None:
        """Python's and pytest's, and others that list `name-version`."""
        if found := re.search(r"version_info\(major=(\d+), minor=(\d+), micro=(\d+)", text):
            return [Stated(PYTHON, ".".join(found.groups()), Authority.TOOL)]
        if text.startswith("plugins: "):
            return [
                Stated(plugin_distribution(name), version, Authority.TOOL)
                for name, version in hyphenated(text)
            ]
        if not re.match(r"platform \w+ -- Python|[\w ]{0,20}packages: ", text) or not hyphenated(text):
            return None
        pairs = [*hyphenated(text), *re.findall(rf"-- (Python) ({VERSION})", text)]
        return [Stated(canonicalize_name(name), version, Authority.TOOL) for name, version in pairs]

    def _record(self, text: str) -> list[Stated] | None:
        """A name on one line and its version on a later one, as `pip show`, a lock file and JSON have them."""
        if re.fullmatch(r"\[[\w.\[\]-]+\]", text):
            self._is_own_project = text in ("[project]", "[tool.poetry]", "[metadata]")
        if found := _OPEN_ENTRY.fullmatch(text):
            self._shown = found[1]
            return []
        if found := _FIELD.fullmatch(text):
            shown, self._shown = self._shown, (found[2] or "") if found[1].lower() == "name" else ""
            if self._shown or shown:
                is_package = (
                    found[3] and not self._is_own_project and not is_machine_part(distribution(shown))
                )
                name = distribution(shown) if text[0] in "\"'" else canonicalize_name(shown)
                return [Stated(name, found[3], Authority.TOOL)] if is_package else []
        if text[:1] not in "{[\"'" or not (entries := _ENTRY.findall(text)):
            return None
        pairs = [
            (distribution(first or second).removesuffix("-version"), one or other)
            for first, one, second, other in entries
        ]
        return [
            Stated(name, version, Authority.LABEL, is_doubtful=is_any_number(name, version))
            for name, version in pairs
            if may_be_package(name) and not is_own_name(name)
        ]

    def _columns(self, text: str) -> list[Stated] | None:
        if found := _TREE.fullmatch(text) or _BANNER.fullmatch(text):
            name, version = distribution(found[1]), next(filter(None, found.groups()[1:]))
            return [Stated(name, version, Authority.LABEL)] if may_be_package(name) else None
        if not (found := _COLUMNS.fullmatch(text)):
            return None
        if self._in_list or self._only_listings:
            return [Stated(canonicalize_name(found[1]), found[3], Authority.TOOL)]
        is_aligned = len(found[2]) > 1
        if "." not in found[3] or (found[4] and not is_aligned):
            return None
        # The longest name in an aligned list has one space after it, so the rest of the list is trusted.
        self._in_list = bool(found[4])
        name, authority = distribution(found[1]), Authority.TOOL if is_aligned else Authority.LABEL
        if not may_be_package(name):
            return [] if is_aligned else None
        return [Stated(name, found[3], authority, is_doubtful=is_any_number(name, found[3]))]
