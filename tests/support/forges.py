"""Fakes of GitHub and GitLab on loopback. GitHub's checks every exchange against the official schema."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.serving import Request, Response, Server

REPOSITORY, BOT, MAINTAINER = "team/lib", "triage-bot", "maintainer"
USERS = [BOT, MAINTAINER, "stranger"]
_PAGE = 5


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


@dataclass
class Thread:
    number: int
    body: str
    state: str = "open"
    """Or `locked`, `deleted`, `moved`, `confidential` or `pull`."""
    comments: list[dict[str, Any]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    at: str = field(default_factory=now)

    @property
    def said(self) -> list[str]:
        return [comment["body"] for comment in self.comments if comment["author"] == BOT]


class Forge:
    kind: str

    def __init__(self) -> None:
        self.threads: dict[int, Thread] = {}
        self.requests: list[Request] = []
        self.interfere: Callable[[Request], Response | None] = lambda request: None
        self.answers_to_lose = 0
        self.visibility = "public"
        self._comments = 0
        self._server = Server(self._answer)
        self.url = f"{self._server.url}/api"

    def close(self) -> None:
        self._server.close()

    def open(self, body: str, state: str = "open") -> Thread:
        number = len(self.threads) + 1
        return self.threads.setdefault(number, Thread(number, body, state))

    def comment(self, thread: Thread, author: str, body: str) -> dict[str, Any]:
        self._comments += 1
        thread.comments.append({"id": self._comments, "author": author, "body": body, "at": now()})
        return thread.comments[-1]

    def _answer(self, request: Request) -> Response | None:
        self.requests.append(request)
        response = self.interfere(request) or self._route(request, unquote(urlsplit(request.path).path)[4:])
        if request.method == "POST" and self.answers_to_lose:
            self.answers_to_lose -= 1
            return None
        return response

    def _route(self, request: Request, path: str) -> Response:
        raise NotImplementedError

    def _page(self, request: Request, items: list[Any]) -> Response:
        address = urlsplit(request.path)
        query = dict(parse_qsl(address.query))
        page = int(query.get("page", 1))
        following = f"{self._server.url}{address.path}?{urlencode(query | {'page': page + 1})}"
        links = {"Link": f'<{following}>; rel="next"'} if len(items) > page * _PAGE else {}
        return Response(200, json.dumps(items[(page - 1) * _PAGE : page * _PAGE]).encode(), links)

    def _change(self, request: Request, number: int) -> dict[str, Any]:
        thread, comment = next((t, c) for t in self.threads.values() for c in t.comments if c["id"] == number)
        if request.method == "DELETE":
            thread.comments.remove(comment)
        else:
            comment["body"] = json.loads(request.body)["body"]
        return comment


def _json(value: object, status: int = 200) -> Response:
    return Response(status, json.dumps(value).encode())


class GitHub(Forge):
    kind = "github"

    def __init__(
        self, conform: Callable[[Request, Response], Response] = lambda _, response: response
    ) -> None:
        self._conform = conform
        super().__init__()

    def issue(self, thread: Thread, repository: str = REPOSITORY) -> dict[str, Any]:
        return {
            "number": thread.number,
            "title": "It fails",
            "body": thread.body,
            "user": {"login": "stranger"},
            "state": "open",
            "locked": thread.state == "locked",
            "labels": [{"name": name} for name in thread.labels],
            "html_url": f"{self._server.url}/{repository}/issues/{thread.number}",
            "repository_url": f"{self.url}/repos/{repository}",
            "created_at": thread.at,
            "updated_at": thread.at,
        } | ({"pull_request": {"url": self.url}} if thread.state == "pull" else {})

    def note(self, comment: dict[str, Any]) -> dict[str, Any]:
        user = {"login": comment["author"], "id": USERS.index(comment["author"])}
        return {"id": comment["id"], "body": comment["body"], "user": user, "created_at": comment["at"]}

    def payload(self, thread: Thread, comment: dict[str, Any] | None = None) -> dict[str, Any]:
        what = {"action": "created", "comment": self.note(comment)} if comment else {"action": "opened"}
        return what | {
            "issue": self.issue(thread),
            "repository": {"full_name": REPOSITORY},
            "sender": {"login": "stranger"},
        }

    def _route(self, request: Request, path: str) -> Response:
        return self._conform(request, self._serve(request, path.removeprefix(f"/repos/{REPOSITORY}")))

    def _serve(self, request: Request, path: str) -> Response:
        fixed = {
            "/user": _json({"login": BOT}),
            "": _json({"private": self.visibility != "public", "visibility": self.visibility}),
            "/app": _json({"slug": "triage"}),
            "/installation": _json({"id": 7}),
            "/app/installations/7/access_tokens": _json(
                {"token": "ghs_7", "expires_at": "2999-01-01T00:00:00Z"}, 201
            ),
        }
        if path in fixed:
            return fixed[path]
        if path == "/issues":
            return self._page(request, [self.issue(each) for each in self.threads.values()])
        if found := re.fullmatch(r"/collaborators/(.+)/permission", path):
            return _json({"permission": "write" if found[1] == MAINTAINER else "read"})
        if found := re.fullmatch(r"/issues/comments/(\d+)", path):
            comment = self._change(request, int(found[1]))
            return Response(204) if request.method == "DELETE" else _json(self.note(comment))
        if found := re.fullmatch(r"/repos/other/place/issues/(\d+)", path):
            return _json(self.issue(self.threads[int(found[1])], "other/place"))
        if not (found := re.fullmatch(r"/issues/(\d+)(/comments|/labels)?", path)):
            return _json({}, 404)
        thread = self.threads[int(found[1])]
        if thread.state == "deleted":
            return _json({}, 410)
        if thread.state == "moved":
            return Response(301, b"{}", {"Location": f"{self.url}/repos/other/place{path}"})
        if request.method == "GET":
            return (
                self._page(request, list(map(self.note, thread.comments)))
                if found[2]
                else _json(self.issue(thread))
            )
        if thread.state == "locked":
            return _json({"message": "Unable to create comment because issue is locked."}, 403)
        if found[2] == "/labels":
            thread.labels += json.loads(request.body)["labels"]
            return _json([{"name": name} for name in thread.labels])
        return _json(self.note(self.comment(thread, BOT, json.loads(request.body)["body"])), 201)


class GitLab(Forge):
    kind = "gitlab"

    def issue(self, thread: Thread) -> dict[str, Any]:
        return {
            "iid": thread.number,
            "title": "It fails",
            "description": thread.body,
            "author": {"username": "stranger"},
            "state": "opened",
            "discussion_locked": thread.state == "locked",
            "confidential": thread.state == "confidential",
            "moved_to_id": 99 if thread.state == "moved" else None,
            "labels": thread.labels,
            "web_url": f"{self._server.url}/{REPOSITORY}/-/issues/{thread.number}",
            "created_at": thread.at,
            "updated_at": thread.at,
        }

    def note(self, comment: dict[str, Any]) -> dict[str, Any]:
        author = {"username": comment["author"], "id": USERS.index(comment["author"])}
        return {"id": comment["id"], "body": comment["body"], "author": author, "created_at": comment["at"]}

    def payload(self, thread: Thread, comment: dict[str, Any] | None = None) -> dict[str, Any]:
        author = comment["author"] if comment else "stranger"
        event = {
            "user": {"username": author, "id": USERS.index(author)},
            "project": {"path_with_namespace": REPOSITORY},
        }
        if not comment:
            return event | {"object_kind": "issue", "object_attributes": self.issue(thread)}
        note = {
            "id": comment["id"],
            "note": comment["body"],
            "created_at": comment["at"].replace("Z", " UTC"),
        }
        return event | {"object_kind": "note", "object_attributes": note, "issue": self.issue(thread)}

    def _route(self, request: Request, path: str) -> Response:
        path = path.removeprefix(f"/projects/{REPOSITORY}")
        if not path:
            return _json({"visibility": self.visibility})
        if path == "/user":
            return _json({"username": BOT})
        if path == "/issues":
            return self._page(
                request, [self.issue(each) for each in self.threads.values() if each.state != "pull"]
            )
        if found := re.fullmatch(r"/members/all/(\d+)", path):
            return _json({"access_level": 30 if USERS[int(found[1])] == MAINTAINER else 20})
        found = re.fullmatch(r"/issues/(\d+)(/notes)?(?:/(\d+))?", path)
        if not found or (thread := self.threads[int(found[1])]).state == "deleted":
            return _json({}, 404)
        if found[3]:
            return _json(self.note(self._change(request, int(found[3]))))
        if request.method == "POST":
            return _json(self.note(self.comment(thread, BOT, json.loads(request.body)["body"])), 201)
        if request.method == "PUT":
            thread.labels.append(json.loads(request.body)["add_labels"])
        return (
            self._page(request, list(map(self.note, thread.comments)))
            if found[2]
            else _json(self.issue(thread))
        )
