"""What the bot needs of any issue tracker."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol


class Gone(Exception):
    """The issue was deleted, moved or locked, so there is nothing to do."""


@dataclass(frozen=True)
class Issue:
    repository: str
    number: int
    title: str
    body: str
    author: str
    url: str
    created_at: datetime
    updated_at: datetime
    labels: tuple[str, ...] = ()
    is_open: bool = True
    is_locked: bool = False
    is_pull_request: bool = False
    is_confidential: bool = False
    never_edited: bool = False
    """False also where the tracker does not say."""

    @property
    def text(self) -> str:
        return f"# {self.title}\n\n{self.body}"


@dataclass(frozen=True)
class Comment:
    id: int
    body: str
    author: str
    author_id: int
    created_at: datetime


@dataclass(frozen=True)
class Event:
    repository: str
    number: int
    sender: str
    text: str
    """The issue as it stood at that moment."""
    new_comment: Comment | None = None


class Tracker(Protocol):
    def login(self) -> str:
        """The bot's own name."""

    def is_public(self, repository: str) -> bool:
        """Whether anybody may read its issues. False also where the tracker does not say."""

    def issue(self, repository: str, number: int) -> Issue: ...

    def changed_issues(self, repository: str, since: datetime) -> Iterator[Issue]: ...

    def comments(self, issue: Issue) -> list[Comment]:
        """Oldest first."""

    def may_write(self, repository: str, comment: Comment) -> bool:
        """Whether its author has write access."""

    def post(self, issue: Issue, body: str) -> None: ...

    def edit(self, issue: Issue, comment: Comment, body: str) -> None: ...

    def delete(self, issue: Issue, comment: Comment) -> None: ...

    def add_label(self, issue: Issue, label: str) -> None: ...

    def is_authentic(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool:
        """`headers` have lower-case names."""

    def delivery(self, headers: Mapping[str, str]) -> str | None: ...

    def event(self, payload: Mapping[str, Any]) -> Event | None:
        """None for what is not about an issue."""

    def close(self) -> None: ...
