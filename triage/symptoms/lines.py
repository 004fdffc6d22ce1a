"""Pasted text as lines, without what terminals, loggers, launchers and Markdown put around them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Patterns run on one line at a time, so capping its length keeps the whole reading linear.
_LONGEST_LINE = 4000
# Colour codes arrive whole, or with the escape character lost or spelled out.
_COLOUR = re.compile(
    r"(?:\x1b|\ufffd|␛|\^\[|\\x1b|\\033|\\u001b|\\e)\[[0-9;?]{0,30}[A-Za-z]"
    r"|\[(?:\d{1,3};){0,5}\d{1,2}m(?![a-z]*\])"
)
_QUOTE = re.compile(r"^(?: {0,3}>(?!>> )(?: |$|(?=>)))+")
_FENCE = re.compile(r"\s{0,8}(`{3,}|~{3,})\s?([\w+-]{0,20})\s*$")
_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_LOG_PREFIX = re.compile(
    r"^(?:[^\t]{1,80}\t[^\t]{1,80}\t)?"
    rf"(?:{_TIME} (?:std(?:out|err) F )?|\[{_TIME}\] ?|\[?\d\d:\d\d:\d\d(?:\.\d+)?\]? )"
    r"|^#\d{1,3} \d+\.\d+ |^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ \S+: "
    r"|^ERROR \d\d-\d\d \d\d:\d\d:\d\d (?:\[\S+\]|\S+\]) "
)
_STREAM = re.compile(
    r"^(?:\[(?:rank ?|default)(\d+)\]: ?|\[\d+,(\d+)\]<std(?:out|err)>: ?|\((\w+ pid=\d+)[^)]{0,60}\) "
    r"|([a-z][\w.-]{0,40}[-_]\d{1,3}) {0,20}\| )"
)
# srun's and pdsh's prefixes look like ordinary text, so they count only if they stand before a traceback.
_LOOSE_STREAM = re.compile(r"^ {0,3}([\w.-]{1,40}): ")


class Line(NamedTuple):
    text: str
    stream: str = ""
    """The rank or the service that printed it."""
    block: int = 0
    """The number of the fenced block that holds it, or 0."""
    language: str = ""


def _without_comments(text: str) -> str:
    kept, position = [], 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        kept.append(text[position:start])
        position = end + 3
    return "".join(kept) + text[position:]


def read_lines(text: str) -> list[Line]:
    text = _without_comments(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    text = _COLOUR.sub("", text.replace("\xa0", " ").replace("\u200b", ""))
    lines = list(_unfenced([_QUOTE.sub("", line[:_LONGEST_LINE]).rstrip() for line in text.split("\n")]))
    loose = {
        found[1]
        for line in lines
        if (found := _LOOSE_STREAM.match(line.text))
        and line.text[found.end() :].startswith(("Traceback (most", '  File "'))
        and re.search(r"\d", found[1])
    }
    return [_split_stream(line, loose) for line in lines]


def _unfenced(raw: list[str]) -> Iterator[Line]:
    fence, language, blocks, margin = "", "", 0, 0
    fences = list(map(_FENCE.match, raw))
    # For each line, whether the next fence is a bare one, and so probably the end of the block that it is in.
    ends_later, is_bare = [], False
    for found in reversed(fences):
        ends_later.append(is_bare)
        is_bare = not found[2] if found else is_bare
    for text, found, is_ended_later in zip(raw, fences, reversed(ends_later), strict=True):
        if found and not fence:
            fence, language, blocks, margin = found[1], found[2].lower(), blocks + 1, found.start(1)
        # A fence that is indented further, as in a docstring, belongs to the code.
        elif found and found[1].startswith(fence) and not found[2] and found.start(1) < margin + 4:
            fence = ""
        elif fence:
            # People end a block on its last line, but code can end a line in backticks too.
            closes = text.endswith(fence) and not found and not is_ended_later
            content = text.removesuffix(fence) if closes else text
            yield Line(_LOG_PREFIX.sub("", content + " ").rstrip(), "", blocks, language)
            fence = "" if closes else fence
            continue
        else:
            yield Line(_LOG_PREFIX.sub("", text + " ").rstrip())
            continue
        yield Line("")


def _split_stream(line: Line, loose: set[str]) -> Line:
    text, stream = f"{line.text} ", ""
    if (found := _LOOSE_STREAM.match(text)) and found[1] in loose:
        text, stream = text[found.end() :], found[1]
    for _ in range(3):
        if found := _STREAM.match(text):
            text, stream = (
                _LOG_PREFIX.sub("", text[found.end() :]),
                stream + next(filter(None, found.groups())),
            )
    return line._replace(text=text.rstrip(), stream=stream)
