"""The commands that answer issues."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Exit, Option, Typer

from triage.cli.options import Json, WithCatalogue, probing
from triage.model.errors import BadInput, MachineFault

if TYPE_CHECKING:
    from triage.bot.service import Bot
    from triage.model.settings import Settings
    from triage.oracle.workbench import Choices
    from triage.trackers.protocol import Issue

commands = Typer(name="bot", help="Answer issues on GitHub, GitLab or Gitea.", no_args_is_help=True)
Post = Annotated[bool, Option("--post", help="Really comment. Without it, print what would be said.")]
Kind = Annotated[
    Literal["github", "gitlab", "gitea"] | None, Option("--tracker", help="By default, the setting.")
]
ApiUrl = Annotated[str | None, Option(metavar="URL", help="The tracker's API.")]
Repositories = Annotated[
    list[str] | None, Option("--repository", metavar="OWNER/NAME", help="One to answer on.")
]


def _open_bot(
    choices: "Choices",
    catalogue: bool,
    overrides: dict[str, object],
    said: list[dict[str, object]] | None,
    *,
    quiet: bool,
) -> "Bot":
    """With `said`, comments go there and to standard output, and not to the tracker."""
    import logging
    from dataclasses import replace

    from triage.bot.service import Bot, log
    from triage.model.settings import load_settings

    def show(issue: "Issue", text: str) -> None:
        if said is not None:
            said.append({"issue": issue.url, "body": text})
        if not quiet:
            print(f"Would say on {issue.url}:\n\n{text}", flush=True)

    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    settings = _with_overrides(load_settings(Path.cwd()), overrides)
    return Bot(settings, replace(choices, catalogue=catalogue), None if said is None else show)


def _with_overrides(settings: "Settings", overrides: dict[str, object]) -> "Settings":
    from dataclasses import replace

    from triage.model.settings import BotTable
    from triage.model.toml_table import TomlText

    given = {name: value for name, value in overrides.items() if value}
    merged = settings.bot.model_dump(by_alias=True) | given
    return replace(settings, bot=TomlText(Path("the command line"), "").validate(BotTable, merged))


@commands.command()
@probing
def once(
    choices: "Choices",
    post: Post = False,
    tracker: Kind = None,
    api_url: ApiUrl = None,
    repository: Repositories = None,
    catalogue: WithCatalogue = True,
    since: Annotated[
        str | None, Option(metavar="DATE", help="By default the last poll, or a week ago.")
    ] = None,
    event: Annotated[
        Path | None, Option(metavar="FILE", help="Handle this webhook payload, and do not poll.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Answer the issues that have changed, and exit. For cron and for CI."""
    import json
    from datetime import timedelta

    from triage.model.files import digest
    from triage.model.header import parse_moment
    from triage.model.text import read_text

    try:
        start = parse_moment(since) - timedelta(days=len(since) <= 10) if since else None
    except ValueError as error:
        raise BadInput(f"--since: {error}.") from error
    said: list[dict[str, object]] = []
    overrides: dict[str, object] = {"tracker": tracker, "api-url": api_url, "repositories": repository}
    with _open_bot(choices, catalogue, overrides, None if post else said, quiet=as_json) as bot:
        if event:
            try:
                bot.accept(digest(payload := read_text(event)), bot.tracker.event(json.loads(payload)))
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise BadInput(
                    f"{event} is not a webhook's payload ({type(error).__name__}: {error})."
                ) from error
        else:
            bot.poll(start)
        bot.follow_findings()
        bot.drain("answer")
        bot.drain("bisect")
        if as_json:
            print(
                json.dumps(
                    {"schema": 1, "posted": post, "would_say": said, "events": bot.queue.counts()}, indent=2
                )
            )
    raise Exit(MachineFault.exit_status if bot.failures else 0)


@commands.command()
def comment(
    number: Annotated[int, Argument(min=1, help="Of the pull request.")],
    file: Annotated[Path, Argument(help="What `triage upgrade --markdown` printed.")],
    post: Post = False,
    tracker: Kind = None,
    api_url: ApiUrl = None,
    repository: Repositories = None,
    as_json: Json = False,
) -> None:
    """Put an answer on a pull request, in place of the bot's earlier one. For CI. It runs nothing."""
    import json

    from triage.bot.updates import comment_on
    from triage.model.settings import load_settings
    from triage.model.text import read_text

    settings = _with_overrides(
        load_settings(Path.cwd()), {"tracker": tracker, "api-url": api_url, "repositories": repository}
    )
    address = comment_on(settings, number, text := read_text(file), post=post)
    if as_json:
        print(json.dumps({"schema": 1, "posted": post, "issue": address, "body": text}, indent=2))
    else:
        print(f"Said on {address}." if post else f"Would say on {address}:\n\n{text}")


@commands.command()
@probing
def serve(
    choices: "Choices",
    post: Post = False,
    tracker: Kind = None,
    api_url: ApiUrl = None,
    repository: Repositories = None,
    catalogue: WithCatalogue = True,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8321,
) -> None:
    """Answer issues as signed webhooks announce them, at /webhook. /health reports on the queue."""
    import os

    if not (secret := os.environ.get("TRIAGE_WEBHOOK_SECRET", "").strip()):
        raise BadInput(
            "Set TRIAGE_WEBHOOK_SECRET to the webhook's secret. Unsigned deliveries are never accepted."
        )
    try:
        from triage.bot import server
    except ImportError as error:
        raise BadInput(
            "The server needs Starlette and uvicorn. Install version-triage with its `bot` extra."
        ) from error
    overrides: dict[str, object] = {"tracker": tracker, "api-url": api_url, "repositories": repository}
    with _open_bot(choices, catalogue, overrides, None if post else [], quiet=False) as bot:
        server.serve(bot, secret, host, port)
