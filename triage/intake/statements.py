"""All that a report states about versions: each listing, form and sentence, under what introduces it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from triage.intake.labels import read_label, version_in
from triage.intake.listings import ListingReader
from triage.intake.owners import is_known
from triage.intake.places import judged_by_place, places_in
from triage.intake.prose import read_prose, sentences, suggestions
from triage.intake.remarks import with_remark
from triage.intake.sessions import SessionReader
from triage.intake.stated import NAME, VERSION, Authority, Stated, Verdict
from triage.intake.tables import find_tables
from triage.intake.verdicts import DOWNGRADE, is_cure, outcome, tells_of_regression, verdict_of
from triage.model.names import distribution, is_also_a_place, is_also_an_installer, is_popular, may_be_package
from triage.model.pins import PYTHON
from triage.symptoms.lines import Line

_LOOKS_LIKE_CODE = re.compile(
    r"(>>> |import |from \S+ import|def |class |assert |[\w.\[\], ]+ [-+*]?= |[\w.]+\(|\w+=)"
)
_COMMAND_OR_WARNING = re.compile(r"[$!%] ?\w|pip3? install |(\S+:\d+: )?\w+Warning: ")
_NAMES_VERSIONS = re.compile(r"pip3? install|==\d+\.\d|#.*\d\.\d+\.\d")
_COMMENTED_OUT = re.compile(r"#+ *(- +)?([\w.\[\]-]+==?\d\S*$|RUN )")
_UNNAMED_FIELD = re.compile(r"(?:Version|Installed): +(\d.*)", re.IGNORECASE)
_ASSIGNED = re.compile(rf"(?<![\w.-])({NAME}) ?= ?({VERSION})(?=[,;]| |\.?$)")
_VERSION_OF_TOOL = re.compile(rf"({NAME}) \(?[Vv]ersion:? +v?({VERSION})\)?")
_LONGEST_HEADING = 90
_SHORTEST_WRAPPED_LINE = 60


class StatementReader:
    def __init__(self, lines: Sequence[Line], in_context: Collection[str]) -> None:
        self.stated: list[Stated] = []
        self.nothing_helped = False
        """Some sentence says that a try was in vain."""
        self._context = in_context
        self._is_item = self._is_cure = False
        self._listings = ListingReader()
        self._session = SessionReader(lines)
        self._sentences: list[str] = []
        self._times_named = Counter(
            word for line in lines for word in re.findall("[a-z]+", line.text.lower())
        )
        self._paragraph: list[str] = []
        self._listed: list[Stated] = []
        self._suggested: list[Stated] = []
        self._introduced = Verdict.NONE
        """What the last heading or sentence says of the listing that follows it."""
        self._question = ""
        self._place = ""
        """The machine that the last heading names."""
        tables = find_tables(lines, in_context)
        for number, line in enumerate(lines):
            if number == 0 and line.is_heading:
                # A title is terse and often names both sides, so the body counts for more.
                self.stated += (
                    each._replace(authority=Authority.TITLE) for each in read_prose(line.words, in_context)
                )
                self._sentences.append(line.words)
                self._question = line.words if line.text.startswith("##") else ""
            else:
                self._read(line, tables.get(number))
        self._read(Line(""), None)
        self.stated = judged_by_place(self.stated, self._sentences)

    @property
    def once_worked(self) -> bool:
        return any(map(tells_of_regression, self._sentences))

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._listings.notes))

    def _read(self, line: Line, in_table: list[Stated] | None) -> None:
        typed = line.text.strip()
        words = line.words or typed
        # A form's boxes are ticked without much thought: "I have tried the latest version".
        if re.match(r"[-*+•] \[( \]|[xX]\](?!.*\d\.\d))", typed):
            return
        listed = self._listing(typed, words) if in_table is None else in_table
        if listed is not None:
            self._end_paragraph()
            self._listed += (each for each in listed if not self._is_setting(each, line))
        elif not typed:
            self._end_paragraph()
            self._end_listing()
        elif line.block or _LOOKS_LIKE_CODE.match(typed) or _COMMAND_OR_WARNING.match(typed):
            self._end_paragraph()
            self._code_or_output(line)
        else:
            self._end_listing()
            if line.is_heading or not words.startswith(typed[0]):
                self._end_paragraph()
            self._is_item = self._is_item if self._paragraph else bool(re.match(r"([-*+•]|\d+[.)]) ", typed))
            self._paragraph.append(words)
            if line.is_heading:
                self._end_paragraph()
        if typed.strip("=-"):
            is_short = listed is None and len(words) < _LONGEST_HEADING and not re.search(r"\d\.\d", words)
            self._question = words.rstrip(":? ") if is_short and (not line.block or is_popular(words)) else ""

    def _is_setting(self, stated: Stated, line: Line) -> bool:
        """In a configuration file, `schema: 1.0.2` is seldom a package."""
        is_key = line.language in ("yaml", "yml") and stated.authority is Authority.LABEL
        return is_key and not is_known(stated.package, self._context)

    def _listing(self, typed: str, words: str) -> list[Stated] | None:
        if (answers := self._session.read(typed)) is not None:
            return answers
        is_marked_up = not typed.endswith(words) or typed[:1].isdigit() or "`" in words
        listed = (
            self._answer(words)
            or self._tool(words)
            or _assigned_versions(words)
            or self._listings.read(words.replace("`", "") if is_marked_up else typed)
        )
        return with_remark(listed[0], words, self._context) if listed and len(listed) == 1 else listed

    def _answer(self, words: str) -> list[Stated] | None:
        """A version whose package is named by the line before it: a form's question, or a heading."""
        if self._question and version_in(words.strip("`")):
            return read_label(f"{self._question}: {words}")
        field = _UNNAMED_FIELD.fullmatch(words)
        if field and is_known(distribution(self._question), self._context):
            return read_label(f"{self._question}: {field[1]}")
        return None

    def _tool(self, words: str) -> list[Stated]:
        """Poetry is one of the packages only where the failure is in Poetry itself."""
        if not (found := _VERSION_OF_TOOL.fullmatch(words)):
            return []
        name = distribution(found[1])
        is_package = is_also_a_place(name) or (is_also_an_installer(name) and name in self._context)
        return [Stated(name, found[2], Authority.LABEL)] if is_package else []

    def _code_or_output(self, line: Line) -> None:
        text = line.text.strip()
        if text.startswith("#") and not re.search(r"\d\.\d", text):
            if (verdict := outcome(text)) is not Verdict.NONE:
                self._end_listing()
                self._introduced = verdict
        elif _COMMENTED_OUT.match(text):
            return
        elif _NAMES_VERSIONS.search(text) or not (
            line.language in ("python", "py") or _LOOKS_LIKE_CODE.match(text)
        ):
            # A program's messages speak of errors and of other versions, so only a comment's verdict is believed.
            is_written = bool(_NAMES_VERSIONS.search(text)) or len(text.split()) < 7
            self._listed += (
                each if is_written else each._replace(authority=Authority.LOG, verdict=Verdict.NONE)
                for each in self._in_words(text)
                if each.package
            )

    def _in_words(self, text: str) -> list[Stated]:
        """A word that may or may not be a package counts if the report names it again."""
        return [
            each._replace(is_doubtful=False) if each.package else each
            for each in read_prose(text, self._context)
            if not (each.package and each.is_doubtful and self._times_named[each.package] < 2)
        ]

    def _end_paragraph(self) -> None:
        if not self._paragraph:
            return
        text = "".join(
            words + (" " if _goes_on(words, following) else "\n")
            for words, following in pairwise([*self._paragraph, ""])
        )
        self._paragraph.clear()
        stated = self._in_words(text)
        self._sentences += sentences(text)
        last = "".join(sentences(text)[-1:]).strip()
        is_heading = len(last.split()) < 7 and not last.endswith(".")
        self.nothing_helped |= any(outcome(each) is Verdict.IN_VAIN for each in sentences(text))
        if self._is_item or (is_heading and self._introduced is Verdict.GOOD):
            stated = [self._as_introduced(each) for each in stated]
        self.stated += stated
        self._settle_suggestion(text, stated)
        if not (stated and is_heading) and not (self._is_item and not last.endswith(":")):
            self._introduced = _introduction(last) if is_heading or last.endswith(":") else Verdict.NONE
            self._is_cure = is_cure(last)
            self._place = "".join(places_in(last)[-1:]) if is_heading or last.endswith(":") else ""

    def _settle_suggestion(self, paragraph: str, stated: list[Stated]) -> None:
        """In a thread, "Could you try 1.2?" is followed by what came of it."""
        result = outcome("".join(sentences(paragraph)[:1]))
        if not stated and result in (Verdict.GOOD, Verdict.IN_VAIN):
            self.stated += (each._replace(verdict=result) for each in self._suggested)
        self._suggested = suggestions(paragraph, self._context)

    def _end_listing(self) -> None:
        # "It worked, and I did this:" before an installer's log speaks of the versions that were replaced.
        if not self._is_cure and any(each.verdict is Verdict.EARLIER for each in self._listed):
            self._introduced = Verdict.NONE
        has_sure_one = any(not each.is_doubtful or each.package in self._context for each in self._listed)
        self.stated += (
            self._as_introduced(each)._replace(is_doubtful=False) for each in self._listed if has_sure_one
        )
        self._listed.clear()

    def _as_introduced(self, stated: Stated) -> Stated:
        if stated.place:  # What introduces a comparison is not said of each side.
            return stated
        stated = stated._replace(place=self._place)
        if self._introduced is Verdict.NONE or stated.verdict not in (Verdict.NONE, Verdict.EARLIER):
            return stated
        if stated.verdict is Verdict.EARLIER and self._introduced in (Verdict.GOOD, Verdict.IN_VAIN):
            return stated._replace(verdict=Verdict.HAS)
        return stated._replace(verdict=self._introduced) if stated.verdict is Verdict.NONE else stated


