"""Which package a number in a sentence is the version of.

Any word may stand before a number, so a word that is not known to be a package needs other evidence.
"""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from triage.intake.stated import VERSION
from triage.intake.verdicts import DOWNGRADE, UPGRADE
from triage.model.names import (
    distribution,
    is_also_a_place,
    is_also_a_word,
    is_machine_part,
    is_own_name,
    is_popular,
    may_be_package,
    unabbreviated,
)
from triage.model.pins import PYTHON

FLAGS = re.IGNORECASE | re.ASCII
WORD = r"[A-Za-z](?:[\w.-]{0,60}\w)?"
# Only the words nearby are looked at, so that a sentence full of numbers is read quickly.
NEARBY = 160
_JUST_BEFORE = 5
_NOT_A_RELEASE = re.compile(r"\d\d?\.\d\d?\.(19|20)\d\d|(\d+\.){3}\d+")
_ADVERB = (
    "patch|library|package|back|up|down|itself|which|whose|the|my|own|now|still|also|here|currently|has|been"
)
_LINK = (
    r"version|release|ver\.?|is|are|was|got|went|sits|stays|gives|prints|returns|says|shows|reports|at|to|from|between"
    r"|(?:bump|u\w+|mov|downgrad|pinn|lock|install|resolv|stay|remain)ed|\w+(?:ed|es)(?= from | to | at )"
)
_NAME_BEFORE = re.compile(
    rf"(?<![\w./\\-])(?<!\w['’])(?P<name>{WORD}?)(?:\[[\w,-]{{1,40}}\])?(?:['’]s)?(?P<link>[ :,(=@–—-]{{0,4}}"
    rf"(?:(?<=[ (])(?:(?:{_ADVERB}) ){{0,3}}(?:{_LINK})[ :(=]{{1,3}}"
    r"(?:(?:now|still|also|both|currently|on) )?){0,4}'?)$",
    FLAGS,
)
_NAME_AFTER = re.compile(
    rf" (?:(?:version|release) )?(?P<link>of |de |von |for |)(?:the )?(?P<name>{WORD})", FLAGS
)
_NAME_IN_BRACKETS = re.compile(rf" (?P<link>\()(?P<name>{WORD})\)", FLAGS)
# What stands between a package and its version: "numpy (which pandas needs) is 2.0.1".
_ASIDE = re.compile(
    r" ?\([^()]*\)(?=,? [a-z]| $)|, (?:which|as|a|the|\w+ed) [^,]*,(?= (?:is|was|went|got|has|to|from|at)\b)"
    r"| (?:from|on) (?i:pypi|pip|conda(?:-forge)?)(?=,? \(?v?$| is $)"
)
# In "the numpy that came with torch is 2.0.1" and "I upgraded numpy for torch to 2.0.1", it is not torch's.
_QUALIFIER = re.compile(
    r"(?: version)? (?:(?:that|which) (?:\w+ ){0,3}?|(?:\w+ ){0,2}?(?:by|for|under|with|in) )"
    rf"{WORD}(?: (?:\w+s|\w+ed)(?: in| on)?)? (?P<link>is|was|to|from)(?: at| now| version)? $",
    FLAGS,
)
_PART_OF = re.compile(rf"(?<![\w.-])({WORD})(?: API| Python)? (server|engine|SDK|CLI|framework)\b", FLAGS)
_FORMER_OR_LATTER = re.compile(r"\bthe (?:(former|first(?= is ))|latter|second(?= is | \d))\b", FLAGS)
_NAMES_BEFORE = re.compile(
    rf"(?<![\w.-])((?:{WORD}(?:, and |, | and | ?/ ?)){{1,6}}{WORD})(:?(?: \w+){{0,4}}?)[ :(),=]+$", FLAGS
)
_IN_A_LIST = re.compile(r"\)?(?:, ?| ?[/+&|] ?|,? and )$")
_DETERMINER = re.compile(r"\b(the|an?|our|some|these|this|its|their) $", FLAGS)
_BEFORE_A_PACKAGE = re.compile(
    r"(^\W*|\b(us(e|es|ing)|have|(un)?install\w*|(up|down)grad\w+|updat\w+|pin\w*|package|library|pip)( to)? )$",
    FLAGS,
)

_BEFORE_A_THING = re.compile(
    r"([^\w\s] ?|\b(with|on|in|of|and|or|but|under|plus|from|since|has|had|runs?|running|got|tried|add\w*|my) )$",
    FLAGS,
)


