"""The arguments that name a subject and say how it is run."""

import os
import shlex
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from triage.model.errors import BadInput, MachineFault

if TYPE_CHECKING:
    from triage.drafting.brief import Drafted
    from triage.engine.workbench import Workbench
    from triage.model.header import SymptomTable
    from triage.model.side import Side
    from triage.model.subject import Subject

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
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="SUBJECT...",
            help="A script, a notebook, a bug report, a scenario's name, or -- and a command.",
        ),
    ] = None
    env: Annotated[
        Path | None,
        Option(
            metavar="PATH", help="A virtualenv, a Python, a freeze or a lock file. By default, the project's."
        ),
    ] = None
    python: Annotated[
        str | None, Option(metavar="VERSION", help="Your Python, where --env does not say.")
    ] = None
    symptom: Annotated[
        str | None,
        Option(metavar="KIND", help="error (the default), warning, output, hang, slow, memory or install."),
    ] = None
    message: Annotated[
        str | None, Option(metavar="REGEX", help="The failure, warning or output that is meant.")
    ] = None
    factor: Annotated[
        float | None, Option(metavar="TIMES", help="For slow and memory: the least step. By default, 1.5.")
    ] = None
    tolerance: Annotated[
        float | None,
        Option(metavar="NUMBER", help="For output: numbers this close, such as 1e-6, are the same."),
    ] = None
    timeout: Annotated[float | None, Option(metavar="SECONDS", min=0.001, max=1e6, help="For each run.")] = (
        None
    )
    pass_env: Annotated[
        list[str] | None, Option(metavar="NAME", help="Give the subject this environment variable.")
    ] = None
    save: Annotated[
        str | None, Option(metavar="NAME", help="Keep it as a scenario, and so as a known bug.")
    ] = None
    date: Annotated[str | None, Option(metavar="DAY", help="When a report in a file was written.")] = None
    no_sandbox: Annotated[
        bool, Option("--no-sandbox", help="Run a report's code unconfined, once you have read it.")
    ] = False

    @property
    def is_report(self) -> bool:
        if len(self.words or ()) != 1 or not self.words or "--" in sys.argv:
            return False
        word = self.words[0]
        is_text = Path(word).suffix.lower() in _REPORT_SUFFIXES or (
            not Path(word).suffix and not os.access(word, os.X_OK)
        )
        return word == "-" or word.startswith(("http://", "https://")) or (is_text and os.path.isfile(word))

    def draft(self, bench: "Workbench", command: str, *, repeat: bool = False) -> "Drafted":
        from triage.cli.arguments import parse_python
        from triage.cli.reading import read_brief, without_sandbox
        from triage.drafting.reported import reported_symptom
        from triage.engine.drafting import Drafter
        from triage.probe.sandbox import why_no_sandbox

        assert self.words
        if self.symptom == "install":
            raise BadInput(
                "--symptom install takes requirements, not a report: triage bisect --symptom install --env FILE"
            )
        if self.no_sandbox and bench.choices.sandbox:
            raise BadInput("Give --sandbox or --no-sandbox, not both.")
        self.place_to_save(bench)
        brief = read_brief(self.words[0], self.date, sandbox=not self.no_sandbox)
        environment = brief.report.environment
        if self.env:
            from triage.subjects.sides import stated_in
            from triage.subjects.sources import find_sources

            environment = stated_in(self.env).on(self.python)
            find_sources(environment, None, bench, sandboxed=True)  # Refuses a private index.
        environment = replace(environment, python=parse_python(self.python) or environment.python)
        brief = replace(
            brief,
            report=replace(brief.report, environment=environment),
            sought=self._sought(reported_symptom(brief.report)) if self.symptom or self.message else None,
            timeout=self.timeout,
            flaky=repeat,
            variables=self._variables(),
        )
        if brief.sandbox and not bench.choices.scheduler and (why := why_no_sandbox()):
            raise MachineFault(f"{why} A report is a stranger's code. {without_sandbox(command, brief)}")
        return Drafter(bench, brief).draft()

    def subject(self, bench: "Workbench", *, repeat: bool = False) -> "Subject":
        from triage.cli.arguments import parse_python
        from triage.subjects.kinds import make_subject
        from triage.subjects.protocol import Typed

        if self.is_report:
            from triage.engine.reports import drafted_subject

            if self.save:
                raise BadInput(
                    f"To keep a report as a scenario: triage new {shlex.quote(str(self.words and self.words[0]))}"
                )
            others = "run", "lock", "blame", "bounds", "grid"
            command = next((word for word in sys.argv[1:] if word in others), "bisect")
            return drafted_subject(bench, self.draft(bench, command), must_reproduce=command == "blame")
        if self.date or self.no_sandbox:
            raise BadInput(
                f"{'--date' if self.date else '--no-sandbox'} goes only with a report, as in: triage bisect issue.md"
            )
        if self.symptom:
            self._sought(None)
        if not self.words and self.symptom != "install":
            raise BadInput(
                "Name what to run: a script, a notebook, a scenario, or -- and a command, as in -- pytest."
            )
        typed = Typed(
            self.words or (),
            "--" in sys.argv,
            self.env,
            parse_python(self.python),
            self._variables(),
            bench.choices.sandbox,
            self.symptom,
        )
        self.place_to_save(bench)
        subject = make_subject(typed, bench)
        if self.save and subject.scenario:
            raise BadInput(
                f"{subject.scenario.path} is a scenario already. Ask without --save: {subject.command_line('bisect')}"
            )
        subject = self._with_sources_of_env(subject, bench)
        sought = self._sought(subject.options.symptom)
        if repeat and sought and sought.kind in ("slow", "memory"):
            raise BadInput(f"--repeat does not go with {sought.kind}, which repeats its runs anyway.")
        options = {"timeout": self.timeout, "flaky": repeat, "symptom": sought}
        changed = subject.options.model_copy(update={name: value for name, value in options.items() if value})
        declared = sought.declared if sought and sought.kind == "error" else None
        typed_kind = ("--symptom", self.symptom) if self.symptom and self.symptom != "error" else ()
        return replace(subject, options=changed, symptom=declared, typed=(*typed_kind, *subject.typed))

    def _with_sources_of_env(self, subject: "Subject", bench: "Workbench") -> "Subject":
        """A scenario that is run in another environment takes its packages from where that does."""
        from triage.subjects.sides import stated_in
        from triage.subjects.sources import find_sources

        if not (subject.scenario and self.env):
            return subject
        sandboxed = bench.choices.sandbox or subject.options.sandbox
        theirs = find_sources(stated_in(self.env).on(self.python), None, bench, sandboxed=sandboxed)
        return replace(subject, needs=replace(subject.needs, sources=theirs.over(subject.needs.sources)))

    def _sought(self, own: "SymptomTable | None") -> "SymptomTable | None":
        """The header's symptom, under the options. Another kind replaces it whole."""
        from pydantic import ValidationError

        from triage.model.header import SymptomTable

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

    def place_to_save(self, bench: "Workbench") -> Path | None:
        from triage.subjects.saving import place_for

        return place_for(self.save, bench.settings.scenarios) if self.save else None

    def other_environment(self, subject: "Subject") -> "Side | None":
        """A scenario has an environment of its own, so for it `--env` and `--python` name another."""
        if self.is_report or not (subject.scenario and (self.env or self.python)):
            return None

        from triage.model.environment import Environment
        from triage.subjects.sides import stated_in

        stated = stated_in(self.env) if self.env else Environment()
        return stated.on(self.python)

    def side(self, option: str, text: str | None) -> "Side | None":
        from triage.model.environment import Environment
        from triage.subjects.sides import read_side

        side = read_side(option, text) if text else None
        return side.on(side.python or self.python) if isinstance(side, Environment) else side

    def _variables(self) -> dict[str, str]:
        for name in self.pass_env or ():
            if name not in os.environ:
                bare = name.partition("=")[0]
                raise BadInput(
                    f"--pass-env {bare}: it is not set. Set it first, "
                    f"as in: {bare}=VALUE triage bisect --pass-env {bare} ..."
                )
        return {name: os.environ[name] for name in self.pass_env or ()}
