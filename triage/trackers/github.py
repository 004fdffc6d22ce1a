"""GitHub, and Gitea, whose API differs from it in a few places."""

import hashlib
import hmac
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, ClassVar
from urllib.parse import quote

from triage.model.errors import BadInput
from triage.trackers.api import Api, Refused
from triage.trackers.protocol import Comment, Event, Gone, Issue


class GitHub:
    _paging: ClassVar[dict[str, Any]] = {"per_page": 100}
    _issues_only: ClassVar[dict[str, Any]] = {"sort": "created", "direction": "asc"}
    _write_gap = 1.0

    def __init__(self, url: str, token: str, *, pause: Callable[[float], None] = time.sleep) -> None:
        self._token = token
        self._api = Api(url, self._credentials, write_gap=self._write_gap, pause=pause)

    def _credentials(self, path: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._token}"} if self._token else {}

    def close(self) -> None:
        self._api.close()

    def login(self) -> str:
        try:
            return str(self._api.get("user")["login"])
        except Refused:
            if not self._token.startswith("ghs_"):
                raise
        # A workflow's token and an App's look alike, and may ask who they are only in this way.
        try:
            return f"{self._api.query('{ viewer { login } }')['viewer']['login'].removesuffix('[bot]')}[bot]"
        except (Refused, Gone, TypeError, KeyError) as error:
            raise BadInput("The tracker will not say whose token this is. Set login under [bot].") from error

    def is_public(self, repository: str) -> bool:
        facts = self._api.facts(f"repos/{repository}")
        # On Gitea, a repository is no more visible than its owner.
        levels = {facts.get("visibility"), (facts.get("owner") or {}).get("visibility")}
        return facts.get("private") is False and not facts.get("internal") and levels <= {"public", None}

    def issue(self, repository: str, number: int) -> Issue:
        return _issue(self._api.get(f"repos/{repository}/issues/{number}"), repository)

    def changed_issues(self, repository: str, since: datetime) -> Iterator[Issue]:
        query = {
            "state": "all",
            "since": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            **self._issues_only,
            **self._paging,
        }
        return (_issue(each, repository) for each in self._api.pages(f"repos/{repository}/issues", **query))

    def comments(self, issue: Issue) -> list[Comment]:
        return list(map(_comment, self._api.pages(f"{_path(issue)}/comments", **self._paging)))

    def may_write(self, repository: str, comment: Comment) -> bool:
        try:
            access = self._api.get(
                f"repos/{repository}/collaborators/{quote(comment.author, safe='')}/permission"
            )
        except Gone:
            return False
        return access["permission"] in ("write", "admin", "owner")

    def post(self, issue: Issue, body: str) -> None:
        self._api.send("POST", f"{_path(issue)}/comments", {"body": body})

    def edit(self, issue: Issue, comment: Comment, body: str) -> None:
        self._api.send("PATCH", f"repos/{issue.repository}/issues/comments/{comment.id}", {"body": body})

    def delete(self, issue: Issue, comment: Comment) -> None:
        self._api.send("DELETE", f"repos/{issue.repository}/issues/comments/{comment.id}")

    def add_label(self, issue: Issue, label: str) -> None:
        self._api.send("POST", f"{_path(issue)}/labels", {"labels": [label]})

    def is_authentic(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool:
        signature = headers.get("x-hub-signature-256") or f"sha256={headers.get('x-gitea-signature', '')}"
        expected = f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}"
        return hmac.compare_digest(signature.encode(errors="replace"), expected.encode())

    def delivery(self, headers: Mapping[str, str]) -> str | None:
        return headers.get("x-github-delivery") or headers.get("x-gitea-delivery")

    def event(self, payload: Mapping[str, Any]) -> Event | None:
        if "issue" not in payload or payload.get("action") not in ("opened", "reopened", "edited", "created"):
            return None
        issue = _issue(payload["issue"], payload["repository"]["full_name"])
        comment = _comment(payload["comment"]) if payload["action"] == "created" else None
        sender = payload["sender"]["login"]
        return (
            None
            if issue.is_pull_request
            else Event(issue.repository, issue.number, sender, issue.text, comment)
        )


class Gitea(GitHub):
    _paging: ClassVar[dict[str, Any]] = {"limit": 50}
    _issues_only: ClassVar[dict[str, Any]] = {"type": "issues"}
    _write_gap = 0.0

    def may_write(self, repository: str, comment: Comment) -> bool:
        try:
            return super().may_write(repository, comment)
        except Refused:
            # Only an administrator may ask that. Anyone may list the assignees, who are those with write access.
            listed = self._api.get(f"repos/{repository}/assignees")
            return any(each["login"].lower() == comment.author.lower() for each in listed)


class GitHubApp(GitHub):
    def __init__(self, url: str, app: str, key: str, *, pause: Callable[[float], None] = time.sleep) -> None:
        super().__init__(url, "", pause=pause)
        self._app, self._key = app, key
        self._tokens: dict[str, tuple[str, float]] = {}

    def login(self) -> str:
        return f"{self._api.get('app')['slug']}[bot]"

    def _credentials(self, path: str) -> dict[str, str]:
        if not path.startswith("repos/") or path.split("/")[3:] == ["installation"]:
            return {"Authorization": f"Bearer {self._signed()}"}
        repository = "/".join(path.split("/")[1:3])
        token, expires = self._tokens.get(repository, ("", 0.0))
        if time.time() > expires - 300:
            installation = self._api.get(f"repos/{repository}/installation")["id"]
            granted = self._api.send_now("POST", f"app/installations/{installation}/access_tokens", {})
            token = granted["token"]
            self._tokens[repository] = token, datetime.fromisoformat(granted["expires_at"]).timestamp()
        return {"Authorization": f"Bearer {token}"}

    def _signed(self) -> str:
        try:
            import jwt
        except ImportError as error:
            raise BadInput(
                "A GitHub App needs PyJWT. Install version-triage with its `bot` extra."
            ) from error
        now = int(time.time())
        try:
            # Issued a minute back, in case the two clocks disagree.
            return jwt.encode({"iat": now - 60, "exp": now + 480, "iss": self._app}, self._key, "RS256")
        except (jwt.PyJWTError, ValueError) as error:
            raise BadInput(
                "TRIAGE_APP_KEY is not the App's private key, or the path of its .pem file."
            ) from error


def _path(issue: Issue) -> str:
    return f"repos/{issue.repository}/issues/{issue.number}"


def _issue(data: Mapping[str, Any], repository: str) -> Issue:
    return Issue(
        # After a transfer, this is where it now lives.
        repository=data.get("repository_url", "").rpartition("/repos/")[2] or repository,
        number=int(data["number"]),
        title=data["title"],
        body=data.get("body") or "",
        author=(data.get("user") or {}).get("login", ""),
        url=data["html_url"],
        created_at=datetime.fromisoformat(data["created_at"]),
        updated_at=datetime.fromisoformat(data["updated_at"]),
        labels=tuple(
            label if isinstance(label, str) else label["name"] for label in data.get("labels") or ()
        ),
        is_open=data.get("state", "open") == "open",
        is_locked=bool(data.get("locked") or data.get("is_locked")),
        is_pull_request=bool(data.get("pull_request")),
        never_edited=data.get("content_version") == 0,
    )


def _comment(data: Mapping[str, Any]) -> Comment:
    user = data.get("user") or {}
    moment = datetime.fromisoformat(data["created_at"])
    return Comment(int(data["id"]), data.get("body") or "", user.get("login", ""), user.get("id", 0), moment)