class Owner(NamedTuple):
    package: str
    """Empty where it is a version, but the words do not say whose."""
    is_doubtful: bool = False
    """It may as well be a program, a standard or a data set."""


def is_known(name: str, in_context: Collection[str]) -> bool:
    """`in_context` are the packages that the report imports or has in its tracebacks."""
    return name == PYTHON or is_popular(name) or (name in in_context and may_be_package(name))


def known_in(text: str, in_context: Collection[str]) -> list[str]:
    names = (distribution(word) for word in re.findall(r"[A-Za-z][\w-]*", text, re.ASCII))
    return [name for name in dict.fromkeys(names) if name != PYTHON and is_known(name, in_context)]


def last_known_in(text: str, in_context: Collection[str]) -> str:
    names = map(distribution, reversed(re.findall(r"[A-Za-z][\w-]*", text, re.ASCII)))
    meant = (
        name
        for words_back, name in enumerate(names)
        if name not in (PYTHON, "pip") and (words_back < _JUST_BEFORE or not is_also_a_word(name))
    )
    return next((name for name in meant if is_known(name, in_context)), "")


def with_names_for_pronouns(earlier: str, sentence: str, in_context: Collection[str]) -> str:
    """Puts the packages in place of "the former" and "the latter". `earlier` is the sentence before."""
    if not (first := _FORMER_OR_LATTER.search(sentence)):
        return sentence
    lead = sentence[: first.start()]
    pair = known_in(lead, in_context)[-2:]
    if len(pair) < 2:
        pair = known_in(f"{earlier} {lead}", in_context)[-2:]
    if len(pair) < 2:
        return sentence
    return _FORMER_OR_LATTER.sub(lambda found: pair[0 if found[1] else 1], sentence)


def listed_owners(numbers: Sequence[re.Match[str]], in_context: Collection[str]) -> list[list[str]]:
    """The packages of the first few numbers, where a list of names comes before them.

    "numpy and scipy are 1.26.4 and 1.13.0" has one for each. "jax and jaxlib are both 0.4.30" has two for one.
    """
    sentence = numbers[0].string
    before = re.split(VERSION, sentence[: numbers[0].start()][-NEARBY:])[-1]
    if not (listed := _NAMES_BEFORE.search(before)):
        return []
    words = [distribution(name) for name in re.findall(WORD, listed[1]) if name != "and"]
    is_respective = "respectively" in sentence
    # "dbt-core and dbt-postgres" are of one family.
    families = {name.partition("-")[0] for name in words if is_known(name, in_context)} - {PYTHON}
    names = [
        name
        for name in words
        if is_known(name, in_context)
        or (may_be_package(name) and (is_respective or name.partition("-")[0] in families))
    ]
    if len(names) < 2 or names != words[-len(names) :]:
        return []
    is_plural = is_respective or "/" in listed[1] or re.search(r"\b(are|both|all|versions)\b", listed[2])
    run = numbers[: len(names)]
    gaps = (sentence[one.end() : other.start()] for one, other in pairwise(run))
    if is_plural and len(run) == len(names) and all(map(_IN_A_LIST.fullmatch, gaps)):
        return [[name] for name in names]
    return [names] if is_plural and PYTHON not in names else []


def owner_after(number: re.Match[str], in_context: Collection[str]) -> Owner | None:
    """As in "version 1.2 of numpy", "1.2 for numpy" and "the 1.2 numpy wheel"."""
    sentence = number.string
    found = _NAME_AFTER.match(sentence, number.end()) or _NAME_IN_BRACKETS.match(sentence, number.end())
    if not found or not may_be_package(name := distribution(found["name"])):
        return None
    word_before = distribution("".join(sentence[: number.start()][-60:].split()[-1:]).strip(":=("))
    if found["link"] in ("of ", "de ", "von "):
        is_sure = is_known(name, in_context) or word_before == "version"
        is_noun = not is_sure and " the " in found[0]
        return Owner(name, is_doubtful=is_noun) if is_sure or _is_precise(number["version"]) else None
    has_its_own = re.match(r"[ :=(]+v?\d", sentence[found.end() :][:20])
    is_taken = not word_before.endswith(",") and (may_be_package(word_before) or is_machine_part(word_before))
    is_taken = is_taken and not word_before.startswith("version")
    if has_its_own or is_taken or not is_known(name, in_context):
        return None
    return Owner(name) if found["link"] or word_before == "the" else None


