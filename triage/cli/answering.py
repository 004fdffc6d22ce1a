"""The commands that answer one subject."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from triage.cli.options import (
    Full,
    Json,
    Markdown,
    Pre,
    Repeat,
    Sandbox,
    WithCatalogue,
    probing,
    workbench,
)
from triage.cli.subject import with_a_subject
from triage.model.errors import BadInput

if TYPE_CHECKING:
    from triage.model.finding import Finding
    from triage.oracle.workbench import Choices, Workbench
    from triage.questions.asked import Asked

commands = Typer()
_SIDES = "A version, a date, a lock file, a revision of one (HEAD~1:uv.lock), or a dependency's branch."
Good = Annotated[str | None, Option(metavar="WHAT", help=f"Where it worked. {_SIDES}")]
Bad = Annotated[str | None, Option(metavar="WHAT", help="Where it fails, if not in its own environment.")]
Head = Annotated[bool, Option("--head", help="Where no release has a fix, try the default branch.")]
Pin = Annotated[list[str] | None, Option(metavar="P==V", help="Or 'P @ git+URL@REF'.")]
Workaround = Annotated[str, Option(metavar="NAME", help="One that the scenario declares.")]
Afresh = Annotated[bool, Option("--afresh", help="Resolve what is not pinned anew, as of the pins' date.")]
Repositories = Annotated[
    list[str] | None,
    Option("--repo", metavar="PACKAGE=URL_OR_PATH", help="Add #subdirectory=DIR where needed."),
]


def _as_markdown(finding: "Finding", bench: "Workbench") -> str:
    from triage.cli.arguments import command_to_repeat
    from triage.privacy.publisher import Publisher
    from triage.render.markdown import render_markdown

    publisher = Publisher(bench.settings)
    published = publisher.finding(finding) if finding.is_private else publisher.answer(finding)
    reports = () if finding.is_private else published.issues
    command = command_to_repeat(publisher.command(sys.argv[1:], keep=reports))
    return render_markdown("answer.md", finding=published, command=command)


@commands.command()
@probing
@with_a_subject
def bisect(
    asked: "Asked",
    choices: "Choices",
    package: Annotated[
        list[str] | None, Option(metavar="P", help="A package to search. 'python' is one too.")
    ] = None,
    window: Annotated[str | None, Option("--range", metavar="SPEC", help="Such as '>=4.31,<4.36'.")] = None,
    hold: Annotated[list[str] | None, Option(metavar="P==V", help="Never move this version.")] = None,
    good: Good = None,
    bad: Bad = None,
    full: Full = False,
    pre: Pre = False,
    repeat: Repeat = False,
    latest: Annotated[
        bool | None, Option(help="Also try the newest stack. On for a scenario, unless --range is given.")
    ] = None,
    commits: Annotated[bool, Option("--commits", help="Go on from each boundary to the commit.")] = False,
    head: Head = False,
    repo: Repositories = None,
    sandbox: Sandbox = False,
    catalogue: WithCatalogue = True,
    markdown: Markdown = False,
    as_json: Json = False,
) -> None:
    """Find the release that broke a script, a test, a command or a bug report, and the one that fixed it.

    For example: triage bisect -- pytest
    """

    from triage import api
    from triage.cli.arguments import parse_packages, parse_repositories, parse_window
    from triage.cli.output import report
    from triage.model.finding import plain
    from triage.model.pins import parse_pins
    from triage.questions.question import Question
    from triage.render.terminal import show_finding

    question = Question(
        packages=parse_packages(package or ()),
        window=parse_window(window),
        holds=parse_pins(hold or (), "--hold"),
        good=asked.side("--good", good),
        bad=asked.side("--bad", bad),
        full=full,
        prereleases=pre,
        commits=commits,
        head=head,
        repositories=parse_repositories(repo or ()),
    )
    with workbench(choices, sandbox=sandbox, catalogue=catalogue) as bench:
        finding = api.bisect(bench, asked, question, latest=latest, repeat=repeat)
    if markdown and not as_json:
        print(_as_markdown(finding, bench), end="")
    else:
        report(plain(finding), show_finding(finding), as_json=as_json)


@commands.command()
@probing
@with_a_subject
def run(
    asked: "Asked",
    choices: "Choices",
    pin: Pin = None,
    workaround: Workaround = "",
    afresh: Afresh = False,
    sandbox: Sandbox = False,
    as_json: Json = False,
) -> None:
    """Run it once, in its own environment or with other pins."""
    from triage import api
    from triage.cli.output import report
    from triage.questions.run import Chosen
    from triage.render.single import run_document, show_run

    with workbench(choices, sandbox=sandbox) as bench:
        result, notes = api.run(bench, asked, Chosen(pin or (), workaround, afresh))
    report(run_document(result, notes), show_run(result, notes), as_json=as_json)


@commands.command()
@probing
@with_a_subject
def lock(
    asked: "Asked",
    choices: "Choices",
    pin: Pin = None,
    workaround: Workaround = "",
    afresh: Afresh = False,
    as_json: Json = False,
) -> None:
    """Print the exact requirements of its environment, or of one with other pins. Runs no probe."""
    import json

    from triage import api
    from triage.questions.run import Chosen

    with workbench(choices) as bench:
        described = api.lock(bench, asked, Chosen(pin or (), workaround, afresh))
    lines = [f"# python=={described['python']}", *described["requirements"]]
    print(json.dumps(described, indent=2) if as_json else "\n".join(lines))


@commands.command()
@probing
@with_a_subject
def advise(
    asked: "Asked",
    choices: "Choices",
    head: Head = False,
    repo: Repositories = None,
    repeat: Repeat = False,
    as_json: Json = False,
) -> None:
    """Find the smallest changes that were run and work."""

    from triage import api
    from triage.cli.arguments import parse_repositories
    from triage.cli.output import report
    from triage.questions.question import Question
    from triage.render.single import advice_document, show_advice

    question = Question(advise=True, head=head, repositories=parse_repositories(repo or ()))
    with workbench(choices) as bench:
        finding = api.bisect(bench, asked, question, latest=False, repeat=repeat)
    report(advice_document(finding), show_advice(finding), as_json=as_json)


@commands.command()
@probing
@with_a_subject
def blame(
    asked: "Asked",
    choices: "Choices",
    good: Good = None,
    bad: Bad = None,
    repo: Repositories = None,
    as_json: Json = False,
) -> None:
    """Find which of the packages that differ between two environments is the cause."""
    from triage import api
    from triage.cli.arguments import parse_repositories
    from triage.cli.output import report
    from triage.model.finding import plain
    from triage.render.terminal import show_blame

    if not (working := asked.side("--good", good)):
        raise BadInput(
            "Say where it worked, as in --good HEAD~1:uv.lock or --good 2024-03-01. "
            "If you do not know, use triage bisect."
        )
    failing, repositories = asked.side("--bad", bad), parse_repositories(repo or ())
    with workbench(choices) as bench:
        found = api.blame(bench, asked, working, failing, repositories)
    report(plain(found), show_blame(found), as_json=as_json)
