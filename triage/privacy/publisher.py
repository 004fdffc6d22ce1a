"""The one place that decides what is published.

The site, exports, the bot's comments, Markdown, JUnit files and the catalogue's entries are all made from what
a `Publisher` returns. `fields.py` lists the fields that it lets through.
"""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise

from triage.model.commands import with_built_commands
from triage.model.files import bundled, digest
from triage.model.finding import Axis, Finding, SourceChange
from triage.model.lock import Interpreter, Lock
from triage.model.observation import Observation
from triage.model.pair_table import PairTable
from triage.model.repair import Repair
from triage.model.secrets import MASK, Secrets, in_command, in_text
from triage.model.settings import Settings
from triage.model.stack import StackSet
from triage.model.symptom import Complaint, Output
from triage.privacy.fields import Kind, Rules, rebuilt
from triage.privacy.redactor import HIDDEN, Redactor
from triage.privacy.scanner import scan

_LINK = re.compile(r"https?://[\w.:-]+(/[\w./%+~@-]*)?(#[\w-]+)?")
_HEADER = re.compile(r"^# /// script$.*?^# ///$", re.MULTILINE | re.DOTALL)


class Publisher:
    """`include` may ask for `logs` and for `source`. They lose their secrets like all else.

    Whoever is `contributing` adds the scenarios to the bundled ones, which are published as they are written.
    """

    def __init__(
        self, settings: Settings | None = None, include: Collection[str] = (), *, contributing: bool = False
    ) -> None:
        self._is_contributing = contributing
        self._redactor = Redactor(_indexes(settings) if settings else ())
        self._with_logs, self._with_source = "logs" in include, "source" in include

    def text(self, text: str) -> str:
        return self._redactor.text(text)

    def command(self, words: Sequence[str], keep: Collection[str] = ()) -> list[str]:
        """The user's command line. A secret too short to be masked everywhere is still masked here."""
        secret = set(in_command(words)) - {""}
        shown = []
        for before, word in pairwise(["", *words]):
            name, equals, value = word.partition("=")
            if word in secret or value in secret:
                shown.append(MASK if word in secret else f"{name}{equals}{MASK}")
            elif before in ("--index-url", "--find-links"):
                shown.append(HIDDEN)
            else:
                shown.append(word if word in keep else self.text(word))
        return shown

    def findings(self, findings: Iterable[Finding]) -> list[Finding]:
        """Those that anybody may see."""
        return [self.finding(each) for each in findings if not each.is_private]

    def finding(self, finding: Finding) -> Finding:
        """For a reader who may know of it. Whoever may not is given `findings`."""
        is_bundled = self._is_contributing or _is_bundled("catalogue", finding.scenario, finding.script)
        script = "" if is_bundled else finding.script
        with_source = self._with_source or is_bundled or finding.visibility == "public"
        rules = self._rules(
            f"{script}\n{finding.error}", with_source=with_source, with_logs=self._with_logs or is_bundled
        )
        shown = finding if self._with_logs or is_bundled else _without_output(finding)
        published = rebuilt(with_built_commands(replace(shown, script=script), from_source=True), rules)
        return replace(
            published,
            issues=tuple(filter(None, published.issues)),
            script=finding.script if is_bundled else published.script,
            script_digest=finding.script_digest or (digest(script) if published.script != script else ""),
        )

    def answer(self, finding: Finding) -> Finding:
        """For the thread that the report came from, which has the report's code already."""
        draft = rebuilt(finding.draft, self._rules("", with_source=True, with_logs=False))
        return replace(self.finding(finding), draft=draft)

    def repair(self, repair: Repair) -> Repair:
        return rebuilt(repair, self._rules("", with_source=False, with_logs=False))

    def table(self, table: PairTable) -> PairTable:
        if _is_bundled("tables", table.name, table.script):
            rules = self._rules("", with_source=False, with_logs=False)
            return replace(rebuilt(table, rules), script=table.script)
        return rebuilt(table, self._rules(table.script, with_source=self._with_source, with_logs=False))

    def stack_set(self, found: StackSet) -> StackSet:
        return rebuilt(found, self._rules("", with_source=False, with_logs=False))

    def run(self, run: Observation, scenario: str, script: str) -> Observation:
        """As a run of this scenario. Another with the same code may have made it, and its log would name that."""
        lock = run.key.lock
        packages = {name: self.text(version) for name, version in lock.packages.items()}
        key = replace(run.key, lock=Lock(Interpreter(lock.python.version, ""), packages, lock.local_builds))
        with_logs = self._with_logs and run.scenario == scenario
        # A traceback quotes the source, so a log that is asked for shows these lines anyway.
        rules = self._rules(script, with_source=self._with_source or with_logs, with_logs=with_logs)
        return rebuilt(replace(run, key=key, scenario=scenario), rules)

    def _rules(self, context: str, *, with_source: bool, with_logs: bool) -> Rules:
        """A secret that is plain to see in `context` may turn up elsewhere under no name, or cut short in a title."""
        known = _secrets_in(context)

        def text(words: str) -> str:
            return known.masked_to_the_end(self.text(words))

        def log(output: str) -> str:
            return text(output.replace("\r\n", "\n").replace("\r", "\n")) if with_logs else ""

        def source(code: str) -> str:
            # A script's header may name a private index.
            return self._redactor.code(_HEADER.sub(lambda header: text(header[0]), code))

        return {
            Kind.TEXT: text,
            Kind.PATTERN: lambda pattern: as_pattern(pattern, text(pattern)),
            Kind.LINK: lambda address: address if is_plain_link(address) else "",
            Kind.SOURCE: source if with_source else _keyword,
            Kind.LOG: log,
        }