def _assigned_versions(line: str) -> list[Stated]:
    """A line such as "torch=2.1.2, python=3.9, lr=0.01". Settings look the same, so only known names count."""
    pairs = _ASSIGNED.findall(line)
    stated = [Stated(distribution(name), version, Authority.LABEL) for name, version in pairs]
    known = [each for each in stated if each.package == PYTHON or is_popular(each.package)]
    if _ASSIGNED.fullmatch(line) and " " not in line and line.islower() and "version" not in line:
        return _one_assigned(stated[0])
    if len(known) < 2 or _COMMAND_OR_WARNING.match(line) or "install" in line:
        return []
    return [
        each
        for each in stated
        if each in known or (each.version.count(".") > 1 and may_be_package(each.package))
    ]


def _one_assigned(stated: Stated) -> list[Stated]:
    """A line such as "torch=2.1.2" may be an item of a list. No setting is a number with two dots."""
    is_named, is_precise = is_popular(stated.package), stated.version.count(".") > 1
    if stated.package == PYTHON or (is_named and is_precise):
        return [stated]
    is_possible = is_named or (is_precise and may_be_package(stated.package))
    return [stated._replace(is_doubtful=True)] if is_possible else []


def _goes_on(line: str, following: str) -> bool:
    is_cut = len(line.split()) > 4 and line[-1].isalpha() and following[:1].isdigit()
    return is_cut or len(line) >= _SHORTEST_WRAPPED_LINE or line.endswith(",")


def _introduction(sentence: str) -> Verdict:
    """The last clause is the nearest to what follows: "It used to work, but now I have:"."""
    clause = re.split(r"\b(?:but|and now|then|until)\b", sentence)[-1]
    if re.search(r"expect|reproduc", clause, re.IGNORECASE):
        return Verdict.NONE
    verdict = verdict_of(clause)
    if verdict is Verdict.NONE and DOWNGRADE.search(clause):
        return Verdict.EARLIER
    return Verdict.NONE if verdict is Verdict.HEARSAY else verdict
