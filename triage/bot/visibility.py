"""Which findings the bot may cite where. What it learned in a private repository stays there."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from urllib.parse import urlsplit

from triage.model.finding import Finding
from triage.store.findings import Findings
from triage.trackers.protocol import Gone, Issue, Tracker

_ISSUE = re.compile(r"(?P<repository>.+?)(?:/-)?/(?:issues|work_items)/(?P<number>\d+)")


def may_cite(finding: Finding, issue: Issue) -> bool:
    if not finding.is_private:
        return True
    # A private scenario's file does not say whether its issue was confidential, so it is cited nowhere.
    origin, here = (
        finding.is_from_the_bot and _ISSUE.fullmatch(finding.issues[0]),
        _ISSUE.fullmatch(issue.url),
    )
    return bool(origin and here and origin["repository"].lower() == here["repository"].lower())


def review(known: Iterable[Finding], store: Findings, tracker: Tracker, repositories: Sequence[str]) -> None:
    """A repository may have been made private or public since, and earlier releases did not record which it was."""
    is_public = cache(tracker.is_public)
    for finding in known:
        has_come_from_an_issue = finding.is_from_the_bot or finding.visibility == "public"
        if not (origin := has_come_from_an_issue and finding.issues and _ISSUE.fullmatch(finding.issues[0])):
            continue
        path = urlsplit(origin["repository"]).path.lower()
        if not (listed := [each for each in repositories if path.endswith(f"/{each.lower()}")]):
            continue
        if not is_public(repository := max(listed, key=len)):
            if not finding.is_private:
                store.set_visibility(finding, "private")
        elif finding.is_private and _is_open_to_all(tracker, repository, int(origin["number"]), origin[0]):
            store.set_visibility(finding, "public")


def _is_open_to_all(tracker: Tracker, repository: str, number: int, address: str) -> bool:
    """Another tracker may have a repository of the same name, so the address must be the same too."""
    try:
        issue = tracker.issue(repository, number)
    except Gone:
        return False
    return issue.url == address and not issue.is_confidential
