"""The commands that end with a whole environment that works."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, Typer

from triage.cli.options import Json, Markdown, Sandbox, probing, workbench
from triage.cli.subject import with_a_subject

if TYPE_CHECKING:
    from triage.model.repair import Repair
    from triage.oracle.workbench import Choices, Workbench
    from triage.questions.asked import Asked

commands = Typer()
Hold = Annotated[list[str] | None, Option(metavar="P==V", help="Never move this version.")]
Write = Annotated[bool, Option("--write", help="Put the answer in the project's own files.")]
_INTERRUPTED = 130


@commands.command()
@probing
@with_a_subject
def repair(
    asked: "Asked",
    choices: "Choices",
    hold: Hold = None,
    write: Write = False,
    sandbox: Sandbox = False,
    markdown: Markdown = False,
    as_json: Json = False,
) -> None:
    """Make an old project, script or notebook work again, with the fewest packages held back.

    For example: triage repair -- pytest
    """
    from triage import api
    from triage.model.pins import parse_pins
    from triage.questions.repair import Goal

    goal = Goal(parse_pins(hold or (), "--hold"))
    with workbench(choices, sandbox=sandbox) as bench:
        _answer(
            bench, lambda: api.repair(bench, asked, goal, write=write), markdown=markdown, as_json=as_json
        )


@commands.command()
@probing
@with_a_subject
def upgrade(
    asked: "Asked",
    choices: "Choices",
    package: Annotated[
        list[str] | None, Option(metavar="P", help="Upgrade only this, and what it needs.")
    ] = None,
    to: Annotated[
        str | None,
        Option(
            metavar="WHAT", help="A lock file, a revision of one, a date, or P==V. By default, the newest."
        ),
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="WHAT", help="Where it works, if not in its own environment.")
    ] = None,
    hold: Hold = None,
    write: Write = False,
    sandbox: Sandbox = False,
    markdown: Markdown = False,
    as_json: Json = False,
) -> None:
    """Take as much of an upgrade as still passes, and say why the rest does not.

    For example: triage upgrade -- pytest
    """
    from triage import api
    from triage.cli.arguments import parse_packages
    from triage.model.errors import BadInput
    from triage.model.pins import parse_pins
    from triage.questions.repair import Goal

    if package and to:
        raise BadInput("--to says what moves already. Leave out --package, or keep a package with --hold.")
    goal = Goal(
        parse_pins(hold or (), "--hold"),
        parse_packages(package or ()),
        asked.side("--to", to),
        asked.side("--from", start),
    )
    with workbench(choices, sandbox=sandbox) as bench:
        _answer(
            bench, lambda: api.upgrade(bench, asked, goal, write=write), markdown=markdown, as_json=as_json
        )


def _answer(bench: "Workbench", ask: Callable[[], "Repair"], *, markdown: bool, as_json: bool) -> None:
    from triage.cli.output import report
    from triage.model.finding import plain
    from triage.questions.repair import Interrupted
    from triage.render.repair import show_repair
    from triage.subjects.writing import Unwritten

    def tell(found: "Repair") -> None:
        if markdown and not as_json:
            print(_as_markdown(found, bench), end="")
        else:
            report(plain(found), show_repair(found), as_json=as_json)

    try:
        tell(ask())
    except Interrupted as interruption:
        bench.supervisor.stop()
        tell(interruption.best)
        raise Exit(_INTERRUPTED) from interruption
    except Unwritten as failure:
        tell(failure.answer)
        raise


def _as_markdown(found: "Repair", bench: "Workbench") -> str:
    from triage.cli.arguments import command_to_repeat
    from triage.privacy.publisher import Publisher
    from triage.render.markdown import render_markdown
    from triage.render.repair import failing_in, for_others

    publisher = Publisher(bench.settings)
    words = [sys.argv[1], "--write", *(each for each in sys.argv[2:] if each != "--write")]
    command = command_to_repeat(publisher.command(words)) if found.command and not found.written else ""
    return render_markdown(
        "repair.md", found=publisher.repair(for_others(found)), command=command, failing_in=failing_in
    )
