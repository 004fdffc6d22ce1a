"""The versions in a sentence, each with the package that the words around it name."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from triage.intake.stated import GIT_URL, UNIT, VERSION, git_requirement
from triage.intake.verdicts import DOWNGRADE, UPGRADE
from triage.model.names import distribution, is_machine_part, is_popular, may_be_package, unabbreviated
from triage.model.pins import PYTHON

_FURTHEST_NAME = 160
_FLAGS = re.IGNORECASE | re.ASCII
_NAME = r"[A-Za-z](?:[\w.-]{0,60}\w)?"
_NUMBER = re.compile(
    rf"(?P<url>{GIT_URL})"
    rf"|(?<![\w.-])(?:py(?:thon)?)(?P<python>[23]\.\d{{1,2}}(?:\.\d{{1,2}})?)(?![\w/\\]|\.\d)"
    rf"|(?<![\w.\\<~^!+])(?<![^-=]>)(?<!\D/)(?<![<>~!]=)(?<![<>~!]= )(?<![^-=]> )(?<!< )v?(?P<version>{VERSION})"
    rf"(?![\w%]|/\D|\.[\d*x]|-\w+-\w+-|{UNIT})",
    _FLAGS,
)
_NOT_A_RELEASE = re.compile(r"\d\d?\.\d\d?\.(19|20)\d\d|(\d+\.){3}\d+")
_ADVERB = (
    r"patch|library|package|back|up|down|itself|which|whose|the|my|now|still|also|here|currently|has|been"
)
_LINK = (
    r"version|release|ver\.?|is|was|got|went|sits|stays|at|to|from|between"
    r"|(?:bump|u\w+|mov|downgrad|pinn|lock|install|resolv|stay)ed"
)
_NAME_BEFORE = re.compile(
    rf"(?<![\w./\\-])(?P<name>{_NAME}?)(?:\[[\w,-]{{1,40}}\])?(?:'s)?(?P<link>[ :,(=@-]{{0,4}}"
    rf"(?:(?<=[ (])(?:(?:{_ADVERB}) ){{0,3}}(?:{_LINK})[ :(=]{{1,3}}(?:(?:now|still|also|currently|on) )?){{0,4}})$",
    _FLAGS,
)
_NAME_AFTER = re.compile(rf" (?:(?:version|release) )?(?P<link>of |for |)(?:the )?(?P<name>{_NAME})", _FLAGS)
# What stands between a package and its version: "numpy (which pandas needs) is 2.0.1".
_ASIDE = re.compile(
    r" ?\([^()]*\)(?=,? [a-z]| $)|, (?:which|as|a|the|\w+ed) [^,]*,(?= (?:is|was|went|got|has|to|from|at)\b)"
)
# In "the numpy that came with torch is 2.0.1" and "I upgraded numpy for torch to 2.0.1", it is not torch's.
_QUALIFIED = re.compile(
    rf"(?<![\w.-])(?P<name>{_NAME})(?: version)? "
    r"(?:(?:that|which) (?:\w+ ){0,3}?|(?:\w+ ){0,2}?(?:by|for|under|with|in) )"
    rf"{_NAME}(?: (?:\w+s|\w+ed)(?: in| on)?)? (?P<link>is|was|to|from)(?: at| now| version)? $",
    _FLAGS,
)
_FORMER_OR_LATTER = re.compile(r"\bthe (former|latter)\b", _FLAGS)
_BEFORE_LIST = re.compile(
    rf"(?<![\w.-])((?:{_NAME}(?:, and |, | and | ?/ ?)){{1,6}}{_NAME})(?: \w+){{0,4}}?[ :(,]+$", _FLAGS
)
_OF_THE_SAME = re.compile(
    r"(?: \([^()]*\)(?= to))?,? ?\(?(?:and|or|nor|to|from|vs\.?|-+>|→|=>|/|-)? ?|.*\b(?:mine|ours) is "
)
_IN_A_LIST = re.compile(r"\)?(?:, ?| ?[/+&] ?|,? and )$")
_BRANCH = r"main|master|(?<=from )source"
_NOT_OF_GIT = r"(?! (?:function|process|thread|class|module|code|loop|script|file|problem|issue)|\.py)"
_NAMES = rf"{_NAME}(?:(?:, and |, | and ){_NAME}){{0,4}}"
_MOVING = [
    re.compile(pattern, _FLAGS)
    for pattern in (
        rf"\b(?P<ref>main|master)(?: branch(?:es)?| version)?(?: \([^()]{{0,40}}\))? of (?P<names>{_NAMES})",
        rf"(?<![\w./-])(?P<names>{_NAMES})(?:'s)?(?:[ :(@]{{1,3}}|==)"
        r"(?:(?:is|are|was|both|installed|built|directly|straight) ){0,3}(?:(?:from|on|at|to|off) )?"
        rf"(?:(?:the|current|git|github|latest|today's|its) ){{0,3}}(?P<ref>{_BRANCH}|latest)\b{_NOT_OF_GIT}",
        rf"\b(?P<ref>latest|newest) (?:(?:stable )?(?:version|release)s? of )?(?P<names>{_NAMES})"
        r"(?![\w-]| (?:from|main|master)\b)",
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
    return sorted([*found, *_unnumbered(sentence, found, in_context)], key=lambda each: each.start)


def _unnumbered(sentence: str, numbered: list[Mention], in_context: Collection[str]) -> Iterator[Mention]:
    """`latest`, `main` and their like. Any word can stand beside these, so only a known package counts."""
    if not re.search("main|master|source|latest|newest", sentence, _FLAGS):
        return
    taken: set[int] = set()
    for found in (found for pattern in _MOVING for found in pattern.finditer(sentence)):
        version = found["ref"].lower().replace("source", "main").replace("newest", "latest")
        # In "the latest numpy (2.0.1)" the number says it better.
        nearby = {each.package for each in numbered if found.start() < each.start < found.end() + 30}
        names = [name for name in known_in(found["names"], in_context) if name not in nearby]
        if found.start("ref") not in taken and (names or not found["names"]):
            taken.add(found.start("ref"))
            yield from (Mention(name, version, *found.span("ref")) for name in names or [""])


def with_names_for_pronouns(sentence: str, in_context: Collection[str]) -> str:
    """Puts the packages in place of "the former" and "the latter"."""
    first = _FORMER_OR_LATTER.search(sentence)
    pair = known_in(sentence[: first.start()], in_context)[-2:] if first else []
    if len(pair) < 2:
        return sentence
    return _FORMER_OR_LATTER.sub(lambda found: pair[found[1].lower() == "latter"], sentence)


def _without_asides(sentence: str, end: int, in_context: Collection[str]) -> str:
    """The words before `end`, cut so that they end with the package that is being spoken of."""
    before = _ASIDE.sub("", sentence[max(end - _FURTHEST_NAME, 0) : end])
    for start in (
        word.start() for word in re.finditer(_NAME, before) if is_known(distribution(word[0]), in_context)
    ):
        found = _QUALIFIED.match(before, start)
        if (
            found
            and distribution(found["name"]) != PYTHON
            and (found["link"] in ("is", "was") or UPGRADE.search(before[:start]))
        ):
            return f"{before[: found.end('name')]} {before[found.start('link') :]}"
    return before


def _respective(sentence: str, numbers: list[re.Match[str]], in_context: Collection[str]) -> dict[int, str]:
    """The package at each place in "numpy and scipy are 1.26.4 and 1.13.0"."""
    listed = _BEFORE_LIST.search(sentence[: numbers[0].start()][-_FURTHEST_NAME:])
    names = [distribution(name) for name in re.findall(_NAME, listed[1]) if name != "and"] if listed else []
    run = numbers[: len(names)]
    is_list = all(_IN_A_LIST.fullmatch(sentence[one.end() : other.start()]) for one, other in pairwise(run))
    are_packages = (
        all(map(may_be_package, names))
        if "respectively" in sentence
        else all(is_known(name, in_context) for name in names)
    )
    is_plural = listed and ("respectively" in sentence or re.search(r"\b(are|versions)\b|/", listed[0]))
    if is_plural and is_list and are_packages and len(run) == len(names):
        return {number.start(): name for number, name in zip(run, names, strict=True)}
    return {}


def _numbered(sentence: str, in_context: Collection[str]) -> Iterator[Mention]:
    last: Mention | None = None
    last_end = 0
    numbers = list(_NUMBER.finditer(sentence))
    respective = _respective(sentence, numbers, in_context) if len(numbers) > 1 else {}
    for found in numbers:
        before = sentence[max(found.start() - 90, last_end) : found.start()]
        package: str | None
        if found["url"]:
            named = re.search(rf"({_NAME})(?:\[[\w,-]*\])? ?@ ?$", before)
            package, version = git_requirement(found["url"])
            package = distribution(named[1]) if named else package
        elif found["python"]:
            package, version = PYTHON, found["python"]
        elif found.start() in respective:
            package, version = respective[found.start()], found["version"]
        elif (
            last_end
            and _OF_THE_SAME.fullmatch(before)
            and not _named_after(sentence[found.end() :][:90], before, in_context)
        ):
            package, version = last and last.package, found["version"]
        else:
            version, after = found["version"], sentence[found.end() :][:90]
            lead = re.split(VERSION, _without_asides(sentence, found.start(), in_context))[-1][-90:]
            package = _package(lead, version, after, in_context, follows_one=bool(last))
        last, last_end = None if package is None else Mention(package, version, *found.span()), found.end()
        yield from [last] if last else []


def _named_after(after: str, before: str, in_context: Collection[str]) -> str | None:
    """As in "version 1.2 of numpy", "1.2 for numpy" and "the 1.2 numpy wheel"."""
    if not (found := _NAME_AFTER.match(after)) or not may_be_package(name := distribution(found["name"])):
        return None
    if found["link"] == "of ":
        return name if is_known(name, in_context) or before.lower().endswith("version ") else None
    word_before = distribution("".join(before.split()[-1:]).strip(":=,("))
    has_its_own = re.match(r"[ :=(]+v?\d", after[found.end() :])
    is_free = not has_its_own and not may_be_package(word_before) and not is_machine_part(word_before)
    return (
        name if is_free and is_known(name, in_context) and (found["link"] or word_before == "the") else None
    )


def _package(
    before: str, version: str, after: str, in_context: Collection[str], *, follows_one: bool
) -> str | None:
    """None where the number is not a package's version."""
    is_precise = version.count(".") > 1 and not _NOT_A_RELEASE.fullmatch(version)
    if name := _named_after(after, before, in_context):
        return name
    if (
        is_precise
        and (of := re.match(rf" of ({_NAME})", after))
        and may_be_package(name := distribution(of[1]))
    ):
        return name
    if not (preceding := _NAME_BEFORE.search(before)):
        return "" if is_precise else None
    name = distribution(unabbreviated(re.sub(r"(?<=[a-z]{3})[_-]?version$", "", preceding["name"])))
    link = preceding["link"]
    lead = before[: preceding.start()]
    for count in (2, 1):
        if is_popular(whole := distribution("-".join([*lead.split()[-count:], name]))) and whole != name:
            return whole
    if is_known(name, in_context) and (link.strip() != "," or not lead):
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
    # In "soundfile for reading the clips (version 0.12.1)", the nearest word is only a noun.
    if (
        re.search(r"\b(the|an?|our|some|these|this|its|their) $", lead)
        and name.isalpha()
        and "py" not in name
    ):
        is_linked = is_linked and not known_in(lead, in_context)
    is_verb = re.fullmatch(r"[a-z]+(ed|ing)", name) and not after.startswith((" is ", " was "))
    if may_be_package(name) and is_linked and not is_verb:
        is_listed = follows_one and bool(_IN_A_LIST.fullmatch(lead))
        return name if is_precise or is_listed or "version" in link else None
    return "" if is_precise or (version.count(".") == 1 and not may_be_package(name)) else None
