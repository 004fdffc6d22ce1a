"""The commands that ask where a subject works."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option, Typer

from triage.cli.options import Json, Markdown, Sandbox, probing, workbench
from triage.cli.subject import with_a_subject

if TYPE_CHECKING:
    from triage.oracle.workbench import Choices
    from triage.questions.asked import Asked

commands = Typer()


@commands.command()
@probing
@with_a_subject
def bounds(
    asked: "Asked",
    choices: "Choices",
    package: Annotated[list[str] | None, Option(metavar="P", help="Only this dependency.")] = None,
    full: Annotated[bool, Option("--full", help="Run every release.")] = False,
    write: Annotated[bool, Option("--write", help="Put the bounds into pyproject.toml.")] = False,
    sandbox: Sandbox = False,
    markdown: Markdown = False,
    as_json: Json = False,
) -> None:
    """Find the oldest and newest release of each dependency that works. Exits 1 if a declared bound is wrong.

    For example: triage bounds -- pytest
    """

    from triage import api
    from triage.cli.arguments import parse_packages
    from triage.cli.output import report
    from triage.model.finding import plain
    from triage.render import bounds as words
    from triage.render.markdown import render_markdown

    packages = parse_packages(package or ())
    with workbench(choices, sandbox=sandbox) as bench:
        found = api.bounds(bench, asked, packages, full=full, write=write)
    if markdown and not as_json:
        print(render_markdown("bounds.md", found=found, words=words), end="")
    else:
        report(plain(found), words.show_bounds(found), as_json=as_json)
    raise Exit(1 if found.admits_a_failure else 0)


@commands.command()
@probing
@with_a_subject
def grid(
    asked: "Asked",
    choices: "Choices",
    package: Annotated[
        list[str] | None,
        Option(metavar="P[SPEC]", help="Give two, such as 'peft>=0.5'. By default, the axes."),
    ] = None,
    minors: Annotated[bool, Option("--minors", help="Only the last patch of each minor release.")] = False,
    full: Annotated[bool, Option("--full", help="Run every pair that can be installed.")] = False,
    afresh: Annotated[bool, Option("--afresh", help="Start from no stored table.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Also write the table as data.")] = None,
    sandbox: Sandbox = False,
    markdown: Markdown = False,
    as_json: Json = False,
) -> None:
    """Find which releases of one package work with which of another.

    For example: triage grid train.py --package 'transformers>=4.40' --package peft
    """
    from triage import api
    from triage.cli.arguments import parse_pair
    from triage.cli.output import report
    from triage.model.files import check_replaceable, write_atomically
    from triage.questions.grid import GridQuestion
    from triage.render import pair_table as pairs
    from triage.render.markdown import render_markdown
    from triage.render.pair_terminal import show_pair_table
    from triage.store.pair_tables import as_text

    if out:
        check_replaceable(out, b"{", "a table")
    question = GridQuestion(parse_pair(package or ()), minors, full, afresh)
    with workbench(choices, sandbox=sandbox) as bench:
        table, probes, notes = api.grid(bench, asked, question)
    if out:
        write_atomically(out, as_text(table).encode())
    if markdown and not as_json:
        print(render_markdown("pair_table.md", view=pairs.TableView(table), pairs=pairs, notes=notes), end="")
    else:
        report(
            pairs.table_document(table, probes, notes), show_pair_table(table, probes, notes), as_json=as_json
        )
