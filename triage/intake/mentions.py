"""The versions in a sentence, each with the package that the words around it name."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from triage.intake.owners import FLAGS, WORD, Owner, known_in, listed_owners, owner_after, owner_before
from triage.intake.stated import GIT_URL, UNIT, VERSION, git_requirement
from triage.model.names import distribution, may_be_package
from triage.model.pins import PYTHON

_LONGEST_LIST = 7
# Whisper and pdfminer number their releases so.
_DATE = r"20[12]\d[01]\d[0-3]\d"
_NUMBER = re.compile(
    rf"(?P<url>{GIT_URL})"
    rf"|(?<![\w.-])(?:py(?:thon)?)(?P<python>[23]\.\d{{1,2}}(?:\.\d{{1,2}})?)(?![\w/\\]|\.\d)"
    rf"|(?<![\w.\\<~^!+])(?<![^-=]>)(?<!\D/)(?<![<>~!]=)(?<![<>~!]= )(?<![^-=]> )(?<!< )"
    rf"v?(?P<version>{VERSION}|{_DATE})"
    rf"(?![\w%]|/\D|\.[\d*x]|-(?!cp\d|py\d)\w+-\w+-|{UNIT})",
    FLAGS,
)
_OF_THE_SAME = re.compile(
    r"(?: \([^()]*\)(?= to)| before| previously)?,? ?\(?(?:and|or|nor|to|from|vs\.?|-+>|→|=>|/|-)? ?"
    r"|.*\b(?:mine|ours) is "
)
_SAYS_WHICH = re.compile(r"(?: \w+){0,5} is v?\d")
_BRANCH = r"main|master|(?<=from )source"
_NOT_OF_GIT = r"(?! (?:function|process|thread|class|module|code|loop|script|file|problem|issue)|\.py)"
_NAMES = rf"{WORD}(?:(?:, and |, | and ){WORD}){{0,4}}"
_MOVING = [
    re.compile(pattern, FLAGS)
    for pattern in (
        rf"\b(?P<ref>main|master)(?: branch(?:es)?| version)?(?: \([^()]{{0,40}}\))? of (?P<names>{_NAMES})",
        rf"(?<![\w./-])(?P<names>{_NAMES})(?:'s)?(?:[ :(@]{{1,3}}|==)"
        r"(?:(?:is|are|was|both|installed|built|directly|straight) ){0,3}(?:(?:from|on|at|to|off) )?"
        rf"(?:(?:the|current|git|github|latest|today's|its) ){{0,3}}(?P<ref>{_BRANCH}|latest)\b{_NOT_OF_GIT}",
        rf"\b(?P<ref>latest|newest) (?:(?:stable )?(?:version|release)s? of )?(?P<names>{_NAMES})"
        r"(?![\w-]| (?:from(?! pypi| pip| conda)|main|master)\b)",
        rf"\binstall (?:-U|--upgrade) (?P<names>{WORD})[,.]? [^.]{{0,40}}\b(?P<ref>latest|newest)\b",
        r"\b(?:tried|tested|on|with|using) (?:(?:on|with|the|current|latest) ){0,3}(?P<ref>main|master)"
        r"(?= branch(?! of)|[,.:;)]|$| (?:and|too|as|but|it)\b)(?P<names>)",
    )
]


class Mention(NamedTuple):
    package: str
    """Empty where the words do not name it."""
    version: str
    start: int
    end: int
    is_doubtful: bool = False


def find_mentions(sentence: str, in_context: Collection[str]) -> list[Mention]:
    topics = [
        name
        for word in re.findall(rf"(?:version|release) of ({WORD})", sentence)
        if may_be_package(name := distribution(word))
    ]
    found = [
        each._replace(package=each.package or "".join(topics[:1])) for each in _numbered(sentence, in_context)
    ]
    return sorted([*found, *_unnumbered(sentence, found, in_context)], key=lambda each: each.start)


def _unnumbered(sentence: str, numbered: list[Mention], in_context: Collection[str]) -> Iterator[Mention]:
    """`latest`, `main` and their like. In "the latest numpy (2.0.1)" the number says it better."""
    if not re.search("main|master|source|latest|newest", sentence, FLAGS):
        return
    taken: set[int] = set()
    for found in (found for pattern in _MOVING for found in pattern.finditer(sentence)):
        version = found["ref"].lower().replace("source", "main").replace("newest", "latest")
        nearby = {each.package for each in numbered if found.start() < each.start < found.end() + 30}
        if version == "latest" and "" in nearby and _SAYS_WHICH.match(sentence, found.end()):
            continue
        names = [name for name in _packages_in(found, in_context) if name not in nearby]
        if found.start("ref") not in taken and (names or not found["names"]):
            taken.add(found.start("ref"))
            yield from (Mention(name, version, *found.span("ref")) for name in names or [""])


def _packages_in(found: re.Match[str], in_context: Collection[str]) -> list[str]:
    """Any word can stand beside "main", so an unknown one counts only with a source: "x@main", "x from PyPI"."""
    lead = found.string[: found.start()][-20:].lower()
    is_installed = f"@{found['ref']}" in found[0] or (
        lead.endswith(("installed ", "built ")) and " from " in found[0]
    )
    name = distribution(found["names"])
    is_from_index = found.string[found.end() :][:10].lower().startswith((" from pypi", " on pypi"))
    is_installed |= is_from_index and not re.search("release|version|build|wheel|sdist|tarball|upload", name)
    is_one = is_installed and " " not in name and may_be_package(name)
    return [name] if is_one else known_in(found["names"], in_context)


def _numbered(sentence: str, in_context: Collection[str]) -> Iterator[Mention]:
    numbers = list(_NUMBER.finditer(sentence))
    listed: list[list[str]] = []
    owner: Owner | None = None
    last_end = 0
    follows_one = False
    for place, found in enumerate(numbers):
        before, version = sentence[max(found.start() - 90, last_end) : found.start()], found["version"]
        if found["url"]:
            package, version = git_requirement(found["url"])
            named = re.search(rf"({WORD})(?:\[[\w,-]*\])? ?@ ?$", before)
            source = re.search(rf"({WORD})(?: is| was)?(?: installed)? (?:from|via) $", before)
            known = known_in(source[1], in_context) if source else []
            owner = Owner(distribution(named[1]) if named else [*known, package][0])
        elif found["python"]:
            owner, version = Owner(PYTHON), found["python"]
        elif listed := listed or listed_owners(numbers[place : place + _LONGEST_LIST], in_context):
            *others, owner = map(Owner, listed.pop(0))
            yield from (Mention(each.package, version, *found.span()) for each in others)
        elif following := owner_after(found, in_context):
            owner = following
        elif not (last_end and _OF_THE_SAME.fullmatch(before)):
            owner = owner_before(found, in_context, follows_one=follows_one)
        last_end = found.end()
        # A list of packages goes on after a part of the machine, but a number with one dot may start the settings.
        follows_one &= bool(owner) or version.count(".") > 1
        if owner:
            follows_one = not owner.is_doubtful
            yield Mention(owner.package, version, *found.span(), owner.is_doubtful)
