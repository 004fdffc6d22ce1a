"""The commands that answer from known bugs, and run no probe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option, Typer

from triage.cli.options import Json, WithCatalogue
from triage.model.errors import BadInput

if TYPE_CHECKING:
    from triage.subjects.installed import FoundEnvironment

commands = Typer()


@commands.command()
def explain(
    file: Annotated[
        str,
        Argument(metavar="[FILE]", help="An error, a traceback or a whole log. By default, standard input."),
    ] = "-",
    env: Annotated[
        Path | None, Option(metavar="PATH", help="Fit the fixes to this environment, not the project's.")
    ] = None,
    run: Annotated[
        bool, Option("--run", help="Prove a missing name's history, by running both sides in the sandbox.")
    ] = False,
    catalogue: WithCatalogue = True,
    as_json: Json = False,
) -> None:
    """Say which release caused an error, and how to fix it."""
    import shlex

    from triage.cli.output import report
    from triage.findings import explanation
    from triage.intake.logs import read_log
    from triage.model.settings import load_settings
    from triage.render.explanation import explanation_document, show_explanation
    from triage.store.catalogue import Catalogue, stored_findings

    settings = load_settings(Path.cwd())
    known = Catalogue(settings.db, left_out=not catalogue).under(stored_findings(settings.db))
    at_hand = _environment(str(env)) if env else _environment_if_any()
    reports, installed = list(read_log(_pasted(file))), at_hand.stated
    found = explanation.explain(reports, known, installed)
    # A known bug has been run, and is answered without the network.
    if as_json or run or not found.matches:
        from triage.cli.names import with_histories

        found = with_histories(found, reports, at_hand, settings, run=run)
    next_step = "triage bisect -- COMMAND"
    if file != "-":
        next_step += f"   # or, from the text alone: triage bisect {shlex.quote(file)}"
    report(
        explanation_document(found, installed, next_step),
        show_explanation(found, installed, next_step),
        as_json=as_json,
    )


def _pasted(file: str) -> str:
    import os
    import sys

    from triage.intake.logs import LARGEST_LOG
    from triage.model.text import decode_text, open_bytes

    if " " in file and not os.path.exists(file) and not os.path.splitext(file)[1][1:].isalnum():
        raise BadInput("That is no file. To explain a line of text, pipe it in: echo 'TEXT' | triage explain")
    if file == "-" and sys.stdin.isatty():
        print("Paste the error, and then press Ctrl-D.", file=sys.stderr)
    with sys.stdin.buffer if file == "-" else open_bytes(Path(file)) as stream:
        data = stream.read(LARGEST_LOG + 1)
    if len(data) > LARGEST_LOG:
        raise BadInput("The log is over 100 MB. Give the part that failed.")
    return decode_text(data)


@commands.command()
def check(
    files: Annotated[
        list[str] | None,
        Argument(
            metavar="[FILE]...", help="A virtualenv, a freeze, a list or a lock file; - for standard input."
        ),
    ] = None,
    source: Annotated[
        str | None, Option("--from", metavar="URL", help="A published site, in place of the database.")
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar="NAME", help="A bug to leave out.")] = None,
    fail_on: Annotated[
        Literal["import", "feature"] | None,
        Option(help="The least that exits 1. By default a failed import, or any bug that you ran yourself."),
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Show every fix, what is not known, and what releases have dropped.")
    ] = False,
    github: Annotated[
        bool, Option(envvar="GITHUB_ACTIONS", help="Also print annotations. On in GitHub Actions.")
    ] = False,
    upgrade: Annotated[
        list[str] | None,
        Option(
            metavar="REQUIREMENT",
            help="Ask about the environment after this upgrade, and what it would break.",
        ),
    ] = None,
    catalogue: WithCatalogue = True,
    as_json: Json = False,
) -> None:
    """Say which known bugs an environment has, by default the project's, or what an upgrade would break."""
    import os
    import sys

    from triage.cli.output import report
    from triage.findings.checkup import check_up
    from triage.intake.published import read_published
    from triage.model.errors import suggestion
    from triage.model.settings import load_settings
    from triage.model.text import read_text
    from triage.render.check import Checked, annotations, check_document, show_check
    from triage.store.catalogue import Catalogue, stored_findings

    if as_json and files and files[1:]:
        raise BadInput("--json describes one environment. Check the files one at a time.")
    settings = load_settings(Path.cwd())
    environments = {file: _environment(file) for file in files} if files else {"": _piped_or_at_hand()}
    own = read_published(source) if source else stored_findings(settings.db)
    known = Catalogue(settings.db, left_out=not catalogue).under(own)
    names, ignored = [each.scenario for each in known], {*(ignore or ()), *settings.ignore}
    notes = [
        f"No known bug is called {name}.{suggestion(name, names)}" for name in sorted(ignored - {*names})
    ]
    loud = {"import": [], "feature": names, None: [each.scenario for each in own]}[fail_on]
    has_failed = False
    for file, found in environments.items():
        environment, outlook = found.stated, None
        if upgrade:
            from triage.cli.names import outlook_for

            environment = (outlook := outlook_for(found, upgrade)).environment
        checkup = check_up(environment, known, ignored)
        failing = [each for each in checkup.affected if each.unimportable or each.finding.scenario in loud]
        remarks = [*notes, *environment.notes, *environment.gaps()]
        checked = Checked(checkup, environment, len(known), remarks, failing, outlook)
        report(check_document(checked), show_check(checked, everything=everything), as_json=as_json)
        if github:
            listed = os.path.isfile(file) and not os.access(file, os.X_OK)
            place = os.path.relpath(file, os.environ.get("GITHUB_WORKSPACE", ".")) if listed else None
            for line in annotations(checked, place, read_text(Path(file)) if listed else ""):
                print(line, file=sys.stderr if as_json else sys.stdout)
        has_failed |= bool(failing or (outlook and outlook.breaks))
    raise Exit(int(has_failed))


