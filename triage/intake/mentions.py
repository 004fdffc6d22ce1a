"""The versions in a sentence, each with the package that the words around it name."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from triage.intake.stated import GIT_URL, VERSION, git_requirement
from triage.intake.verdicts import DOWNGRADE, UPGRADE
from triage.model.names import distribution, is_machine_part, is_popular, may_be_package
from triage.model.pins import PYTHON

_FLAGS = re.IGNORECASE | re.ASCII
_NAME = r"[A-Za-z](?:[\w.-]{0,60}\w)?"
_NUMBER = re.compile(
    rf"(?P<url>{GIT_URL})"
    rf"|(?<![\w.-])(?:py(?:thon)?)(?P<python>[23]\.\d{{1,2}}(?:\.\d{{1,2}})?)(?![\w/\\]|\.\d)"
    rf"|(?<![\w.\\<~^!+])(?<![^-=]>)(?<!\D/)(?<![<>~!]=)(?<![<>~!]= )(?<![^-=]> )(?<!< )v?(?P<version>{VERSION})"
    r"(?![\w%]|/\D|\.[\d*x]|-\w+-\w+-| ?(?:s|ms|seconds?|[GMK]i?B|x|times)\b)",
    _FLAGS,
)
_NOT_A_RELEASE = re.compile(r"\d\d?\.\d\d?\.(19|20)\d\d|(\d+\.){3}\d+")
_NAME_BEFORE = re.compile(
    rf"(?<![\w./\\-])(?P<name>{_NAME}?)(?:\[[\w,-]{{1,40}}\])?(?:'s)?(?P<link>[ :,(=@-]{{0,4}}"
    r"(?:(?<=[ (])(?:(?:patch|library|package|back|up|down) )?"
    r"(?:version|release|ver\.?|is|was|got|went|(?:bump|u\w+|mov|downgrad)ed|at|to|from|between)[ :(=]{1,3}){0,3})$",
    _FLAGS,
)
_NAME_AFTER = re.compile(rf" (?:(?:version|release) )?of (?:the )?({_NAME})", _FLAGS)
_OF_THE_SAME = re.compile(
    r"(?: \([^()]*\)(?= to))?,? ?\(?(?:and|or|nor|to|from|vs\.?|-+>|→|=>|/|-)? ?|.*\b(?:mine|ours) is "
)
_IN_A_LIST = re.compile(r"\)?(?:, ?| ?[/+&] ?|,? and )$")
_MOVING = re.compile(
    rf"\b(?:latest|newest) (?:(?:version|release)s? of )?(?P<a>{_NAME})"
    rf"(?: and (?P<b>{_NAME})(?![\w-]| (?:from|main|master)\b))?"
    rf"|(?<![\w./-])(?P<c>{_NAME})(?:'s)?[ :(@]{{1,3}}"
    r"(?:(?:is |installed |built )?(?:from|on|at|to) )?(?:the |current |git )?"
    rf"(?=(?P<ref>latest|main|master|source)\b(?! (?:function|process|thread|class|module|code)))"
    rf"|\b(?P<branch>main|master)(?: branch)? of (?P<d>{_NAME})",
    _FLAGS,
)


class Mention(NamedTuple):
    package: str
    """Empty where the words do not name it."""
    version: str
    start: int
    end: int


def is_known(name: str, in_context: Collection[str]) -> bool:
    """`in_context` are the packages that the report imports or has in its tracebacks."""
    return name == PYTHON or is_popular(name) or (name in in_context and may_be_package(name))


def known_in(text: str, in_context: Collection[str]) -> list[str]:
    names = (distribution(word) for word in re.findall(r"[A-Za-z][\w-]*", text, re.ASCII))
    return [name for name in dict.fromkeys(names) if name != PYTHON and is_known(name, in_context)]


def find_mentions(sentence: str, in_context: Collection[str]) -> list[Mention]:
    topics = [
        name
        for word in re.findall(rf"(?:version|release) of ({_NAME})", sentence)
        if may_be_package(name := distribution(word))
    ]
    found = [
        each._replace(package=each.package or "".join(topics[:1])) for each in _numbered(sentence, in_context)
    ]
    for moving in _MOVING.finditer(sentence):
        version = (moving["ref"] or moving["branch"] or "latest").lower().replace("source", "main")
        # In "the latest numpy (2.0.1)" the number says it better.
        numbered = {
            each.package
            for each in found
            if abs(each.start - moving.end()) < 30 and each.start > moving.start()
        }
        for name in (distribution(word) for word in moving.group("a", "b", "c", "d") if word):
            if is_known(name, in_context) and name not in (PYTHON, *numbered):
                found.append(Mention(name, version, moving.start(), moving.end()))
    return sorted(found, key=lambda each: each.start)


def _numbered(sentence: str, in_context: Collection[str]) -> Iterator[Mention]:
    last: Mention | None = None
    last_end = 0
    for found in _NUMBER.finditer(sentence):
        before = sentence[max(found.start() - 90, last_end) : found.start()]
        package: str | None
        if found["url"]:
            named = re.search(rf"({_NAME}) ?@ ?$", before)
            package, version = git_requirement(found["url"])
            package = distribution(named[1]) if named else package
        elif found["python"]:
            package, version = PYTHON, found["python"]
        elif last_end and _OF_THE_SAME.fullmatch(before):
            package, version = last and last.package, found["version"]
        else:
            version = found["version"]
            package = _package(
                before, version, sentence[found.end() :][:90], in_context, follows_one=bool(last)
            )
        last, last_end = None if package is None else Mention(package, version, *found.span()), found.end()
        yield from [last] if last else []


def _package(
    before: str, version: str, after: str, in_context: Collection[str], *, follows_one: bool
) -> str | None:
    """None where the number is not a package's version."""
    is_precise = version.count(".") > 1 and not _NOT_A_RELEASE.fullmatch(version)
    if (following := _NAME_AFTER.match(after)) and may_be_package(name := distribution(following[1])):
        if is_precise or is_known(name, in_context) or before.lower().endswith("version "):
            return name
    if not (preceding := _NAME_BEFORE.search(before)):
        return "" if is_precise else None
    name, link = distribution(re.sub(r"(?<=[a-z]{3})[_-]?version$", "", preceding["name"])), preceding["link"]
    lead = before[: preceding.start()]
    if is_popular(both := distribution(f"{''.join(lead.split()[-1:])}-{name}")):
        return both
    if is_known(name, in_context) and ("," not in link or not lead):
        return name
    if (
        is_machine_part(name)
        or is_machine_part(re.sub(r"-[\d.]+$", "", name))
        or (not link and not name[-1:].isdigit())
    ):
        return None
    if may_be_package(name) and "==" in link:
        return name
    is_linked = not re.search(r",|\b(to|from|at|between|was)\b|(?<!version) is\b", link) or any(
        verb.search(lead[-20:]) for verb in (UPGRADE, DOWNGRADE)
    )
    is_verb = re.fullmatch(r"[a-z]+(ed|ing)", name) and not after.startswith((" is ", " was "))
    if may_be_package(name) and is_linked and not is_verb:
        is_listed = follows_one and bool(_IN_A_LIST.fullmatch(lead))
        return name if is_precise or is_listed or "version" in link else None
    return "" if is_precise or (version.count(".") == 1 and not may_be_package(name)) else None
