"""GitLab."""

import hmac
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from triage.trackers.api import Api
from triage.trackers.protocol import Comment, Event, Gone, Issue

_DEVELOPER = 30


class GitLab:
    def __init__(self, url: str, token: str, *, pause: Callable[[float], None] = time.sleep) -> None:
        self._api = Api(url, lambda _: {"PRIVATE-TOKEN": token} if token else {}, pause=pause)

    def close(self) -> None:
        self._api.close()

    def login(self) -> str:
        return str(self._api.get("user")["username"])

    def is_public(self, repository: str) -> bool:
        facts = self._api.facts(_project(repository))
        # A public project may show its issues to members only.
        return facts.get("visibility") == "public" and facts.get("issues_access_level") != "private"

    def issue(self, repository: str, number: int) -> Issue:
        data = self._api.get(f"{_project(repository)}/issues/{number}")
        if data.get("moved_to_id"):
            raise Gone("it has been moved")
        return _issue(data, repository)

    def changed_issues(self, repository: str, since: datetime) -> Iterator[Issue]:
        after = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        listed = self._api.pages(
            f"{_project(repository)}/issues", updated_after=after, sort="asc", per_page=100
        )
        return (_issue(each, repository) for each in listed)

    def comments(self, issue: Issue) -> list[Comment]:
        notes = self._api.pages(f"{_path(issue)}/notes", sort="asc", order_by="created_at", per_page=100)
        # An internal note must not be answered in public.
        public = (
            note
            for note in notes
            if not (note.get("system") or note.get("internal") or note.get("confidential"))
        )
        return [
            Comment(n["id"], n["body"], n["author"]["username"], n["author"]["id"], _moment(n["created_at"]))
            for n in public
        ]

    def may_write(self, repository: str, comment: Comment) -> bool:
        try:
            member = self._api.get(f"{_project(repository)}/members/all/{int(comment.author_id)}")
        except Gone:
            return False
        return bool(member["access_level"] >= _DEVELOPER and member.get("state", "active") == "active")

    def post(self, issue: Issue, body: str) -> None:
        self._api.send("POST", f"{_path(issue)}/notes", {"body": body})

    def edit(self, issue: Issue, comment: Comment, body: str) -> None:
        self._api.send("PUT", f"{_path(issue)}/notes/{comment.id}", {"body": body})

    def delete(self, issue: Issue, comment: Comment) -> None:
        self._api.send("DELETE", f"{_path(issue)}/notes/{comment.id}")

    def add_label(self, issue: Issue, label: str) -> None:
        self._api.send("PUT", _path(issue), {"add_labels": label})

    def is_authentic(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool:
        return hmac.compare_digest(
            headers.get("x-gitlab-token", "").encode(errors="replace"), secret.encode()
        )

    def delivery(self, headers: Mapping[str, str]) -> str | None:
        return headers.get("idempotency-key") or headers.get("x-gitlab-event-uuid")

    def event(self, payload: Mapping[str, Any]) -> Event | None:
        kind, subject = payload.get("object_kind"), payload.get("object_attributes", {})
        issue = subject if kind == "issue" else payload.get("issue") if kind == "note" else None
        if not issue or subject.get("internal"):
            return None
        user, comment = payload["user"], None
        if kind == "note" and subject.get("action", "create") == "create":
            comment = Comment(
                int(subject["id"]),
                subject["note"],
                user["username"],
                user["id"],
                _moment(subject["created_at"]),
            )
        text = f"# {issue['title']}\n\n{issue.get('description') or ''}"
        return Event(
            payload["project"]["path_with_namespace"], int(issue["iid"]), user["username"], text, comment
        )


def _project(repository: str) -> str:
    return f"projects/{quote(repository, safe='')}"


def _path(issue: Issue) -> str:
    return f"{_project(issue.repository)}/issues/{issue.number}"


def _moment(text: str) -> datetime:
    """Webhooks write `2024-01-02 03:04:05 UTC`."""
    return datetime.fromisoformat(text.replace(" UTC", "Z"))


def _issue(data: Mapping[str, Any], repository: str) -> Issue:
    return Issue(
        repository=repository,
        number=data["iid"],
        title=data["title"],
        body=data.get("description") or "",
        author=data["author"]["username"],
        url=data["web_url"],
        created_at=_moment(data["created_at"]),
        updated_at=_moment(data["updated_at"]),
        labels=tuple(data.get("labels", ())),
        is_open=data["state"] == "opened",
        is_locked=bool(data.get("discussion_locked")),
        is_confidential=bool(data.get("confidential")),
    )
