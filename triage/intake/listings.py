"""Versions as tools list them: freezes, columns, trees, records and dictionaries."""

import re

from packaging.utils import canonicalize_name

from triage.intake.installers import InstallerReader, hyphenated
from triage.intake.labels import is_any_number, labelled_package, read_label, version_in
from triage.intake.remarks import own_outcome
from triage.intake.stated import ANY_VERSION, NAME, VERSION, Authority, Stated, Verdict, git_requirement
from triage.intake.tables import barred_cells, read_table
from triage.model.names import (
    distribution,
    is_also_a_place,
    is_machine_part,
    is_own_name,
    is_popular,
    may_be_package,
    plugin_distribution,
)
from triage.model.pins import PYTHON

_EXTRAS = r"(?:\[[\w, .-]{0,80}\])?"
_MARKER = r";[ (]*(?:(?:python|sys|os|platform|implementation)[_.]|extra\b|[\"'])"

_PIN = re.compile(
    rf"(?:\[pip3?\] |[-+*] )?[\"']?({NAME}){_EXTRAS} ?===? ?({ANY_VERSION})[\"',;]*"
    rf"(?: *(?:{_MARKER}|#(.*)|\\|--hash).*)?"
)
_DIRECT = re.compile(rf"(?:\[pip3?\] |[-+*] )?({NAME}){_EXTRAS} ?@ ?(\S+)(?: .*)?")
_PINNED_BRANCH = re.compile(rf"(?:[-+*] )?({NAME}) ?== ?(main|master|latest)")
_EDITABLE = re.compile(r"(?:-e|--editable) (.+)|(git\+\S+)")
_CONDA = re.compile(rf"(?:\[conda\] )?(_?{NAME}) +(\d[\w.+!]*) +([\w.]+_[\w.]+|\d+|<pip>)(?: +[\w./:<>-]+)?")
_CONDA_EXPORT = re.compile(rf"(?:- )?(?:[\w-]+::)?(_?{NAME})=(\d[\w.+!]*)(?:=([\w.]+))?")
_COLUMNS = re.compile(rf"({NAME})( +)(?:\(!\) +)?({ANY_VERSION})(?: +(\S.*))?")
_ALIGNED = re.compile(
    r"(?:[^\w\s#>$]{1,3} ?)?([A-Za-z][\w.()-]{0,60}(?: [\w.()-]{1,30}){0,3}) {2,}(?:\(!\) +)?(\S.*)"
)
_FURTHER_COLUMN = re.compile(rf"(?<=\d) {{2,}}({NAME}) {{2,}}({VERSION})")
_INLINE_TABLE = re.compile(rf"({NAME}) = \{{.*\bversion = \"(?:==)?({VERSION})\".*")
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
# As in `ansible-playbook [core 2.15.4]`.
_BANNER_OF_PART = re.compile(rf"([a-z]{{1,30}})(?:-[a-z]{{1,30}})? \[([a-z]{{1,30}}) ({VERSION})\]")


class ListingReader:
    """Takes one line at a time, and remembers the headings that say how to read the next."""

    def __init__(self, *, only_listings: bool = False) -> None:
        self.notes: list[str] = []
        self._only_listings = only_listings
        self._shown = ""
        self._in_list = False
        self._is_own_project = False
        self._in_project_tree = False
        self._installers = InstallerReader()
        self._is_aligned = False
        self._headings: list[str] = []

    def read(self, text: str) -> list[Stated] | None:
        """None where the line is no listing's."""
        text = text.strip().expandtabs()
        if re.fullmatch(r"Package +Version( .*)?", text):
            self._in_list = True
            return []
        self._in_list |= bool(re.search(r"\bpip3? list\b", text))
        if not text:
            self._in_list = self._is_aligned = False
            self._headings = []
        ways = (
            self._installers.read,
            self._requirement,
            self._conda,
            self._header,
            self._record,
            self._tree,
            self._columns,
            self._row,
        )
        for way in ways:
            if (found := way(text)) is not None:
                return [
                    each for each in found if not (self._only_listings and each.verdict is Verdict.REMOVED)
                ]
        return read_label(text)

    def _requirement(self, text: str) -> list[Stated] | None:
        if found := _PIN.fullmatch(text):
            return [
                Stated(canonicalize_name(found[1]), found[2], Authority.TOOL, own_outcome(found[3] or ""))
            ]
        if not self._only_listings and (found := _PINNED_BRANCH.fullmatch(text)):
            return [Stated(canonicalize_name(found[1]), found[2], Authority.LABEL)]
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
        if found := _INLINE_TABLE.fullmatch(text):
            return [Stated(canonicalize_name(found[1]), found[2], Authority.LABEL)]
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
            if (may_be_package(name) or is_also_a_place(name)) and not is_own_name(name)
        ]

    def _row(self, text: str) -> list[Stated] | None:
        """A report's tables are read whole, before its listings."""
        if not self._only_listings or not (cells := barred_cells(text)):
            return None
        if not any(map(version_in, cells)):
            self._headings = self._headings or cells
            return []
        return read_table([self._headings or [""], cells], ())

    def _tree(self, text: str) -> list[Stated] | None:
        if command := re.search(r"\buv (pip )?tree\b", text):
            self._in_project_tree = not (command[1] or re.search("--(package|invert)", text))
        if (part := _BANNER_OF_PART.fullmatch(text)) and is_popular(f"{part[1]}-{part[2]}"):
            return [Stated(f"{part[1]}-{part[2]}", part[3], Authority.LABEL)]
        if not (found := _TREE.fullmatch(text) or _BANNER.fullmatch(text)):
            return None
        name, version = distribution(found[1]), next(filter(None, found.groups()[1:]))
        # The root of `uv tree` is the writer's own project, and most of those keep the version that `uv init` gave.
        is_root = text == f"{found[1]} v{version}" and (self._in_project_tree or version == "0.1.0")
        if is_root and not self._only_listings and not is_popular(name):
            return []
        return [Stated(name, version, Authority.LABEL)] if may_be_package(name) else None

    def _columns(self, text: str) -> list[Stated] | None:
        found = _COLUMNS.fullmatch(text)
        if found and (self._only_listings or self._is_installers_row(found[1], found[4] or "")):
            self._is_aligned = True
            return [Stated(canonicalize_name(found[1]), found[3], Authority.TOOL)]
        if aligned := _ALIGNED.fullmatch(text):
            label, value, authority = aligned[1], aligned[2], Authority.TOOL
        elif found and (self._is_aligned or not found[4]):
            # The longest name in an aligned list has one space after it.
            label, value, authority = found[1], text[found.start(3) :], Authority.LABEL
        else:
            return None
        name, version = labelled_package(label), version_in(value)
        if not (name and version):
            is_row = aligned and (version or (self._is_aligned and name != PYTHON))
            return [] if is_row and name != "" else None
        self._is_aligned |= bool(aligned)
        # A long list may be printed in several columns.
        pairs = [
            (name, version),
            *((labelled_package(one), other) for one, other in _FURTHER_COLUMN.findall(value)),
        ]
        return [
            Stated(one, other, authority, is_doubtful=is_any_number(one, other))
            for one, other in pairs
            if one
        ]

    def _is_installers_row(self, name: str, remark: str) -> bool:
        """pip and poetry list distributions by their own names. A library's table says `sklearn`, and `CUDA`."""
        self._in_list &= name != "Python"
        if self._in_list:
            return name != "PyTorch" and (name.islower() or not is_machine_part(distribution(name)))
        is_described = name.islower() and bool(re.match(r"[A-Z]\S* \S+ \S", remark))
        return is_described and self._is_aligned
