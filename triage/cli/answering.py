"""The commands that answer one scenario."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from triage.cli.options import Full, Json, Markdown, Pre, Repeat, Sandbox, ScenarioName, probing, workbench
from triage.model.errors import BadInput

if TYPE_CHECKING:
    from triage.engine.inquiry import Inquiry
    from triage.engine.locks import Baseline
    from triage.engine.workbench import Choices, Workbench

commands = Typer()
Pin = Annotated[list[str] | None, Option(metavar="P==V", help="Or 'P @ git+URL@REF'.")]
Workaround = Annotated[str, Option(metavar="NAME", help="One that the scenario declares.")]
Afresh = Annotated[bool, Option("--afresh", help="Resolve what is not pinned anew, as of the pins' date.")]
Repositories = Annotated[
    list[str] | None,
    Option("--repo", metavar="PACKAGE=URL_OR_PATH", help="Add #subdirectory=DIR where needed."),
]


def _inquiry(bench: "Workbench", name: str, *, repeat: bool = False) -> "Inquiry":
    from triage.engine.inquiry import Inquiry
    from triage.model.catalogue import find_scenario

    return Inquiry(bench, find_scenario(name, bench.settings.scenarios), repeat=repeat)


@commands.command()
@probing
def bisect(
    choices: "Choices",
    scenario: ScenarioName,
    package: Annotated[
        list[str] | None, Option(metavar="P", help="An axis to search. 'python' is one too.")
    ] = None,
    window: Annotated[str | None, Option("--range", metavar="SPEC", help="Such as '>=4.31,<4.36'.")] = None,
    hold: Annotated[list[str] | None, Option(metavar="P==V", help="Keep this version in every cell.")] = None,
    full: Full = False,
    pre: Pre = False,
    repeat: Repeat = False,
    latest: Annotated[
        bool | None, Option(help="Also try the newest stack. On, unless --range is given.")
    ] = None,
    commits: Annotated[bool, Option("--commits", help="Go on from each boundary to the commit.")] = False,
    head: Annotated[
        bool, Option("--head", help="Where no release has a fix, try the default branch.")
    ] = False,
    repo: Repositories = None,
    sandbox: Sandbox = False,
    markdown: Markdown = False,
    as_json: Json = False,
) -> None:
    """Find the releases that broke a script and fixed it."""
    from triage.cli.arguments import parse_packages, parse_repositories, parse_window
    from triage.cli.output import report
    from triage.engine.answer import Question, answer
    from triage.model.finding import plain
    from triage.model.pins import parse_pins
    from triage.render.terminal import show_finding

    question = Question(
        packages=parse_packages(package or ()),
        window=parse_window(window),
        holds=parse_pins(hold or (), "--hold"),
        full=full,
        prereleases=pre,
        latest=window is None if latest is None else latest,
        commits=commits,
        head=head,
        repositories=parse_repositories(repo or ()),
    )
    with workbench(choices, sandbox=sandbox) as bench:
        finding = answer(_inquiry(bench, scenario, repeat=repeat), question)
    if markdown and not as_json:
        from triage.render.markdown import render_markdown

        print(render_markdown("matrix.md", findings=[finding]), end="")
    else:
        report(plain(finding), show_finding(finding), as_json=as_json)


@commands.command()
@probing
def run(
    choices: "Choices",
    scenario: ScenarioName,
    pin: Pin = None,
    workaround: Workaround = "",
    afresh: Afresh = False,
    sandbox: Sandbox = False,
    as_json: Json = False,
) -> None:
    """Run one probe, in the reporter's environment or with other pins."""
    from triage.cli.output import report
    from triage.engine.single import run_once
    from triage.render.single import run_document, show_run

    with workbench(choices, sandbox=sandbox) as bench:
        inquiry = _inquiry(bench, scenario)
        result = run_once(inquiry, pin or (), workaround, afresh=afresh)
    report(run_document(result, inquiry.notes), show_run(result, inquiry.notes), as_json=as_json)


@commands.command()
@probing
def lock(
    choices: "Choices",
    scenario: ScenarioName,
    pin: Pin = None,
    workaround: Workaround = "",
    afresh: Afresh = False,
    as_json: Json = False,
) -> None:
    """Print the exact requirements of the reporter's environment, or of a cell. Runs no probe."""
    import json

    from triage.engine.single import describe_lock

    with workbench(choices) as bench:
        described = describe_lock(_inquiry(bench, scenario), pin or (), workaround, afresh=afresh)
    lines = [f"# python=={described['python']}", *described["requirements"]]
    print(json.dumps(described, indent=2) if as_json else "\n".join(lines))


@commands.command()
@probing
def advise(
    choices: "Choices",
    scenario: ScenarioName,
    env: Annotated[
        Path | None, Option(metavar="FILE", help="Your environment: a freeze, a list or a lock file.")
    ] = None,
    python: Annotated[
        str | None, Option(metavar="VERSION", help="Your Python, where the file does not say.")
    ] = None,
    head: Annotated[
        bool, Option("--head", help="Where no release has a fix, try the default branch.")
    ] = False,
    repo: Repositories = None,
    repeat: Repeat = False,
    as_json: Json = False,
) -> None:
    """Find the smallest changes that were run and work."""
    from dataclasses import replace

    from triage.cli.arguments import parse_python, parse_repositories
    from triage.cli.output import report
    from triage.engine.answer import Question, answer
    from triage.intake.environment_file import read_environment
    from triage.model.environment import Environment
    from triage.render.single import advice_document, show_advice

    environment = read_environment(env) if env else Environment()
    environment = replace(environment, python=parse_python(python) or environment.python)
    question = Question(latest=False, advise=True, head=head, repositories=parse_repositories(repo or ()))
    with workbench(choices) as bench:
        inquiry = _inquiry(bench, scenario, repeat=repeat)
        finding = answer(inquiry, question, inquiry.installed(environment) if env or python else None)
    report(advice_document(finding), show_advice(finding), as_json=as_json)


@commands.command()
@probing
def blame(
    choices: "Choices",
    scenario: ScenarioName,
    good: Annotated[
        str, Option(metavar="DATE_OR_FILE", help="When it worked, or the environment in which it did.")
    ],
    bad: Annotated[
        str | None, Option(metavar="DATE_OR_FILE", help="By default, the reporter's environment.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find which of the packages that differ between two environments is the cause."""
    from triage.cli.output import report
    from triage.engine.blame import blame as find_culprits
    from triage.model.finding import plain
    from triage.render.terminal import show_blame

    with workbench(choices) as bench:
        inquiry = _inquiry(bench, scenario)
        sides = _side(inquiry, "--good", good), _side(inquiry, "--bad", bad) if bad else inquiry.reporter
        found = find_culprits(inquiry, *sides)
    report(plain(found), show_blame(found), as_json=as_json)


def _side(inquiry: "Inquiry", option: str, value: str) -> "Baseline":
    from triage.intake.environment_file import read_environment
    from triage.model.header import parse_moment

    if Path(value).exists():
        return inquiry.installed(read_environment(Path(value)))
    try:
        moment = parse_moment(value)
    except ValueError as error:
        raise BadInput(f"{option} {value}: neither a file nor a date such as 2023-10-01.") from error
    return inquiry.locks.as_of(moment, inquiry.reporter)
