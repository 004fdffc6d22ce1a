"""A report's Markdown and HTML as lines.

People paste code and tracebacks without a fence, where Markdown would eat `__init__` and `<module>`. So each line keeps
its text as it was typed, beside the words that a browser shows.
"""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token

from triage.symptoms.lines import LONGEST_LINE, Line, split_lines, without_prefixes

# Quotation marks are already off the lines, and what is left of them is Python's prompt.
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable(["inline", "blockquote", "reference", "lheading"])
_INLINE = MarkdownIt("commonmark", {"html": False}).enable("strikethrough")
_HAS_MARKUP = re.compile(r"[*~&\\]|\b_|\]\(|\{\{")
_VERSION_ELSEWHERE = re.compile(
    r" ?(?:版本号?|バージョン|버전|\b(?:верси[яи]|versi[óã][no]|versione|wersja)\b) ?", re.I
)
_LIST_MARK = re.compile(r"^\s*(?:[-*+•]|\d{1,3}[.)]) +(?:\[[ xX]\] +)?")
_OTHER_BULLET = re.compile(r"^[・･●○◦▪■◆‣·] *(?=\w)")
_OTHER_FENCE = re.compile(r"\{(?:code|noformat)(?::[^}]{0,80})?\}")
_FENCE = re.compile(r"\s*`{3,}\s?([\w+-]*)$")

_AS_MARKDOWN = {
    **dict.fromkeys(("details", "div", "p", "ul", "ol", "table", "blockquote", "hr"), ("\n", "\n")),
    **dict.fromkeys(("summary", "h1", "h2", "h3", "h4", "h5", "h6"), ("\n## ", "\n")),
    **dict.fromkeys(("a", "span", "font", "i", "em", "u", "sub", "sup", "img", "thead", "tbody"), ("", "")),
    **dict.fromkeys(("code", "tt", "kbd", "samp"), ("`", "`")),
    **dict.fromkeys(("b", "strong"), ("**", "**")),
    **dict.fromkeys(("s", "del", "strike"), ("~~", "~~")),
    **dict.fromkeys(("td", "th"), (" ", " |")),
    "tr": ("\n|", ""),
    "li": ("\n- ", ""),
    "br": ("\n", ""),
    "pre": ("\n````\n", "\n````\n"),
}
_TAG_REST = rf"/?(?:{'|'.join(_AS_MARKDOWN)})(?:\s[^<>]{{0,2000}})?/?>"
# A tag after a quotation mark is being quoted, unless that mark ends a quotation.
_UNQUOTED = r"(?:(?<!['\"`])|(?<=[\w.)\]]['\"`])(?=</|<br))"
_TAG = re.compile(rf"{_UNQUOTED}<{_TAG_REST}")
_NOT_A_TAG = re.compile(rf"(?=<)(?!{_TAG.pattern})<")


