"""The bot's one comment on a dependency update. The pull request's own CI has made the answer, so nothing runs here."""

from contextlib import closing

from triage.bot.commenter import Commenter
from triage.model.errors import BadInput
from triage.model.settings import Settings
from triage.trackers.connect import connect
from triage.trackers.protocol import Gone

# GitHub's own limit is 65,536.
_LONGEST = 60_000


def comment_on(settings: Settings, number: int, text: str, *, post: bool) -> str:
    """Returns the pull request's address."""
    if settings.bot.tracker == "gitlab":
        raise BadInput("Comments on updates are for GitHub and Gitea. On GitLab, post the file with glab.")
    if len(settings.bot.repositories) != 1:
        raise BadInput("Name the pull request's repository, and no other: --repository OWNER/NAME")
    if not text.strip() or len(text) > _LONGEST:
        raise BadInput(
            f"The file is empty, or over {_LONGEST:,} characters. Make it with: triage upgrade --markdown"
        )
    (repository,) = settings.bot.repositories
    with closing(connect(settings.bot)) as tracker:
        try:
            issue = tracker.issue(repository, number)
        except Gone as error:
            raise BadInput(
                f"{repository} has no pull request {number}, or the token may not see it."
            ) from error
        if post:
            Commenter(tracker, settings.bot, settings.cache / "issues", None).say(issue, lambda: text)
    return issue.url
