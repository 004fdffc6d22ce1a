"""Bare versions that answer code, as `'1.26.4'` answers `>>> np.__version__`."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from triage.intake.mentions import find_mentions
from triage.intake.stated import NAME, VERSION, Authority, Stated
from triage.model.names import distribution, is_machine_part, unabbreviated
from triage.model.pins import PYTHON
from triage.symptoms.lines import Line

_ASKS = re.compile(
    r"(?<![\w.])(?:(?P<python>sys\.version(?:_info)?\b|(?:platform\.)?python_version\(\))"
    r"|(?P<cuda>torch\.version\.cuda)"
    r"|(?P<module>\w{1,40}(?:\.\w{1,40}){0,3}?)\.(?:__version__|VERSION\b|get_version\(\)|version(?:\.version)?\b(?![.(])))"
    rf"|\b(?:version|get_distribution)\([\"'](?P<named>{NAME})[\"']\)"
    rf"|(?:^|[$❯%>!#&;] ?|-m |run )(?P<program>{NAME}) (?:--version|-V)(?=$| *[&;#])"
    r"|(?<![\w.])(?<!import )(?P<bare>__version__)|\bversion\((?P<variable>\w+)\)"
    rf"|\bpip3? show (?P<shown>{NAME}) *\|"
)
_PROMPT = re.compile(r">>> |In ?\[\d*\]:|(\(\S{1,40}\) )?\S{0,80}[$❯%] ")
_LOOP = re.compile(r"\bfor (\w+) in [(\[]?([\w\"', .-]{1,400})")
_ANSWER = re.compile(
    rf"(?:Out ?\[\d+\]:|Version:|#)?[\s`'\"(\[]*(?P<versions>(?:(?:v|u')?{VERSION}[\s`'\",)\]]*){{1,20}})"
    r"(?:(?:True|False|None|\(|\| packaged).*)?"
)
_VERSION_INFO = re.compile(r"\((\d+), (\d+), (\d+)[,)].*")
# The rest of a script, the words "this prints" and a warning may stand between a question and its answer.
_FURTHEST_ANSWER = 12
_MOST_WAITING = 40


class _Question(NamedTuple):
    package: str
    code: str


class SessionReader:
    """Takes every line in turn, and pairs answers with the questions that are still open."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._modules = dict(_imported_names(lines))
        self._waiting: deque[_Question] = deque(maxlen=_MOST_WAITING)
        self._lines_since = 0
        self._prints_more = False
        """The script prints other things too, so a number such as 2.5 may be one of those."""
        self._loop: dict[str, list[str]] = {}

    def read(self, text: str) -> list[Stated] | None:
        """None where the line is no answer."""
        if not text:
            return None
        self._lines_since += 1
        if _PROMPT.match(text) or self._lines_since > _FURTHEST_ANSWER or text.lower().startswith("expect"):
            self._waiting.clear()
        if loop := _LOOP.search(text):
            self._loop = {loop[1]: re.findall(NAME, loop[2])}
        code, answer = _apart(text)
        if asked := list(self._asked_in(code)):
            if answer:
                self._waiting.clear()
            self._waiting += (_Question(package, code) for package in asked)
            self._lines_since, self._prints_more = 0, False
            return self._answer(answer)
        self._prints_more |= "print(" in text
        return self._answer(text)

    def _asked_in(self, code: str) -> Iterator[str]:
        for found in _ASKS.finditer(code):
            if found["python"] or found["cuda"]:
                yield PYTHON if found["python"] else "cuda"
            elif name := found["module"] or found["bare"]:
                yield from map(self._package, self._loop.get(name, [name]))
            elif name := found["variable"]:
                yield from map(distribution, self._loop.get(name, []))
            else:
                yield distribution(re.sub(r"^(python|pip)[\d.]+$", r"\1", found[found.lastgroup or 0]))

    def _package(self, module: str) -> str:
        first, dot, rest = module.partition(".")
        whole = self._modules.get(first, unabbreviated(first)) + dot + rest
        whole = "pyopenssl" if first == "OpenSSL" else whole
        # Several distributions share each of these first names.
        depth = 3 if whole.startswith(("google.", "azure.", "ruamel.", "zope.")) else 1
        return distribution("-".join(whole.split(".")[:depth]))

    def _answer(self, text: str) -> list[Stated] | None:
        if not self._waiting:
            return None
        if parts := _VERSION_INFO.fullmatch(text):
            text = ".".join(parts.groups())
        if bare := _ANSWER.fullmatch(text):
            versions = re.findall(VERSION, bare["versions"])[: len(self._waiting)]
        elif not (versions := self._labelled(text)):
            # An answer that names its own package is for the other readers, and leaves the order unknown.
            is_code = re.match(r"[\w.]+(\(| = )", text)
            if re.search(VERSION, text) and self._lines_since and not is_code and "Warning" not in text:
                self._waiting.clear()
            return None
        if self._prints_more and versions[0].count(".") < 2:
            return None
        self._lines_since = 0
        pairs = [(self._waiting.popleft().package, version) for version in versions]
        # flake8 and others go on to list their plugins.
        pairs += [(each.package, each.version) for each in find_mentions(text, ()) if each.package and bare]
        return [Stated(*pair, Authority.TOOL) for pair in pairs if pair[0] and not is_machine_part(pair[0])]

    def _labelled(self, text: str) -> list[str]:
        """The versions in a line whose other words are those of the code that prints it."""
        versions, words = re.findall(VERSION, text), re.findall(r"\w+", re.sub(VERSION, "", text))
        code = self._waiting[0].code
        is_printed = words and len(versions) <= len(self._waiting) and all(word in code for word in words)
        return versions if is_printed and "__name__" not in code else []


def _apart(text: str) -> tuple[str, str]:
    """The code, and the answer where that is on the same line."""
    found = re.search(
        r"(?<=[_)`\s])(?:# ?(?:-+>|=>|[a-z]+:?(?= ))?|-+>|=>|==?|:) ?(?=[ `'\"(]*\d)",
        text,
    )
    return (text[: found.start()], text[found.end() :].strip(" .")) if found else (text, "")


def _imported_names(lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the module that it stands for."""
    for line in lines:
        for source, names in re.findall(r"(?:\bfrom ([\w.]{1,200}) )?\bimport ([\w., ]+)", line.text):
            for words in filter(None, map(str.split, names.split(","))):
                yield words[-1], f"{source}.{words[0]}".lstrip(".")