class _Html(HTMLParser):
    """Turns tags into Markdown, and leaves the text between them as it is."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._within = {"pre": False, "table": False}

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._add(tag, is_end=False)

    def handle_endtag(self, tag: str) -> None:
        self._add(tag, is_end=True)

    def handle_data(self, data: str) -> None:
        is_layout = self._within["table"] and not self._within["pre"]
        self.parts.append((data.replace("\n", " ") if is_layout else data).replace("\xa0", " "))

    def _add(self, tag: str, *, is_end: bool) -> None:
        if not self._within["pre"] or tag in ("pre", "br"):
            self.parts.append(_AS_MARKDOWN[tag][is_end])
        if tag in self._within:
            self._within[tag] = not is_end


def read_markdown(text: str) -> list[Line]:
    """HTML is left as it was typed, but for its comments."""
    lines = split_lines(_without_comments(text))
    typed = [_OTHER_BULLET.sub("- ", _OTHER_FENCE.sub("```", line)) for line in lines]
    return _parse(list(_with_fences_apart(typed)))


def read_markup(text: str) -> list[Line]:
    lines: list[Line] = []
    blocks: dict[tuple[int, int], int] = {}
    for number, (block, group) in enumerate(groupby(read_markdown(text), key=lambda line: line.block)):
        part = list(group)
        if not block and _TAG.search(typed := "\n".join(line.text for line in part)):
            html = _Html()
            html.feed(_NOT_A_TAG.sub("&lt;", typed))
            html.close()
            part = _parse("".join(html.parts).split("\n"))
        lines += (
            line._replace(block=line.block and blocks.setdefault((number, line.block), len(blocks) + 1))
            for line in part
        )
    return [
        line if line.block else line._replace(words=_shown(line.text))
        for line in without_prefixes(list(_with_spans_whole(lines)))
    ]


def _without_comments(text: str) -> str:
    kept, position = [], 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        kept.append(text[position:start])
        position = end + 3
    return "".join(kept) + text[position:]


def _with_fences_apart(typed: list[str]) -> Iterator[str]:
    """People put a fence on the line of the text before it, where Markdown does not see it."""
    fences = list(map(_FENCE.match, typed))
    # Code can end a line in backticks too. Then the next fence is the bare one that ends its block.
    is_ended_later, is_bare = [], False
    for found in reversed(fences):
        is_ended_later.append(is_bare)
        is_bare = not found[1] if found else is_bare
    is_open = False
    for text, fence, ends_later in zip(typed, fences, reversed(is_ended_later), strict=True):
        before, mark, after = text.partition("```")
        if fence or not mark or "```" in after:
            is_open ^= bool(fence)
            yield text
        elif is_open and not after and not ends_later:
            is_open = False
            yield from (before, mark)
        elif not is_open and (not before.strip() or re.fullmatch(r"\w*", after)):
            is_open = True
            yield from (before, mark + after) if before.strip() else (mark, after.lstrip("`"))
        else:
            yield text


def _parse(typed: list[str]) -> list[Line]:
    lines = [Line(text.rstrip()) for text in typed]
    for number, token in enumerate(_BLOCKS.parse("\n".join(typed) + "\n"), start=1):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            lines[start] = lines[start]._replace(is_heading=True)
        elif token.type == "fence":
            language = token.info.strip().lower()
            inside = [Line(text.rstrip(), "", number, language) for text in token.content.split("\n")[:-1]]
            lines[start:end] = [Line(""), *inside, Line("")][: end - start]
    return lines


def _with_spans_whole(lines: list[Line]) -> Iterator[Line]:
    """Joins the two lines of a quotation in backticks that was wrapped."""
    opened: Line | None = None
    for line in lines:
        is_unpaired = not line.block and line.text.count("`") % 2 == 1
        if opened and is_unpaired:
            yield opened._replace(text=f"{opened.text} {line.text.lstrip()}")
            opened = None
            continue
        yield from [opened] if opened else []
        opened = line if is_unpaired else None
        yield from [] if opened else [line]
    yield from [opened] if opened else []


def _shown(text: str) -> str:
    """Code keeps its backticks. A bold error gets them, since they say where its message ends."""
    text = re.sub(r"^ {0,3}(?:#{1,6}|h[1-6]\.) +", "", _LIST_MARK.sub("", text[:LONGEST_LINE])).strip()
    text = _VERSION_ELSEWHERE.sub(" version ", text).strip()
    text = re.sub(r"：(?=v?\d)", ": ", text)
    if not _HAS_MARKUP.search(text):
        return text
    text = re.sub(r"\{\{([^{}]*)\}\}", r"`\1`", text)
    text = re.sub(r"(\*\*?)([\w.]+(?:Error|Exception): [^*`]+)\1", r"`\2`", text)
    text = re.sub(r"^__(\w+)__(?=[: ])", r"\1", text)
    return "".join(_words(_INLINE.parseInline(text)[0].children or [])).strip()


def _words(tokens: list[Token]) -> Iterator[str]:
    struck = 0
    for token in tokens:
        struck += token.nesting if token.tag == "s" else 0
        if token.markup == "__":  # Far more often a name, such as `__init__`, than bold type.
            yield token.markup
        elif not struck and token.type in ("text", "code_inline"):
            yield (f"`{token.content}`" if token.type == "code_inline" else token.content).replace(
                "\xa0", " "
            )
