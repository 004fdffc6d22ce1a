"""The arguments that name a subject and say how it is run."""

import os
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from triage.model.errors import BadInput

if TYPE_CHECKING:
    from triage.engine.workbench import Workbench
    from triage.model.side import Side
    from triage.model.subject import Subject


@dataclass(frozen=True)
class Asked:
    words: Annotated[
        list[str],
        Argument(metavar="SUBJECT...", help="A script, a notebook, a scenario's name, or -- and a command."),
    ]
    env: Annotated[
        Path | None,
        Option(
            metavar="PATH", help="A virtualenv, a Python, a freeze or a lock file. By default, the project's."
        ),
    ] = None
    python: Annotated[
        str | None, Option(metavar="VERSION", help="Your Python, where --env does not say.")
    ] = None
    message: Annotated[
        str | None, Option(metavar="REGEX", help="Of several failures, the one that is meant.")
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

    def subject(self, bench: "Workbench", *, repeat: bool = False) -> "Subject":
        from triage.cli.arguments import parse_python
        from triage.model.symptom import DeclaredSymptom
        from triage.subjects.kinds import make_subject
        from triage.subjects.protocol import Typed

        typed = Typed(
            self.words,
            "--" in sys.argv,
            self.env,
            parse_python(self.python),
            self._variables(),
            bench.choices.sandbox,
        )
        try:
            declared = DeclaredSymptom(None, re.compile(self.message).pattern) if self.message else None
        except re.error as error:
            raise BadInput(f"--message {self.message}: not a valid regular expression: {error}.") from error
        self.place_to_save(bench)
        subject = make_subject(typed, bench)
        if self.save and subject.scenario:
            raise BadInput(
                f"{subject.scenario.path} is a scenario already. Ask without --save: {subject.command_line('bisect')}"
            )
        options = {"timeout": self.timeout, "flaky": repeat}
        changed = subject.options.model_copy(update={name: value for name, value in options.items() if value})
        return replace(subject, options=changed, symptom=declared or subject.symptom)

    def place_to_save(self, bench: "Workbench") -> Path | None:
        from triage.subjects.saving import place_for

        return place_for(self.save, bench.settings.scenarios) if self.save else None

    def other_environment(self, subject: "Subject") -> "Side | None":
        """A scenario has an environment of its own, so for it `--env` and `--python` name another."""
        if not (subject.scenario and (self.env or self.python)):
            return None

        from triage.model.environment import Environment
        from triage.subjects.sides import stated_in

        stated = stated_in(self.env, self.python) if self.env else Environment()
        return replace(stated, python=self.python or stated.python)

    def side(self, option: str, text: str | None) -> "Side | None":
        from triage.subjects.sides import read_side

        return read_side(option, text, self.python) if text else None

    def _variables(self) -> dict[str, str]:
        for name in self.pass_env or ():
            if name not in os.environ:
                bare = name.partition("=")[0]
                raise BadInput(
                    f"--pass-env {bare}: it is not set. Set it first, "
                    f"as in: {bare}=VALUE triage bisect --pass-env {bare} ..."
                )
        return {name: os.environ[name] for name in self.pass_env or ()}
