"""The arguments that name a subject and say how it is run."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from triage.cli.options import taking

if TYPE_CHECKING:
    from triage.questions.asked import Asked


def _asked(
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="SUBJECT...",
            help="A script, a notebook, a bug report, a scenario's name, or -- and a command.",
        ),
    ] = None,
    env: Annotated[
        Path | None,
        Option(
            metavar="PATH", help="A virtualenv, a Python, a freeze or a lock file. By default, the project's."
        ),
    ] = None,
    python: Annotated[
        str | None, Option(metavar="VERSION", help="Your Python, where --env does not say.")
    ] = None,
    symptom: Annotated[
        str | None,
        Option(metavar="KIND", help="error (the default), warning, output, hang, slow, memory or install."),
    ] = None,
    message: Annotated[
        str | None, Option(metavar="REGEX", help="The failure, warning or output that is meant.")
    ] = None,
    factor: Annotated[
        float | None, Option(metavar="TIMES", help="For slow and memory: the least step. By default, 1.5.")
    ] = None,
    tolerance: Annotated[
        float | None,
        Option(metavar="NUMBER", help="For output: numbers this close, such as 1e-6, are the same."),
    ] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", min=0.001, max=1e6, help="For each run.")] = (
        None
    ),
    pass_env: Annotated[
        list[str] | None, Option(metavar="NAME", help="Give the subject this environment variable.")
    ] = None,
    save: Annotated[
        str | None, Option(metavar="NAME", help="Keep it as a scenario, and so as a known bug.")
    ] = None,
    date: Annotated[str | None, Option(metavar="DAY", help="When a report in a file was written.")] = None,
    no_sandbox: Annotated[
        bool, Option("--no-sandbox", help="Run a report's code unconfined, once you have read it.")
    ] = False,
) -> "Asked":
    from triage.cli.arguments import parse_python
    from triage.questions.asked import Asked

    return Asked(
        words or (),
        "--" in sys.argv,
        env,
        parse_python(python),
        symptom,
        message,
        factor,
        tolerance,
        timeout,
        pass_env or (),
        save,
        date,
        no_sandbox,
    )


with_a_subject = taking(_asked)
