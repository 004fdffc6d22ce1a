"""The text of the bot's comment."""

from collections.abc import Sequence
from dataclasses import dataclass

from triage.model.finding import Finding, Option
from triage.render.markdown import render_markdown
from triage.render.site.addresses import bug_page

# GitHub takes 65,536 characters.
_LONGEST_COMMENT = 60_000


@dataclass(frozen=True)
class Section:
    finding: Finding
    standing: str
    """How the reporter's versions stand to it, or `own` for the issue's own script."""
    options: Sequence[Option] | None = None
    """Cures for the reporter's versions, in place of the finding's own."""
    has_page: bool = True
    is_other_caller: bool = False


def render_comment(sections: Sequence[Section], status: str | None, site_url: str | None) -> str:
    def page(finding: Finding) -> str | None:
        is_on_the_site = finding.saved and not finding.is_private
        has_page = is_on_the_site and any(each.has_page for each in sections if each.finding is finding)
        return f"{site_url.rstrip('/')}/{bug_page(finding.scenario)}" if site_url and has_page else None

    for shown, evidence in ((sections, True), (sections, False), (sections[:1], False), ((), False)):
        text = render_markdown("comment.md", sections=shown, status=status, evidence=evidence, page=page)
        if len(text) <= _LONGEST_COMMENT:
            break
    return text
