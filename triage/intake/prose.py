"""Versions in sentences, and whether the writer has them or says that they work."""

import re
from collections.abc import Collection, Iterator

from triage.intake.listings import GIT_URL, NAME, VERSION, Authority, Stated, git_requirement
from triage.model.names import distribution, is_machine_part, is_well_known, may_be_package
from triage.model.pins import PYTHON

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+")
_CLAUSE_START = re.compile(
    r",? (?=(?:but|whereas|while|however|until|yet|though|although)\b)|, (?=(?:and |so )?(?:it|this|now|I|we|which)\b)"
    r"|,? (?=and (?:it |now |then |is )?(?:broke|breaks?|fail|crash|stop|not|does))|(?<=works), |(?<=fine), "
    r"|,? (?=(?:before|after) (?:I |we )?(?:upgrad|updat))| (?=\((?:work|was fine))",
    re.IGNORECASE,
)
_WORKS = re.compile(
    r"\b(work(s|ed|ing)?|fine|ok|passe[sd]|succeeds|(known|last)[ -]good|downgrad\w+|revert\w+|roll(ed|ing) back"
    r"|(going|went) back|fixe[sd] it|solve[sd]|go(es)? away|went away|no (problem|error|issue)s?"
    r"|(does ?n.?t|did ?n.?t|not) (happen|occur))\b",
    re.IGNORECASE,
)
_FAILS = re.compile(
    r"\b((not|n.t|never|no longer|stop(ped|s)?) (work|help|fix|solve)\w*"
    r"|broken?|breaks?|fail\w*|crash\w*|still|same error)\b"
    r"|n.t (work|help|fix)",
    re.IGNORECASE,
)
_HYPOTHETICAL = re.compile(
    r"\b((not|n.t|never) (yet )?(tried|tested)|requires?|needs?|(fixed|added|deprecated|removed) in|supposed to"
    r"|should|please|can you|could you|will be)\b|n.t (tried|tested)",
    re.IGNORECASE,
)
_FILLER = (
    r"(?:\[[\w,-]{1,40}\])?(?:'s)?[ :(=@-]{0,4}"
    r"(?:(?:patch |library |package )?(?:version|release|ver\.?|is|at|to|from)[ :(=]{1,3}){0,3}"
)
_MENTION = re.compile(
    rf"(?P<url>{GIT_URL})"
    rf"|(?<![\w.-])(?:py(?:thon)?)(?P<python>[23]\.\d{{1,2}}(?:\.\d{{1,2}})?)(?![\w/\\]|\.\d)"
    rf"|(?<![\w./\\<>~^!+-])(?<![<>~!]=)(?<![<>~!]= )v?(?P<version>{VERSION})"
    r"(?![\w%/]|\.[\d*x]| ?(?:s|ms|seconds?|[GMK]i?B|x|times)\b)",
    re.IGNORECASE,
)
_NAME_BEFORE = re.compile(rf"(?<![\w./\\-])({NAME}?){_FILLER}$", re.IGNORECASE)
_NAME_AFTER = re.compile(rf" (?:(?:version|release) )?of (?:the )?({NAME})")
_MOVING = re.compile(
    rf"\b(?:latest|newest) (?:(?:version|release)s? of )?(?P<a>{NAME})"
    rf"(?: and (?P<b>{NAME})(?![\w-]| (?:from|main|master)\b))?"
    rf"|(?<![\w./-])(?P<c>{NAME})(?:'s)?[ :(@]{{1,3}}"
    r"(?:(?:is |installed |built )?(?:from|on|at) )?(?:the |current |git )?"
    rf"(?=(?P<ref>latest|main|master|source)\b(?! (?:function|process|thread|class|module|code)))"
    rf"|\b(?P<branch>main|master)(?: branch)? of (?P<d>{NAME})",
    re.IGNORECASE,
)


class ProseReader:
    def __init__(self, in_context: Collection[str]) -> None:
        """`in_context` are the packages that the report imports or has in its tracebacks."""
        self._context = in_context
        self._subject: str | None = None

    def read(self, paragraph: str) -> Iterator[Stated]:
        for sentence in _SENTENCE_END.split(
            re.sub(r"[`*\"]|(?<![a-z+])https?://\S+", "", paragraph.replace("\\n", " "))
        ):
            for clause in _CLAUSE_START.split(sentence):
                if not _HYPOTHETICAL.search(clause):
                    yield from self._clause(clause)

    def _is_known(self, name: str) -> bool:
        return is_well_known(name) or (name in self._context and may_be_package(name))

    def _clause(self, clause: str) -> Iterator[Stated]:
        good = bool(_WORKS.search(clause)) and not _FAILS.search(clause)
        numbered = set()
        for found in _MENTION.finditer(clause):
            before, after = (
                clause[max(found.start() - 90, 0) : found.start()],
                clause[found.end() : found.end() + 90],
            )
            if found["url"]:
                named = re.search(rf"({NAME}) ?@ ?$", before)
                name, url = git_requirement(found["url"])
                numbered.add(name := distribution(named[1]) if named else name)
                yield Stated(name, url, Authority.PROSE, good)
            elif found["python"]:
                yield Stated(PYTHON, found["python"], Authority.PROSE, good)
            elif package := self._package(before, found["version"], after):
                numbered.add(package)
                if package != PYTHON:
                    self._subject = package
                # "from 1.2 to 1.3": one has the second, and the first worked if the move was an upgrade.
                left = re.match(r" ?(to|->|→|=>) ?v?\d", after)
                downgrade = re.search(r"downgrad|revert|back", clause, re.IGNORECASE)
                yield Stated(package, found["version"], Authority.PROSE, not downgrade if left else good)
        for found in _MOVING.finditer(clause):
            version = (found["ref"] or found["branch"] or "latest").lower().replace("source", "main")
            for name in (distribution(word) for word in found.group("a", "b", "c", "d") if word):
                if self._is_known(name) and name not in (PYTHON, *numbered) and not good:
                    yield Stated(name, version, Authority.PROSE)

    def _package(self, before: str, version: str, after: str) -> str | None:
        precise = version.count(".") > 1
        if (following := _NAME_AFTER.match(after)) and may_be_package(name := distribution(following[1])):
            if precise or self._is_known(name) or before.lower().endswith("version "):
                return name
        if preceding := _NAME_BEFORE.search(before):
            name = distribution(re.sub(r"(?<=[a-z]{3})version$", "", preceding[1]))
            if self._is_known(name) or (may_be_package(name) and (precise or before.endswith("=="))):
                return name
            if is_machine_part(name) or may_be_package(name):
                return None
        # "It broke in 13.4.0" is about the package that was last named.
        return self._subject if precise and preceding else None

    def mention(self, text: str) -> None:
        """Takes a title's package as the subject of versions that name none."""
        names = (distribution(word) for word in re.findall(NAME, text[:300]))
        self._subject = next(
            (name for name in names if self._is_known(name) and name != PYTHON), self._subject
        )
