"""Bounds for the terminal and for Markdown."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from packaging.specifiers import SpecifierSet
from rich.console import RenderableType

from triage.model.bounds import Bound, Bounds, Failing
from triage.model.pins import describe_move, describe_pins
from triage.render.terminal import indented, table, text
from triage.render.wording import count, shorten, span

HEADINGS = ("package", "declared", "lowest", "highest", "declare")
_MOST_NAMED = 5


def show_bounds(found: Bounds) -> Iterator[RenderableType]:
    rows = (
        [
            text(value, "bold red" if each.admitted_failing and at == 1 else "")
            for at, value in enumerate(row(each))
        ]
        for each in found.bounds
    )
    yield indented(table(HEADINGS, rows, unbroken=1))
    for each in found.bounds:
        if lines := list(reasons(each)):
            yield text(f"\n{each.package}", "bold")
            yield from (text(f"  {line}") for line in lines)
    yield ""
    yield from map(text, closing(found))
    yield text(headline(found), "bold") + text(f" {count(found.probes, 'probe')}.", "dim")


def row(bound: Bound) -> list[str]:
    name = f"{bound.package} (extra {bound.extra})" if bound.extra else bound.package
    return [name, bound.declared or "any", bound.lowest or "", bound.highest or "", _advice(bound)]


def _advice(bound: Bound) -> str:
    if not bound.lowest:
        return "not known"
    if SpecifierSet(bound.specifier) != SpecifierSet(bound.declared):
        return bound.specifier
    return "no allowed release works" if bound.admitted_failing else "the same"


def reasons(bound: Bound) -> Iterator[str]:
    failures = filter(None, (bound.below, *bound.between, bound.above))
    for _, alike in groupby(failures, key=lambda failure: (failure.test, failure.error)):
        first, *others = alike
        versions = [each.versions[bound.package] for each in (first, *others)]
        yield f"{_some(versions)} {'fail' if others else 'fails'}{_how(first)}"
    if bound.unknown:
        why = next(filter(None, reversed([*bound.unknown.values()])), "")
        yield f"Not known: {_some(list(bound.unknown))} ({shorten(why, 140) or 'none could be tried'})"
    if bound.inferred:
        yield f"{count(len(bound.inferred), 'release')} between the bounds inferred; --full runs every one."
    yield from bound.remarks


def closing(found: Bounds) -> Iterator[str]:
    if together := found.together:
        for failure in together.failures:
            yield f"Together, {describe_pins(failure.versions)} fail{_how(failure)}"
        lowest = {each.package: each.lowest for each in found.bounds if each.lowest}
        if together.versions == lowest:
            yield "The lowest releases also work together."
        else:
            yield f"The lowest allowed releases that work together: {describe_pins(together.versions)}."
    if found.left_out:
        yield f"Left out, since they fail in your environment: {', '.join(found.left_out[:20])}" + (
            f" and {len(found.left_out) - 20} more, which --json names" if found.left_out[20:] else ""
        )
    yield from found.notes
    if found.written:
        yield f"Wrote to pyproject.toml: {'  '.join(found.written)}"


def headline(found: Bounds) -> str:
    wrong = [
        f"{each.package} {_some(each.admitted_failing)}" for each in found.bounds if each.admitted_failing
    ]
    if found.together and found.together.is_admitted:
        wrong.append("lower bounds that fail together")
    if wrong:
        return (
            f"What {'was' if found.written else 'is'} declared admits releases that fail: {'; '.join(wrong)}."
        )
    if not any(each.lowest for each in found.bounds):
        return "No bound could be found."
    return "No release that was run and is declared to work fails."


def _how(failure: Failing) -> str:
    more = f" and {failure.tests - 1} more" * (failure.tests > 1)
    where = f" in {failure.test}{more}" if failure.test else ""
    moved = f" (with {describe_move(failure.moved)})" if failure.moved else ""
    return f"{where}{moved}: {shorten(failure.error, 140)}"


def _some(versions: Sequence[str]) -> str:
    return (
        ", ".join(versions)
        if len(versions) <= _MOST_NAMED
        else f"{span(versions)} ({len(versions)} releases)"
    )
