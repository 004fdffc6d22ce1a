"""What can be known about the step from one release to the next without running either.

The releases form a tree, in which a maintained series is a branch. Each link is seen from the root,
a release that has the bug. `weights.json` says how much each trait counts.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from math import log, log1p
from typing import NamedTuple

from triage.model.clue import ABSENT, Clue
from triage.search.history import History

Traits = Mapping[str, float]
_DAY = 86400
_HOTFIX = 4 * _DAY
_MOST_SUSPECTS = 24


class Link(NamedTuple):
    near: int
    far: int
    traits: Traits


class Suspect(NamedTuple):
    """The guess that one clue's code is what decides the outcome."""

    traits: Traits
    along: Sequence[Traits]
    """For each link, what that code does there."""


class Tree(NamedTuple):
    links: Sequence[Link]
    """Each comes after the one that leads to its near end."""
    suspects: Sequence[Suspect]


def tree_of(history: History, root: int) -> Tree:
    clues = _distinct(history.clues)
    links = [
        Link(near, far, {**_of_listing(history, near, far, depth), **_of_source(clues, root, near, far)})
        for near, far, depth in _outward(history, root)
    ]
    likeliest = sorted(clues, key=lambda clue: clue.changes / clue.weight**2)[:_MOST_SUSPECTS]
    return Tree(links, [_suspect(clue, root, links, len(likeliest)) for clue in likeliest])


def terms(traits: Traits, link: Link, *, holds: bool) -> Iterator[tuple[str, float]]:
    """The weights that add up to the log odds of a change along the link, each with its factor.

    `holds` says whether the bug, or whatever else may change, is there at the near end.
    """
    is_forward = link.far > link.near
    turn, event = "ends" if holds else "begins", "goes" if holds == is_forward else "comes"
    for name, value in traits.items():
        if value:
            yield from ((name, value), (f"{name}, {turn}", value), (f"{name}, {event}", value))


class _Code(NamedTuple):
    values: Sequence[str | None]
    weight: float
    changes: int
    undone: frozenset[int]
    """The releases between two that have the same other code."""


def _distinct(clues: Sequence[Clue]) -> list[_Code]:
    """Clues that change together are one."""
    alike: defaultdict[tuple[str | None, ...], float] = defaultdict(float)
    for clue in clues:
        names: dict[str | None, str | None] = {None: None, ABSENT: ABSENT}
        alike[tuple(names.setdefault(each, str(len(names))) for each in _filled(clue.values))] += clue.weight
    found = []
    for values, weight in alike.items():
        spells = [list(group) for _, group in groupby(range(len(values)), key=values.__getitem__)]
        spells = [spell for spell in spells if values[spell[0]]]
        triples = zip(spells, spells[1:], spells[2:], strict=False)
        undone = [
            n for before, spell, after in triples if values[before[0]] == values[after[0]] for n in spell
        ]
        if len(spells) > 1:
            found.append(_Code(values, weight, len(spells) - 1, frozenset(undone)))
    return found


def _filled(values: Sequence[str | None]) -> list[str | None]:
    """Code that was not read is taken to be that of its neighbours, where they agree."""
    filled = list(values)
    for low, high in pairwise(n for n, value in enumerate(values) if value):
        if values[low] == values[high]:
            filled[low:high] = [values[low]] * (high - low)
    return filled


def _outward(history: History, root: int) -> list[tuple[int, int, int]]:
    neighbours = defaultdict(list)
    for position in range(1, len(history)):
        neighbours[position].append(parent := history.parent(position))
        neighbours[parent].append(position)
    reached = [(root, root, 0)]
    for previous, near, depth in reached:
        reached += [(near, far, depth + 1) for far in neighbours[near] if far != previous]
    return reached[1:]


def _of_listing(history: History, near: int, far: int, depth: int) -> Traits:
    older, newer = sorted((near, far))
    before, after, reported = history.time(older), history.time(newer), history.reported
    following = newer + 1 < len(history) and not history.opens_series(newer + 1) and history.time(newer + 1)
    traits: dict[str, float] = {
        "any": 1,
        "forward": far > near,
        "depth": log(depth),
        "new series": history.opens_series(newer),
        "new major": any(older < each <= newer for each in history.majors),
        "yanked": newer in history.yanked,
        "after a yanked": older in history.yanked,
        "maintained": history.was_maintained(history.series_of(newer)[-1])
        and not history.opens_series(newer),
        "loses its wheel": (far in history.unbuilt) - (near in history.unbuilt),
    }
    if before and after:
        traits["wait"] = log1p(max(after - before, 0) / _DAY) / 3 - 1
        traits["hotfix"] = after - before < _HOTFIX and not history.opens_series(newer)
        traits["soon replaced"] = bool(following and following - after < _HOTFIX)
    if before and after and reported:
        traits["far from the report"] = log1p(abs(after - reported) / (30 * _DAY)) - 2
        traits["first after the report"] = before <= reported < after
    return traits


def _of_source(clues: Sequence[_Code], root: int, near: int, far: int) -> Traits:
    read = [clue for clue in clues if clue.values[near] and clue.values[far]]
    if not read:
        return {}
    changed = [clue for clue in read if clue.values[near] != clue.values[far]]
    total = sum(clue.weight for clue in read)

    def gain(clue: _Code, value: str | None) -> int:
        return (clue.values[far] == value) - (clue.values[near] == value)

    return {
        "read": 1,
        "nothing changed": not changed,
        "much changed": log1p(sum(clue.weight for clue in changed)),
        "rarely changes": log1p(sum(clue.weight / clue.changes for clue in changed)),
        "undone": any(near in clue.undone or far in clue.undone for clue in changed),
        "more like the root": sum(clue.weight * gain(clue, clue.values[root]) for clue in changed) / total,
        "vanishes": sum(gain(clue, ABSENT) for clue in changed) / len(read),
    }


def _suspect(clue: _Code, root: int, links: Sequence[Link], among: int) -> Suspect:
    def along(link: Link) -> Traits:
        near, far = clue.values[link.near], clue.values[link.far]
        if not (near and far):
            return {}
        if near == far:
            return {"suspect stays": 1}
        return {
            "suspect changes": 1,
            "suspect is restless": log(clue.changes),
            "suspect is telling": log1p(clue.weight),
            "suspect leaves the root's": near == clue.values[root],
            "suspect returns to the root's": far == clue.values[root],
            "suspect comes or goes": ABSENT in (near, far),
            "suspect is undone": link.near in clue.undone or link.far in clue.undone,
        }

    traits = {"a suspect": 1, "its weight": log(clue.weight), "its changes": log(clue.changes)}
    return Suspect(traits | {"its rivals": log(among)}, list(map(along, links)))
