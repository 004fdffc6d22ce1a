"""The tracker that the settings name, or that an issue's address points to."""

import os
import re
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from triage.model.errors import BadInput, without_credentials
from triage.model.settings import BotTable
from triage.trackers.api import Refused
from triage.trackers.github import Gitea, GitHub, GitHubApp
from triage.trackers.gitlab import GitLab
from triage.trackers.protocol import Gone, Tracker

_PUBLIC_APIS = {"github": "https://api.github.com", "gitlab": "https://gitlab.com/api/v4"}
_API_PATHS = {"github": "/api/v3", "gitlab": "/api/v4", "gitea": "/api/v1"}
_KINDS: dict[str, type[GitHub] | type[GitLab]] = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}
_ISSUE_PATH = re.compile(
    r"/(?P<repository>[\w.-]+(?:/[\w.-]+)+?)/(?P<gitlab>-/)?(?:issues|work_items)/(?P<number>\d+)/?"
)


def _api_url(settings: BotTable) -> str | None:
    url = settings.api_url or _PUBLIC_APIS.get(settings.tracker)
    # The address of a Gitea or a GitLab will do for that of its API.
    bare = url and settings.tracker != "github" and not urlsplit(url).path.strip("/")
    return f"{url.rstrip('/')}{_API_PATHS[settings.tracker]}" if url and bare else url


def _token(kind: str) -> str:
    return (os.environ.get("TRIAGE_TOKEN") or os.environ.get(f"{kind.upper()}_TOKEN", "")).strip()


def connect(settings: BotTable) -> Tracker:
    if not (url := _api_url(settings)):
        raise BadInput("Gitea needs its address: set api-url under [bot], or give --api-url.")
    if settings.tracker == "github" and (app := os.environ.get("TRIAGE_APP_ID")):
        key = os.environ.get("TRIAGE_APP_KEY", "")
        return GitHubApp(url, app, Path(key).read_text() if "\n" not in key and Path(key).is_file() else key)
    if not (token := _token(settings.tracker)):
        raise BadInput("The bot needs a token. Put it in TRIAGE_TOKEN.")
    return _KINDS[settings.tracker](url, token)


def fetch_thread(address: str, settings: BotTable, tell: Callable[[str], None]) -> tuple[str, datetime, bool]:
    """An issue with its comments as one text, its date, and whether anybody may read it."""
    parts = urlsplit(address)
    if not (place := _ISSUE_PATH.fullmatch(parts.path)):
        raise BadInput(
            f"{without_credentials(address)} is not the address of an issue on GitHub, GitLab or Gitea."
        )
    origin, configured = f"{parts.scheme}://{parts.netloc}", _api_url(settings) or ""
    if parts.hostname == "github.com":
        kind, url = "github", _PUBLIC_APIS["github"]
    elif configured == origin or configured.startswith(f"{origin}/"):
        kind, url = settings.tracker, configured
    else:
        kind = "gitlab" if place["gitlab"] else "gitea"
        url = origin + _API_PATHS[kind]
    # A token goes only to the tracker that it is for.
    with closing(_KINDS[kind](url, _token(kind) if url == configured else "")) as tracker:
        try:
            issue = tracker.issue(place["repository"], int(place["number"]))
        except Gone as error:
            raise BadInput(f"{without_credentials(address)} does not exist, or needs a token.") from error
        try:
            comments = [each.body for each in tracker.comments(issue)]
        except Refused:  # GitLab shows a public issue to anyone, but not its notes.
            tell("The comments need a token, so only the issue itself was read.")
            comments = []
        is_public = not issue.is_confidential and tracker.is_public(issue.repository)
    others = [body for body in comments if not body.startswith("<!-- version-triage")]
    return "\n\n".join([issue.text, *others]), issue.created_at, is_public