def _environment(file: str) -> "FoundEnvironment":
    import sys
    from dataclasses import replace

    from triage.subjects.environment import python_for, read_any_environment
    from triage.subjects.project import Project

    if file == "-":
        return _pasted_environment(sys.stdin.buffer.read())
    found = read_any_environment(Path(file))
    stated = found.stated
    # A project may have no requirements yet. Any other empty file is more likely an export that failed.
    if not (stated.entries or stated.python or stated.notes or "requirements" in file):
        raise BadInput(f"{file}: no package was found. Make such a list with: pip freeze > {file}")
    return replace(found, stated=stated.on(python_for(stated, Project(Path(file).resolve().parent))))


def _pasted_environment(data: bytes) -> "FoundEnvironment":
    from triage.intake.environments import parse_environment
    from triage.intake.environments.file import File
    from triage.model.text import decode_text
    from triage.subjects.installed import FoundEnvironment

    if not data.strip():
        raise BadInput("standard input: no package was found. Try: pip freeze | triage check")
    return FoundEnvironment(parse_environment(File(decode_text(data), "standard input")))


def _piped_or_at_hand() -> "FoundEnvironment":
    import select
    import sys

    from triage.subjects.environment import environment_at_hand

    # CI often leaves an open pipe on standard input that nobody writes to.
    is_piped = sys.stdin and not sys.stdin.isatty() and select.select([sys.stdin], [], [], 5)[0]
    data = sys.stdin.buffer.read() if is_piped else b""
    return _pasted_environment(data) if data.strip() else environment_at_hand(Path.cwd())


def _environment_if_any() -> "FoundEnvironment":
    """An error can be explained without one, and a broken one may be why the user asks."""
    import sys

    from triage.model.environment import Environment
    from triage.subjects.environment import environment_at_hand
    from triage.subjects.installed import FoundEnvironment

    try:
        return environment_at_hand(Path.cwd())
    except BadInput as error:
        print(f"Note: no environment was read. {error}", file=sys.stderr)
        return FoundEnvironment(Environment())
