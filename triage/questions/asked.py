"""The words and options that name a subject and say how it is run, as a value."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from triage.model.environment import Environment
from triage.model.errors import BadInput
from triage.model.header import SymptomTable
from triage.model.side import Side
from triage.model.subject import Subject
from triage.oracle.workbench import Workbench
from triage.subjects.kinds import make_subject
from triage.subjects.protocol import Typed
from triage.subjects.saving import place_for
from triage.subjects.sides import read_side, stated_in
from triage.subjects.sources import find_sources

_REPORT_SUFFIXES = (
    ".md",
    ".markdown",
    ".txt",
    ".text",
    ".log",
    ".html",
    ".htm",
    ".rst",
    ".eml",
    ".out",
    ".err",
)


@dataclass(frozen=True)
class Asked:
    """Each field is the command line's argument or option of that name."""

    words: Sequence[str] = ()
    after_dashes: bool = False
    """The words are a command, whatever they look like."""
    env: Path | None = None
    python: str | None = None
    symptom: str | None = None
    message: str | None = None
    factor: float | None = None
    tolerance: float | None = None
    timeout: float | None = None
    pass_env: Sequence[str] = ()
    save: str | None = None
    date: str | None = None
    no_sandbox: bool = False

    @property
    def is_report(self) -> bool:
        if len(self.words) != 1 or self.after_dashes:
            return False
        word = self.words[0]
        is_text = Path(word).suffix.lower() in _REPORT_SUFFIXES or (
            not Path(word).suffix and not os.access(word, os.X_OK)
        )
        return word == "-" or word.startswith(("http://", "https://")) or (is_text and os.path.isfile(word))

    def subject(self, bench: Workbench, *, repeat: bool = False, may_be_broken: bool = False) -> Subject:
        """Of anything but a report."""
        if self.date or self.no_sandbox:
            raise BadInput(
                f"{'--date' if self.date else '--no-sandbox'} goes only with a report, as in: triage bisect issue.md"
            )
        if self.symptom:
            self.sought(None)
        if not self.words and self.symptom != "install":
            raise BadInput(
                "Name what to run: a script, a notebook, a scenario, or -- and a command, as in -- pytest."
            )
        sandbox = bench.choices.sandbox
        typed = Typed(
            self.words,
            self.after_dashes,
            self.env,
            self.python,
            self.variables(),
            sandbox,
            self.symptom,
            may_be_broken,
        )
        self.place_to_save(bench)
        subject = make_subject(typed, bench)
        if self.save and subject.scenario:
            raise BadInput(
                f"{subject.scenario.path} is a scenario already. Ask without --save: {subject.command_line('bisect')}"
            )
        return self._with_options(self._with_sources_of_env(subject, bench), repeat=repeat)

    def _with_options(self, subject: Subject, *, repeat: bool) -> Subject:
        sought = self.sought(subject.options.symptom)
        if repeat and sought and sought.kind in ("slow", "memory"):
            raise BadInput(f"--repeat does not go with {sought.kind}, which repeats its runs anyway.")
        options = {"timeout": self.timeout, "flaky": repeat, "symptom": sought}
        changed = subject.options.model_copy(update={name: value for name, value in options.items() if value})
        declared = sought.declared if sought and sought.kind == "error" else None
        typed_kind = ("--symptom", self.symptom) if self.symptom and self.symptom != "error" else ()
        return replace(subject, options=changed, symptom=declared, typed=(*typed_kind, *subject.typed))

    def _with_sources_of_env(self, subject: Subject, bench: Workbench) -> Subject:
        """A scenario that is run in another environment takes its packages from where that does."""
        if not (subject.scenario and self.env):
            return subject
        sandboxed = bench.choices.sandbox or subject.options.sandbox
        theirs = find_sources(stated_in(self.env).on(self.python), None, bench, sandboxed=sandboxed)
        return replace(subject, needs=replace(subject.needs, sources=theirs.over(subject.needs.sources)))

    def sought(self, own: SymptomTable | None) -> SymptomTable | None:
        """The header's symptom, under the options. Another kind replaces it whole."""
        options = {
            "kind": self.symptom,
            "message": self.message,
            "factor": self.factor,
            "tolerance": self.tolerance,
        }
        given = {name: value for name, value in options.items() if value is not None and value != ""}
        kept = own.model_dump(exclude_unset=True) if own and self.symptom in (None, own.kind) else {}
        for replaced in ["exception"] * bool(self.message) + ["timeout"] * bool(self.timeout):
            kept.pop(replaced, None)
        try:
            return SymptomTable.model_validate(kept | given) if given or kept else None
        except ValidationError as errors:
            error = errors.errors()[0]
            cause = error["msg"].removeprefix("Value error, ").rstrip(".")
            option = next(
                (f"--{key} {error['input']}: " for key in error["loc"]), "--" * ("goes with" in cause)
            )
            raise BadInput(f"{option.replace('--kind', '--symptom')}{cause}.") from errors

    def place_to_save(self, bench: Workbench) -> Path | None:
        return place_for(self.save, bench.settings.scenarios) if self.save else None

    def other_environment(self, subject: Subject) -> Side | None:
        """A scenario has an environment of its own, so for it `--env` and `--python` name another."""
        if self.is_report or not (subject.scenario and (self.env or self.python)):
            return None

        stated = stated_in(self.env) if self.env else Environment()
        return stated.on(self.python)

    def side(self, option: str, text: str | None) -> Side | None:
        side = read_side(option, text) if text else None
        return side.on(side.python or self.python) if isinstance(side, Environment) else side

    def variables(self) -> dict[str, str]:
        for name in self.pass_env:
            if name not in os.environ:
                bare = name.partition("=")[0]
                raise BadInput(
                    f"--pass-env {bare}: it is not set. Set it first, "
                    f"as in: {bare}=VALUE triage bisect --pass-env {bare} ..."
                )
        return {name: os.environ[name] for name in self.pass_env}
