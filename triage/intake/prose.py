"""Versions in a paragraph, and whether the writer has them, says that they work, or tried them in vain."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from triage.intake.mentions import Mention, find_mentions
from triage.intake.owners import NEARBY, known_in, last_known_in, with_names_for_pronouns
from triage.intake.stated import NAME, VERSION, Authority, Stated, Verdict
from triage.intake.verdicts import (
    DOWNGRADE,
    TRIAL,
    UPGRADE,
    is_bare_denial,
    is_cure,
    is_current_one,
    is_own,
    outcome,
    verdict_of,
    worked_before,
)
from triage.model.environment import as_version
from triage.model.names import distribution, is_place, is_popular
from triage.model.pins import PYTHON

_SENTENCE_END = re.compile(r"(?<=[.!?。])(?<!e\.g\.)(?<!vs\.)\s+|\n")
_CLAUSE_START = re.compile(
    r"(?P<contrast>;|\b(?:but|whereas|while|however|yet|though|although|unlike|until)\b)"
    r"|[,()]|\b(?:and|so|because|then|before|after|since)\b| [-–—] "
    r"|\b(?:trained|saved|pickled|created|exported|compiled) (?:with|against)\b|(?<=\d )(?:requires|needs)\b",
    re.IGNORECASE,
)
# As in "torch2.1.0", and "botocore/1.31.1" in a user agent.
_JOINED = re.compile(
    r"(?<![\w/\\.+-])([A-Za-z][A-Za-z-]{2,30}(?:\d(?=/))?)/?(?=\d+(?:\.\d+){1,3}(?![\w/]|\.\d))", re.ASCII
)
_ASKS_ABOUT_WHAT_HAPPENS = re.compile(
    r"\b(expected|intended|intentional|normal|known|why|anyone|ideas?)\b", re.I
)
_ENTRY = re.compile(rf"'({NAME})': ?'({VERSION})'")
_BANNER = re.compile(r"\b(?:(celery)@[\w.-]{1,80} v|(Ultralytics) YOLOv)(?=\d+\.\d+\.\d)")
_CORRECTION = re.compile(r"[,(] ?not v?\d[\w.]* ?(as .*)?")
# What a wheel or a model was built with says nothing of what is installed, but what an image was built with does.
_MADE_WITH = re.compile(
    r"\b(image|container|v?env|environment|app|application|service|site|project|api|backend|docs|bot)"
    r"(?: is| was| are| were| gets)? (?:built|written|created|generated) (?:with|against)\b",
    re.IGNORECASE,
)
_LONGEST_SENTENCE = 2000


@dataclass
class _Clause:
    words: str
    mentions: list[Mention]
    group: int
    """A word such as "but" starts a new group. Clauses lend each other their verdicts only within one."""
    verdict: Verdict
    in_brackets: bool


def _apart(joined: re.Match[str]) -> str:
    name = distribution(joined[1])
    return f"{joined[1]} " if is_popular(name) or (name == PYTHON and "/" in joined[0]) else joined[0]


def sentences(paragraph: str) -> list[str]:
    paragraph = re.sub(r"(?<=\d)\.\*(?!\*)", ".x", paragraph)
    plain = re.sub(r"[`*\"“”]|(?<![a-z+])https?://\S+", "", paragraph.replace("\\n", " "))
    plain = re.sub("(['’]ve| have) got ", " have ", _JOINED.sub(_apart, plain))
    plain = _BANNER.sub(lambda found: f"{found[1] or found[2]} ", plain)
    plain = _ENTRY.sub(r"\1: \2", plain)
    plain = _MADE_WITH.sub(r"\1 has", plain)
    return [
        re.sub(" +", " ", each)[:_LONGEST_SENTENCE] for each in _SENTENCE_END.split(plain) if each.strip()
    ]


def read_prose(paragraph: str, in_context: Collection[str]) -> list[Stated]:
    said = [with_names_for_pronouns(*pair, in_context) for pair in pairwise(["", *sentences(paragraph)])]
    stated = [
        each
        for earlier, sentence, following in zip(["", *said], said, [*said[1:], ""], strict=False)
        for each in _sentence(earlier, sentence, following, in_context)
    ]
    return [each for each in stated if each.verdict is not Verdict.HEARSAY]


def suggestions(paragraph: str, in_context: Collection[str]) -> list[Stated]:
    """The versions that its last sentence asks someone to try."""
    last = "".join(sentences(paragraph)[-1:])
    if not re.search(
        r"^(Please )?[Tt]ry |\b([Cc]an|[Cc]ould) you (please )?(try|downgrade|install|pin|test)", last
    ):
        return []
    return [Stated(each.package, each.version, Authority.PROSE) for each in find_mentions(last, in_context)]


def verdict_on(place: str, said: Sequence[str]) -> Verdict:
    """What the text says of running it there, as in "it works on staging"."""
    naming = re.compile(rf"(?<![\w-]){re.escape(place)}(?:ly)?(?![\w-])", re.IGNORECASE)
    for sentence in said:
        if found := naming.search(sentence):
            clauses = _clauses(sentence, [Mention("", "", *found.span())])
            number = next((n for n, clause in enumerate(clauses) if clause.mentions), 0)
            # A clause about another machine lends no verdict.
            is_compared = sum(bool(re.search(r"\b(on|in)\b", clause.words)) for clause in clauses) > 1
            verdict = clauses[number].verdict if is_compared else _said(clauses, number)
            if verdict in (Verdict.GOOD, Verdict.HAS):
                return verdict
    return Verdict.NONE


def _sentence(earlier: str, sentence: str, following: str, in_context: Collection[str]) -> Iterator[Stated]:
    if not (mentions := find_mentions(sentence, in_context)):
        return
    clauses = _clauses(sentence, mentions)
    sequel = Verdict.NONE if find_mentions(following, in_context) else outcome(following)
    is_question = sentence.endswith("?") and not _ASKS_ABOUT_WHAT_HAPPENS.search(sentence)
    verdicts: dict[Mention, Verdict] = {}
    for number, clause in enumerate(clauses):
        if clause.mentions:
            verdicts |= dict.fromkeys(
                clause.mentions, _verdict(clauses, number, sequel, is_question=is_question)
            )
    for one, other in pairwise(mentions):
        if move := _move(sentence, one, other):
            verdicts |= _around_move(*move, verdicts)
    for mention, verdict in verdicts.items():
        lead = sentence[max(mention.start - NEARBY, 0) : mention.start]
        is_current = is_current_one(lead, sentence[mention.end :][:NEARBY]) and not _is_about_one_place(lead)
        if verdict is Verdict.HEARSAY and is_current_one("", sentence[mention.end :][:NEARBY]):
            verdict = Verdict.HAS
        if verdict is Verdict.GOOD and _is_unchanged(mention, lead):
            verdict = Verdict.HAS
        stated = Stated(mention.package, mention.version, Authority.PROSE, verdict, is_current=is_current)
        if mention.package:
            yield stated._replace(is_doubtful=mention.is_doubtful)
            continue
        if _is_of_a_pronoun(lead, sentence[mention.end :]) and known_in(lead, in_context)[1:]:
            continue
        named = last_known_in(f"{earlier[-NEARBY:]} {lead}", in_context)
        is_doubtful = mention.version.count(".") < 2
        is_version = not is_doubtful or lead.endswith("version ")
        yield stated._replace(is_doubtful=is_doubtful, named_before=named if is_version else "")


def _is_of_a_pronoun(before: str, after: str) -> bool:
    """In "1.2 of it" and "that one is at 1.2", the nearest name is as often the wrong one as the right one."""
    return bool(re.match(r" of (it|that)\b", after) or re.search(r"\b(that|this) one( \w+){1,3} $", before))


def _clauses(sentence: str, mentions: Sequence[Mention]) -> list[_Clause]:
    starts = [(found.start(), bool(found["contrast"])) for found in _CLAUSE_START.finditer(sentence)]
    clauses: list[_Clause] = []
    group, last, in_brackets = 0, Verdict.NONE, False
    for (start, is_contrast), (end, _) in pairwise([(0, False), *starts, (len(sentence), False)]):
        words, group = sentence[start:end], group + is_contrast
        verdict = verdict_of(words)
        if verdict is Verdict.NONE and last in (Verdict.GOOD, Verdict.HAS):
            if is_bare_denial(re.sub(r"^(but|and|though)\b", "", words)):
                verdict = Verdict.HAS if last is Verdict.GOOD else Verdict.GOOD
        elif verdict is Verdict.NONE and _CORRECTION.fullmatch(words):
            verdict = Verdict.HEARSAY
        last = last if verdict is Verdict.NONE else verdict
        in_brackets = words.startswith("(") or (in_brackets and not words.startswith(")"))
        named = [each for each in mentions if start <= each.start < end]
        clauses.append(_Clause(words, named, group, verdict, in_brackets))
    return clauses


def _verdict(clauses: Sequence[_Clause], number: int, sequel: Verdict, *, is_question: bool) -> Verdict:
    """`sequel` is the outcome in the next sentence, if that names no version of its own."""
    clause, later = clauses[number], clauses[number + 1 :]
    lead = " ".join(each.words for each in clauses[: number + 1] if each.group == clause.group)
    said = _said(clauses, number)
    is_downgrade, is_trial = bool(DOWNGRADE.search(lead)), bool(TRIAL.search(lead))
    if is_downgrade or is_trial or UPGRADE.search(lead) or said is Verdict.HEARSAY:
        if said is Verdict.NONE and worked_before("".join(each.words for each in later if not each.mentions)):
            return Verdict.HAS
        # What came of a try is told after it: "X is said to fix it, but I get the same error."
        results = [outcome(each.words) for each in later if not each.mentions]
        if (
            said is not Verdict.HAS
            and Verdict.IN_VAIN in results
            and not any(each.mentions for each in later if each.group != clause.group)
        ):
            return Verdict.IN_VAIN
        if said in (Verdict.NONE, Verdict.EARLIER, Verdict.HEARSAY):
            told = next((each for each in (*results, sequel) if each is not Verdict.NONE), Verdict.NONE)
            if told in (Verdict.GOOD, Verdict.IN_VAIN) and (
                said is not Verdict.HEARSAY or is_downgrade or is_trial
            ):
                return told
            if told is Verdict.HAS and is_downgrade and Verdict.HAS in results:
                return Verdict.IN_VAIN
    if is_question and said is not Verdict.HAS and not is_own(lead):
        return Verdict.HEARSAY
    if said is Verdict.HAS and is_downgrade:
        return Verdict.IN_VAIN
    if said is Verdict.GOOD and not is_downgrade and _fails_further_on(later):
        return Verdict.EARLIER
    if said not in (Verdict.NONE, Verdict.EARLIER) or not (is_downgrade or is_trial or said is Verdict.NONE):
        return said
    if is_downgrade:
        return Verdict.EARLIER
    if is_trial:
        return Verdict.IN_VAIN
    is_had = is_own(lead) and not _is_about_one_place(lead)
    return Verdict.HAS if is_had or UPGRADE.search(lead) else Verdict.NONE


def _is_unchanged(mention: Mention, lead: str) -> bool:
    """In "the same numpy 2.0.1 was fine with an older scipy", numpy is the same on both sides."""
    found = re.search(r"\bsame (?:version of )?([\w.-]+)(?: version)?[ (=,]+$", lead)
    return bool(found and distribution(found[1]) == mention.package)


def _is_about_one_place(words: str) -> bool:
    """A sentence such as "on my laptop I have 1.2" leaves it open whether that is where it fails."""
    return any(map(is_place, re.findall(r"\b(?:on|in|at) (?:my|our|the) (\w+)", words.lower())))


def _fails_further_on(later: Sequence[_Clause]) -> bool:
    """In "on 1.2 loading works but saving fails", 1.2 is what the writer has."""
    rest = " ".join(each.words for each in later)
    fails = any(each.verdict is Verdict.HAS for each in later) and not any(
        each.mentions for each in later[-1:]
    )
    return fails and not (
        UPGRADE.search(rest) or re.search(r"\b(now|new\w*|latest|later|anymore|longer)\b", rest)
    )


def _said(clauses: Sequence[_Clause], number: int) -> Verdict:
    """A clause with no verdict of its own takes a neighbour's."""
    clause = clauses[number]
    if clause.verdict is not Verdict.NONE:
        return clause.verdict
    before, after = (
        next((each for each in side if _may_lend(each, clause)), None)
        for side in (reversed(clauses[:number]), clauses[number + 1 :])
    )
    if after and not after.mentions and after.verdict is not Verdict.HEARSAY:
        return after.verdict
    if before and is_cure(before.words) and clause.words.startswith("after"):
        return before.verdict
    if is_own(clause.words) or UPGRADE.search(clause.words):
        return Verdict.NONE
    lender = before or (after if after and after.verdict is not Verdict.HEARSAY else None)
    return lender.verdict if lender else Verdict.NONE


