"""The command that says which versions work together."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from triage.cli.options import Json, probing, workbench
from triage.model.errors import BadInput

if TYPE_CHECKING:
    from triage.oracle.workbench import Choices

commands = Typer()


@commands.command()
@probing
def stack(
    choices: "Choices",
    requirements: Annotated[
        list[str] | None, Argument(metavar="[REQUIREMENT]...", help="What the set must have.")
    ] = None,
    python: Annotated[str | None, Option(metavar="V", help="The Python that it must be for.")] = None,
    lock: Annotated[Path | None, Option(metavar="FILE", help="Write every package's pin, for pip.")] = None,
    run: Annotated[bool, Option("--run", help="Where no set is known, find one by running.")] = False,
    everything: Annotated[
        bool, Option("--all", help="List every set that fits. With --run, first find those that are missing.")
    ] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Also write the sets that fit, as data.")] = None,
    as_json: Json = False,
) -> None:
    """Say which versions of the ML stack work together, with one command that installs them.

    For example: triage stack torch==2.4.1 peft deepspeed
    """
    import shlex
    from contextlib import closing

    from triage.cli.arguments import parse_python, parse_ranges
    from triage.cli.output import report
    from triage.model.files import check_replaceable, write_atomically
    from triage.model.settings import load_settings
    from triage.model.stack import fitting, nearest
    from triage.render import stack as words
    from triage.store.database import Database
    from triage.store.sets import Sets, as_text

    asked, python = parse_ranges(requirements or (), ""), parse_python(python)
    if lock and everything:
        raise BadInput("--lock is for one set. Leave out --all.")
    for file, opening, kind in ((lock, b"# Run together", "a set's lock"), (out, b"[\n", "a list of sets")):
        if file:
            check_replaceable(file, opening, kind)
    if run:
        from triage import api

        with workbench(choices) as bench:
            api.stack(bench, asked, python, everything=everything)
    settings = load_settings(Path.cwd())
    with closing(Database(settings.db)) as database:
        known = Sets(database).published(settings.scenarios)
    sets = fitting(known, asked, python)
    if out:
        write_atomically(out, as_text(sets).encode())
    if everything:
        report(
            {"schema": 1, "sets": list(map(words.set_document, sets))}, words.show_sets(sets), as_json=as_json
        )
    elif sets:
        if lock:
            write_atomically(lock, sets[0].requirements_file.encode())
        report(words.set_document(sets[0]), words.show_set(sets[0], lock), as_json=as_json)
    else:
        typed = [*map(str, asked), *(["--python", python] if python else [])]
        wanted = ", ".join([*map(str, asked), *([f"Python {python}"] if python else [])]) or "these packages"
        command = shlex.join(["triage", "stack", *typed, "--run"])
        report(
            words.set_document(None), words.show_none(wanted, command, nearest(known, asked)), as_json=as_json
        )
