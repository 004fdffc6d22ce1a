"""The lines that differ across a boundary, where the failure itself ties them to it. Otherwise none."""

import difflib
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from triage.model.finding import SourceChange
from triage.model.observation import Raised
from triage.releases.outline import Outline, Statement
from triage.releases.watches import Watch

_LONGEST_DIFF = 12
_MISSED_IN_MODULE = re.compile(
    r"cannot import name '(?P<name>\w+)' from (?:partially initialized module )?'(?P<module>[\w.]+)'"
    r"|module '(?P<owner>[\w.]+)' has no attribute '(?P<attribute>\w+)'"
)
_MISSED_ATTRIBUTE = re.compile(r"has no attribute '?(\w+)")
_MISSED_KEYWORD = re.compile(r"\(\) got an unexpected keyword argument '(\w+)'")


class Sides(NamedTuple):
    """Each reads a file of one release, and gives None where that has no such file."""

    good: Callable[[str], str | None]
    bad: Callable[[str], str | None]
    good_is_older: bool

    def outlines(self, file: str) -> tuple[Outline, Outline] | None:
        good, bad = self.good(file), self.bad(file)
        return None if good is None or bad is None else (Outline(good), Outline(bad))


def difference(error: Raised, watches: Sequence[Watch], sides: Sides) -> SourceChange | None:
    """`error` is the one that the bad side raised."""
    return (
        _missed_keyword(error, watches, sides)
        or _missed_name(error, watches, sides)
        or _failing_line(error, sides)
    )


def _missed_keyword(error: Raised, watches: Sequence[Watch], sides: Sides) -> SourceChange | None:
    found = _MISSED_KEYWORD.search(error.message)
    for watch in (each for each in watches if each.kind == "signature") if found else ():
        assert found
        takes = re.compile(rf"[(,]\s*{found[1]}\s*[:=,)]")
        if both := sides.outlines(watch.file):
            good, bad = (outline.source_of(watch.parts(outline)[0]) for outline in both)
            if bad and takes.search(re.sub("#.*", "", "\n".join(good))) and not takes.search("\n".join(bad)):
                diff = _hunk(good, bad, sides, lambda line: bool(re.search(rf"\b{found[1]}\b", line)))
                caption = f"Only the good release takes the argument '{found[1]}'"
                return SourceChange(watch.file, watch.place, diff, caption) if diff else None
    return None


def _missed_name(error: Raised, watches: Sequence[Watch], sides: Sides) -> SourceChange | None:
    if in_module := _MISSED_IN_MODULE.search(error.message):
        name, module = in_module["name"] or in_module["attribute"], in_module["module"] or in_module["owner"]
        files = [f"{module.replace('.', '/')}{ending}" for ending in (".py", "/__init__.py")]
        defines = rf"(async def|def|class) {name}\b|{name}\s*(:[^=]*)?=[^=]|(from \S+ )?import .*\b{name}\b"
    elif (attribute := _MISSED_ATTRIBUTE.search(error.message)) and "'NoneType'" not in error.message:
        name = attribute[1]
        # The class's own file, or one whose `__getattr__` refused the name.
        files = [each.file for each in error.frames[-1:] if each.function.startswith("__getattr")]
        files += [
            each.file for each in watches if each.kind == "definition" and each.subject in error.message
        ]
        defines = rf"(async def|def) {name}\((self|cls|\s)|self\.{name}\s*(:[^=]*)?=[^=]"
    else:
        return None
    for file in dict.fromkeys(files):
        if both := sides.outlines(file):
            good, bad = ([each for each in side.statements if re.match(defines, each.text)] for side in both)
            if good and not bad:
                sign, place = "-" if sides.good_is_older else "+", both[0].definition_at(good[0].line) or ""
                diff = _dedent([sign + line for line in _lines_of(both[0], good[0], name)])
                return SourceChange(
                    file, place, diff, f"Only the good release has '{name}', the missing name"
                )
    return None


def _lines_of(outline: Outline, statement: Statement, name: str) -> list[str]:
    lines = outline.lines[statement.line - 1 : statement.last_line]
    return (lines if len(lines) <= 4 else [line for line in lines if re.search(rf"\b{name}\b", line)])[:4]


def _failing_line(error: Raised, sides: Sides) -> SourceChange | None:
    frame = next((each for each in reversed(error.frames) if sides.bad(each.file) is not None), None)
    if not (frame and not frame.function.startswith("__getattr") and (both := sides.outlines(frame.file))):
        return None
    good, bad = both
    position, place = bad.statement_at(frame.line), bad.definition_at(frame.line) or ""
    statement = bad.squeezed(range(position, position + 1))
    if not statement or statement in good.code or (place and not good.find(place)):
        return None
    scopes = [side.source_of(side.find(place) if place else range(len(side.statements))) for side in both]
    failing = {line.strip() for line in bad.source_of(range(position, position + 1))}
    diff = _hunk(scopes[0], scopes[1], sides, lambda line: len(line.strip()) > 3 and line.strip() in failing)
    return (
        SourceChange(frame.file, place, diff, "Only the bad release has the line that failed")
        if diff
        else None
    )


def _hunk(
    good: list[str], bad: list[str], sides: Sides, is_telling: Callable[[str], bool]
) -> tuple[str, ...]:
    """The few lines around the first changed one that is telling."""
    before, after = (good, bad) if sides.good_is_older else (bad, good)
    diff = [line.rstrip()[:200] for line in difflib.unified_diff(before, after, n=2, lineterm="")][2:]
    telling = next(
        (n for n, line in enumerate(diff) if line[:1] in ("+", "-") and is_telling(line[1:])), None
    )
    if telling is None:
        return ()
    edges = [number for number, line in enumerate([*diff, "@@"]) if line.startswith("@@")]
    first = max(telling - 3, *(edge + 1 for edge in edges if edge < telling))
    return _dedent(diff[first : min(first + _LONGEST_DIFF, telling + 5, *(e for e in edges if e > telling))])


def _dedent(diff: list[str]) -> tuple[str, ...]:
    margin = min((len(line) - 1 - len(line[1:].lstrip()) for line in diff if line[1:].strip()), default=0)
    return tuple(line[:1] + line[1 + margin :] for line in diff)
