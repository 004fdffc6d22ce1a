"""Errors that come with no traceback: in a writer's own words, or in the fields of an error page."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from triage.symptoms.chains import ERROR_NAME, TYPE, WRITER_GOES_ON, Chain, as_raised
from triage.symptoms.lines import Line

_IN_PROSE = re.compile(
    rf"(?P<quote>[`\"“]?)(?<![A-Za-z\d_.])(?P<type>{TYPE}(?:{ERROR_NAME}))"
    r"(?:: (?=\S)|`?(?::| saying| that says| with the message:?) (?P<inner>[`\"“])|`: )"
)
_EXPECTED = re.compile(r"\b(I|we)(['’]d| would)? expect(ed)?( (an?|it|to|get|see|raise))* $", re.IGNORECASE)
_ONLY_NAMED = re.compile(
    rf"\b(?:raise[sd]|raising|throws?|threw|gets?|got|getting|gives?|hits?"
    r"|(?:fail|crash|end|die|exit|stop|abort|result)\w* (?:with|in|on))"
    rf" (?:(?:an?|the|me|this|bare|plain|empty|same|just|only) ){{0,3}}"
    rf"`?(?P<type>{TYPE}[A-Z]\w{{1,60}}(?:Error|Exception))\b"
    rf"|^`?(?P<alone>(?!Exception\b)(?:{ERROR_NAME}))`?$"
)
_AS_REPR = re.compile(
    rf"(?<=[ `])(?P<type>{ERROR_NAME})\((?P<quote>['\"])(?P<message>.{{1,300}}?)(?P=quote),?\)"
)
# As Django's error page and the JSON of serverless functions give them.
_FIELD = re.compile(
    r'(?:Exception (Type|Value):\s*(.*)|"(?:error|exc|exception)_?(type|message)": *"((?:[^"\\]|\\.)*)")',
    re.I,
)
_PAGE_HEADING = re.compile(rf"({ERROR_NAME}|NoReverseMatch|ImproperlyConfigured) at /\S*")
# Poetry prints the type, the message and the place, each on a line of its own.
_PLACE_BELOW = re.compile(r"at \S{1,300}\.py:\d+ in ")
_FIELDS_APART = 2


def in_prose(position: int, line: Line) -> Iterator[Chain]:
    text = line.words or line.text
    for found in islice(_IN_PROSE.finditer(text), 3):
        before, after = text[: found.start()], text[found.end() :]
        if re.search(r"\b(except|raise)\b|\braises\(", before[-12:]) or _EXPECTED.search(before[-60:]):
            continue
        quote = found["inner"] or ("" if found[0].endswith("`: ") else found["quote"])
        if quote:
            message = after.partition("”" if quote == "“" else quote)[0]
        else:
            message = after if line.block else WRITER_GOES_ON.split(after)[0].rstrip(".")
        yield Chain(position, [as_raised(found["type"], message)], in_prose=True)


def in_fields(lines: Sequence[Line]) -> Iterator[Chain]:
    fields = list(_fields(lines))
    for (position, is_type, one), (later, is_type_too, other) in zip(fields[::2], fields[1::2], strict=False):
        if is_type != is_type_too and later - position <= _FIELDS_APART:
            kind, message = (one, other) if is_type else (other, one)
            yield Chain(position, [as_raised(kind.partition(" ")[0], message.replace('\\"', '"'))])


def _fields(lines: Sequence[Line]) -> Iterator[tuple[int, bool, str]]:
    """Each field's line, whether it is the type, and its value. A browser may put the value on the next line."""
    for position, line in enumerate(lines):
        below, further, *_ = (
            *filter(None, (each.text.strip() for each in lines[position + 1 : position + 5])),
            "",
            "",
        )
        below = "" if below.startswith(("Exception ", "Request Method")) else below
        # As a report's title, it is followed by the writer's own words.
        if not line.is_heading and (heading := _PAGE_HEADING.fullmatch(line.text.strip())):
            yield from ((position, True, heading[1]), (position, False, below))
        elif _PLACE_BELOW.match(further) and re.fullmatch(r"[A-Z]\w{1,80}", line.text.strip()):
            yield from ((position, True, line.text.strip()), (position, False, below))
        for found in _FIELD.finditer(line.text):
            value = (found[2] or below) if found[1] else found[4]
            yield position, (found[1] or found[3]).lower() == "type", value


def only_named(lines: Sequence[Line]) -> Iterator[Chain]:
    for position, line in enumerate(lines):
        if (shown := _AS_REPR.search(line.words)) and not re.search(r"\braise |=", line.words):
            yield Chain(position, [as_raised(shown["type"], shown["message"])], in_prose=True)
        found = _ONLY_NAMED.search(line.words)
        if found and not re.search(
            r"should|expect|would|n.t |\bnot |never", line.words[: found.start()], re.I
        ):
            yield Chain(position, [as_raised(found["type"] or found["alone"], "")], in_prose=True)