def _may_lend(lender: _Clause, clause: _Clause) -> bool:
    """In "1.3 (1.2 is fine)", the remark in brackets is only about its own version."""
    is_aside = lender.in_brackets and bool(lender.mentions) and not clause.in_brackets
    return lender.group == clause.group and lender.verdict is not Verdict.NONE and not is_aside


def _move(sentence: str, one: Mention, other: Mention) -> tuple[Mention, Mention] | None:
    """The version that was left and the one that was taken, in "from 1.2 to 1.3" and its like."""
    if other.package not in (one.package, ""):
        return None
    before, between = sentence[: one.start][-60:], sentence[one.end : other.start]
    if re.fullmatch(r" ?(-+>|→|=>) ?(\S+ )?", between) or (
        re.fullmatch(r"( \([^()]*\))? to (\S+[ =]+){0,2}", between)
        and re.search(r"\bfrom (\S+[ =]+){0,2}$", before)
    ):
        return one, other
    if between == " and " and re.search(r"\bbetween (\S+[ =]+){0,2}$", before):
        return one, other
    return (
        (other, one)
        if re.fullmatch(
            r",? \(?((up |down |\w+ed )?from|(it )?was|previously|instead of) (\S+[ =]+){0,2}", between
        )
        else None
    )


def _around_move(left: Mention, taken: Mention, verdicts: dict[Mention, Verdict]) -> dict[Mention, Verdict]:
    old, new = as_version(left.version), as_version(taken.version)
    if verdicts[taken] is Verdict.HEARSAY:
        return {}
    if verdicts[taken] is Verdict.IN_VAIN:
        return {left: Verdict.HAS}
    is_down = bool(old and new and new < old)
    if is_down or (verdicts[taken] is Verdict.GOOD and verdicts[left] is Verdict.GOOD):
        return {left: Verdict.HAS, taken: Verdict.GOOD}
    return {left: Verdict.GOOD, taken: Verdict.HAS}
