"""Pasted text as lines, without what terminals, loggers and launchers put around them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Patterns run on one line at a time, so capping its length keeps the whole reading linear.
LONGEST_LINE = 4000
# Colour codes arrive whole, or with the escape character lost or spelled out.
_COLOUR = re.compile(
    r"(?:\x1b|\ufffd|␛|\^\[|\\x1b|\\033|\\u001b|\\e)\[[0-9;?]{0,30}[A-Za-z]"
    r"|\[(?:\d{1,3};){0,5}\d{1,2}m(?![a-z]*\])"
)
_QUOTE = re.compile(r"^(?: {0,3}>(?!>> )(?: |$|(?=>)))+")
_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?"
_LOG_PREFIX = re.compile(
    r"^(?:[^\t]{1,80}\t[^\t]{1,80}\t)?"
    rf"(?:{_TIME} (?:std(?:out|err) F )?|\[{_TIME}\] ?|\[?\d\d:\d\d:\d\d(?:\.\d+)?\]? )"
    r"|^\[ {0,6}\d{1,6}(?:s|\.\d{3,6})\](?: |$)"
    r"|^#\d{1,3} \d+\.\d+ |^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ \S+: "
    r"|^ERROR \d\d-\d\d \d\d:\d\d:\d\d (?:\[\S+\]|\S+\]) "
)
_SYSLOG = re.compile(r"[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ (\S+): ")
_STREAM = re.compile(
    r"^(?:\[(?:rank ?|default)(\d+)\]: ?|\[\d+,(\d+)\]<std(?:out|err)>: ?|\((\w+ pid=\d+)[^)]{0,60}\) "
    r"|([a-z][\w.-]{0,40}[-_]\d{1,3}) {0,20}\| )"
)
# A process starts to print before another has ended its line.
_RANK_MIDWAY = re.compile(r"(?<=[^\s:>])(?=\[rank\d+\]:)")
_REPEATED = re.compile(r" \[repeated \d+x across cluster\].*")
_HEADING = "Traceback (most recent call last):"
_MOST_PREFIXES = 8
_ESCAPE = re.compile(r"\\+([nrt\"'])")
_LOST_BREAK = re.compile(
    r' +(?=File "|Traceback \(most|During handling of the|The above exception was)'
    r"| +(?=(?:\w+\.){1,12}[A-Z]\w+: |[A-Z]\w{0,60}(?:Error|Exception): )"
)
_FLAT_LIST = re.compile(r"Package +Version(?: +[A-Za-z]+){0,3}(?: +-{3,}){2,4}(?= +\w)")
_FLAT_ROW = re.compile(r" +([A-Za-z][\w.-]{0,60}) +(\d[\w.+!]{0,60})(?: +(?:/|[A-Z]:\\)\S+)?(?!\S)")
_FLAT_FREEZE = re.compile(r"(?:[\w.-]{1,60}(?:==| @ )\S{1,300} ){10}")


class Line(NamedTuple):
    text: str
    stream: str = ""
    """The rank or the service that printed it."""
    block: int = 0
    """The number of the fenced block that holds it, or 0."""
    language: str = ""
    is_heading: bool = False
    words: str = ""
    """Outside a fenced block, what a browser shows of it."""


def read_lines(text: str) -> list[Line]:
    return without_prefixes([Line(line) for line in split_lines(text)])


def split_lines(text: str) -> list[str]:
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _COLOUR.sub("", text.replace("\xa0", " ").replace("\u200b", ""))
    return [
        _QUOTE.sub("", part[:LONGEST_LINE]).rstrip()
        for line in text.split("\n")
        for part in _broken_again(line)
    ]


def _broken_again(line: str) -> Iterator[str]:
    """A whole traceback or listing arrives on one line from a JSON log, or from a form that drops line breaks."""
    before, heading, rest = line.partition(_HEADING)
    if _RANK_MIDWAY.search(line):
        yield from _RANK_MIDWAY.split(line)
    elif rest.startswith("\\"):
        quoted = re.split(r'(?<!\\)"(?=[,}\]]|$)', rest, maxsplit=1)[0]
        spelled = {"n": "\n", "r": "", "t": "\t"}
        yield before
        yield from (heading + _ESCAPE.sub(lambda found: spelled.get(found[1], found[1]), quoted)).split("\n")
    elif 'File "' in rest:
        yield from (before, heading)
        for part in _LOST_BREAK.split(re.sub(" +", " ", rest)):
            frame = re.match(r'(File "[^"]+", line \d+, in \S+) ?(.*)', part)
            yield from (f"  {frame[1]}", f"    {frame[2]}") if frame else [part]
    elif heading_of_list := _FLAT_LIST.search(line):
        yield from _rows_again(line, heading_of_list)
    elif _FLAT_FREEZE.match(line):
        yield from re.split(r"(?<!@) (?=[\w.-]{1,60}(?:==| @ ))", line)
    else:
        yield line


def _rows_again(line: str, heading: re.Match[str]) -> Iterator[str]:
    yield from (line[: heading.start()], "Package Version")
    end = heading.end()
    while row := _FLAT_ROW.match(line, end):
        yield f"{row[1]} {row[2]}"
        end = row.end()
    yield from ("", line[end:].lstrip())


def without_prefixes(lines: list[Line]) -> list[Line]:
    lines = [_without_known_prefix(line) for line in lines]
    before_frames = {_shape(line.text.partition('  File "')[0]) for line in lines if '  File "' in line.text}
    # Whatever stands before both a traceback's heading and a frame was put there by a logger or a launcher.
    shapes = dict.fromkeys(
        _shape(line.text.partition(_HEADING)[0]) for line in lines if _HEADING in line.text
    )
    shared = [shape for shape in shapes if shape in before_frames and re.search(r"[\w#]", shape)]
    if not shared:
        return lines
    prefix = re.compile("|".join(re.escape(shape).replace("0", r"\d+") for shape in shared[:_MOST_PREFIXES]))
    return [_without(prefix, line) for line in lines]


def _shape(prefix: str) -> str:
    return re.sub(r"\d+", "0", prefix) if len(prefix) < 200 else ""


def _without(prefix: re.Pattern[str], line: Line) -> Line:
    if not (found := prefix.match(f"{line.text} ")):
        return line
    writer = re.sub(r"\d[\d.,:]{4,}", "", found[0])
    return line._replace(text=line.text[found.end() :], stream=line.stream + writer, is_heading=False)


def _without_known_prefix(line: Line) -> Line:
    text, stream = _LOG_PREFIX.sub("", f"{line.text[:LONGEST_LINE]} "), ""
    if writer := _SYSLOG.match(line.text):
        stream = writer[1]
    for _ in range(3):
        if found := _STREAM.match(text):
            text = _LOG_PREFIX.sub("", text[found.end() :])
            stream += next(filter(None, found.groups()))
    text = _REPEATED.sub("", text) if stream else text
    return line._replace(text=text.rstrip(), stream=stream)
