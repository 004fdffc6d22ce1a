"""Markdown from `templates/comment/`. Every value is escaped, unless a filter has made it safe."""

import re
from functools import cache

import jinja2

from triage.model.files import bundled
from triage.privacy.redactor import Redactor
from triage.render import wording

_INVISIBLE = "\u200b"
# A mention, an issue's number, or an address, which trackers would turn into a link and a notification.
_LINKING = re.compile(r"(?<=[@#!~%&$])(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)|(?<=<)(?=!--)")
# Findings come from a Publisher. This is for the words around them, such as a status or a note.
_redactor = cache(Redactor)


class Safe(str):
    __slots__ = ()


def _one_line(value: object) -> str:
    return " ".join(_redactor().text(" ".join(str(value).splitlines())).split())


def escape(value: object) -> str:
    if isinstance(value, Safe):
        return value
    plain = _LINKING.sub(_INVISIBLE, _one_line(value))
    plain = re.sub(r"[\\`*\[\]|~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", plain)
    plain = plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"^[/#+=-]", r"\\\g<0>", plain)


def _ticks(content: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", content))])


def _code(value: object) -> Safe:
    content = _one_line(value).replace("<!--", f"<{_INVISIBLE}!--").replace("|", "¦")
    content = re.sub(r"@(?=\w)", f"@{_INVISIBLE}", content)
    ticks = _ticks(content, 1)
    return Safe(f"{ticks} {content} {ticks}" if "`" in content else f"`{content}`")


def _quoting(value: object) -> Safe:
    """A sentence in which backticks set off code."""
    parts = re.split(r"`([^`]+)`", str(value))
    spaced = (
        " " * part.startswith(" ") + escape(part) + " " * (part.endswith(" ") and len(part) > 1)
        for part in parts[::2]
    )
    return Safe(
        "".join(words + code for words, code in zip(spaced, [*map(_code, parts[1::2]), ""], strict=True))
    )


def _fenced(value: object, language: str = "text") -> Safe:
    content = _redactor().code(str(value)).replace("<!--", f"<{_INVISIBLE}!--")
    # GitLab runs a line that starts with a slash as the bot's own command.
    content = re.sub(r"^(?=[^\S\n]*/)", _INVISIBLE, content, flags=re.MULTILINE)
    ticks = _ticks(content, 3)
    return Safe(f"{ticks}{language}\n{content}\n{ticks}")


def _link(label: object, url: str | None) -> Safe:
    if url and re.fullmatch(r"https?://[^\s<>()\[\]`\\]+", url):
        return Safe(f"[{escape(label)}]({url})")
    return Safe(escape(label))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled("templates") / "comment"),
        undefined=jinja2.StrictUndefined,
        finalize=escape,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "code": _code,
        "fenced": _fenced,
        "link": _link,
        "quoting": _quoting,
        "shorten": wording.shorten,
    }
    environment.globals["wording"] = wording
    return environment


def render_markdown(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values).strip() + "\n"