def owner_before(number: re.Match[str], in_context: Collection[str], *, follows_one: bool) -> Owner | None:
    """None where the number is not a package's version."""
    version = number["version"]
    before = _without_asides(number.string[: number.start()][-NEARBY:], in_context)
    *earlier, before = re.split(VERSION, before)
    if not re.match(r"2\.7|3\.", version):  # "Playwright for Python 1.45.0" names no Python.
        before = re.sub(r"(?<=\w) (?:for |\()?Python\b\)?", "", before)
    if not (found := _NAME_BEFORE.search(before := before[-90:])):
        return Owner("") if _is_precise(version) else None
    word, link, lead = found["name"], found["link"], before[: found.start()]
    name = _whole_name(lead, word)
    if name == "pip" and re.search("installed|resolved|got", link):
        return Owner("")
    if is_known(name, in_context) and (link.strip() != "," or not lead):
        return Owner(name)
    # "virtualenv: 3.11.8" gives the Python in it.
    if is_also_a_place(name) and re.search("==|:|version", link) and not version.startswith("3."):
        return Owner(name)
    is_ours = is_own_name(name) and name != "run" and "==" not in link
    if is_ours or is_machine_part(re.sub(r"-[\d.]+$", "", name)) or not (link or name[-1:].isdigit()):
        return None
    if not may_be_package(name):
        return Owner("") if _is_precise(version) or version.count(".") == 1 else None
    if "==" in link:
        return Owner(name)
    if not _is_subject(name, link, lead, number.string[number.end() :][:5], in_context):
        return Owner("") if _is_precise(version) else None
    is_listed = bool(earlier and _IN_A_LIST.fullmatch(lead))
    if not (_is_precise(version) or "version" in link or (is_listed and follows_one)):
        return None
    # A word in capitals is more often a system library, such as SDL.
    is_introduced = follows_one and not word.isupper() if is_listed else _is_introduced(word, link, lead)
    looks_like_one = not word.isalpha() or "py" in name
    return Owner(name, is_doubtful=not (looks_like_one or is_introduced))


def _is_introduced(word: str, link: str, lead: str) -> bool:
    """Packages are mostly written in lower case, so a word with a capital needs stronger words before it."""
    if len(word) < 3 or re.search(r"(?<!version) is\b|: release", link):
        return False
    return bool(_BEFORE_A_PACKAGE.search(lead) or (word.islower() and _BEFORE_A_THING.search(lead)))


def _is_precise(version: str) -> bool:
    return version.count(".") > 1 and not _NOT_A_RELEASE.fullmatch(version)


def _whole_name(lead: str, word: str) -> str:
    """With the words before it, for "PyTorch Lightning" and "Django REST framework"."""
    name = distribution(unabbreviated(re.sub(r"\.__version__$|(?<=[a-z]{3})[_-]?version$", "", word)))
    longer = (distribution("-".join([*lead.split()[-count:], word])) for count in (2, 1))
    return next(filter(is_popular, longer), name)


def _is_subject(name: str, link: str, lead: str, after: str, in_context: Collection[str]) -> bool:
    """Whether an unknown word is what the number is said of, and does not only happen to stand before it."""
    if re.fullmatch(r"[a-z]+(ed|ing|ly)", name) and not after.startswith((" is ", " was ")):
        return False
    # As in "soundfile for reading the clips (version 0.12.1)".
    if _DETERMINER.search(lead) and name.isalpha() and "py" not in name and known_in(lead, in_context):
        return False
    is_loose = re.search(r",|\b(to|from|at|between|was|are|\w{4,}s)\b", link)
    return not is_loose or any(verb.search(lead[-20:]) for verb in (UPGRADE, DOWNGRADE))


def _whole_for_part(found: re.Match[str]) -> str:
    """vLLM's server has the version of vllm. The server of Redis is not in its Python package."""
    name = distribution(found[1])
    is_apart = name in ("redis", "elasticsearch") or is_popular(distribution(f"{name}-{found[2]}"))
    return found[1] if is_popular(name) and not is_apart else found[0]


def _without_asides(before: str, in_context: Collection[str]) -> str:
    """The words before a number, cut so that they end with the package that is being spoken of."""
    before = _PART_OF.sub(_whole_for_part, _ASIDE.sub("", before))
    if not re.search(r" (is|was|to|from)( \w+)? $", before):
        return before
    for word in re.finditer(WORD, before):
        found = _QUALIFIER.match(before, word.end()) if known_in(word[0], in_context) else None
        if found and (found["link"] in ("is", "was") or UPGRADE.search(before[: word.start()])):
            return f"{before[: word.end()]} {before[found.start('link') :]}"
    return before
