"""What is kept of a finding that somebody else's site supplied."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from triage.model.commands import with_fetched_commands
from triage.model.finding import Finding
from triage.privacy.fields import Kind, Rules, rebuilt
from triage.privacy.publisher import as_pattern, is_plain_link
from triage.privacy.redactor import without_addresses, without_controls

_FORGES = ("github.com", "gitlab.com", "codeberg.org", "huggingface.co")
_ON_A_FORGE = re.compile(r"(/[\w.-]+){2,}/(issues|discussions|pull|merge_requests|commit|compare)/[^/]+/?")


def accepted(finding: Finding) -> Finding:
    """Raises ValueError. What is left has no command, address or escape sequence of that site's choosing."""
    name = re.sub(r"^\W|[^\w.-]", "_", finding.scenario)
    kept = rebuilt(replace(finding, scenario=name, id=name), _RULES)
    options = (replace(each, description=_one_line(each.description)) for each in kept.options)
    kept = replace(
        kept,
        title=_one_line(kept.title),
        headline=_one_line(kept.headline),
        issues=tuple(filter(None, kept.issues)),
        options=tuple(options),
    )
    return with_fetched_commands(kept)


def _text(text: str) -> str:
    return without_addresses(without_controls(text))


def _one_line(text: str) -> str:
    """A second line could pass for a command."""
    return " ".join(text.split())


def _link(address: str) -> str:
    """Only to a report or a commit on a well-known forge."""
    if not is_plain_link(address):
        return ""
    parts = urlsplit(address)
    return address if parts.netloc in _FORGES and _ON_A_FORGE.fullmatch(parts.path) else ""


_RULES: Rules = {
    Kind.TEXT: _text,
    Kind.PATTERN: lambda pattern: as_pattern(pattern, _text(pattern)),
    Kind.LINK: _link,
    Kind.SOURCE: without_controls,
    Kind.LOG: _text,
}