@lru_cache(maxsize=16)
def _secrets_in(text: str) -> Secrets:
    return Secrets([*in_text(text), *scan(text)])


def is_plain_link(address: str) -> bool:
    """With no login and no query, where a token could be."""
    return bool(_LINK.fullmatch(address))


def as_pattern(original: str, redacted: str) -> str:
    """What was taken out of a regular expression matches anything."""
    pattern = original if redacted == original else redacted.replace(MASK, ".*").replace(HIDDEN, ".*")
    try:
        re.compile(pattern)
    except re.error:
        return re.escape(redacted)
    return pattern


def _keyword(code: str) -> str:
    """Of a single statement, only whether it fails on purpose, since that tells whose words an error has."""
    found = re.fullmatch(r"(raise|assert)\b.*", code)
    return f"{found[1]} {HIDDEN}" if found else ""


def _without_output(finding: Finding) -> Finding:
    """Where what it prints is the symptom, the first line and the lines that changed stand for the error."""
    symptom = finding.symptom
    if isinstance(symptom, Output | Complaint):
        lines = (*symptom.lines[:1], *[HIDDEN] * len(symptom.lines[1:]))
        symptom = replace(symptom, lines=lines)
    return replace(finding, symptom=symptom, axes=tuple(map(_with_changed_lines, finding.axes)))


def _with_changed_lines(axis: Axis) -> Axis:
    def changed(change: SourceChange | None) -> SourceChange | None:
        if not change or change.file:
            return change
        return replace(change, diff=tuple(line for line in change.diff if not line.startswith(" ")))

    ranges = (
        replace(
            span, boundaries=tuple(replace(each, change=changed(each.change)) for each in span.boundaries)
        )
        for span in axis.ranges
    )
    return replace(axis, ranges=tuple(ranges))


def _indexes(settings: Settings) -> list[str]:
    named = (settings.sources.index_url, *settings.sources.find_links, settings.cpu_torch_mirror)
    return list(filter(None, named))


def _is_bundled(folder: str, name: str, script: str) -> bool:
    """By the entry and not by `scenarios/`, where someone who works in a clone also keeps their own."""
    return bool(script) and _bundled_script(folder, name) == script


@cache
def _bundled_script(folder: str, name: str) -> str | None:
    try:
        script = json.loads((bundled("db") / folder / f"{name}.json").read_bytes())["script"]
    except (OSError, ValueError, KeyError):
        return None
    return script if isinstance(script, str) else "\n".join(script)
